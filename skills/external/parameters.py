"""An argument of the operator's skill, and the places where a text mentions a value for it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from skills.core.call import Value
from skills.core.language import LANGUAGES, language
from skills.core.skill import Argument
from skills.core.text import Word, fold, words_of
from skills.core.vocabulary import is_negated
from skills.external.numbers import numbers_in
from skills.external.phrases import Phrase
from skills.external.units import Units

Scalar = str | int | float | bool

# "auf 21 Grad bitte" gives a value; a longer text only happens to hold one.
_MOST_OTHER_WORDS = 3


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    value: Value | None
    """None for a number that cannot be read safely, such as `7:30`."""

    @classmethod
    def of(cls, word: Word) -> "Mention":
        return cls(word.start, word.end, word.text)


def apart(mentions: Iterable[Mention], others: Iterable[Mention]) -> list[Mention]:
    """The mentions that share no character with any of the others."""
    covered = {at for other in others for at in range(other.start, other.end)}
    return [m for m in mentions if covered.isdisjoint(range(m.start, m.end))]


def negates(text: str, explained: Iterable[Mention]) -> bool:
    return bool(apart((Mention.of(w) for w in words_of(text) if is_negated([w])), explained))


@dataclass(frozen=True, slots=True, kw_only=True)
class Parameter(Argument):
    choices: Mapping[str, Scalar] = field(default_factory=dict)
    """What the sender says, and what the skill gets for it. `kind` is then `str`."""
    default: Value | None = None
    units: Units = field(default_factory=Units)

    @property
    def is_free_text(self) -> bool:
        return self.kind is str and not self.choices

    @property
    def is_switch(self) -> bool:
        return any(isinstance(value, bool) for value in self.choices.values())

    def with_default(self, default: Value | None) -> "Parameter":
        if default is None:
            return self
        labels = [label for label, value in self.choices.items() if default in (label, value)]
        if self.choices:
            value: Value | None = labels[0] if labels else None
        else:
            value = str(default).strip() if self.is_free_text else self.parse(default)
        if value is None:
            raise ValueError(f"the default of {self.name} is not of its type or its choices")
        return replace(self, required=False, default=value)

    def parse(self, value: object) -> Value | None:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            return None
        if self.kind is not str and not isinstance(value, str):
            return self._number(value)
        text = str(value).strip()
        if self.is_free_text or text in self.choices:
            return text or None
        mentions = self.mentions(text)
        others = apart(map(Mention.of, words_of(text)), mentions)
        if len(others) > _MOST_OTHER_WORDS or negates(text, mentions):
            return None
        return self.sole(mentions)

    def mentions(self, text: str) -> list[Mention]:
        words = words_of(text)
        if not self.choices:
            return list(self._numbers(text, words))
        named = list(self._choices(words))
        # Longest first: "Bad oben" does not also name "Bad".
        kept: list[Mention] = []
        for length in sorted({m.end - m.start for m in named}, reverse=True):
            kept += apart((m for m in named if m.end - m.start == length), kept)
        return kept

    def sole(self, mentions: list[Mention]) -> Value | None:
        """The value, if they all mean the same one."""
        meant = {None if m.value is None else self.sent(m.value) for m in mentions}
        return mentions[0].value if len(meant) == 1 else None

    def sent(self, value: Value) -> Scalar:
        return self.choices[str(value)] if self.choices else value

    def _choices(self, words: list[Word]) -> Iterator[Mention]:
        folded = [word.folded for word in words]
        for label in self.choices:
            sought = [word.folded for word in words_of(label)]
            for at in range(len(words)) if sought else ():
                if folded[at : at + len(sought)] == sought:
                    yield Mention(words[at].start, words[at + len(sought) - 1].end, label)

    def _numbers(self, text: str, words: list[Word]) -> Iterator[Mention]:
        for number in numbers_in(text, words):
            fits = number.value is not None and self.units.admit(text, words, number)
            value = self._number(number.value or 0) if fits else None
            yield Mention(words[number.first].start, words[number.last].end, value)

    def _number(self, number: int | float) -> int | float | None:
        if isinstance(number, int) or number.is_integer():
            return int(number)
        return number if self.kind is float and math.isfinite(number) else None


def with_units(parameters: Sequence[Parameter], phrases: Sequence[Phrase]) -> list[Parameter]:
    named = [phrase.with_names([p.name for p in parameters]) for phrase in phrases]
    numeric = [p.name for p in parameters if p.kind is not str]
    labels = [label for p in parameters for label in p.choices]
    return [replace(p, units=Units.of(p.name, numeric, named, labels)) for p in parameters]


def switch_choices() -> dict[str, Scalar]:
    """The words for true and false. "ja" and "nein" are taken: they confirm and cancel."""
    return {
        fold(word): state
        for code in LANGUAGES
        for key, state in (("switched_on", True), ("switched_off", False))
        for word in language(code).catalogue["hear"][key]
    }
