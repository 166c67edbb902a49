"""Lead times, such as "eine Stunde vorher": how long before something a reminder comes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from typing import Self

from dateutil.relativedelta import relativedelta

from skills.language.times.days import check_reach
from skills.language.times.grammar import GRAMMAR, Needs, with_durations
from skills.language.times.hours import WHOLE_DAY, hour_of, time_of
from skills.language.times.parts import DAY, HOUR_FIELDS, Daypart, Duration, Parts
from skills.language.times.patterns import Captures, Grammar
from skills.language.times.result import Problem, UnclearError
from skills.language.times.schedule import instant, plus, wall_of
from skills.language.times.tokens import TimeToken, tokenise
from skills.language.words import cached_by_text

_STORED = re.compile(r"(\d+)m|(?:(\d+)mo)?(\d+)d(?:@(\d\d:\d\d))?")
_MOST_LISTED = 10
_CLOCKS = ("hour", "digital", "dotted", "half_to", "half", "midnight", "daypart_adverb")


@dataclass(frozen=True, slots=True)
class Lead:
    """Either elapsed minutes before something, or calendar days and months before it."""

    minutes: int = 0
    days: int = 0
    at: time | None = None
    """The local time on that day. None keeps the thing's own."""
    months: int = 0

    def __str__(self) -> str:
        """Return the stored form: "90m", "7d", "1d@19:00" or "3mo0d"."""
        if self.minutes:
            return f"{self.minutes}m"
        months = f"{self.months}mo" if self.months else ""
        return f"{months}{self.days}d" + (f"@{self.at:%H:%M}" if self.at else "")

    @classmethod
    def parse(cls, stored: str) -> Self:
        """Restore what `str` wrote, or raise ValueError."""
        if not (match := _STORED.fullmatch(stored)):
            raise ValueError(f"not a lead time: {stored!r}")
        minutes, months, days = (int(number or 0) for number in match.groups()[:3])
        return cls(minutes, days, time.fromisoformat(match[4]) if match[4] else None, months)

    def before(self, moment: datetime) -> datetime:
        """Return when the reminder is due. A time on the day itself may be after `moment`."""
        if self.minutes:
            return plus(moment, -timedelta(minutes=self.minutes))
        wall = wall_of(moment) - relativedelta(months=self.months, days=self.days)
        return instant(datetime.combine(wall, self.at or wall.time()), moment.tzinfo)


@dataclass(frozen=True, slots=True)
class _Item:
    """One lead time of a list, as it was said."""

    length: Duration
    hour: Parts
    is_marked: bool = False
    """Whether it is a lead time without a word such as "vorher"."""


_items: Grammar[_Item] = Grammar()


@_items.rule("with? length", "on|the the? >days|weeks length=unit", "<edge|addressee length=unit")
def _length(match: Captures) -> _Item:
    return _Item(match["length"], Parts())


@_items.rule(
    "on|in? the? eve",
    "on|in? the? day_before",
    "on|in? the? same_day",
    "on the same_day=days >stop|at|topic|and",
)
def _named_day(match: Captures) -> _Item:
    hour = Parts(daypart=Daypart.EVENING if "eve" in match else None)
    return _Item(Duration() if "same_day" in match else DAY, hour, is_marked=True)


@_items.rule(
    "on|in? the? daypart of_the_day",
    "on|in? the? same daypart",
    "on? the daypart of >stop|and|at",
)
def _part_of_same_day(match: Captures) -> _Item:
    return _Item(Duration(), Parts(daypart=match["daypart"]), is_marked=True)


@_items.rule("on|in|the the? daypart", "!relative daypart=daypart|daypart_adverb")
def _part_of_day(match: Captures) -> _Item:
    """Read "am Abend (vorher)". The morning before something is that of its own day."""
    daypart = Daypart.EVENING if match["daypart"] is Daypart.NIGHT else match["daypart"]
    return _Item(Duration() if daypart is Daypart.MORNING else DAY, Parts(daypart=daypart))


@cached_by_text
def read_leads(
    text: str, *, brief: bool = False
) -> tuple[tuple[Lead, ...], tuple[tuple[int, int], ...]]:
    """Return the lead times in a text, in the order said, and their character ranges.

    `brief` also accepts a text that is only lengths, such as the answer "30 Minuten".
    """
    tokens = with_durations(tokenise(text), listed=True)
    leads: list[Lead] = []
    spans: list[tuple[int, int]] = []
    index, in_subject, is_addressed = 1, False, False
    while index < len(tokens) - 1:
        found, end = _list_at(tokens, index, brief=brief)
        # "daran, 10 Minuten vorher da zu sein" is the reminder's text.
        if found and (not in_subject or _closes(tokens[end]) or tokens[end - 1].has("eve")):
            start = index - (bool(spans) and tokens[index - 1].has("and"))
            leads += found
            spans.append((tokens[start].start, tokens[end - 1].end))
        elif tokens[index].has("addressee", "stop"):
            in_subject, is_addressed = False, tokens[index].has("addressee")
        elif tokens[index].has("topic"):
            in_subject = is_addressed
        index = end if found else index + 1
    return tuple(dict.fromkeys(leads)), tuple(spans)


