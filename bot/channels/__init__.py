"""Messenger updates in, replies out, and nothing else."""
