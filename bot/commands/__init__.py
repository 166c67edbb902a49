"""Chat commands, whether typed with a slash or said in words."""
