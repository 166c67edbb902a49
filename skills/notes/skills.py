"""The skills that save, search and delete notes."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from functools import partial
from typing import Any

from skills.core.call import Call
from skills.core.skill import (
    Argument,
    Preview,
    Proposal,
    Result,
    Risk,
    Skill,
    Support,
    built_in_wordings,
)
from skills.core.storage import Writer
from skills.language.reply import Text
from skills.language.vocabulary import any_listed
from skills.language.words import shorten, words_of
from skills.notes import store, vectors
from skills.notes.answers import Cover, answer, resembling
from skills.notes.arguments import find_query, find_text
from skills.notes.edit import edit_skill
from skills.notes.search import asks_for_all, closest, holds_whole, matching, notes_for, reachable
from skills.notes.store import Note, Notes

_MOST_SHOWN = 20
_MOST_CHARACTERS_SHOWN = 8000
_MOST_DELETED = 50
_LONGEST_ECHO = 300


def note_skills(listed_names: frozenset[str] = frozenset()) -> list[Skill]:
    to_search = partial(find_query, label="notes.search", listed=listed_names)
    to_delete = partial(find_query, label="notes.delete", listed=listed_names)

    async def propose_search(call: Call) -> Proposal:
        return await _propose_search(call, await to_search(call), listed_names)

    async def propose_delete(call: Call) -> Proposal:
        return await _propose_delete(call, await to_delete(call))

    return [
        Skill(
            key="notes.add",
            wordings=built_in_wordings("notes.add"),
            risk=Risk.WRITES,
            arguments=(Argument(name="text", find=find_text),),
            proposers={"notes.add": _propose_add},
            run=_add,
            undo=_undo_add,
        ),
        Skill(
            key="notes.search",
            wordings=built_in_wordings("notes.search"),
            risk=Risk.READS,
            arguments=(Argument(name="query", is_name=True, find=to_search),),
            proposers={"notes.search": propose_search},
            run=_search,
        ),
        edit_skill(),
        Skill(
            key="notes.delete",
            wordings=built_in_wordings("notes.delete"),
            risk=Risk.DESTROYS,
            arguments=(Argument(name="query", is_name=True, find=to_delete),),
            proposers={"notes.delete": propose_delete},
            preview=_preview_delete,
            run=_delete,
            undo=_undo_delete,
        ),
    ]


async def _propose_add(call: Call) -> Proposal:
    if (text := await find_text(call)) is None:
        return Proposal(complete=False)
    confidence = 1 if text == call.quoted else (await call.tagged("notes.add")).confidence
    return Proposal(call.language.say("notes.to_add", text=shorten(text)), confidence=confidence)


async def _add(call: Call) -> Result:
    text = str(call.args["text"])
    note = Note(0, call.sender, call.request, text, call.now.timestamp(), call.chat)
    encoded = await vectors.encode(call.encoder, text)
    return Result(
        call.language.say("notes.saved", text=_echo(note)),
        partial(_save, note=note, encoded=encoded),
    )


async def _save(writer: Writer, note: Note, encoded: vectors.Encoded | None) -> int:
    note_id = await store.save(writer, note)
    await vectors.save(writer, note_id, encoded)
    return note_id


async def _undo_add(call: Call) -> Result:
    notes = await Notes(call.database, call.chat).with_ids([call.state])
    if not notes:
        return Result(call.language.say("notes.already_gone"))
    return Result(
        call.language.say("notes.unsaved", text=_echo(notes[0])), partial(store.delete, notes=notes)
    )


async def _propose_search(call: Call, query: str | None, listed: frozenset[str]) -> Proposal:
    if query is None:
        return Proposal(
            support=Support.OPEN if _names_notes(call) else Support.NONE, complete=False
        )
    if asks_for_all(query):
        support = Support.OPEN if _names_notes(call) else Support.NONE
        return Proposal(call.language.say("notes.to_show_all"), support)
    found = await answer(call, query)
    is_near = found.notes or any(word.folded in listed for word in words_of(query))
    support = Support.MATCH if found.is_certain else Support.OPEN if is_near else Support.NONE
    return Proposal(
        call.language.say("notes.to_search", query=shorten(query)),
        support,
        unanswered=found.cover < Cover.INSIDE and not _names_notes(call),
    )


def _names_notes(call: Call) -> bool:
    return any_listed(words_of(call.text), "note_words")


async def _search(call: Call) -> Result:
    query = str(call.args["query"])
    say = partial(call.language.say, query=shorten(query))
    is_search = _names_notes(call) and not any_listed(words_of(call.text), "asking_for_a_fact")
    if is_search or asks_for_all(query) or not words_of(query):
        notes = await reachable(call, await matching(notes_for(call), query))
        if asks_for_all(query):
            heading = say("notes.all" if notes else "notes.none_at_all")
            return Result(Text.join((heading, _list(call, notes))))
        if notes:
            return Result(Text.join((say("notes.found"), _list(call, notes))))
    found = await answer(call, query)
    # The "Passwort" is no answer to "Wo ist mein Pass?".
    if found.cover < (Cover.FULL if found.is_one_fact else Cover.INSIDE):
        notes = found.notes or (await resembling(call, query) if is_search else [])
        heading = say("notes.resembling" if notes else "notes.none")
        return Result(Text.join((heading, _list(call, notes))))
    notes, older = (found.notes[:1], found.notes[1:]) if found.is_one_fact else (found.notes, [])
    rest = (say("notes.older"), _list(call, older)) if older else ()
    return Result(Text.join((say("notes.found"), _list(call, notes), *rest)))


async def _propose_delete(call: Call, query: str | None) -> Proposal:
    if query is None:
        return Proposal(complete=False)
    notes = await _to_delete(call, query)
    if asks_for_all(query):
        support = Support.OPEN if notes else Support.NONE
        return Proposal(call.language.say("notes.to_delete_all"), support)
    # Deleting also finds parts of words, which is too little to take a text for a deletion.
    is_named = any(holds_whole(note, query) for note in notes)
    return Proposal(
        call.language.say("notes.to_delete", query=shorten(query)),
        Support.MATCH if is_named else Support.OPEN if notes else Support.NONE,
    )


async def _to_delete(call: Call, query: str) -> list[Note]:
    """Return this chat's notes that the query names, or else those of the sender's groups."""
    if asks_for_all(query):
        return await Notes(call.database, call.chat, call.request).all()
    notes = closest(await reachable(call, await matching(notes_for(call), query)), query)
    return [note for note in notes if note.chat == call.chat] or notes


async def _preview_delete(call: Call) -> Preview | Result:
    query = str(call.args["query"])
    notes = await _to_delete(call, query)
    if not notes:
        key = "notes.none_at_all" if asks_for_all(query) else "notes.none"
        return Result(call.language.say(key, query=shorten(query)))
    shown, spared = notes[:_MOST_DELETED], len(notes) - _MOST_DELETED
    rest = call.language.say("notes.spared", count=spared) if spared > 0 else ""
    text = Text.join((_counted(call, "notes.delete", shown), rest))
    return Preview(text, [note.id for note in shown])


async def _delete(call: Call) -> Result:
    stored = await notes_for(call).with_ids(call.state)
    notes = await reachable(call, stored)
    if not notes:
        return Result(
            call.language.say("notes.out_of_reach" if stored else "notes.already_deleted")
        )

    async def write(writer: Writer) -> list[dict[str, Any]]:
        await store.delete(writer, notes)
        # This chat's id is left out, since a group may get a new one before the undo.
        return [
            {
                k: v
                for k, v in asdict(note).items()
                if k != "group" and (k, v) != ("chat", call.chat)
            }
            for note in notes
        ]

    text = Text.join((_counted(call, "notes.deleted", notes), call.language.say("notes.undo_hint")))
    return Result(text, write)


async def _undo_delete(call: Call) -> Result:
    notes = await reachable(call, [Note(**{"chat": call.chat} | fields) for fields in call.state])
    if not notes:
        return Result(call.language.say("notes.out_of_reach"))
    encoded = [await vectors.encode(call.encoder, note.text) for note in notes]

    async def write(writer: Writer) -> None:
        for note, own in zip(notes, encoded, strict=True):
            await _save(writer, note, own)

    return Result(_counted(call, "notes.restored", notes), write)


def _echo(note: Note) -> str:
    return note.text if len(note.text) <= _LONGEST_ECHO else shorten(note.text, _LONGEST_ECHO)


def _counted(call: Call, key: str, notes: Sequence[Note]) -> Text:
    lines = (_line(call, note, _echo(note)) for note in notes)
    return Text.join((call.language.say(key, count=len(notes)), Text.bullets(lines)))


def _line(call: Call, note: Note, text: str) -> Text:
    day = datetime.fromtimestamp(note.created_at, call.now.tzinfo)
    date = day.strftime(call.language.data["date_format"])
    if note.group is None:
        return call.language.say("notes.line", text=text, date=date)
    key = "notes.line_in_group" if note.group else "notes.line_in_some_group"
    return call.language.say(key, text=text, date=date, group=note.group)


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
