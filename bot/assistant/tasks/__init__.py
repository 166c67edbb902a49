"""Runs a workflow's jobs with the sender's skills as tools, and with the language model."""
