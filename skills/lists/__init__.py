"""Named lists, which belong to the chat they were made in."""
