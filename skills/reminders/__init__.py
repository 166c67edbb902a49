"""Reminders: adding, listing, moving and cancelling them, and what a due one says."""
