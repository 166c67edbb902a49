"""The stretches of a sentence that hold a skill's arguments, as the slot tagger finds them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from skills.language.words import Word, words_of


@dataclass(frozen=True, slots=True)
class Slot:
    name: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Tagged:
    """A text and its slots, in their order."""

    text: str
    slots: tuple[Slot, ...] = ()
    confidence: float = 1
    """The chance that the least certain word is rightly inside or outside a slot."""

    def named(self, *names: str) -> list[Slot]:
        return [slot for slot in self.slots if slot.name in names]

    def other_words(self, *names: str) -> list[Word]:
        """The words outside these slots, or outside all if none is named."""
        slots = self.named(*names) if names else self.slots
        inside = {at for slot in slots for at in range(slot.start, slot.end)}
        return [word for word in words_of(self.text) if word.start not in inside]

    def values(self, *names: str) -> list[str]:
        return [self.text[slot.start : slot.end] for slot in self.named(*names)]

    def joined(self, *names: str) -> str:
        return " ".join(self.values(*names))

    def stretch(self, *names: str) -> str:
        """The text from the first of these slots to the last, with all that stands between."""
        slots = self.named(*names)
        return self.text[slots[0].start : slots[-1].end] if slots else ""


class Tagger(Protocol):
    async def tag(self, label: str, text: str) -> Tagged:
        """The slots that the text has if it is a sentence of this label."""

    async def classify(self, text: str) -> Mapping[str, float]:
        """The chance of each label."""
