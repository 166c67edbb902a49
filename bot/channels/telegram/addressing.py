"""Whether a message speaks to the bot, and its text without the words that say so."""

import re
from dataclasses import dataclass

import telegram

_COMMAND_FOR_A_BOT = re.compile(r"(?P<command>/\w+)@(?P<bot>\w+)(?!\S)")


@dataclass(frozen=True, slots=True)
class Address:
    text: str
    to_bot: bool


def address_of(message: telegram.Message, me: telegram.User, *, implied: bool) -> Address | None:
    """None for another bot's command. `implied` is for a private chat or a reply to the bot."""
    text = message.text or message.caption or ""
    if command := _COMMAND_FOR_A_BOT.match(text):
        if not _is_name_of(me, command["bot"]):
            return None
        return Address(command["command"] + text[command.end() :], to_bot=True)
    if around := _around_first_mention(text, message, me):
        before, after = around
        if not before.strip():
            return Address(re.sub(r"^[,:]?\s*", "", after), to_bot=True)
        # Where it is not needed to address the bot, a mention is part of what is being said.
        if not implied:
            return Address(before.rstrip(" ") + after, to_bot=True)
    return Address(text, to_bot=implied)


def _around_first_mention(
    text: str, message: telegram.Message, me: telegram.User
) -> tuple[str, str] | None:
    for entity in message.entities or message.caption_entities:
        before, mention, after = _cut(text, entity)
        by_name = entity.type == entity.MENTION and _is_name_of(me, mention.removeprefix("@"))
        if by_name or (entity.type == entity.TEXT_MENTION and entity.user == me):
            return before, after
    return None


def _cut(text: str, entity: telegram.MessageEntity) -> list[str]:
    """The text before, in and after the entity, whose offsets count UTF-16 units."""
    units = text.encode("utf-16-le", "surrogatepass")
    start, end = 2 * entity.offset, 2 * (entity.offset + entity.length)
    pieces = units[:start], units[start:end], units[end:]
    return [piece.decode("utf-16-le", "replace") for piece in pieces]


def _is_name_of(me: telegram.User, username: str) -> bool:
    return username.lower() == (me.username or "").lower()
