"""Frames: the words around an argument in an example, used to find the argument in a new text.

The frame of "Und Kaiser?" finds Özdemir in "Und Özdemir?".
"""

from collections.abc import Sequence
from dataclasses import dataclass

from learning.patterns import tokens_of
from learning.utterances import parse_utterance
from skills.core.skill import Argument
from skills.language.templates import SLOT, Template
from skills.language.vocabulary import is_content, is_negated, without_fillers
from skills.language.words import Word, is_question, words_of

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
    template: Template
    asks: bool
    distinctive: bool
    """Whether the frame's own words carry meaning. Those of "Und ...?" do not."""

    def __len__(self) -> int:
        return len(self.template.words)

    def fill(self, text: str, words: Sequence[Word]) -> SlotValue | None:
        """`words` are those of the text, without fillers."""
        gap = self.template.exactly(text, words)
        if gap is None or not (inside := tokens_of(gap)):
            return None
        if self.argument.is_name:
            if any(token.placeholder for token in inside):
                return None
            return self._name(text, gap, [token.words[0] for token in inside])
        value = gap.strip(" \n,:")
        if self.argument.parse(value) is None:
            return None
        # Any text at all fits behind "Ich brauche noch", so only a colon makes it certain.
        bounded = self.argument.kind is not str or gap.lstrip().startswith(":")
        return SlotValue(value, bounded and self.distinctive and is_question(text) == self.asks)

    def fits(self, text: str) -> bool:
        return self.fill(text, without_fillers(words_of(text))) is not None

    def _name(self, text: str, gap: str, words: Sequence[Word]) -> SlotValue | None:
        value = gap[words[0].start : words[-1].end]
        if (
            len(words) > _LONGEST_NAME
            or not all(map(is_content, words))
            or parse_utterance(value) is not None
        ):
            return None
        # A capital at the start of a text says nothing.
        capitals = self.template.slots[0].after > 0 and all(
            word.text[0].isupper() for word in words
        )
        plausible = capitals or (self.distinctive and len(words) == 1)
        same_mood = is_question(text) == self.asks or (self.distinctive and self.asks)
        return SlotValue(value, plausible and same_mood)


def frame_of(text: str, argument: Argument, value: str) -> Frame | None:
    """Return the frame around a value, or None unless it is a contiguous part of a longer text."""
    words = without_fillers(words_of(text))
    sought = [word.folded for word in without_fillers(words_of(value))]
    starts = (
        n for n in range(len(words)) if [w.folded for w in words[n : n + len(sought)]] == sought
    )
    start = next(starts, None) if sought else None
    if start is None:
        return None
    before, after = words[:start], words[start + len(sought) :]
    own = [*before, *after]
    if not own:
        return None
    distinctive = len(own) >= _DISTINCTIVE_LENGTH or any(map(is_content, own)) or is_negated(own)
    written = " ".join((*(word.text for word in before), SLOT, *(word.text for word in after)))
    return Frame(argument, Template.of(written), is_question(text), distinctive)
