"""Finds the note that answers a question, by its words and by their meaning.

As whole sentences, "Welche Schuhgröße hat Mia?" is very near to "Ben hat Schuhgröße 31". So a note
answers only if it covers every term of the query. Sentence vectors propose notes and rank them.
The thresholds were set on `benchmarks/notes.jsonl`.
"""

import heapq
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache

from skills.core.call import Call
from skills.language.calendar import day_names, month_names
from skills.language.locale import LANGUAGES, load_locale
from skills.language.vocabulary import (
    LONGEST_STEMMED,
    alike,
    any_listed,
    is_content,
    stems,
    word_list,
)
from skills.language.words import Word, spellings, words_of
from skills.notes import vectors
from skills.notes.search import MOST_TERMS, is_term, notes_for, reachable, terms_of
from skills.notes.store import Note, bare

_SHORTEST_PART = 4
_SHORTEST_STEM = 5
_MOST_BY_WORDS = 100
_MOST_BY_MEANING = 5
_MOST_ANSWERS = 3
_NEAR_SENTENCE = 0.25
_RELATED_SENTENCE = 0.4
# Different first names reach 0.85.
_SAME_WORD = 0.86
_RELATED_WORD = 0.7
# Shorter words, and names above all, are near to many others.
_SHORTEST_RELATED = 7
_AS_GOOD = 0.15
_LONG_NUMBER = re.compile(r"\d(?:[ /-]?\d){5}")


class Cover(IntEnum):
    """How well a note covers a term."""

    NONE = 0
    RELATED = 1
    """It has a related word, which may be another thing: "Sommerreifen" and "Winterreifen"."""
    INSIDE = 2
    """The term is inside a word, but not its end: a "Fahrradschloss" is no "Fahrrad"."""
    FULL = 3


@dataclass(frozen=True, slots=True)
class Answer:
    """The best notes for a question, newest first, and how well they cover its query."""

    notes: list[Note] = field(default_factory=list)
    cover: Cover = Cover.NONE
    is_certain: bool = False
    """They also cover the question's other words, such as "alt" in "Wie alt ist Ben?"."""
    is_one_fact: bool = False
    """The first note is the answer, and the others are older ones."""


class _Wording:
    """A note's words, to compare terms with."""

    def __init__(self, text: str) -> None:
        words = words_of(text)
        self._all = {word.folded for word in words}
        if _LONG_NUMBER.search(text):
            self._all |= word_list("note_numbers")
        self._content = {word.folded for word in words if is_content(word)}
        self._joined = " ".join(self._content)

    def holds(self, term: str) -> bool:
        return self.cover(term) >= Cover.INSIDE

    def cover(self, term: str) -> Cover:
        """How well they cover the term, as a whole or as the two parts of a compound."""
        best = self._cover_whole(term)
        if best is Cover.FULL or len(term) > LONGEST_STEMMED:
            return best
        for cut in range(_SHORTEST_PART, len(term) - _SHORTEST_PART + 1):
            first, last = term[:cut], term[cut:]
            is_word = not self._all.isdisjoint(_synonyms().get(last, (last,)))
            if (is_word or last in self._joined) and self._cover_whole(first):
                return Cover.FULL
            if is_word:
                best = max(best, Cover.RELATED)
        return best

    def _cover_whole(self, term: str) -> Cover:
        forms = _synonyms().get(term, (term,))
        if not self._all.isdisjoint(forms):
            return Cover.FULL
        if not term.isalpha():
            return Cover.NONE
        parts = tuple(form for form in forms if len(form) >= _SHORTEST_PART)
        if any(word.endswith(parts) or _is_form_of(term, word) for word in self._content):
            return Cover.FULL
        parts += tuple(stem for stem in stems(term) if len(stem) >= _SHORTEST_STEM)
        return Cover.INSIDE if any(part in self._joined for part in parts) else Cover.NONE


