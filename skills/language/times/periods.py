"""Parses the period of an agenda or a pause, such as "morgen" or "im April"."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from dateutil.relativedelta import relativedelta

from skills.language.times.days import day_of, first_day, moved
from skills.language.times.expressions import Piece, as_firm, expressions, pieces_of
from skills.language.times.hours import WHOLE_DAY
from skills.language.times.parts import DAY_FIELDS, PERIOD_FIELDS, WEEK, Daypart, Duration, Parts
from skills.language.times.patterns import Captures, Grammar
from skills.language.times.result import UnclearError
from skills.language.times.schedule import WEEKEND, Period, instant, plus, wall_of
from skills.language.times.select import meaning, tokens_of
from skills.language.times.tokens import TimeToken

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
_lasting: Grammar[Duration] = Grammar()


@_lasting.rule(
    "for length", "length long", "!timed length >pause", "<edge|pause !timed length >stop|filler"
)
def _extent(match: Captures) -> Duration | None:
    length: Duration = match["length"]
    return None if length == Duration() else length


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
    "bis Freitag" begin now and include their last day. "Für zwei Wochen" is exactly that long.
    """
    tokens = tokens_of(text, brief=True)
    try:
        return _counted(tokens, now) or _named(tokens, now)
    except UnclearError:
        return None


def _counted(tokens: Sequence[TimeToken], now: datetime) -> Period | None:
    """Return a period that is given by its length."""
    for index in range(1, len(tokens) - 1):
        if found := _ahead.longest(tokens, index):
            last, seconds = moved(now.date(), found[0]), found[0].seconds
            end = _midnight(last + WHOLE_DAY, now)
            return now, plus(now, timedelta(seconds=seconds)) if seconds else end
        if found := _lasting.longest(tokens, index):
            period = _named(tokens, now)
            return _for(found[0], max(period[0], now) if period else now)
    return None


def _named(tokens: Sequence[TimeToken], now: datetime) -> Period | None:
    """Return a period that is given by its days."""
    for before, token in pairwise(tokens):
        if before.has("over") and token.has("feast_days"):
            return _over(token.tags["feast_days"], now)
    groups: list[list[Piece]] = [[]]
    for piece in _pieces(tokens):
        is_end = piece.leads & {"until", "to"} or tokens[piece.start].has("dash")
        if groups[-1] and (is_end or tokens[piece.start - 1].has("and")):
            groups.append([])
        groups[-1].append(piece)
    if groups[0]:
        return _whole(groups, now)
    for token in tokens:
        if token.has("of_day", "weekend"):
            parts = Parts(relative=token.tags.get("of_day"), weekend=token.tags.get("weekend"))
            return _period(parts, now, now.date())
    return None


def _over(feasts: list[str], now: datetime) -> Period:
    """Return the days from one feast to another, even if they have begun."""
    last = day_of(Parts(holiday=feasts[-1]), now.date())
    first = day_of(Parts(holiday=feasts[0]), last - timedelta(weeks=1))
    return _midnight(first, now), _midnight(last + WHOLE_DAY, now)


def _for(length: Duration, start: datetime) -> Period:
    wall = datetime.combine(moved(start.date(), length), wall_of(start).time())
    end = instant(wall, start.tzinfo) if length.days or length.months else start
    return start, plus(end, timedelta(seconds=length.seconds))


def day_spans(text: str) -> list[tuple[int, int]]:
    """Return the character ranges of the phrases that name days."""
    tokens = tokens_of(text, brief=True)
    days = (piece for piece in _pieces(tokens) if piece.phrase.parts.says(*DAY_FIELDS, "start"))
    return [(tokens[piece.start].start, tokens[piece.end - 1].end) for piece in days]


def _pieces(tokens: Sequence[TimeToken]) -> list[Piece]:
    # "vom 3. Juli" may be a reminder's subject, but in a question it is the time.
    pieces = [
        as_firm(piece) if piece.phrase.parts.day and piece.phrase.parts.month else piece
        for piece in pieces_of(tokens, brief=True)
    ]
    runs = expressions(pieces, tokens, brief=True)
    return [piece for run in runs for piece in run if not piece.phrase.is_length]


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
        is_now = today.weekday() in WEEKEND and parts in (
            Parts(weekend=True),
            Parts(weekend=True, this=True),
        )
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
