"""Words, numbers, times and the locale files. Imports nothing else of this project."""
