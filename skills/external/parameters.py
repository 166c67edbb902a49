"""The parameters of an operator's skill, and the extraction of their values from a request."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from skills.core.call import Value
from skills.core.skill import Argument
from skills.external.numbers import is_one, numbers_in
from skills.external.units import Units
from skills.language.locale import LANGUAGES, load_locale
from skills.language.templates import Alignment, Template
from skills.language.times.periods import day_spans
from skills.language.vocabulary import is_content, is_negated, without_fillers, word_list
from skills.language.words import LONGEST_SENTENCE, Word, fold, is_overlong, words_of

Scalar = str | int | float | bool
# "auf 21 Grad bitte" gives a value; a longer text only happens to hold one.
_MOST_OTHER_WORDS = 3
# The middle of a long text is what is passed on, and gives no number or choice.
_WORDS_AT_AN_END = 60
_LEAST_FIT = 0.5
_LOOSE_WORD = 0.1
_QUOTED = re.compile(r"[\"„“»]([^\"„“”»«]+)[\"“”«]")
_AFTER_COLON = re.compile(r":\s+(\S.*)", re.DOTALL)
_NO_ALIGNMENT = Alignment({}, (), 0, 0, 0)


@dataclass(frozen=True, slots=True)
class ValueMention:
    """A span of text that may give a parameter's value."""

    start: int
    end: int
    value: Value | None
    """None for a number that cannot be read safely, such as `7:30`."""

    @classmethod
    def of(cls, word: Word) -> "ValueMention":
        return cls(word.start, word.end, word.text)


def apart(mentions: Iterable[ValueMention], others: Iterable[ValueMention]) -> list[ValueMention]:
    """Return the mentions that share no character with any of the others."""
    covered = {at for other in others for at in range(other.start, other.end)}
    return [m for m in mentions if covered.isdisjoint(range(m.start, m.end))]


def negates(text: str, explained: Iterable[ValueMention]) -> bool:
    """Whether the text has a negation outside the `explained` spans."""
    return bool(apart((ValueMention.of(w) for w in words_of(text) if is_negated([w])), explained))


@dataclass(frozen=True, slots=True, kw_only=True)
class Parameter(Argument):
    """An argument of an operator's skill, with its choices, default and units."""

    choices: Mapping[str, Scalar] = field(default_factory=dict)
    """Maps what the sender says to the value that the skill gets. `kind` is then `str`."""
    default: Value | None = None
    units: Units = field(default_factory=Units)
    is_date: bool = False
    """Its slot takes free text, from which `skills.external.dates` reads the day."""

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
        others = apart(map(ValueMention.of, words_of(text)), mentions)
        if len(others) > _MOST_OTHER_WORDS or negates(text, mentions):
            return None
        return self.sole(mentions)

    def mentions(self, text: str) -> list[ValueMention]:
        words = words_of(text)
        if is_overlong(text):
            del words[_WORDS_AT_AN_END:-_WORDS_AT_AN_END]
        if not self.choices:
            return list(self._numbers(text, words))
        named = list(self._choices(words))
        # Longest first: "Bad oben" does not also name "Bad".
        kept: list[ValueMention] = []
        for length in sorted({m.end - m.start for m in named}, reverse=True):
            kept += apart((m for m in named if m.end - m.start == length), kept)
        return kept

    def sole(self, mentions: list[ValueMention]) -> Value | None:
        """Return the value that all the mentions mean, or None if they differ."""
        meant = {None if m.value is None else self.sent(m.value) for m in mentions}
        return mentions[0].value if len(meant) == 1 else None

    def sent(self, value: Value) -> Scalar:
        """Return the value that the action receives: for a choice, what its label stands for."""
        if self.choices:
            return self.choices[str(value)]
        return value if isinstance(value, int | float) else str(value)

    def _choices(self, words: list[Word]) -> Iterator[ValueMention]:
        folded = [word.folded for word in words]
        for label in self.choices:
            sought = [word.folded for word in words_of(label)]
            for at in range(len(words)) if sought else ():
                if folded[at : at + len(sought)] == sought:
                    yield ValueMention(words[at].start, words[at + len(sought) - 1].end, label)

    def _numbers(self, text: str, words: list[Word]) -> Iterator[ValueMention]:
        for number in numbers_in(text, words):
            fits = number.value is not None and self.units.admit(text, words, number)
            value = self._number(number.value or 0) if fits else None
            yield ValueMention(words[number.first].start, words[number.last].end, value)

    def _number(self, number: int | float) -> int | float | None:
        if isinstance(number, int) or number.is_integer():
            return int(number)
        return number if self.kind is float and math.isfinite(number) else None


