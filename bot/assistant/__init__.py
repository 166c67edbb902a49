"""Carrying out and wording what the router decided."""
