"""`gemerkt setup`."""
