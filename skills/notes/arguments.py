"""Finding a note's text, or a search term, in a sentence."""

from collections.abc import Sequence

from skills.core.call import Call
from skills.core.text import Word, words_of
from skills.core.vocabulary import (
    LONGEST_PHRASE,
    heard,
    is_content,
    leading_phrase,
    without_fillers,
)
from skills.notes.search import MOST_TERMS, is_term
from skills.notes.store import Notes

_SHORTEST_INSIDE_A_WORD = 4


async def find_text(call: Call) -> str | None:
    """The sentence as typed, less the words that ask to save it."""
    text = _without_request(call.text)
    words = words_of(text)
    if text and not (words and all(word.folded in heard("pointing") for word in words)):
        return text
    return call.quoted or None


async def find_query(call: Call, listed: frozenset[str]) -> str | None:
    """The words that this chat's notes or the operator's list know, else those of weight."""
    words = words_of(call.text)
    if any(word.folded in heard("except") for word in words):
        return None
    terms = list(filter(is_term, words))[:MOST_TERMS]
    if not terms:
        return next((word.text for word in words if word.folded in heard("all")), None)
    notes = Notes(call.database, call.chat, call.request)
    whole = await notes.words_among({word.folded for word in terms})
    known = [
        word
        for word in terms
        if word.folded in whole
        or word.folded in listed
        or (len(word.folded) >= _SHORTEST_INSIDE_A_WORD and await notes.with_term(word.folded))
    ]
    noun = next((word for word in words if word.folded in heard("note_nouns")), None)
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
    if last.folded in heard("saving_last"):
        return _before_request(text, typed[: typed.index(last) + 1])
    return text.strip()


def _after_request(text: str, words: Sequence[Word]) -> str:
    end = words[0].end
    for word in words[1:]:
        gap = text[end : word.start].strip()
        if gap in ("", ",") and word.folded in heard("that"):
            end = word.end
            break
        if gap or word.folded not in heard("fillers"):
            break
        end = word.end
    return text[end:].lstrip(" \t\n,:").strip() if text[end:].strip(" .!?") else ""


def _before_request(text: str, words: Sequence[Word]) -> str:
    start = words[-1].start
    for word in reversed(words[:-1]):
        if word.folded not in heard("fillers"):
            break
        start = word.start
    return text[:start].rstrip(" \t\n,:-–").strip()
