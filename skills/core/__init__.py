"""The skill contract and the types that every layer shares."""