def _closes(following: TimeToken) -> bool:
    return following.has("stop", "comma", "and", "filler", "addressee") or "." in following.gap


def _list_at(tokens: Sequence[TimeToken], start: int, *, brief: bool) -> tuple[list[Lead], int]:
    """Return the lead times that are listed from this token on, and where they end."""
    before = tokens[start - 1]
    is_governed = before.has("in", "every", "for", "by", "few", "past", "next", "this")
    if is_governed and not tokens[start].has("comma"):
        return [], start
    items: list[_Item] = []
    kept: list[_Item] = []
    index = end = start
    try:
        while len(items) < _MOST_LISTED:
            # In "Freitag um 10 am Vorabend erinnern" the hour is the appointment's.
            may_open = before.has("addressee") or (brief and before.has("edge"))
            hour, first = _hour_at(tokens, index) if may_open else (Parts(), index)
            found = _items.longest(tokens, first)
            if not found or found[0].length.seconds:
                hour, found = Parts(), _items.longest(tokens, index)
            if not found:
                break
            item, index = found
            is_marked = _marks(tokens, index, item, before)
            index += is_marked
            if (is_marked or item.is_marked) and not (hour or item.length.seconds):
                hour, index = _hour_at(tokens, index)
            items.append(replace(item, hour=item.hour | hour))
            is_answer = brief and all(
                token.has("stop", "filler", "approx") for token in (before, tokens[index])
            )
            if is_marked or item.is_marked or (is_answer and not item.hour):
                kept, end = list(items), index
            if not (tokens[index].has("and", "comma") and _may_be_listed(item, before, kept)):
                break
            index += tokens[index].has("and")
            while tokens[index].has("filler", "also"):
                index += 1
        return [_lead(item) for item in kept], end
    except UnclearError:
        return [], start


def _may_be_listed(item: _Item, before: TimeToken, kept: Sequence[_Item]) -> bool:
    """Whether more may follow. In "Freitag Abend, eine Stunde vorher" the evening is no lead."""
    return bool(kept) or not item.hour or before.has("addressee")


def _marks(tokens: Sequence[TimeToken], index: int, item: _Item, before: TimeToken) -> bool:
    """Whether the token at `index` makes a lead time of the item that it follows."""
    mark = tokens[index]
    if mark.has("comma") or (item.hour and before.has("weekday", "relative", "weekly")):
        return False
    if not mark.has("before") or mark.has("to"):
        return mark.has("beforehand")
    after = tokens[index + 1]
    if after.has("comma"):
        return True
    noun = tokens[index + 2] if after.has("the") else after
    is_date = after.has("numeral") and tokens[index + 2].has("month", "th")
    return (is_date or not after.has(*_CLOCKS)) and not noun.has("routine")


def _hour_at(tokens: Sequence[TimeToken], index: int) -> tuple[Parts, int]:
    """Return the time of day at this token, as in "abends um 8", and where it ends."""
    hour = Parts()
    while not tokens[index].has("comma") and (found := GRAMMAR.longest(tokens, index)):
        parts = found[0].parts
        if parts.problem is Problem.IMPOSSIBLE:
            raise UnclearError(parts.problem)
        if parts.without(*HOUR_FIELDS) or found[0].needs is Needs.FRAME or hour.differences(parts):
            break
        hour, index = hour | parts, found[1]
    return hour, index


def _lead(item: _Item) -> Lead:
    length, hour = item.length, hour_of(item.hour)
    check_reach(length)
    if length.seconds % 60 or (length.seconds and length.months):
        raise UnclearError(Problem.LEAD)
    if length.seconds:
        return Lead(minutes=length.days * 24 * 60 + length.seconds // 60)
    if hour is None and length == Duration():
        if not item.is_marked:
            raise UnclearError(Problem.LEAD)
        hour = timedelta(hours=Daypart.MORNING.value)
    if hour is None:
        return Lead(days=length.days, months=length.months)
    days = max(length.days - hour // WHOLE_DAY, 0)
    return Lead(days=days, at=time_of(hour), months=length.months)
