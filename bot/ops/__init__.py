"""Running the bot for years: set-up, checks, backups and monitoring."""
