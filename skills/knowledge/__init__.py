"""The operator's folder: reading it, searching it, and holding drafts against it."""
