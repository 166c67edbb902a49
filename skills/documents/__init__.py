"""Readers for file formats: from a file to text or to rows."""
