"""`notes.edit`: replaces words or the whole text of a note, or adds to it."""

import re
from dataclasses import replace
from typing import Any

from skills.core.call import Args, Call, Value
from skills.core.message import MAX_TEXT_LENGTH
from skills.core.skill import (
    Argument,
    Ask,
    Proposal,
    Result,
    Risk,
    Skill,
    Support,
    built_in_wordings,
)
from skills.core.storage import Writer
from skills.core.values import Ids
from skills.language.numbers import read_choice
from skills.language.reply import Text
from skills.language.vocabulary import content_words, is_negated, word_list
from skills.language.words import as_typed, shorten, words_of
from skills.notes import store, vectors
from skills.notes.answers import Cover, answer
from skills.notes.search import closest, matching, notes_for, reachable
from skills.notes.store import Note

EDIT = "notes.edit"
_SLOTS = ("query", "old", "new", "more")
_MOST_OFFERED = 8
_LONGEST_ECHO = 300
_JUST_NOTED = 600
_FIGURES = re.compile(r"\S*\d\S*(?: \d\S*)*")


def edit_skill() -> Skill:
    return Skill(
        key=EDIT,
        wordings=built_in_wordings(EDIT),
        risk=Risk.WRITES,
        arguments=tuple(Argument(name=name, required=False) for name in _SLOTS),
        proposers={EDIT: _propose},
        understand=_understand,
        amend=_amend,
        run=_run,
        undo=_undo,
        takes_long_text=False,
    )


def edited(text: str, args: Args) -> str | None:
    """Return the note's new text, or None if it is unclear which part the new words replace."""
    old, new, more = (str(args.get(name, "")) for name in ("old", "new", "more"))
    if "whole" in args:
        return str(args["whole"])
    if more and not new:
        return f"{text.rstrip('.')}, {more}"
    if not new:
        return None
    # "Ebene 5" for the "3" of "Ebene 3" must not double the word.
    is_figure = _FIGURES.fullmatch(old) and len(_FIGURES.findall(new)) == 1
    if is_figure and content_words(_FIGURES.sub("", new)) <= content_words(text):
        new = _FIGURES.findall(new)[0]
    if old and (found := re.search(rf"(?<!\w){re.escape(old)}(?!\w)", text, re.IGNORECASE)):
        return text[: found.start()] + new + text[found.end() :]
    figures, new_figures = list(_FIGURES.finditer(text.rstrip("."))), _FIGURES.findall(new)
    says_no_more = content_words(_FIGURES.sub("", new)) <= content_words(text)
    if len(figures) == len(new_figures) == 1 and says_no_more:
        return text[: figures[0].start()] + str(new_figures[0]) + text[figures[0].end() :]
    if content_words(new) & content_words(str(args.get("query", ""))) & content_words(text):
        return new
    return _with_value(text, new, str(args.get("query", "")))


def _with_value(text: str, new: str, query: str) -> str | None:
    """Replace what follows the ":" or the "ist" of a note that states one thing about `query`."""
    cuts = [w.end for w in words_of(text) if w.folded in word_list("note_stating")]
    cuts += [colon.end() for colon in re.finditer(r":(?=\s)", text)]
    if not cuts or re.search(r"[,;\n]|\. ", text[min(cuts) :]):
        return None
    head = text[: min(cuts)]
    is_clause = any(word.folded in word_list("note_stating") for word in words_of(new))
    if is_clause and content_words(new) & content_words(head):
        return new
    return f"{head} {new}" if content_words(head) and not is_clause and query else None


async def _propose(call: Call) -> Proposal:
    notes = await _candidates(call, await _arguments(call))
    if not notes:
        return Proposal(support=Support.NONE)
    return Proposal(call.language.say("notes.to_edit", text=shorten(notes[0].text)), Support.MATCH)


