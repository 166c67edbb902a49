"""The skills that save, search and delete notes, and the extraction of their arguments."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from functools import partial
from typing import Any

from skills.core.call import Call
from skills.core.skill import Argument, Preview, Result, Risk, Skill, built_in_wordings
from skills.core.storage import Writer
from skills.language.reply import Text
from skills.language.vocabulary import (
    LONGEST_PHRASE,
    is_content,
    leading_phrase,
    without_fillers,
    word_list,
)
from skills.language.words import Word, shorten, words_of
from skills.notes import store
from skills.notes.search import MOST_TERMS, closest, is_term, matching, resembling
from skills.notes.store import Note, Notes

_MOST_SHOWN = 20
_MOST_CHARACTERS_SHOWN = 8000
_MOST_DELETED = 50
_LONGEST_ECHO = 300
_SHORTEST_INSIDE_A_WORD = 4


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
    date = day.strftime(call.language.data["date_format"])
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


async def find_text(call: Call) -> str | None:
    """Return the note's text: the message as typed, without the words that ask to save it."""
    text = _without_request(call.text)
    words = words_of(text)
    if text and not (words and all(word.folded in word_list("pointing") for word in words)):
        return text
    return call.quoted or None


async def find_query(call: Call, listed: frozenset[str]) -> str | None:
    """Return the search terms in the message.

    These are the words found in this chat's notes or the operator's name list, or else the content
    words.
    """
    words = words_of(call.text)
    if any(word.folded in word_list("except") for word in words):
        return None
    terms = list(filter(is_term, words))[:MOST_TERMS]
    if not terms:
        return next((word.text for word in words if word.folded in word_list("all")), None)
    notes = Notes(call.database, call.chat, call.request)
    whole = await notes.words_among({word.folded for word in terms})
    known = [
        word
        for word in terms
        if word.folded in whole
        or word.folded in listed
        or (len(word.folded) >= _SHORTEST_INSIDE_A_WORD and await notes.with_term(word.folded))
    ]
    noun = next((word for word in words if word.folded in word_list("note_nouns")), None)
    # All that follows "die Notiz" describes it, a name that no note holds too.
    if noun and known and known[0].start > noun.start:
        later = (word for word in terms if word.start > noun.start)
        return " ".join(w.text for w in later if w in known or not w.text[0].islower())
    return " ".join(word.text for word in _nouns_if_any(known or terms, words[0]))


def _nouns_if_any(terms: Sequence[Word], first: Word) -> Sequence[Word]:
    nouns = [word for word in terms if not word.text[0].islower()]
    # The first word has its capital from its place.
    return nouns if any(word is not first and not word.is_number for word in nouns) else terms


def _without_request(text: str) -> str:
    typed = words_of(text)
    words = without_fillers(typed)
    content = [index for index, word in enumerate(words) if is_content(word)]
    if not content:
        return text.strip()
    # Only little words, as in "kannst du dir", may stand before the request.
    for start in range(content[0] + 1):
        if length := leading_phrase(words[start : start + LONGEST_PHRASE], "saving"):
            return _after_request(text, typed[typed.index(words[start + length - 1]) :])
    last = words[content[-1]]
    if last.folded in word_list("saving_last"):
        return _before_request(text, typed[: typed.index(last) + 1])
    return text.strip()


def _after_request(text: str, words: Sequence[Word]) -> str:
    end = words[0].end
    for word in words[1:]:
        gap = text[end : word.start].strip()
        if gap in ("", ",") and word.folded in word_list("that"):
            end = word.end
            break
        if gap or word.folded not in word_list("fillers"):
            break
        end = word.end
    return text[end:].lstrip(" \t\n,:").strip() if text[end:].strip(" .!?") else ""


def _before_request(text: str, words: Sequence[Word]) -> str:
    start = words[-1].start
    for word in reversed(words[:-1]):
        if word.folded not in word_list("fillers"):
            break
        start = word.start
    return text[:start].rstrip(" \t\n,:-–").strip()
