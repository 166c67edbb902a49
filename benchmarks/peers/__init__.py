"""Other ways to route messages, replayed on the same streams as `gemerkt eval`."""
