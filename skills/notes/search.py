"""Note search: notes that match a query, and similar ones for when none does."""

from collections import Counter
from dataclasses import dataclass

from skills.language.vocabulary import is_content, stemming_language, stems, word_list
from skills.language.words import Word, words_of
from skills.notes.store import Note, Notes

MOST_TERMS = 12
_SHORTEST_PART = 4
_LONGEST_COMPOUND = 40


@dataclass(frozen=True, slots=True)
class NoteMatches:
    """The notes that match a query, and whether the query asked for all notes."""

    notes: list[Note]
    everything: bool = False


def is_term(word: Word) -> bool:
    """Whether the word is a search term, rather than part of the request to search notes."""
    return is_content(word) and word.folded not in word_list("note_words")


async def matching(notes: Notes, query: str) -> NoteMatches:
    """Return the notes that contain every word of the query."""
    words = words_of(query)
    if not words:
        return NoteMatches(await notes.with_symbols(query))
    if not any(map(is_term, words)) and any(word.folded in word_list("all") for word in words):
        return NoteMatches(await notes.all(), everything=True)
    first, *others = [await notes.with_term(term) for term in _terms(words)]
    return NoteMatches(sorted(set(first).intersection(*others), key=lambda note: -(note.id or 0)))


def closest(notes: list[Note], query: str) -> list[Note]:
    """Return the notes that contain the query as whole words, or all of them if none does.

    This keeps a request to delete "Eis" from also deleting "Reis".
    """
    terms = set(_terms(words_of(query)))
    whole = [note for note in notes if terms <= {word.folded for word in words_of(note.text)}]
    return whole or notes


async def resembling(notes: Notes, query: str) -> list[Note]:
    """Return the notes that contain a word of the query, its stem, or a part of a compound."""
    votes: Counter[Note] = Counter()
    words = words_of(query)
    language = stemming_language(words)
    for term in _terms(words):
        forms = {term, *(stem for stem in stems(term, language) if len(stem) >= _SHORTEST_PART)}
        forms |= await notes.words_among(_parts(term))
        votes.update({note for form in forms for note in await notes.with_term(form)})
    return sorted(votes, key=lambda note: (-votes[note], -(note.id or 0)))


def _terms(words: list[Word]) -> list[str]:
    terms = list(filter(is_term, words)) or words
    return list(dict.fromkeys(word.folded for word in terms))[:MOST_TERMS]


def _parts(compound: str) -> set[str]:
    if len(compound) > _LONGEST_COMPOUND:
        return set()
    lengths = range(_SHORTEST_PART, len(compound))
    parts = {part for n in lengths for part in (compound[:n], compound[-n:])}
    return parts - word_list("function_words")
