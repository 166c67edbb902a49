"""Whether a message fits a lesson's template, and with which values. No I/O.

A message may differ from the taught one by its slots' values, particles, a typo and the order of
its words. It may not be a sentence about something else that merely holds those words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from itertools import groupby

from learning.generalisation import Kind, Meaning
from learning.patterns import tokens_of
from skills.language.templates import is_same, words_and_symbols
from skills.language.times.parse import read_time
from skills.language.vocabulary import any_listed, is_content, is_negated, word_list
from skills.language.words import Word, as_typed

LONGEST_MESSAGE = 1000
"""A longer one fits only the lesson that was taught with this very text."""

_MOST_VALUE_WORDS = 4


@dataclass(frozen=True, slots=True)
class Fit:
    """The slots' values, and how far the message is from the template."""

    values: dict[str, str]
    strays: int = 0
    """Words of weight that are neither the template's nor in a slot."""
    in_order: bool = True
    trails: bool = False
    """A stray word stands last, where it may say something about the phrase: "Tee getrunken"."""


def fit(meaning: Meaning, text: str, now: datetime) -> Fit | None:
    words = words_and_symbols(text)
    typed = _typed_values(meaning, text, now)
    if typed is None:
        return None
    values, taken = typed
    free, required = [word for word in words if word.start not in taken], required_words(meaning)
    places = meaning.parsed.in_any_order(free, is_same)
    own = meaning.parsed.words
    if any(n not in places and word in required for n, word in enumerate(own)):
        return None
    # A template's article may as well be the value's.
    places = {n: at for n, at in places.items() if own[n] in required or not _is_particle(own[n])}
    matched = [free[n] for n in places.values()]
    others = [word for word in free if word not in matched]
    if name := meaning.free_slot:
        value = _free_value(meaning, name, text, _runs(words, others), matched)
        values[name], taught = as_typed(text, value), meaning.slots[name].taught
        # A skill that was only picked reads the message's time itself.
        if not value or (meaning.has_constants and _has_new_time(values[name], taught, now)):
            return None
        others = [word for word in others if word not in value]
    if _say_something_else(others, matched, words[-1]):
        return None
    unknown = [word for word in others if not _is_minor(word)]
    if _names_a_time(" ".join(word.text for word in unknown), now):
        return None
    strays = list(filter(is_content, unknown))
    trails = bool(strays) and all(word.start < strays[-1].start for word in matched)
    in_order = matched == sorted(matched, key=lambda word: word.start)
    # With its verb in front, a statement is a question, with or without the mark.
    is_inverted = not in_order and words[0] in matched and any_listed(words[:1], "lesson_verbs")
    return None if is_inverted else Fit(values, len(strays), in_order, trails)


def required_words(meaning: Meaning) -> list[Word]:
    """The template's words that every fitting message has, in some form."""
    own = meaning.parsed.words
    if not meaning.is_distinctive:
        return list(own)
    needed = [word for word in own if not _is_optional(word)]
    telling = [word for word in needed if not _is_minor(word)]
    return telling if sum(map(is_content, telling)) > 1 else needed


def _typed_values(
    meaning: Meaning, text: str, now: datetime
) -> tuple[dict[str, str], set[int]] | None:
    """Return the values of the slots that take a time, day or number, and where they stand."""
    values: dict[str, str] = {}
    taken: set[int] = set()
    for name, slot in meaning.slots.items():
        if slot.kind is Kind.TEXT:
            continue
        if slot.kind is Kind.TIME:
            spans = read_time(text, now, time()).spans
        else:
            tokens = (t.words for t in tokens_of(text) if t.placeholder == slot.kind)
            spans = tuple((w[0].start, w[-1].end) for w in tokens if w[0].start not in taken)[:1]
        if not spans:
            return None
        values[name] = " ".join(text[start:end] for start, end in spans)
        # A sign is no part of a word, but it is part of the number.
        if slot.kind is Kind.NUMBER and text[: spans[0][0]].endswith(("-", "−")):
            values[name] = f"-{values[name]}"
        taken.update(at for span in spans for at in range(*span))
    return values, taken


