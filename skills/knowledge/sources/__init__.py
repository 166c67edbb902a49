"""Turns the operator's files into passages, with a module for each kind of file."""
