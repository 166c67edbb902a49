"""File formats: from bytes to text or rows."""
