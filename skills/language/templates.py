"""Templates: words with slots, such as `Stell {room} auf {degrees}` and `merk dir …`.

Skills' rules and examples, frames and lessons are all written so, and matched here: exactly, in
order with gaps, or in any order.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import islice

import regex
from rapidfuzz.distance import OSA

from skills.language.locale import DEFAULT_LANGUAGE
from skills.language.vocabulary import alike, is_content, is_negated, without_fillers, word_list
from skills.language.words import Word, words_of

SLOT = "…"
"""A slot without a name, which stands for the next argument."""

_SYMBOL = regex.compile(r"\p{Extended_Pictographic}")
_SLOT = re.compile(rf"{SLOT}|\.{{3,}}|\{{\s*([\w-]+)\s*\}}")
_FUNCTION_WORD_WEIGHT = 0.25
# In a long text, the words of the request stand at its ends.
_REACH = 40
_MOST_PLACES = 4
_SHORTEST_WITH_TYPO = 5
_SHORTEST_WITH_ENDING = 3


@dataclass(frozen=True, slots=True)
class Placeholder:
    """The place of a slot in a template."""

    name: str | None
    """None for `…`, which stands for the next argument that the phrase does not name."""
    after: int
    """How many of the phrase's words come before it."""


@dataclass(frozen=True, slots=True)
class Alignment:
    """One way to match a phrase's words and slots to a sentence."""

    gaps: Mapping[str, range]
    """The range of characters that fills each slot. Neighbouring slots share one range."""
    matched: tuple[Word, ...]
    shared: float
    missing: float
    stray: float
    """The weight of the sentence's words that are neither the phrase's nor in a slot."""

    @property
    def is_exact(self) -> bool:
        return not (self.missing or self.stray)


@dataclass(frozen=True, slots=True)
class Template:
    """An example, a rule or a lesson, parsed into words and slots."""

    shown: str
    """The text with `…` for every slot, as the skill registry writes it."""
    words: tuple[Word, ...]
    slots: tuple[Placeholder, ...]

    @classmethod
    @lru_cache(maxsize=4096)
    def of(cls, text: str, *, symbols: bool = False) -> "Template":
        """Parse the text. With `symbols`, its emoji are words too."""

        def words_before(end: int | None) -> list[Word]:
            part = _SLOT.sub(SLOT, text[:end])
            return words_and_symbols(part) if symbols else without_fillers(words_of(part))

        slots = (
            Placeholder(match[1], len(words_before(match.start())))
            for match in _SLOT.finditer(text)
        )
        return cls(_SLOT.sub(SLOT, text).strip(), tuple(words_before(None)), tuple(slots))

    def with_names(self, arguments: Sequence[str]) -> "Template":
        """Return the phrase with each `…` named after the argument that it stands for."""
        unnamed = (name for name in arguments if all(slot.name != name for slot in self.slots))
        slots = (Placeholder(slot.name or next(unnamed, ""), slot.after) for slot in self.slots)
        return replace(self, slots=tuple(slots))

    def exactly(self, text: str, words: Sequence[Word]) -> str | None:
        """Return what stands in its one slot, if the text's `words` are otherwise just its own."""
        start = self.slots[0].after if self.slots else len(self.words)
        end = len(words) - (len(self.words) - start)
        if end < start or (end > start and not self.slots):
            return None
        around = (*words[:start], *words[end:])
        if any(own.folded != word.folded for own, word in zip(self.words, around, strict=True)):
            return None
        return text[
            words[start - 1].end if start else 0 : words[end].start if words[end:] else None
        ]

    def in_any_order(
        self, words: Sequence[Word], same: Callable[[Word, Word], bool]
    ) -> dict[int, int]:
        """Map the index of each of its words to that of the first free word that is the same."""
        places: dict[int, int] = {}
        for own, word in enumerate(self.words):
            free = (n for n in range(len(words)) if n not in places.values())
            if (place := next((n for n in free if same(word, words[n])), None)) is not None:
                places[own] = place
        return places

    def may_fit(self, text: str) -> bool:
        """Whether an alignment could be exact. It is far quicker to tell than finding one."""
        words, fillers = words_of(text), word_list("fillers")
        start, end = (
            list(islice((word for word in order if word.folded not in fillers), _REACH))
            for order in (words, reversed(words))
        )
        opens_with_word = self.words and all(slot.after for slot in self.slots)
        if opens_with_word and not (start and same_word(self.words[0], start[0])):
            return False
        return all(any(same_word(own, word) for word in (*start, *end)) for own in self.words)

    def alignments(self, text: str, arguments: Sequence[str]) -> Iterator[Alignment]:
        """Yield the alignments that match its words earliest and latest. Often they are equal."""
        words = without_fillers(words_of(text))
        near = [n for n in range(len(words)) if n < _REACH or n >= len(words) - _REACH]
        found = ([n for n in near if same_word(own, words[n])] for own in self.words)
        options = [sorted({*places[:_MOST_PLACES], *places[-_MOST_PLACES:]}) for places in found]
        for order in (options, [places[::-1] for places in options]):
            places = self._best_positions(order)
            if len(places) == len(self.words) or any(is_content(self.words[n]) for n in places):
                yield self._alignment(text, words, places, arguments)

    def _best_positions(self, options: list[list[int]]) -> dict[int, int]:
        """Return the heaviest selection of its words that the sentence has in the same order.

        The result maps each word's index in the phrase to its index in the sentence.
        """

        @cache
        def best(own: int, start: int) -> tuple[float, dict[int, int]]:
            if own == len(options):
                return 0, {}
            weight = weight_of(self.words[own : own + 1])
            onward = ((n, *best(own + 1, n + 1)) for n in options[own] if n >= start)
            taking = [(weight + rest, {own: n} | places) for n, rest, places in onward]
            return max([*taking, best(own + 1, start)], key=lambda option: option[0])

        return best(0, 0)[1]

    def _alignment(
        self, text: str, words: list[Word], places: dict[int, int], arguments: Sequence[str]
    ) -> Alignment:
        ends = {-1: 0} | {own: words[n].end for own, n in places.items()}
        starts = {len(self.words): len(text)} | {own: words[n].start for own, n in places.items()}
        gaps = {}
        for slot in self.with_names(arguments).slots:
            # Without both of its neighbours, nobody can tell where a slot begins and ends.
            if slot.after - 1 in ends and slot.after in starts:
                gaps[slot.name or ""] = range(ends[slot.after - 1], starts[slot.after])
        matched = tuple(words[n] for n in places.values())
        outside = [w for w in words if not any(w.start in gap for gap in gaps.values())]
        shared = weight_of(matched)
        missing, stray = weight_of(self.words) - shared, weight_of(outside) - shared
        return Alignment(gaps, matched, shared, missing, stray)


