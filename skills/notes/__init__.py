"""Notes, which belong to the chat they were made in."""
