"""Telegram's numbers as the ids that the rest of the program keeps."""

NAME = "telegram"


def id_of(user_or_chat: int) -> str:
    return f"{NAME}:{user_or_chat}"


def number_of(chat: str) -> int:
    return int(chat.removeprefix(f"{NAME}:"))


def message_id(bot: int, chat: int, message: int) -> str:
    """Telegram counts messages anew for another bot, and in a group that became a supergroup.

    By their bare numbers, the inbox would then drop new messages as already known.
    """
    return f"{bot}/{chat}/{message}"


def press_id(pressed_message: str, query: str) -> str:
    return f"{pressed_message}/{query}"


def album_id(bot: int, chat: int, album: str) -> str:
    """With the number 0, which no message has."""
    return f"{message_id(bot, chat, 0)}/{album}"


def message_number(message_or_press: str, bot: int, chat: int) -> int | None:
    """None if this bot has no such message in this chat."""
    parts = message_or_press.split("/")
    if parts[:2] != [str(bot), str(chat)]:
        return None
    return int(parts[2]) or None
