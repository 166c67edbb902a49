"""The router and its stages: from a message to a decision."""
