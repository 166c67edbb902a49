"""A calendar feed and its events, as a skill sees them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, tzinfo
from typing import NamedTuple

from skills.language.words import fold


class Event(NamedTuple):
    """One occurrence. If it is `all_day`, its ends are midnights in UTC that stand for dates."""

    start: float
    end: float
    title: str
    all_day: bool

    def span(self, zone: tzinfo | None) -> tuple[datetime, datetime]:
        """Return its start and exclusive end. An all-day event has the same dates in every zone."""
        start, end = (
            datetime.fromtimestamp(one, UTC).replace(tzinfo=zone)
            if self.all_day
            else datetime.fromtimestamp(one, zone)
            for one in (self.start, self.end)
        )
        return start, end


@dataclass(slots=True, eq=False)
class Feed:
    """The events of one of the operator's calendars, in the order of their starts."""

    key: str
    name: str
    events: Sequence[Event]
    default_time: time
    """The hour from which the lead times of an all-day event count."""
    titles: dict[str, str] = field(init=False)
    """The folded form of each title."""

    def __post_init__(self) -> None:
        self.titles = {title: fold(title) for title in {event.title for event in self.events}}
