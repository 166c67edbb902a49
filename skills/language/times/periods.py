"""Parses the period that a question about the agenda names, such as "morgen" or "im April"."""

from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from skills.language.times.expressions import Piece, expressions, pieces_of
from skills.language.times.parts import DAY_FIELDS, PERIOD_FIELDS, WEEK, Daypart, Duration, Parts
from skills.language.times.patterns import Captures, Grammar
from skills.language.times.resolve import WHOLE_DAY, day_of, first_day, moved
from skills.language.times.result import UnclearError
from skills.language.times.schedule import WEEKEND, Period, plus
from skills.language.times.select import meaning, tokens_of

# They overlap, since an entry too many does less harm than one that is missing.
_HOURS = {
    Daypart.MORNING: (0, 12),
    Daypart.FORENOON: (6, 12),
    Daypart.NOON: (11, 15),
    Daypart.AFTERNOON: (12, 18),
    Daypart.EVENING: (17, 24),
    Daypart.NIGHT: (20, 30),
}
_ahead: Grammar[Duration] = Grammar()


@_ahead.rule("next length", "next few unit", "next unit=several", "in the next unit >stop|little")
def _length(match: Captures) -> Duration | None:
    length: Duration = match.get("length") or match["unit"]
    if "length" in match:
        return length
    if "in" in match:
        # "in der nächsten Woche" is a calendar week.
        return length if length.seconds else None
    # "die nächsten Tage" and "the next few weeks" give no number.
    return WEEK if length.days == 1 else length * 4


def read_period(text: str, now: datetime) -> Period | None:
    """Return the start and the exclusive end of the period in a text, if it names one.

    A day, week or month is returned whole, even if it has begun. "Die nächsten drei Tage" and
    "bis Freitag" begin now and include their last day.
    """
    tokens, today = tokens_of(text, brief=True), now.date()
    try:
        for index in range(1, len(tokens) - 1):
            if found := _ahead.longest(tokens, index):
                last, seconds = moved(today, found[0]), found[0].seconds
                end = _midnight(last + WHOLE_DAY, now)
                return now, plus(now, timedelta(seconds=seconds)) if seconds else end
        runs = expressions(pieces_of(tokens, brief=True), tokens, brief=True)
        groups: list[list[Piece]] = [[]]
        for piece in (piece for run in runs for piece in run if not piece.phrase.is_length):
            if groups[-1] and (piece.leads & {"until", "to"} or tokens[piece.start - 1].has("and")):
                groups.append([])
            groups[-1].append(piece)
        if groups[0]:
            return _whole(groups, now)
        for token in tokens:
            if token.has("of_day"):
                return _period(Parts(relative=token.tags["of_day"]), now, today)
    except UnclearError:
        pass
    return None


def _whole(groups: list[list[Piece]], now: datetime) -> Period | None:
    """Return the period from the first group of pieces to the last: "heute und morgen"."""
    today = now.date()
    first, last = meaning(groups[0], today), meaning(groups[-1], today)
    if first.day and not first.month:
        first |= last.only("month", "year")
    if first.problem or last.problem or not first.says(*DAY_FIELDS, "start", "daypart"):
        return None
    start, end = _period(first, now, today)
    if len(groups) > 1 and last.has_day:
        is_later = not last.says("relative", "offset", "weeks_ahead", "months_ahead")
        end = _period(last, now, start.date() if is_later else today)[1]
    if "until" in groups[0][0].leads:
        start = now
    return (start, end) if start < end else None


def _period(parts: Parts, now: datetime, today: date) -> Period:
    first, last = _days(parts.start or parts, today)
    if parts.last_day:
        last = first + relativedelta(day=parts.last_day)
    if parts.daypart and first == last:
        start, end = (_midnight(first, now) + timedelta(hours=h) for h in _HOURS[parts.daypart])
        return start, end
    return _midnight(first, now), _midnight(last + WHOLE_DAY, now)


def _days(parts: Parts, today: date) -> tuple[date, date]:
    """Return the first and the last day."""
    parts = parts.only(*DAY_FIELDS) or Parts(relative=0)
    if parts.weekend and not parts.weekdays:
        is_now = today.weekday() in WEEKEND and parts.without("weekend", "this") == Parts()
        day = today if is_now else day_of(parts, today)
        return day - timedelta(day.weekday() - min(WEEKEND)), day + timedelta(6 - day.weekday())
    if parts.weekdays and len(parts.weekdays) > 1 and not parts.nth:
        day = day_of(parts.first_weekday() | Parts(this=True), today)
        return day, day + timedelta(len(parts.weekdays) - 1)
    if parts.without(*PERIOD_FIELDS):
        day = day_of(parts, today)
        return day, day
    if parts.says("weeks_ahead"):
        length = relativedelta(weeks=1)
    elif parts.says("month", "months_ahead"):
        length = relativedelta(months=1)
    else:
        parts, length = parts | Parts(month=1), relativedelta(years=1)
    # Counted from the 1st, "im März" is this March while it lasts.
    day = first_day(parts, today if parts.says("weeks_ahead") else today.replace(day=1))
    return day, day + length - WHOLE_DAY


def _midnight(day: date, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo)
