"""Telegram, through the Bot API's long polling."""

from bot.channels.telegram.channel import TelegramChannel
from bot.channels.telegram.timings import Timings

__all__ = ["TelegramChannel", "Timings"]
