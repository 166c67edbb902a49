"""Doing a workflow's jobs with the sender's skills and the language model."""