async def _understand(call: Call) -> Args | Ask | Result:
    say, args = call.language.say, dict(call.args) or await _arguments(call)
    notes = await _candidates(call, args)
    if not notes and "query" in args:
        return Result(say("notes.none", query=shorten(str(args["query"]))), failed=True)
    if not notes:
        return Ask(say("notes.edit_which"), "query", args)
    if len(notes) > 1:
        offered = notes[:_MOST_OFFERED]
        lines = (
            say("offer.line", number=n, name=shorten(o.text)) for n, o in enumerate(offered, 1)
        )
        args["_offered"] = Ids(tuple(note.id for note in offered))
        return Ask(Text.join((say("notes.edit_among"), *lines)), "_pick", args)
    args["_note"] = notes[0].id
    if edited(await _text_before(call, notes[0]), args) is None:
        return Ask(say("notes.edit_how", text=shorten(notes[0].text, _LONGEST_ECHO)), "whole", args)
    return args


async def _amend(call: Call, meant: str) -> Args | None:
    name = next((name for name in ("whole", "new", "more") if name in call.args), None)
    return {**call.args, name: meant.strip(" .!")} if name else None


async def _run(call: Call) -> Result:
    notes = await _candidates(call, call.args)
    before = await _text_before(call, notes[0]) if notes else ""
    if not (notes and (text := edited(before, call.args))):
        return Result(call.language.say("notes.out_of_reach"), failed=True)
    if len(text) > MAX_TEXT_LENGTH:
        return Result(call.language.say("remark.too_long"), failed=True)
    return await _saved(call, "notes.edited", replace(notes[0], text=before), text)


async def _undo(call: Call) -> Result:
    notes = await reachable(call, await notes_for(call).with_ids([call.state["id"]]))
    if not (notes and call.state["before"]):
        return Result(call.language.say("notes.already_gone"))
    return await _saved(call, "notes.edit_undone", notes[0], call.state["before"][0]["text"])


async def _saved(call: Call, key: str, note: Note, text: str) -> Result:
    encoded = await vectors.encode(call.encoder, text)

    async def write(writer: Writer) -> dict[str, Any]:
        await store.delete(writer, [note])
        await vectors.save(writer, await store.save(writer, replace(note, text=text)), encoded)
        return {"id": note.id, "before": [{"sender": note.sender, "text": note.text}]}

    return Result(call.language.say(key, text=shorten(text, _LONGEST_ECHO)), write)


async def _text_before(call: Call, note: Note) -> str:
    state = await call.earlier_change(EDIT)
    return str(state["before"][0]["text"]) if state.get("before") else note.text


async def _arguments(call: Call) -> dict[str, Value]:
    tagged = await call.tagged(EDIT)
    found = {name: tagged.stretch(name).strip("„“\"'") for name in _SLOTS}
    found["query"], found["new"] = tagged.joined("query"), found["new"] or tagged.stretch("fact")
    words = words_of(found["new"])
    negation = next((n for n, word in enumerate(words) if n and is_negated([word])), 0)
    if negation and [word.is_number for word in words[negation + 1 :]] == [True]:
        # "Ebene 5 nicht 3"
        found["new"] = as_typed(found["new"], words[:negation])
    return {name: value for name, value in found.items() if value}


async def _candidates(call: Call, args: Args) -> list[Note]:
    """Return the notes that may be meant: the chosen one, or those that the words find."""
    notes, offered = notes_for(call), Ids.of(args.get("_offered")).numbers
    number = read_choice(words_of(str(args.get("_pick", ""))))
    if "_note" in args or (number and number <= len(offered)):
        chosen = Ids.of(args.get("_note") or offered[(number or 1) - 1])
        return await reachable(call, await notes.with_ids(chosen.numbers))
    for words in filter(None, (str(args.get(name, "")) for name in ("_pick", "query", "old"))):
        if found := closest(await reachable(call, await matching(notes, words)), words):
            return found
    if "query" in args:
        near = await answer(call, str(args["query"]))
        return list(near.notes) if near.cover >= Cover.INSIDE else []
    return await notes.last_by(call.sender, since=call.now.timestamp() - _JUST_NOTED)
