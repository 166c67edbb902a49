"""An example or a rule with slots, and where those slots fall in a sentence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from skills.core.skill import SLOT
from skills.core.text import Word, words_of
from skills.core.vocabulary import alike, is_content, without_fillers

_SLOT = re.compile(rf"{SLOT}|\.{{3,}}|\{{\s*([\w-]+)\s*\}}")
_LITTLE_WEIGHT = 0.25
# In a long text, the words of the request stand at its ends.
_REACH = 40
_MOST_PLACES = 4


@dataclass(frozen=True, slots=True)
class Slot:
    name: str | None
    """None for `…`, which stands for the next argument that the phrase does not name."""
    after: int
    """How many of the phrase's words come before it."""


@dataclass(frozen=True, slots=True)
class Placing:
    """One way to lay a phrase over a sentence."""

    gaps: Mapping[str, range]
    """The characters in the place of each slot. Neighbouring slots share theirs."""
    matched: tuple[Word, ...]
    shared: float
    missing: float
    stray: float
    """The weight of the sentence's words that are neither the phrase's nor in a slot."""

    @property
    def is_exact(self) -> bool:
        return not (self.missing or self.stray)


@dataclass(frozen=True, slots=True)
class Phrase:
    shown: str
    """With `…` for every slot, as the catalogue writes it."""
    words: tuple[Word, ...]
    slots: tuple[Slot, ...]

    @classmethod
    def of(cls, text: str) -> "Phrase":
        def words_before(end: int | None) -> list[Word]:
            return without_fillers(words_of(_SLOT.sub(SLOT, text[:end])))

        slots = (Slot(match[1], len(words_before(match.start()))) for match in _SLOT.finditer(text))
        return cls(_SLOT.sub(SLOT, text).strip(), tuple(words_before(None)), tuple(slots))

    def with_names(self, arguments: Sequence[str]) -> "Phrase":
        """With each `…` named after the argument that it stands for."""
        unnamed = (name for name in arguments if all(slot.name != name for slot in self.slots))
        slots = (Slot(slot.name or next(unnamed, ""), slot.after) for slot in self.slots)
        return replace(self, slots=tuple(slots))

    def placings(self, text: str, arguments: Sequence[str]) -> Iterator[Placing]:
        """With its words as early and as late as they can be; the two are often the same."""
        words = without_fillers(words_of(text))
        near = [n for n in range(len(words)) if n < _REACH or n >= len(words) - _REACH]
        found = ([n for n in near if _same(own, words[n])] for own in self.words)
        options = [sorted({*places[:_MOST_PLACES], *places[-_MOST_PLACES:]}) for places in found]
        for order in (options, [places[::-1] for places in options]):
            places = self._aligned(order)
            if len(places) == len(self.words) or any(is_content(self.words[n]) for n in places):
                yield self._placing(text, words, places, arguments)

    def _aligned(self, options: list[list[int]]) -> dict[int, int]:
        """The heaviest selection of its words that the sentence has in the same order."""

        @cache
        def best(own: int, start: int) -> tuple[float, dict[int, int]]:
            if own == len(options):
                return 0, {}
            weight = _weight(self.words[own : own + 1])
            onward = ((n, *best(own + 1, n + 1)) for n in options[own] if n >= start)
            taking = [(weight + rest, {own: n} | places) for n, rest, places in onward]
            return max([*taking, best(own + 1, start)], key=lambda option: option[0])

        return best(0, 0)[1]

    def _placing(
        self, text: str, words: list[Word], places: dict[int, int], arguments: Sequence[str]
    ) -> Placing:
        ends = {-1: 0} | {own: words[n].end for own, n in places.items()}
        starts = {len(self.words): len(text)} | {own: words[n].start for own, n in places.items()}
        gaps = {}
        for slot in self.with_names(arguments).slots:
            # Without both of its neighbours, nobody can tell where a slot begins and ends.
            if slot.after - 1 in ends and slot.after in starts:
                gaps[slot.name or ""] = range(ends[slot.after - 1], starts[slot.after])
        matched = tuple(words[n] for n in places.values())
        outside = [w for w in words if not any(w.start in gap for gap in gaps.values())]
        shared = _weight(matched)
        missing, stray = _weight(self.words) - shared, _weight(outside) - shared
        return Placing(gaps, matched, shared, missing, stray)


def _same(one: Word, other: Word) -> bool:
    if is_content(one) and is_content(other) and not one.is_number:
        return alike(one.folded, other.folded)
    return one.folded == other.folded


def _weight(words: Sequence[Word]) -> float:
    return sum(1 if is_content(word) else _LITTLE_WEIGHT for word in words)