def same_word(one: Word, other: Word, language: str = DEFAULT_LANGUAGE) -> bool:
    """Whether two words are equal, or words of weight that differ by an ending or a typo."""
    if is_content(one) and is_content(other) and not one.is_number:
        return alike(one.folded, other.folded, language)
    return one.folded == other.folded


def is_same(one: Word, other: Word) -> bool:
    """Whether two words differ only by an ending, as "hab" and "habe" do, or by a typo."""
    short, long = sorted((one.folded, other.folded), key=len)
    if {short, long} <= word_list("lesson_links"):
        return True
    if short == long or not (short.isalpha() and long.isalpha()):
        return short == long
    # "gehn" for "gehen"
    is_shortened = short in (long[:-1], long[:-2] + long[-2:].removeprefix("e"))
    if len(short) >= _SHORTEST_WITH_ENDING and is_shortened and not is_negated([one, other]):
        return True
    if (
        len(long) > _SHORTEST_WITH_TYPO
        and not is_negated([one, other])
        and OSA.distance(short, long, score_cutoff=1) <= 1
    ):
        return True
    is_swap = len(short) == _SHORTEST_WITH_TYPO and _is_swap(short, long)
    return is_content(one) and is_content(other) and (is_swap or alike(short, long))


def _is_swap(one: str, other: str) -> bool:
    return sorted(one) == sorted(other) and OSA.distance(one, other, score_cutoff=1) <= 1


def weight_of(words: Sequence[Word]) -> float:
    return sum(1 if is_content(word) else _FUNCTION_WORD_WEIGHT for word in words)


def words_and_symbols(text: str) -> list[Word]:
    """Return the text's words without fillers, and each emoji as a word."""
    found = [] if text.isascii() else [Word(m[0], m[0], *m.span()) for m in _SYMBOL.finditer(text)]
    return sorted([*without_fillers(words_of(text)), *found], key=lambda word: word.start)
