"""Examples and rules with slots: aligning them with a sentence, and the units of their numbers."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from skills.core.skill import SLOT
from skills.external.numbers import NumberMention, tags_of
from skills.language.vocabulary import alike, is_content, without_fillers, word_list
from skills.language.words import Word, words_of

_SLOT = re.compile(rf"{SLOT}|\.{{3,}}|\{{\s*([\w-]+)\s*\}}")
_FUNCTION_WORD_WEIGHT = 0.25
# In a long text, the words of the request stand at its ends.
_REACH = 40
_MOST_PLACES = 4
_SHORTEST_ABBREVIATION = 3


@dataclass(frozen=True, slots=True)
class Slot:
    """The place of an argument in a phrase."""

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
class SlotPhrase:
    """An example or a rule, parsed into words and slots."""

    shown: str
    """The text with `…` for every slot, as the skill registry writes it."""
    words: tuple[Word, ...]
    slots: tuple[Slot, ...]

    @classmethod
    def of(cls, text: str) -> "SlotPhrase":
        def words_before(end: int | None) -> list[Word]:
            return without_fillers(words_of(_SLOT.sub(SLOT, text[:end])))

        slots = (Slot(match[1], len(words_before(match.start()))) for match in _SLOT.finditer(text))
        return cls(_SLOT.sub(SLOT, text).strip(), tuple(words_before(None)), tuple(slots))

    def with_names(self, arguments: Sequence[str]) -> "SlotPhrase":
        """Return the phrase with each `…` named after the argument that it stands for."""
        unnamed = (name for name in arguments if all(slot.name != name for slot in self.slots))
        slots = (Slot(slot.name or next(unnamed, ""), slot.after) for slot in self.slots)
        return replace(self, slots=tuple(slots))

    def alignments(self, text: str, arguments: Sequence[str]) -> Iterator[Alignment]:
        """Yield the alignments that match its words earliest and latest. Often they are equal."""
        words = without_fillers(words_of(text))
        near = [n for n in range(len(words)) if n < _REACH or n >= len(words) - _REACH]
        found = ([n for n in near if _same(own, words[n])] for own in self.words)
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
            weight = _weight(self.words[own : own + 1])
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
        shared = _weight(matched)
        missing, stray = _weight(self.words) - shared, _weight(outside) - shared
        return Alignment(gaps, matched, shared, missing, stray)


def _same(one: Word, other: Word) -> bool:
    if is_content(one) and is_content(other) and not one.is_number:
        return alike(one.folded, other.folded)
    return one.folded == other.folded


def _weight(words: Sequence[Word]) -> float:
    return sum(1 if is_content(word) else _FUNCTION_WORD_WEIGHT for word in words)


@dataclass(frozen=True, slots=True)
class Units:
    """The words that may stand beside the number of one parameter."""

    own: tuple[Word, ...] = ()
    """The words after the parameter's slots. If there are none, any word is accepted."""
    familiar: frozenset[str] = frozenset()
    """The skill's other words, which may stand beside the number too."""

    @classmethod
    def of(
        cls, name: str, numeric: Sequence[str], phrases: Sequence[SlotPhrase], labels: Iterable[str]
    ) -> "Units":
        """Collect the units of the parameter `name`. `phrases` must name all their slots."""
        own, foreign = [], set()
        for phrase in phrases:
            for slot in (slot for slot in phrase.slots if slot.name in numeric):
                following = list(filter(is_content, phrase.words[slot.after : slot.after + 1]))
                if slot.name != name:
                    foreign |= {word.folded for word in following}
                elif sum(other.after == slot.after for other in phrase.slots) > 1:
                    # In "{packs} {item}" any word may follow.
                    return cls()
                else:
                    own += following
        words = [*(w for p in phrases for w in p.words), *words_of(" ".join(labels))]
        return cls(tuple(own), frozenset(word.folded for word in words) - foreign)

    def admit(self, text: str, words: Sequence[Word], number: NumberMention) -> bool:
        """Whether the words beside the number allow it for this parameter.

        Where minutes are wanted, the 2 of "2 Stunden" or "Beet 2" is refused.
        """
        before = [words[n] for n in (number.first - 1,) if _is_adjacent(text, words, n)]
        after = [words[n + 1] for n in (number.last,) if _is_adjacent(text, words, n)]
        if not self.own or any(map(self.names, after)):
            return True
        return all(map(self.explains, (*before, *after)))

    def names(self, word: Word) -> bool:
        return any(_is_same_unit(word, unit) for unit in self.own)

    def explains(self, word: Word) -> bool:
        """Whether the word may stand beside a number: a function word, hedge or known word."""
        return (
            not is_content(word)
            or word.folded in word_list("minus")
            or "approx" in tags_of(word)
            or any(alike(word.folded, known) for known in self.familiar)
        )


def _is_adjacent(text: str, words: Sequence[Word], at: int) -> bool:
    """Whether only spaces stand between this word and the next."""
    return 0 <= at < len(words) - 1 and text[words[at].end : words[at + 1].start].isspace()


def _is_same_unit(word: Word, unit: Word) -> bool:
    if "unit" in tags_of(word) and "unit" in tags_of(unit):
        return bool(tags_of(word)["unit"] == tags_of(unit)["unit"])
    is_short = len(word.folded) >= _SHORTEST_ABBREVIATION and unit.folded.startswith(word.folded)
    return is_short or alike(word.folded, unit.folded)
