"""The values of a skill's arguments: plain ones as they are handed in, typed ones once understood.

`str` gives a typed value's public form. Requests of earlier releases are stored in that form.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, tzinfo

from skills.language.times.result import AppliedRule
from skills.language.times.schedule import Schedule


@dataclass(frozen=True, slots=True)
class Ids:
    """The ids of stored rows, such as list items or reminders."""

    numbers: tuple[int, ...]
    separator: str = ","

    @staticmethod
    def of(value: object) -> "Ids":
        """Return the value as ids. A button or an earlier release gives them as a plain value."""
        if isinstance(value, Ids):
            return value
        return Ids(tuple(map(int, str(value or "").replace(",", " ").split())))

    def __str__(self) -> str:
        return self.separator.join(map(str, self.numbers))


@dataclass(frozen=True, slots=True)
class Items:
    """The texts of list items, and the words that they were read from."""

    texts: tuple[str, ...]
    words: str

    def __str__(self) -> str:
        return self.words


@dataclass(frozen=True, slots=True)
class SettledTime:
    """A time that needs no further question, with the rules that were applied in reading it."""

    first: datetime
    rule: str = ""
    notes: tuple[AppliedRule, ...] = ()

    def schedule(self, zone: tzinfo | None) -> Schedule:
        return Schedule.parse(self.first.astimezone(zone), self.rule)

    def __str__(self) -> str:
        return self.first.isoformat()


PlainValue = str | int | float
TypedValue = Ids | Items | SettledTime


def plain(args: Mapping[str, PlainValue | TypedValue]) -> dict[str, PlainValue]:
    """Return the arguments in their public form, in which a time adds `repeats` and `notes`."""
    shown: dict[str, PlainValue] = {}
    for name, value in args.items():
        shown[name] = value if isinstance(value, PlainValue) else str(value)
        if isinstance(value, SettledTime):
            details = {"repeats": value.rule, "notes": " ".join(value.notes)}
            shown |= {key: text for key, text in details.items() if text}
    return shown
