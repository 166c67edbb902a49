"""What the bot can do. Knows neither messenger nor router."""
