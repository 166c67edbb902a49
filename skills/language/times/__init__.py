"""Parses German and English time expressions, computes schedules and formats them as text."""
