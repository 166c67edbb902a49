"""When something is due, once or again and again."""

import re
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Self
from zoneinfo import ZoneInfo

from skills.times.recurrence import Recurrence
from skills.times.wall import between, instant, is_after, plus, wall_of

_RULE = re.compile(r"DTSTART;TZID=(?P<zone>.+):(?P<start>\d{8}T\d{6})\nRRULE:(?P<rrule>.+)")


@dataclass(frozen=True, slots=True)
class Schedule:
    first: datetime
    """A real instant, in its zone."""
    rule: str = ""
    """Empty for a one-off. Otherwise two lines of iCalendar, which are stored as they are:

        DTSTART;TZID=Europe/Berlin:20260330T080000
        RRULE:FREQ=WEEKLY;BYDAY=MO
    """

    @classmethod
    def parse(cls, first: datetime, rule: str) -> Self:
        """From what was stored. `first` may be any occurrence; a rule brings it into its zone."""
        return cls(first.astimezone(ZoneInfo(_field(rule, "zone"))) if rule else first, rule)

    @classmethod
    def repeating(cls, recurrence: Recurrence, start: datetime, zone: tzinfo | None) -> Self:
        """`start` is the first occurrence on the wall clock, even one that the clock skips."""
        rule = f"DTSTART;TZID={zone}:{start:%Y%m%dT%H%M%S}\nRRULE:{recurrence.rrule}"
        return cls(instant(start, zone), rule)

    @property
    def recurrence(self) -> Recurrence | None:
        return Recurrence.parse(_field(self.rule, "rrule")) if self.rule else None

    @property
    def start(self) -> datetime:
        """The wall-clock time at which it began."""
        if not self.rule:
            return wall_of(self.first)
        return datetime.fromisoformat(_field(self.rule, "start"))

    def after(self, moment: datetime) -> datetime | None:
        """The next occurrence strictly after this moment."""
        if is_after(self.first, moment):
            return self.first
        if not (recurrence := self.recurrence):
            return None
        zone = self.first.tzinfo
        if step := recurrence.elapsed:
            start = instant(self.start, zone)
            return plus(start, (between(start, moment) // step + 1) * step)
        walls = recurrence.walls(self.start, near=wall_of(moment.astimezone(zone)))
        instants = (instant(wall, zone) for wall in walls)
        return next((due for due in instants if is_after(due, moment)), None)


def _field(rule: str, name: str) -> str:
    if not (match := _RULE.fullmatch(rule)):
        raise ValueError(f"not a rule: {rule!r}")
    return match[name]
