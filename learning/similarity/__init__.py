"""Guesses a text's skill from its similarity to a sender's examples, and estimates the risk."""
