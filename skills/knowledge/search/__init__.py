"""Finds the row or the sentences that answer a question, or finds that there are none."""
