"""Handles a message: routes it, carries out the decision, words the reply and commits."""
