"""Workflows: their graphs and files, the executor that runs them, and the traces of their runs."""
