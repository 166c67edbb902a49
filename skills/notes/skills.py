"""Saving, finding and deleting notes."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from functools import partial
from typing import Any

from skills.core.call import Call
from skills.core.reply import Text
from skills.core.skill import Argument, Preview, Result, Risk, Skill, built_in_wordings
from skills.core.storage import Writer
from skills.core.text import shorten
from skills.notes import store
from skills.notes.arguments import find_query, find_text
from skills.notes.search import closest, matching, resembling
from skills.notes.store import Note, Notes

_MOST_SHOWN = 20
_MOST_CHARACTERS_SHOWN = 8000
_MOST_DELETED = 50
_LONGEST_ECHO = 300


def note_skills(listed_names: frozenset[str] = frozenset()) -> list[Skill]:
    query = Argument(name="query", is_name=True, find=partial(find_query, listed=listed_names))
    return [
        Skill(
            key="notes.add",
            wordings=built_in_wordings("notes.add"),
            risk=Risk.WRITES,
            arguments=(Argument(name="text", find=find_text),),
            run=_add,
            undo=_undo_add,
            about_names=True,
        ),
        Skill(
            key="notes.search",
            wordings=built_in_wordings("notes.search"),
            risk=Risk.READS,
            arguments=(query,),
            run=_search,
            about_names=True,
        ),
        Skill(
            key="notes.delete",
            wordings=built_in_wordings("notes.delete"),
            risk=Risk.DESTROYS,
            arguments=(query,),
            preview=_preview_delete,
            run=_delete,
            undo=_undo_delete,
            about_names=True,
        ),
    ]


async def _add(call: Call) -> Result:
    note = Note(None, call.sender, call.request, str(call.args["text"]), call.now.timestamp())
    return Result(
        call.language.say("notes.saved", text=_echo(note)),
        partial(store.save, chat=call.chat, note=note),
    )


async def _undo_add(call: Call) -> Result:
    notes = await Notes(call.database, call.chat).with_ids([call.state])
    if not notes:
        return Result(call.language.say("notes.already_gone"))
    return Result(
        call.language.say("notes.unsaved", text=_echo(notes[0])), partial(store.delete, notes=notes)
    )


async def _search(call: Call) -> Result:
    notes, query = Notes(call.database, call.chat, call.request), str(call.args["query"])
    found = await matching(notes, query)
    if found.everything:
        heading, shown = ("notes.all" if found.notes else "notes.none_at_all"), found.notes
    elif found.notes:
        heading, shown = "notes.found", found.notes
    else:
        shown = await resembling(notes, query)
        heading = "notes.resembling" if shown else "notes.none"
    return Result(Text.join((call.language.say(heading, query=shorten(query)), _list(call, shown))))


async def _preview_delete(call: Call) -> Preview | Result:
    query = str(call.args["query"])
    found = await matching(Notes(call.database, call.chat, call.request), query)
    if not found.notes:
        key = "notes.none_at_all" if found.everything else "notes.none"
        return Result(call.language.say(key, query=shorten(query)))
    notes = found.notes if found.everything else closest(found.notes, query)
    shown, spared = notes[:_MOST_DELETED], len(notes) - _MOST_DELETED
    rest = call.language.say("notes.spared", count=spared) if spared > 0 else ""
    text = Text.join((_counted(call, "notes.delete", shown), rest))
    return Preview(text, [note.id for note in shown])


async def _delete(call: Call) -> Result:
    notes = await Notes(call.database, call.chat).with_ids(call.state)
    if not notes:
        return Result(call.language.say("notes.already_deleted"))

    async def write(writer: Writer) -> list[dict[str, Any]]:
        await store.delete(writer, notes)
        return [asdict(note) for note in notes]

    text = Text.join((_counted(call, "notes.deleted", notes), call.language.say("notes.undo_hint")))
    return Result(text, write)


async def _undo_delete(call: Call) -> Result:
    notes = [Note(**fields) for fields in call.state]

    async def write(writer: Writer) -> None:
        for note in notes:
            await store.save(writer, call.chat, note)

    return Result(_counted(call, "notes.restored", notes), write)


def _echo(note: Note) -> str:
    return note.text if len(note.text) <= _LONGEST_ECHO else shorten(note.text, _LONGEST_ECHO)


def _counted(call: Call, key: str, notes: Sequence[Note]) -> Text:
    lines = (_line(call, note, _echo(note)) for note in notes)
    return Text.join((call.language.say(key, count=len(notes)), Text.bullets(lines)))


def _line(call: Call, note: Note, text: str) -> Text:
    day = datetime.fromtimestamp(note.created_at, call.now.tzinfo)
    date = day.strftime(call.language.catalogue["date_format"])
    return call.language.say("notes.line", text=text, date=date)


def _list(call: Call, notes: Sequence[Note]) -> Text:
    lines = []
    room = _MOST_CHARACTERS_SHOWN
    for note in notes[:_MOST_SHOWN]:
        lines.append(_line(call, note, note.text))
        if (room := room - len(note.text)) <= 0:
            break
    hidden = len(notes) - len(lines)
    more = call.language.say("notes.more", count=hidden) if hidden else ""
    return Text.join((Text.bullets(lines), more))
