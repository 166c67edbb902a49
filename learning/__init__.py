"""What the bot learns and how it routes a message. Knows no messenger."""
