"""Runs the repair loop of `learning.repair` inside the bot, and words its reports for admins."""
