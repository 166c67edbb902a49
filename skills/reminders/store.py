"""The `Reminder` type and the queries and writes on the reminders table."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from skills.core.call import Call
from skills.core.storage import OWN, Reader, Table, Writer
from skills.language.times.leads import Lead
from skills.language.times.schedule import Schedule

# The display of each announcement says which occurrence it was for, and when it was sent.
_ANNOUNCED = (
    "SELECT id AS display, at, json_extract(data, '$.items[0]') AS reminder,"
    " json_extract(data, '$.about.due') AS was_due FROM displays"
    " WHERE kind = 'due' AND json_valid(data)"
)
ANY_FEED = "*"


async def _join_repeated(writer: Writer, chat: str) -> None:
    """Make the chat's equal pending reminders one, with the lead times of all."""
    kept: dict[object, Reminder] = {}
    for one in await _select(writer, "chat = ? AND NOT delivered AND recipient = ''", chat):
        same = (
            one.text,
            one.feed or one.due,
            one.rule,
            one.length,
            one.is_briefing,
            one.until_done,
        )
        first = kept.setdefault(same, one)
        if first is not one:
            leads = " ".join(dict.fromkeys(f"{first.leads} {one.leads}".split()))
            send_at = min(filter(None, (first.send_at, one.send_at)), default=None)
            zone = first.zone if first.leads else one.zone
            kept[same] = replace(first, leads=leads, send_at=send_at, zone=zone)
            await change(writer, chat, saved=[kept[same]], removed=[one])


