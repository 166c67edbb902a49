"""The search for the row or the sentences that answer a question."""
