"""Scripts for those who work on Gemerkt."""
