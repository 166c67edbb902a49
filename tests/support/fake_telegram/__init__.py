"""A strict fake of Telegram's Bot API on loopback, with people who write to the bot.

async with FakeTelegram() as telegram:
    anna = telegram.person(4711)
    question = await anna.ask("Und Kaiser?")
    anna.press(question, "Notizen finden")
    answer = await anna.chat.reply()
"""

from tests.support.fake_telegram import faults
from tests.support.fake_telegram.server import FakeTelegram

__all__ = ["FakeTelegram", "faults"]