_ONLY_ITS_GROUPS = (
    "(SELECT chat FROM members WHERE sender = ?2 EXCEPT SELECT chat FROM members WHERE sender = ?1)"
)
TABLES = (
    Table(
        "reminders",
        moves_with_chat=True,
        chat_columns=("chat", "origin"),
        personal=f"({OWN} OR recipient = ?1)",
        expired="delivered AND due < ?1"
        f" AND id NOT IN (SELECT reminder FROM ({_ANNOUNCED}) WHERE at >= ?1)",
        person_columns=("sender", "recipient"),
        merging=(_join_repeated, "UPDATE reminders SET thread = '' WHERE chat = ?2"),
        # A group's reminder comes only while its sender and its recipient have access there.
        unlinking=tuple(
            f"UPDATE reminders SET {who} = ?2 WHERE {who} = ?1 AND chat IN {_ONLY_ITS_GROUPS}"
            for who in ("sender", "recipient")
        ),
    ),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Reminder:
    """A one-off or recurring reminder, with its delivery state."""

    id: int | None = None
    chat: str
    thread: str
    sender: str
    request: str
    text: str
    rule: str = ""
    """Empty unless it recurs."""
    due: float
    """The time of the thing itself, or of a series' next occurrence."""
    send_at: float | None
    """When it is next sent. None once it is delivered, or given up."""
    attempts: int = 0
    delivered: bool = False
    """A one-off stays after that, so that "später" can bring it back."""
    put_off_from: int | None = None
    """The recurring reminder of which this is one occurrence, put off."""
    changed_at: float
    zone: str = "UTC"
    """In which "am Abend vorher" is meant."""
    length: float = 0
    """The seconds to an appointment's end, if one was said."""
    leads: str = ""
    """Its lead times, separated by spaces."""
    is_briefing: bool = False
    """It sends the day's agenda in place of its text."""
    until_done: bool = False
    unanswered: int = 0
    """With `until_done`, how often it has been sent since it was last due."""
    came_at: float | None = None
    recipient: str = ""
    """Whom it is for, if not for its sender."""
    recipient_name: str = ""
    sender_name: str = ""
    origin: str = ""
    """The chat in which it was set for a recipient. It can be seen and changed there too."""
    feed: str = ""
    """Set for a standing lead time: a feed's key, or `ANY_FEED` for the events about its text."""

    @property
    def moment(self) -> datetime:
        return datetime.fromtimestamp(self.due, ZoneInfo(self.zone))

    @property
    def lead_times(self) -> list[Lead]:
        return [Lead.parse(lead) for lead in self.leads.split()]

    @property
    def addressee(self) -> str:
        return self.recipient or self.sender

    @property
    def ends_when_done(self) -> bool:
        """Whether it is a series such as "alle 20 Minuten, bis ich es abhake"."""
        recurrence = self.schedule.recurrence
        return bool(self.until_done and recurrence and recurrence.elapsed)

    @property
    def schedule(self) -> Schedule:
        return Schedule.parse(self.moment, self.rule)


@dataclass(frozen=True, slots=True)
class DamagedReminder:
    """A row that is no longer a valid reminder, with as much of it as can be read."""

    id: int
    sender: str
    text: str
    data: str
    """All its columns, as JSON."""


_COLUMNS = [field.name for field in fields(Reminder)]
_SAVE = (
    f"INSERT OR REPLACE INTO reminders ({', '.join(_COLUMNS)})"
    f" VALUES ({', '.join('?' * len(_COLUMNS))})"
)
# As text, damaged UTF-8 would fail the query itself.
_RAW = ", ".join(f"iif(typeof({c}) = 'text', CAST({c} AS BLOB), {c}) AS {c}" for c in _COLUMNS)
_CHECKED = TypeAdapter(Reminder)


async def save(writer: Writer, reminder: Reminder) -> int:
    return await writer.insert(_SAVE, *asdict(reminder).values())


async def update(writer: Writer, old: Reminder, new: Reminder) -> None:
    """Save the reminder's delivery state, unless it has been moved or cancelled meanwhile."""
    await writer.execute(
        "UPDATE reminders SET due = ?, send_at = ?, attempts = ?, delivered = ?,"
        " unanswered = ?, came_at = ? WHERE id = ? AND due = ? AND send_at IS ?",
        *(new.due, new.send_at, new.attempts, new.delivered, new.unanswered, new.came_at),
        *(old.id, old.due, old.send_at),
    )


async def change(
    writer: Writer, chat: str, saved: Sequence[Reminder] = (), removed: Sequence[Reminder] = ()
) -> dict[str, Any]:
    """Save and remove reminders, and return the data needed to undo that."""
    before = await with_ids(writer, chat, [r.id for r in (*saved, *removed) if r.id])
    await writer.execute_many("DELETE FROM reminders WHERE id = ?", [(r.id,) for r in removed])
    ids = [await save(writer, reminder) for reminder in saved]
    added = [number for number, reminder in zip(ids, saved, strict=True) if reminder.id is None]
    return {"before": [asdict(reminder) for reminder in before], "added": added}


async def pending(database: Reader, chat: str) -> list[Reminder]:
    """Return the chat's reminders that are still to be sent, the soonest first."""
    condition = "(chat = ?1 OR origin = ?1) AND (unanswered OR NOT delivered) ORDER BY due, id"
    return await _select(database, condition, chat)


async def for_recipient(database: Reader, person: str) -> list[Reminder]:
    return await _select(database, "recipient = ? AND send_at IS NOT NULL", person)


async def groups_with_pending(database: Reader) -> list[str]:
    rows = await database.rows(
        "SELECT chat FROM groups g WHERE EXISTS"
        " (SELECT 1 FROM reminders WHERE chat = g.chat AND send_at IS NOT NULL)"
    )
    return [row["chat"] for row in rows]


async def count_pending(database: Reader, chat: str) -> int:
    [(count,)] = await database.rows(
        "SELECT count(*) FROM reminders WHERE chat = ? AND NOT delivered", chat
    )
    return int(count)


async def with_ids(database: Reader, chat: str, ids: Collection[int]) -> list[Reminder]:
    return await _select(
        database,
        "id IN (SELECT value FROM json_each(?)) AND ? IN (+chat, +origin) ORDER BY due, id",
        *(json.dumps(list(ids)), chat),
    )


async def as_before(call: Call, ids: Collection[int]) -> list[Reminder]:
    """Return the reminders without what an earlier try at this request changed."""
    rows = (await call.earlier_change("reminders.edit")).get("before", ())
    earlier = {fields["id"]: Reminder(**fields) for fields in rows}
    found = await with_ids(call.database, call.chat, ids)
    return [replace(earlier.get(r.id, r), chat=r.chat, origin=r.origin) for r in found]


async def delivered_since(database: Reader, chat: str, since: float) -> list[Reminder]:
    condition = "chat = ? AND delivered AND due >= ? ORDER BY due DESC, id DESC"
    return await _select(database, condition, chat, since)


async def put_off_from(database: Reader, parent: Reminder) -> list[Reminder]:
    return await _select(database, "chat = ? AND put_off_from = ?", parent.chat, parent.id)


async def last_changed(database: Reader, chat: str, sender: str) -> list[Reminder]:
    condition = (
        "(chat = ?1 OR origin = ?1) AND sender = ?2 ORDER BY changed_at DESC, id DESC LIMIT 1"
    )
    return await _select(database, condition, chat, sender)


async def next_due(database: Reader, chat: str, now: float) -> Reminder | DamagedReminder | None:
    row = await database.row(
        f"SELECT {_RAW} FROM reminders r WHERE r.chat = ? AND r.send_at <= ?"
        " ORDER BY r.send_at, r.id LIMIT 1",
        *(chat, now),
    )
    if row is None:
        return None
    try:
        reminder = _CHECKED.validate_python(dict(row))
        # A damaged rule would otherwise show only after sending, and keep that from being recorded.
        reminder.schedule.after(max(datetime.fromtimestamp(now, UTC), reminder.moment))
        for lead in reminder.lead_times:
            lead.before(reminder.moment)
    except (ValueError, LookupError, ArithmeticError, OSError):
        kept = {
            column: value.decode(errors="replace") if isinstance(value, bytes) else value
            for column, value in dict(row).items()
        }
        return DamagedReminder(row["id"], kept["sender"], kept["text"], json.dumps(kept))
    return reminder


async def announced_early(database: Reader, now: float, margin: float) -> list[int]:
    """Return the ids of the reminders that a clock sent by jumping ahead, and that are unchanged.

    Their announcement is dated after `now`, and was late by its own clock. The latter spares those
    that came on time, should it be `now` that is wrong.
    """
    rows = await database.rows(
        f"SELECT DISTINCT id FROM ({_ANNOUNCED}) JOIN reminders ON id = reminder"
        " WHERE at > ?1 + ?2 AND at > was_due + ?2 AND at >= changed_at",
        *(now, margin),
    )
    return [row["id"] for row in rows]


async def rewind(writer: Writer, number: int, now: float) -> None:
    """Make a reminder pending again, at the first occurrence that was announced after `now`."""
    early = f"({_ANNOUNCED}) WHERE reminder = ?1 AND at > ?2 AND was_due IS NOT NULL"
    # With another `changed_at` it has another key, and Matrix does not take it for a repeat.
    await writer.execute(
        f"UPDATE reminders SET (due, send_at) = (SELECT was_due, was_due FROM {early} ORDER BY at),"
        " attempts = 0, delivered = 0, changed_at = changed_at + 1 WHERE id = ?1",
        *(number, now),
    )
    await writer.execute(
        f"DELETE FROM displays WHERE id IN (SELECT display FROM {early})", number, now
    )


async def wake_feed_leads(writer: Writer, now: float) -> None:
    """Make the standing lead times look into their feeds now."""
    # Those of the next seconds may be on their way, and `update` must still find them unchanged.
    await writer.execute(
        "UPDATE reminders SET send_at = ?1 WHERE feed <> '' AND send_at > ?1 + 10 AND NOT attempts",
        now,
    )


async def drop(writer: Writer, damaged: DamagedReminder) -> None:
    await writer.execute("DELETE FROM reminders WHERE id = ?", damaged.id)


async def chats_with_due(database: Reader, now: float) -> list[str]:
    rows = await database.rows(
        "SELECT DISTINCT chat FROM reminders INDEXED BY reminders_to_send WHERE send_at <= ?", now
    )
    return [row["chat"] for row in rows]


async def _select(database: Reader, condition: str, *parameters: object) -> list[Reminder]:
    rows = await database.rows(f"SELECT * FROM reminders WHERE {condition}", *parameters)
    return [Reminder(**dict(row)) for row in rows]
