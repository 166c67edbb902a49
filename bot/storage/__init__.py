"""The SQLite file: connections, transactions and numbered migrations."""
