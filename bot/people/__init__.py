"""Who may use the bot, their settings, their groups and their limits."""
