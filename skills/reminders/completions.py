"""Records what was marked done, and answers "Hab ich die Tabletten schon genommen?"."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from skills.core.call import Call
from skills.core.storage import OWN, Table, Writer
from skills.language.reply import Text
from skills.language.times.format import spell
from skills.reminders import replies, store
from skills.reminders.select import about, start_of_day
from skills.reminders.store import Reminder

TABLES = (Table("completions", moves_with_chat=True, personal=OWN, expired="at < ?1"),)

_MOST_LOOKED_AT = 200
_LATELY = timedelta(days=2)


async def record(writer: Writer, call: Call, reminders: Sequence[Reminder]) -> list[int]:
    return [
        await writer.insert(
            "INSERT INTO completions (chat, sender, text, at) VALUES (?, ?, ?, ?)",
            *(reminder.chat, call.sender, reminder.text, call.now.timestamp()),
        )
        for reminder in reminders
    ]


async def delete(writer: Writer, ids: Sequence[int]) -> None:
    await writer.execute_many("DELETE FROM completions WHERE id = ?", [(one,) for one in ids])


async def status(call: Call, subject: str) -> Text:
    """Say whether the thing is marked done. Empty if there is no such reminder."""
    say, since = call.language.say, (call.now - _LATELY).timestamp()
    known = await store.pending(call.database, call.chat)
    known += await store.delivered_since(call.database, call.chat, since)
    reminders, done = about(known, subject), about(await _recent(call), subject)
    if not (reminders or done):
        return Text()

    def spelled(moment: float) -> str:
        return spell(datetime.fromtimestamp(moment, call.now.tzinfo), call.language)

    came = max((one.came_at or 0 for one in reminders), default=0)
    last = max((one.due for one in done), default=0)
    midnight = start_of_day(call.now).timestamp()
    text, before = (done or reminders)[0].text, say("reminders.last_done", when=spelled(last))
    if came > last:
        lines = [say("reminders.not_done", text=text, when=spelled(came)), before if last else ""]
    elif last >= midnight:
        lines = [say("reminders.is_done", text=text, when=spelled(last))]
    else:
        lines = [say("reminders.not_today", text=text), before if last else ""]
    coming = [one for one in reminders if not one.delivered][:1]
    return Text.join((*lines, *(say("reminders.next", when=replies.when(call, r)) for r in coming)))


async def _recent(call: Call) -> list[Reminder]:
    """Return the chat's completions, the latest first, each as a reminder due at that moment."""
    rows = await call.database.rows(
        "SELECT id, chat, sender, text, at AS due FROM completions WHERE chat = ?"
        " ORDER BY at DESC LIMIT ?",
        *(call.chat, _MOST_LOOKED_AT),
    )
    return [Reminder(**row, thread="", request="", send_at=None, changed_at=0) for row in rows]
