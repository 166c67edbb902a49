"""Hand-offs: questions that the bot cannot answer and passes on to the admins."""
