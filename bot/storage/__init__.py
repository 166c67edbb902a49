"""Storage on disk: the SQLite database, its migrations, and private files."""