async def answer(call: Call, query: str) -> Answer:
    """Return the notes that answer the request, in which `query` is what it asks about."""
    terms = terms_of(query)
    if not terms:
        return Answer()
    wanted = {term.folded for term in terms}
    # A query from a correction or a tool call is not part of the request.
    question = call.text if wanted <= {word.folded for word in words_of(call.text)} else query
    words, notes = words_of(question), notes_for(call)
    nearness = await vectors.similarities(notes, call.encoder, question) if call.encoder else {}
    nearest = heapq.nlargest(_MOST_BY_MEANING, nearness, key=nearness.__getitem__)
    near = [note_id for note_id in nearest if nearness[note_id] >= _NEAR_SENTENCE]
    by_words = await notes.with_terms([_forms(term) for term in wanted], _MOST_BY_WORDS)
    if len(by_words) == _MOST_BY_WORDS:
        by_words += await notes.with_terms([[term] for term in wanted], _MOST_BY_WORDS)
    by_meaning = await notes.with_ids(near) if near else []
    wordings = {note: _Wording(note.text) for note in {*by_words, *by_meaning}}
    covers = await _covers(call, terms, wordings, by_meaning)
    others = [w.folded for w in words if is_term(w) and w.folded not in wanted][:MOST_TERMS]
    for note in by_meaning:
        # A near miss shares words with the question. A paraphrase need not.
        is_related = note not in covers and nearness[note.id] >= _RELATED_SENTENCE
        if is_related and not any(map(wordings[note].holds, (*wanted, *others))):
            covers[note] = Cover.RELATED
    found = await reachable(call, sorted(covers, key=lambda note: -note.id))
    if not found:
        return Answer()
    best = max(covers[note] for note in found)
    found = [note for note in found if covers[note] is best]
    held = {note: sum(map(wordings[note].holds, others)) for note in found}
    is_one_fact = any_listed(words, "asking_for_a_fact")
    if (is_one_fact or best is Cover.RELATED) and all(note.id in nearness for note in found):
        found = _best({note: nearness[note.id] for note in found})
    else:
        found = _best(held)
    is_certain = best is Cover.FULL and any(held[note] == len(others) for note in found)
    return Answer(found[:_MOST_ANSWERS] if is_one_fact else found, best, is_certain, is_one_fact)


async def resembling(call: Call, query: str) -> list[Note]:
    """Return the notes that cover any term of the query, those that cover the most first."""
    terms = [term.folded for term in terms_of(query)]
    forms = [form for term in terms for form in _forms(term)]
    found = await notes_for(call).with_terms([forms], _MOST_BY_WORDS) if forms else []
    votes = {note: sum(map(_Wording(note.text).cover, terms)) for note in found}
    return await reachable(call, sorted(filter(votes.get, found), key=lambda note: -votes[note]))


def _best(scores: Mapping[Note, float]) -> list[Note]:
    least = max(scores.values()) - _AS_GOOD
    return [note for note, score in scores.items() if score >= least]


async def _covers(
    call: Call, terms: Sequence[Word], notes: Mapping[Note, _Wording], near: Sequence[Note]
) -> dict[Note, Cover]:
    """Return each note's cover of its worst term, without the notes that miss a term."""
    by_words = {term: {note: notes[note].cover(term.folded) for note in notes} for term in terms}
    covers = {note: min(by_words[term][note] for term in terms) for note in notes}
    # Encoding a word takes milliseconds, so it is done only where this chat's words fall short.
    if call.encoder and not any(covers[n] >= Cover.INSIDE for n in notes if n.chat == call.chat):
        left = dict.fromkeys(near, Cover.FULL)
        for term in terms:
            cosines: dict[int, float] = {}
            lacking = [note.id for note in left if by_words[term][note] < Cover.INSIDE]
            if lacking and _has_synonyms(term):
                cosines = await vectors.word_similarities(
                    notes_for(call), call.encoder, term.text, lacking
                )
            left = {
                note: min(cover, own)
                for note, cover in left.items()
                if (own := max(by_words[term][note], _by_meaning(term, cosines.get(note.id, 0))))
            }
        covers |= left
    return {note: cover for note, cover in covers.items() if cover}


def _has_synonyms(term: Word) -> bool:
    """To the encoder, one number, day or month is much like the next."""
    return term.text.isalpha() and term.folded not in day_names() | month_names()


def _by_meaning(term: Word, cosine: float) -> Cover:
    if cosine >= _SAME_WORD:
        return Cover.FULL
    is_related = cosine >= _RELATED_WORD and len(term.folded) >= _SHORTEST_RELATED
    return Cover.RELATED if is_related else Cover.NONE


def _is_form_of(term: str, word: str) -> bool:
    if term[0] != word[0]:
        return False
    return term == word + "s" or word == term + "s" or alike(bare(term), bare(word))


def _forms(term: str) -> list[str]:
    """Return strings of which a note that covers the term has one, whatever its ending or typo."""
    size = _SHORTEST_PART if len(term) >= 2 * _SHORTEST_PART else _SHORTEST_PART - 1
    ends = (term[:size], term[-size:]) if term.isalpha() else ()
    return [term, *ends, *_synonyms().get(term, ()), *_synonyms().get(term[-size:], ())]


@cache
def _synonyms() -> dict[str, tuple[str, ...]]:
    """Each word's synonyms in all languages, itself included."""
    lines = (line for code in LANGUAGES for line in load_locale(code).data["hear"]["note_synonyms"])
    groups = [spellings(line) for line in lines]
    return {
        word: tuple(other for group in groups if word in group for other in group)
        for word in set().union(*groups)
    }
