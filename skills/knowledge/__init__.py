"""The operator's knowledge folder: reading it, searching it, and checking drafts against it."""
