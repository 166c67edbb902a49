"""Reads the training sentences in the `sentences/` folders.

A line `## LABEL VOICE` starts a section. Each line below it is one message, with its slots inline
as in `[Klopapier](item) ist alle`, and with ` // ` for a line break.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files

from skills.core.slots import Slot, Tagged
from skills.language.locale import LANGUAGES

_PACKAGES = ("learning.base", "skills.lists", "skills.notes", "skills.reminders")
_SLOT = re.compile(r"\[([^\[\]]+)\]\((\w+)\)")


@dataclass(frozen=True, slots=True)
class Sentence:
    label: str
    language: str
    voice: str
    """The style that it was written in. The model is calibrated on voices that it has not seen."""
    tagged: Tagged


def read_sentences() -> Iterator[Sentence]:
    for language, content in _files():
        for section in re.split(r"^## ", content, flags=re.MULTILINE)[1:]:
            heading, *lines = section.splitlines()
            label, voice = heading.split()
            for line in filter(None, lines):
                yield Sentence(label, language, voice, parse_slots(line))


def parse_slots(line: str) -> Tagged:
    text, slots = "", []
    before, *pieces = _SLOT.split(line.replace(" // ", "\n"))
    for value, name, after in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        text += before
        slots.append(Slot(name, len(text), len(text) + len(value)))
        text, before = text + value, after
    return Tagged(text + before, tuple(slots))


def digest() -> str:
    """Identifies the sentences, so that a test can tell whether the models were fitted on them."""
    return hashlib.sha256("".join(content for _, content in _files()).encode()).hexdigest()


def _files() -> Iterator[tuple[str, str]]:
    for package in _PACKAGES:
        for language in LANGUAGES:
            file = files(package) / "sentences" / f"{language}.txt"
            if file.is_file():
                yield language, file.read_text(encoding="utf-8")
