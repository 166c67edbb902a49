"""Passing a question on to the admins."""
