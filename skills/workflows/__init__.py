"""Workflows as data, their one executor, and the tool loop with its finish check."""