def with_units(parameters: Sequence[Parameter], phrases: Sequence[Template]) -> list[Parameter]:
    named = [phrase.with_names([p.name for p in parameters]) for phrase in phrases]
    numeric = [p.name for p in parameters if p.kind is not str]
    labels = [label for p in parameters for label in p.choices]
    return [replace(p, units=Units.of(p.name, numeric, named, labels)) for p in parameters]


def switch_choices() -> dict[str, Scalar]:
    """Return the words for true and false. Not "ja" and "nein", which confirm and cancel."""
    return {
        fold(word): state
        for code in LANGUAGES
        for key, state in (("switched_on", True), ("switched_off", False))
        for word in load_locale(code).data["hear"][key]
    }


@dataclass(frozen=True, slots=True)
class Extraction:
    """The values that a text gives for the parameters."""

    values: Mapping[str, Value]
    doubts: Mapping[str, Sequence[Value | None]]
    """For each parameter without a clear value, the values that may be meant for it."""


def extract(text: str, parameters: Sequence[Parameter], phrases: Sequence[Template]) -> Extraction:
    readings = [
        _extract_aligned(text, parameters, alignment)
        for alignment in _best_alignments(text, parameters, phrases)
    ]
    values: dict[str, Value] = {}
    doubts = {name: said for reading in readings for name, said in reading.doubts.items()}
    for name in (parameter.name for parameter in parameters):
        said = list(dict.fromkeys(r.values[name] for r in readings if name in r.values))
        if len(said) == 1:
            values[name] = said[0]
            doubts.pop(name, None)
        elif said:
            doubts[name] = said
    return Extraction(values, doubts)


def fits_exactly(text: str, parameters: Sequence[Parameter], rule: Template) -> bool:
    """Whether the text has all of the rule's words, no others, and a fitting value in each slot."""
    if not rule.may_fit(text):
        return False
    typed = {p.name: p for p in parameters if not p.is_free_text}

    def is_filled(name: str, alignment: Alignment) -> bool:
        gap = alignment.gaps[name]
        if name not in typed:
            return any(word.start in gap for word in words_of(text))
        return any(m.start in gap for m in _mentions(text, typed[name], alignment))

    return any(
        alignment.is_exact and all(is_filled(name, alignment) for name in alignment.gaps)
        for alignment in rule.alignments(text, [parameter.name for parameter in parameters])
    )


def _best_alignments(
    text: str, parameters: Sequence[Parameter], phrases: Sequence[Template]
) -> list[Alignment]:
    names = [parameter.name for parameter in parameters]
    free = {parameter.name for parameter in parameters if parameter.is_free_text}

    def rank(alignment: Alignment) -> tuple[float, float]:
        # A number or a choice fills its slot with about one word; more are a worse fit.
        typed = (gap for name, gap in alignment.gaps.items() if name not in free)
        loose = sum(
            len(words_of(text[gap.start : gap.stop][:LONGEST_SENTENCE])[1:]) for gap in typed
        )
        errors = alignment.missing + alignment.stray + loose * _LOOSE_WORD
        return alignment.shared / (alignment.shared + errors / 2), alignment.shared

    alignments = (p for phrase in phrases if phrase.slots for p in phrase.alignments(text, names))
    ranked = [
        (rank(alignment), alignment)
        for alignment in alignments
        if alignment.gaps and alignment.shared
    ]
    top = max((score for score, _ in ranked), default=(0, 0))
    return [p for score, p in ranked if score == top] if top[0] >= _LEAST_FIT else [_NO_ALIGNMENT]


