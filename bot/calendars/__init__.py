"""The operator's calendar feeds: fetching them, keeping them, and their lead times."""
