"""Stores the numbered items and buttons that the bot showed.

A later number or button press is resolved against what its sender saw.
"""

import json
from dataclasses import dataclass, field
from datetime import timedelta

from pydantic import TypeAdapter

from skills.core.call import Call, Value
from skills.core.storage import OWN, Reader, Table, Writer
from skills.core.values import PlainValue
from skills.language.reply import Button

TABLES = (Table("displays", moves_with_chat=True, personal=OWN, expired="at < ?1"),)

# For so long, a sender counts by their own display even if the group has seen a newer one.
_OWN_FOR = timedelta(minutes=30)
# Telegram's times are whole seconds, and its clock is not this machine's.
_ROUNDING = timedelta(seconds=2)
_MOST_LOOKED_AT = 50


@dataclass(frozen=True, slots=True)
class ButtonAction:
    """A button that anyone in the chat may press, at any time."""

    answer: str
    """`1`, `2`, ..., `yes` or `later`. On Matrix it picks the reaction."""
    skill: str
    args: dict[str, Value]
    label: str = ""


@dataclass(frozen=True, slots=True)
class Display:
    """The item ids and buttons of one reply."""

    kind: str
    items: tuple[int, ...] = ()
    """The ids behind the numbers 1, 2, ..."""
    actions: tuple[ButtonAction, ...] = ()
    about: dict[str, PlainValue] = field(default_factory=dict)

    @property
    def buttons(self) -> tuple[Button, ...]:
        return tuple(Button(action.label, action.answer) for action in self.actions)


@dataclass(frozen=True, slots=True)
class SeenDisplay:
    """A stored display, with its age and whether the message replies to it."""

    display: Display
    age: timedelta
    replied_to: bool


_JSON = TypeAdapter(Display)
_WITHOUT_LABELS = {"actions": {"__all__": {"label"}}}


async def save(
    writer: Writer, key: str, display: Display, *, chat: str, thread: str, sender: str, at: float
) -> None:
    await writer.execute(
        "INSERT OR REPLACE INTO displays (id, chat, thread, sender, at, kind, data)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        *(key, chat, thread, sender, at, display.kind),
        _JSON.dump_json(display, exclude=_WITHOUT_LABELS).decode(),
    )


async def named(database: Reader, chat: str, key: str | None) -> Display | None:
    row = await database.row("SELECT data FROM displays WHERE id = ? AND chat = ?", key, chat)
    return _JSON.validate_json(row["data"]) if row else None


async def seen(call: Call, *kinds: str) -> SeenDisplay | None:
    """The display that the message replies to, else the last that its sender saw.

    With `kinds`, displays of other kinds are passed over.
    """
    now = call.now.timestamp()
    row = await call.database.row(
        "SELECT * FROM (SELECT rowid AS n, * FROM displays WHERE id = ?1 AND chat = ?2"
        " UNION ALL SELECT * FROM (SELECT rowid, * FROM displays WHERE chat = ?2 AND thread = ?3"
        "  AND at <= ?4 ORDER BY at DESC, rowid DESC LIMIT ?8))"
        " WHERE ?7 = '[]' OR kind IN (SELECT value FROM json_each(?7))"
        " ORDER BY id IS ?1 DESC, sender = ?5 AND at >= ?6 DESC, at DESC, n DESC LIMIT 1",
        *(call.refers_to, call.chat, call.thread, now + _ROUNDING.total_seconds()),
        *(call.sender, now - _OWN_FOR.total_seconds(), json.dumps(kinds), _MOST_LOOKED_AT),
    )
    if row is None:
        return None
    age = timedelta(seconds=now - row["at"])
    return SeenDisplay(_JSON.validate_json(row["data"]), age, row["id"] == call.refers_to)