def _extract_aligned(
    text: str, parameters: Sequence[Parameter], alignment: Alignment
) -> Extraction:
    typed = {p.name: p for p in parameters if not p.is_free_text}
    mentions = {name: _mentions(text, parameter, alignment) for name, parameter in typed.items()}
    slotted = {
        name: inside[0]
        for name, gap in alignment.gaps.items()
        if len(inside := [m for m in mentions.get(name, ()) if m.start in gap]) == 1
    }
    texts = _free_texts(text, [p.name for p in parameters if p.is_free_text], alignment, slotted)
    own = [ValueMention.of(word) for word in alignment.matched]
    choices = [m for name, found in mentions.items() if typed[name].choices for m in found]
    claimed = list(texts.values())
    if dates := {p.name for p in parameters if p.is_date}:
        # A date takes only its own words of a slot, and takes them wherever they stand.
        claimed = [found for name, found in texts.items() if name not in dates]
        claimed += (ValueMention(start, end, None) for start, end in day_spans(text))
    pools = {}
    for name, parameter in typed.items():
        taken = [*claimed, *(m for other, m in slotted.items() if other != name)]
        taken += (own if name in slotted else []) + ([] if parameter.choices else choices)
        # "an" and "aus" stand in too many sentences to set an option that nobody asked about.
        if name in slotted or parameter.required or not parameter.is_switch:
            pools[name] = apart(mentions[name], taken)
    negated = negates(text, [*own, *choices, *texts.values()])
    values = {name: found.value for name, found in texts.items() if found.value}
    doubts = {}
    for name, pool in pools.items():
        rivals = [m for other, theirs in pools.items() if other != name for m in theirs]
        contested = name not in slotted and apart(pool, rivals) != pool
        if (value := typed[name].sole(pool)) is not None and not (negated or contested):
            values[name] = value
        else:
            doubts[name] = [mention.value for mention in pool]
    unread = {name: [None] for name in typed if _is_unread(text, name, mentions, alignment)}
    return Extraction(
        values, doubts | {name: said for name, said in unread.items() if name not in values}
    )


def _mentions(text: str, parameter: Parameter, alignment: Alignment) -> list[ValueMention]:
    """Return the parameter's mentions.

    In a number's slot, "eine" counts as 1 if it stands alone or before a value that shares the
    slot.
    """
    found, gap = parameter.mentions(text), alignment.gaps.get(parameter.name)
    if parameter.choices or gap is None or any(m.start in gap for m in found):
        return found
    words = without_fillers(word for word in words_of(text) if word.start in gap)
    is_shared = list(alignment.gaps.values()).count(gap) > 1
    if words and is_one(words[0]) and (is_shared or len(words) == 1):
        return [*found, ValueMention(words[0].start, words[0].end, 1)]
    return found


def _is_unread(
    text: str, name: str, mentions: Mapping[str, Sequence[ValueMention]], alignment: Alignment
) -> bool:
    """Whether the parameter's slot holds words that are no value, as in "für viele Minuten"."""
    gap = alignment.gaps.get(name)
    if gap is None or list(alignment.gaps.values()).count(gap) > 1:
        return False
    holds_value = any(m.start in gap for found in mentions.values() for m in found)
    return not holds_value and any(map(is_content, words_of(text[gap.start : gap.stop])))


def _free_texts(
    text: str, names: Sequence[str], alignment: Alignment, slotted: Mapping[str, ValueMention]
) -> dict[str, ValueMention]:
    gaps = {name: alignment.gaps[name] for name in names if name in alignment.gaps}
    if not gaps and len(names) == 1:
        marked = [*_AFTER_COLON.finditer(text)] or [*_QUOTED.finditer(text)]
        return (
            {names[0]: ValueMention(*marked[0].span(1), marked[0][1])} if len(marked) == 1 else {}
        )
    texts = {}
    for name, gap in gaps.items():
        # In "{amount} {item}", the text is what the number leaves.
        inside = sorted((m.start, m.end) for m in slotted.values() if m.start in gap)
        edges = [gap.start, *(edge for span in inside for edge in span), gap.stop]
        pieces = [
            ValueMention(start, end, value)
            for start, end in zip(edges[::2], edges[1::2], strict=True)
            if (value := _trimmed(text[start:end]))
        ]
        if len(pieces) == 1 and list(gaps.values()).count(gap) == 1:
            texts[name] = pieces[0]
    return texts


def _trimmed(part: str) -> str:
    """Return a slot's text without fillers, punctuation and quotes. Text after a colon is kept."""
    colon = _AFTER_COLON.search(part)
    if colon and not any(map(is_content, words_of(part[: colon.start()]))):
        return colon[1].strip()
    opening, words = words_of(part[:LONGEST_SENTENCE]), words_of(part[-LONGEST_SENTENCE:])
    fillers = list(takewhile(lambda word: word.folded in word_list("fillers"), opening))
    start = fillers[-1].end if fillers else 0
    end = (
        words[-1].start - min(len(part), LONGEST_SENTENCE)
        if words and words[-1].folded in word_list("please")
        else None
    )
    part = part[start:end].lstrip(" \n,:").rstrip(" \n,.?!")
    return quoted[1] if (quoted := _QUOTED.fullmatch(part)) else part