def _runs(words: Sequence[Word], others: Sequence[Word]) -> list[list[Word]]:
    left = set(others)
    return [list(run) for is_other, run in groupby(words, left.__contains__) if is_other]


def _free_value(
    meaning: Meaning, name: str, text: str, runs: Sequence[list[Word]], matched: Sequence[Word]
) -> list[Word]:
    """Return the words that fill the slot: a few that name something, or all behind a colon."""
    taught = words_and_symbols(meaning.slots[name].taught)
    is_sentence = _has_clause(taught)
    last = max((word.end for word in matched), default=0)
    behind = [word for run in runs for word in run if word.start >= last]
    if f": {{{name}}}" in meaning.template and text[last:].lstrip().startswith(":") and behind:
        return behind
    [slot] = (slot for slot in meaning.parsed.slots if slot.name == name)

    def likeness(piece: list[Word]) -> tuple[bool, bool, int]:
        is_in_place = (piece[0].start >= last) == (slot.after > 0)
        return is_in_place, _has_capital(piece), len(piece)

    pieces = [piece for run in runs for piece in _pieces(run, text, in_parts=name != "items")]
    value = max(pieces, key=likeness, default=[])
    parts = 1 + as_typed(text, value).count(",") + sum(w.folded in word_list("and") for w in value)
    is_short = len(value) <= parts * max(_MOST_VALUE_WORDS, len(taught) + 2)
    is_clause = _has_clause(value) or is_negated(value)
    return value if is_short and (is_sentence or not is_clause) else []


def _pieces(run: list[Word], text: str, *, in_parts: bool) -> Iterator[list[Word]]:
    """Yield the run, or its parts between commas, without the minor words at their edges."""
    comma = (lambda word: text.count(", ", 0, word.start)) if in_parts else (lambda word: 0)
    for _, group in groupby(run, comma):
        words = list(group)
        # The "ist" of "Keller ist ein Fall für morgen" joins the value to the phrase.
        words = words[:-1] if any_listed(words[-1:], "lesson_links") else words
        kept = [
            n for n, word in enumerate(words) if not _is_minor(word) and text[word.start].isalnum()
        ]
        if kept and any(is_content(words[n]) for n in kept):
            yield words[kept[0] : kept[-1] + 1]


def _has_capital(words: Sequence[Word]) -> bool:
    """Whether one of them has a capital that the start of the text does not explain."""
    return any(word.start and word.text[0].isupper() for word in words)


def _has_new_time(value: str, taught: str, now: datetime) -> bool:
    """Whether a time stands in the slot, which the lesson's own time would silently overrule."""
    return bool(read_time(value, now, time()).spans and not read_time(taught, now, time()).spans)


def _names_a_time(text: str, now: datetime) -> bool:
    return bool(text) and (
        any(token.placeholder for token in tokens_of(text)) or _has_new_time(text, "", now)
    )


def _say_something_else(others: Sequence[Word], matched: Sequence[Word], last: Word) -> bool:
    """Whether the words beside the template's make another sentence of it."""
    starts = [word.start for word in matched]
    is_bare = all(_is_optional(word) for word in others)
    for word in others:
        # "Baustelle ist dicht" for "Baustelle dicht"
        is_between = starts and min(starts) < word.start < max(starts)
        if word.folded in word_list("lesson_links") and (is_between or is_bare):
            continue
        is_switch = word == last and word.folded in word_list("lesson_switches")
        goes_on = word.folded in word_list("and") and word.start > max(starts, default=0)
        if is_switch or goes_on or _is_clause(word) or word.is_number or is_negated([word]):
            return True
    return False


def _has_clause(words: Sequence[Word]) -> bool:
    return any_listed(words, "lesson_verbs") or any_listed(words, "lesson_clause")


def _is_clause(word: Word) -> bool:
    return _has_clause([word]) and not _is_minor(word)


def _is_optional(word: Word) -> bool:
    return _is_particle(word) or word.folded in word_list("lesson_links")


def _is_particle(word: Word) -> bool:
    return word.folded in word_list("lesson_particles")


def _is_minor(word: Word) -> bool:
    is_symbol = not word.text[0].isalnum() or (len(word.text) == 1 and word.text.islower())
    return is_symbol or _is_particle(word) or word.folded in word_list("lesson_minor")
