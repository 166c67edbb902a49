"""Frames: the words around an argument in an example, used to find the argument in a new text.

The frame of "Und Kaiser?" finds Özdemir in "Und Özdemir?".
"""

from collections.abc import Sequence
from dataclasses import dataclass

from learning.patterns import PatternToken, tokens_of
from learning.utterances import parse_utterance
from skills.core.skill import Argument
from skills.language.vocabulary import is_content, is_negated
from skills.language.words import Word, is_question

_LONGEST_NAME = 3
_DISTINCTIVE_LENGTH = 3


@dataclass(frozen=True, slots=True)
class SlotValue:
    """The argument value that a frame found in a text."""

    value: str
    certain: bool
    """False if an unrelated message could look the same, so that the bot should ask."""


@dataclass(frozen=True, slots=True)
class Frame:
    """The words before and after an argument in one example."""

    argument: Argument
    before: tuple[str, ...]
    after: tuple[str, ...]
    asks: bool
    distinctive: bool
    """Whether the frame's own words carry meaning. Those of "Und ...?" do not."""

    def __len__(self) -> int:
        return len(self.before) + len(self.after)

    def fill(
        self, text: str, tokens: Sequence[PatternToken], keys: tuple[str, ...]
    ) -> SlotValue | None:
        start, end = len(self.before), len(keys) - len(self.after)
        if end <= start or keys[:start] != self.before or keys[end:] != self.after:
            return None
        words = [word for token in tokens[start:end] for word in token.words]
        if self.argument.is_name:
            if any(token.placeholder for token in tokens[start:end]):
                return None
            return self._name(text, words)
        first = tokens[start - 1].words[-1].end if self.before else 0
        last = tokens[end].words[0].start if self.after else None
        value = text[first:last].strip(" \n,:")
        if self.argument.parse(value) is None:
            return None
        # Any text at all fits behind "Ich brauche noch", so only a colon makes it certain.
        bounded = self.argument.kind is not str or text[first:last].lstrip().startswith(":")
        return SlotValue(value, bounded and self.distinctive and is_question(text) == self.asks)

    def fits(self, text: str) -> bool:
        tokens = tokens_of(text)
        return self.fill(text, tokens, keys_of(tokens)) is not None

    def _name(self, text: str, words: Sequence[Word]) -> SlotValue | None:
        value = text[words[0].start : words[-1].end]
        if (
            len(words) > _LONGEST_NAME
            or not all(map(is_content, words))
            or parse_utterance(value) is not None
        ):
            return None
        # A capital at the start of a text says nothing.
        capitals = bool(self.before) and all(word.text[0].isupper() for word in words)
        plausible = capitals or (self.distinctive and len(words) == 1)
        same_mood = is_question(text) == self.asks or (self.distinctive and self.asks)
        return SlotValue(value, plausible and same_mood)


def keys_of(tokens: Sequence[PatternToken]) -> tuple[str, ...]:
    return tuple(token.key for token in tokens)


def frame_of(text: str, argument: Argument, value: str) -> Frame | None:
    """Return the frame around a value, or None unless it is a contiguous part of a longer text."""
    tokens = tokens_of(text)
    spelled, sought = _spelled(tokens), _spelled(tokens_of(value))
    starts = range(len(tokens) - len(sought) + 1) if 0 < len(sought) < len(tokens) else ()
    start = next((n for n in starts if spelled[n : n + len(sought)] == sought), None)
    if start is None:
        return None
    before, after = tokens[:start], tokens[start + len(sought) :]
    own = [token.words[0] for token in (*before, *after) if not token.placeholder]
    if not own:
        return None
    distinctive = len(own) >= _DISTINCTIVE_LENGTH or any(map(is_content, own)) or is_negated(own)
    return Frame(argument, keys_of(before), keys_of(after), is_question(text), distinctive)


def _spelled(tokens: Sequence[PatternToken]) -> list[list[str]]:
    return [[word.folded for word in token.words] for token in tokens]
