"""The skill contract.

A skill reads, and hands back its reply and its write. The bot commits that write together with
the reply, so a skill that raises has changed nothing.
"""

import math
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from typing import Any

from skills.core.language import LANGUAGES, Language, language
from skills.core.reply import Text
from skills.core.storage import Reader, Writer

SLOT = "…"
"""In an example or a rule: where the first argument stands."""

Value = str | int | float


class Risk(IntEnum):
    READS = 0
    WRITES = 1
    DESTROYS = 2
    """Or acts outside. Always confirmed first, however the skill was reached."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    request: str
    """The id of the request. It stays the same when the sender corrects the bot."""
    text: str
    """The request as it was typed."""
    quoted: str | None
    chat: str
    sender: str
    now: datetime
    """In the sender's time zone."""
    language: Language
    database: Reader
    args: Mapping[str, Value] = field(default_factory=dict)
    state: Any = None
    """For `run`, the state of the confirmed `Preview`; for `undo`, what the write returned."""


@dataclass(frozen=True, slots=True)
class Result:
    text: Text
    write: Callable[[Writer], Awaitable[Any]] | None = None
    """Returns, as JSON data, what `undo` will need."""


@dataclass(frozen=True, slots=True)
class Preview:
    """Exactly what will happen once the sender agrees."""

    text: Text
    state: Any = None
    """JSON data with which `run` acts on what was shown, and on nothing newer."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Argument:
    name: str
    kind: type[str] | type[int] | type[float] = str
    required: bool = True
    is_name: bool = False
    """Its words become `<name>` in a taught pattern."""
    find: Callable[[Call], Awaitable[Value | None]] | None = None
    """Takes the value from the request. Without a value, the sender is asked."""

    def parse(self, value: object) -> Value | None:
        """The value in this argument's type, or None if it is none."""
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            return None
        text = str(value).strip()
        if self.kind is str:
            return text or None
        try:
            number = float(text.replace(",", "."))
            return self.kind(text.replace(",", ".")) if math.isfinite(number) else None
        except ValueError:
            return None


@dataclass(frozen=True, slots=True, kw_only=True)
class Wording:
    """A skill in one language."""

    names: tuple[str, ...]
    """The first is shown. All are understood, in a correction for instance."""
    description: str = ""
    examples: tuple[str, ...] = ()
    prefixes: tuple[str, ...] = ()
    """`notiz` for `notiz: ...`. The first name is a prefix too."""
    rules: tuple[str, ...] = ()
    """Sentences that always mean this skill, unless the sender taught otherwise."""
    questions: Mapping[str, str] = field(default_factory=dict)
    """How to ask for each argument."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Skill:
    key: str
    wordings: Mapping[str, Wording]
    """By language code. The first stands in for a missing one."""
    risk: Risk
    run: Callable[[Call], Awaitable[Result]]
    arguments: tuple[Argument, ...] = ()
    preview: Callable[[Call], Awaitable[Preview | Result]] | None = None
    """For risk 2. A `Result` says that there is nothing to do."""
    undo: Callable[[Call], Awaitable[Result]] | None = None
    about_names: bool = False
    """A message that holds a known name comes close to this skill."""

    def wording(self, code: str) -> Wording:
        return self.wordings.get(code) or next(iter(self.wordings.values()))

    def name(self, code: str) -> str:
        return self.wording(code).names[0]

    @property
    def name_argument(self) -> Argument | None:
        return next((argument for argument in self.arguments if argument.is_name), None)


def built_in_wordings(key: str) -> dict[str, Wording]:
    wordings = {}
    for code in LANGUAGES:
        entry = language(code).catalogue["skills"][key]
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in entry.items()
        }
        wordings[code] = Wording(**fields)
    return wordings
