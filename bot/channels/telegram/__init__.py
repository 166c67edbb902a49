"""The Telegram channel, which uses the Bot API's long polling."""

from bot.channels.telegram.api import Timings
from bot.channels.telegram.channel import TelegramChannel

__all__ = ["TelegramChannel", "Timings"]
