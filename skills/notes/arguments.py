"""Takes a note's text, or a query, from the slots of a request."""

from collections.abc import Sequence

from skills.core.call import Call
from skills.core.slots import Tagged
from skills.language.sentences import is_full_stop
from skills.language.vocabulary import (
    any_listed,
    is_negated,
    leading_phrase,
    without_fillers,
    word_list,
)
from skills.language.words import Word, words_of
from skills.notes.search import MOST_TERMS, is_term
from skills.notes.store import Notes

# More than this is no greeting or request, so the tagger has missed part of the note.
_MOST_WORDS_DROPPED = 4
_MOST_WORDS_READ = 100
_CLOSING = ".,;:?"


async def find_text(call: Call) -> str | None:
    """Return the note's text: the message as typed, without the words that ask to save it."""
    words = words_of(call.text)
    pointing = word_list("saving") | word_list("pointing")
    if words and all(word.folded in pointing or not is_term(word) for word in words):
        return call.quoted or None
    if rest := _behind_opener(call.text, words):
        return rest
    return _fact(await call.tagged("notes.add"), words) or call.text.strip() or call.quoted


def _behind_opener(text: str, typed: Sequence[Word]) -> str:
    """Return all that follows "merk dir, dass" or the like at the start of the text."""
    words = without_fillers(typed)
    if not (length := leading_phrase(words, "note_openers")):
        return ""
    end = words[length - 1].end
    for word in (word for word in typed if word.start >= end):
        is_link = word.folded in word_list("fillers") | word_list("note_that")
        if not is_link or text[end : word.start].strip(" ,"):
            break
        end = word.end
    return text[end:].removeprefix(". ").lstrip(" \t\n,:").strip()


def _fact(tagged: Tagged, words: Sequence[Word]) -> str:
    """Return the tagged stretch with whatever belongs to it, or nothing if much would be lost."""
    text, slots = tagged.text, tagged.named("fact")
    if not slots:
        return ""
    start, end = slots[0].start, slots[-1].end
    for word in words:
        if word.start >= end and _runs_on(text, end, word) and _is_noteworthy(word):
            end = word.end
    # Without the "nicht" beside it, the note would say the opposite.
    beside = [w for w in words if not (text[w.end : start].strip() or text[end : w.start].strip())]
    if is_negated(word for word in beside if not start <= word.start < end):
        return ""
    dropped = [word for word in words if not start <= word.start < end and _is_noteworthy(word)]
    if len(dropped) > _MOST_WORDS_DROPPED or not all(word.text.isalpha() for word in dropped):
        return ""
    # Signs that touch it may be part of a password or a number.
    while start and not text[start - 1].isspace() and text[start - 1] not in _CLOSING:
        start -= 1
    attached = text[end:].split(maxsplit=1)[0] if text[end : end + 1].strip() else ""
    return text[start:end] + attached.rstrip(_CLOSING)


def _runs_on(text: str, end: int, word: Word) -> bool:
    """Whether only a space, or the dot of "zum 80. gratulieren", comes before the word."""
    gap = text[end : word.start].rstrip()
    return not gap or (gap == "." and not is_full_stop(text, end))


def _is_noteworthy(word: Word) -> bool:
    return is_term(word) and word.folded not in word_list("saving") | word_list("thanks")


async def find_query(call: Call, label: str, listed: frozenset[str]) -> str | None:
    """Return the search terms: the tagged ones, or else known names, or else the content words."""
    words = words_of(call.text)
    if any_listed(words, "except"):
        return None
    terms = list(filter(is_term, words))
    if not terms:
        return next((word.text for word in words if word.folded in word_list("all")), None)
    terms = terms[:_MOST_WORDS_READ]
    slots = (await call.tagged(label)).named("query")
    chosen = [word for word in terms if any(s.start <= word.start < s.end for s in slots)]
    if not chosen or label == "notes.delete":
        folded = {word.folded for word in terms}
        notes = Notes(call.database, call.chat, call.request)
        known = (listed & folded) | await notes.words_among(folded)
        chosen = chosen or [word for word in terms if word.folded in known] or terms
        if label == "notes.delete":
            # A deletion must not take more notes because a word that narrows it was left out.
            later = [word for word in terms if word.start > chosen[0].start]
            chosen = chosen + [w for w in later if w.folded in known or not w.text[0].islower()]
    # Without its owner, "Mias Schuhgröße" would find anyone's.
    owner = [w for w in terms if w.end + 1 == chosen[0].start and w.folded.endswith("s")]
    return " ".join([word.text for word in terms if word in (*owner, *chosen)][:MOST_TERMS])
