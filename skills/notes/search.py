"""Note search by words, and the check of who may read a group's notes."""

from collections.abc import Sequence
from dataclasses import replace

from skills.core.call import Call
from skills.language.vocabulary import any_listed, is_content, word_list
from skills.language.words import Word, words_of
from skills.notes.store import Note, Notes

MOST_TERMS = 12


def notes_for(call: Call) -> Notes:
    """Return the notes to search. What is found must pass through `reachable`."""
    return Notes(call.database, call.chat, call.request, with_groups=not call.group)


async def reachable(call: Call, notes: Sequence[Note]) -> list[Note]:
    """Return this chat's notes, and in a private chat also those of the sender's groups."""
    others = {note.chat for note in notes} - {call.chat}
    asks = others and not call.group
    groups = await call.groups.joined_by(call.sender, sorted(others)) if asks else []
    titles = {group.chat: group.title for group in groups}
    return [
        note if note.chat == call.chat else replace(note, group=titles[note.chat])
        for note in notes
        if note.chat == call.chat or note.chat in titles
    ]


def is_term(word: Word) -> bool:
    """Whether the word is a search term, rather than part of the request to search notes."""
    return is_content(word) and word.folded not in word_list("note_words")


def terms_of(query: str) -> list[Word]:
    words = words_of(query)
    terms = list(filter(is_term, words)) or words
    return list({word.folded: word for word in terms}.values())[:MOST_TERMS]


def asks_for_all(query: str) -> bool:
    words = words_of(query)
    return not any(map(is_term, words)) and any_listed(words, "all")


async def matching(notes: Notes, query: str) -> list[Note]:
    """Return the notes that contain every word of the query."""
    if asks_for_all(query):
        return await notes.all()
    if terms := terms_of(query):
        return await notes.with_terms([[term.folded] for term in terms])
    return await notes.with_symbols(query)


def closest(notes: list[Note], query: str) -> list[Note]:
    """Return the notes that contain the query as whole words, or all of them if none does.

    This keeps a request to delete "Eis" from also deleting "Reis".
    """
    return [note for note in notes if holds_whole(note, query)] or notes


def holds_whole(note: Note, query: str) -> bool:
    return {term.folded for term in terms_of(query)} <= {w.folded for w in words_of(note.text)}
