"""Grammar rules for days, given by name, by date or by distance from now."""

from dataclasses import replace

from skills.language.times.grammar.phrase import Needs, TimePhrase
from skills.language.times.lexicon import date_parts
from skills.language.times.parts import (
    DAY,
    IMPOSSIBLE,
    MINUTE,
    MONTH,
    PARTIAL,
    WEEK,
    YEAR,
    Daypart,
    Parts,
)
from skills.language.times.patterns import Captures, Grammar
from skills.language.times.result import Problem
from skills.language.times.schedule import LAST

rules: Grammar[TimePhrase] = Grammar()

WEEKDAY = "weekday=weekday|short_weekday"
_YEAR = "year? !oclock|am|pm"
_PLACES = {"start": 1, "month_start": 1, "middle": 15, "month_middle": 15}
_AHEAD = {"this": 0, "next": 1, "after_next": 2, "trailing_after_next": 2, "last": -1}


@rules.rule("relative", "degree relative >daypart")
def _relative(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(relative=match["relative"]))


@rules.rule("<addressee|edge >advance degree relative|weekday !daypart")
def _early(match: Captures) -> TimePhrase:
    """Read "early tomorrow". After a verb, as in "leave early tomorrow", it is asked about."""
    weekdays = frozenset({match["weekday"]}) if "weekday" in match else None
    return TimePhrase(
        Parts(relative=match.get("relative"), weekdays=weekdays, daypart=Daypart.MORNING)
    )


@rules.rule("<relative|weekday >advance degree >stop|topic")
def _early_on_day(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(daypart=Daypart.MORNING))


@rules.rule(
    "weekday",
    f">sure_weekday {WEEKDAY}",
    f"on|this|next {WEEKDAY}",
    f"after_next {WEEKDAY}",
    f"{WEEKDAY} trailing_after_next",
    "degree weekday >daypart",
    "weekday next >stop|topic|at",
)
def _weekday(match: Captures) -> TimePhrase:
    parts = Parts(weekdays=frozenset({match["weekday"]}), this=match.get("this"))
    is_after_next = match.keys() & {"after_next", "trailing_after_next"}
    return TimePhrase(replace(parts, beyond=WEEK) if is_after_next else parts)


@rules.rule("short_weekday")
def _short_weekday(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(weekdays=frozenset({match["short_weekday"]})), Needs.SEQUEL)


@rules.rule("on|at|on_holiday|this|next holiday year?", "holiday year?")
def _holiday(match: Captures) -> TimePhrase:
    parts = Parts(holiday=match["holiday"], year=match.get("year"))
    return TimePhrase(parts, Needs.NOTHING if len(match) > 1 else Needs.NEIGHBOUR)


@rules.rule("on|at|this|next the? weekend", "after_next weekend", "weekend")
def _weekend(match: Captures) -> TimePhrase:
    this = False if "next" in match else None
    parts = Parts(weekend=True, this=this, beyond=WEEK if "after_next" in match else None)
    return TimePhrase(parts, Needs.NOTHING if len(match) > 1 else Needs.NEIGHBOUR)


@rules.rule("date", f"date {_YEAR}", "on the? date=loose_date", "loose_date year")
def _date(match: Captures) -> TimePhrase | None:
    parts = match.get("date") or match["loose_date"]
    if "year" not in match or parts.problem:
        return TimePhrase(parts)
    return (
        None
        if parts.year
        else TimePhrase(parts | date_parts(parts.day, parts.month, match["year"]))
    )


@rules.rule("loose_date")
def _loose_date(match: Captures) -> TimePhrase:
    return TimePhrase(match["loose_date"], Needs.SEQUEL)


@rules.rule("!ordinal day=number month clock=military")
def _timetable(match: Captures) -> TimePhrase | None:
    """Read a date with a four-digit time: 1930 in "9 Nov 1930" is a time, but 2030 is a year."""
    if match["clock"].hour == 20 or match["clock"].minute % 5:
        return None
    return TimePhrase(date_parts(match["day"], match["month"]) | Parts(clock=match["clock"]))


@rules.rule(
    f"day=ordinal|number th? of? month {_YEAR}",
    "day=ordinal|number th? of? month",
    f"month=leading_month the? day=ordinal|number th? !oclock|am|pm {_YEAR}",
    f"month the? day=number th {_YEAR}",
)
def _named_month(match: Captures) -> TimePhrase | None:
    if match["day"] > 99:
        return None
    return TimePhrase(date_parts(match["day"], match["month"], match.get("year")))


@rules.rule(
    "day=ordinal|number th? month !comma year=minute >digital|dotted|at",
    "day=ordinal|number th? month !comma|spoken beyond_hours=minute >stop|topic",
)
def _short_year(match: Captures) -> TimePhrase | None:
    """Read a two-digit year, as in "3. Mai 27", if it cannot be an hour or the hour follows."""
    year = match.get("year") or match.get("beyond_hours", 0)
    if year < (10 if "year" in match else 25):
        return None
    return _named_month(match | {"year": 2000 + year})


@rules.rule(f"month day=ordinal|number !oclock|am|pm {_YEAR}")
def _month_first(match: Captures) -> TimePhrase | None:
    """Read a month before its day. In German it is more often a name: "Jan 3 Äpfel geben"."""
    phrase = _named_month(match)
    return phrase and replace(phrase, needs=Needs.SEQUEL)


@rules.rule(
    "on day=ordinal !comma month=ordinal year?",
    "!spoken day=ordinal !comma|spoken month=ordinal year?",
    "day=number month=number year",
)
def _numbered_month(match: Captures) -> TimePhrase:
    return TimePhrase(date_parts(match["day"], match["month"], match.get("year")))


@rules.rule(
    "on the? !spoken day=ordinal",
    "on the? day=number th",
    "on the? day=ordinal >little|this|next|every|daypart_adverb|frequency",
    "on >nominal day=ordinal !day_noun|feast|unit|weekday|weekend|workday",
    "latest on? the? !spoken day=ordinal",
    "!attributive day=ordinal !day_noun",
    "day=number th",
)
def _day_of_month(match: Captures) -> TimePhrase | None:
    if match.keys() & {"on", "latest"}:
        return TimePhrase(Parts(day=match["day"]) if 1 <= match["day"] <= 31 else IMPOSSIBLE)
    return TimePhrase(Parts(day=match["day"]), Needs.SEQUEL) if 1 <= match["day"] <= 31 else None


@rules.rule(
    "day=ordinal|number th? days? of|on the? months",
    "last days? of the? months",
    "last days >of|every|this|next|frequency",
    "start|middle|end of? the? months",
    "start|middle|end >of|this|next|every|month",
    "month_start|month_middle|month_end",
)
def _within_month(match: Captures) -> TimePhrase | None:
    day = match.get("day", next((_PLACES[tag] for tag in match if tag in _PLACES), LAST))
    if day > 31 or not day:
        return None
    is_whole = match.keys() & {"months", "month_start", "month_middle", "month_end"}
    return TimePhrase(Parts(day=day), Needs.NOTHING if is_whole else Needs.SEQUEL)


@rules.rule(
    f"nth=ordinal|number th? {WEEKDAY}|workday >of|every|frequency",
    f"nth=ordinal|number th? {WEEKDAY}|workday of the? months",
    f"last {WEEKDAY}|workday >of|every|frequency",
    f"last {WEEKDAY}|workday of the? months",
)
def nth_weekday(match: Captures) -> TimePhrase:
    nth, weekday = match.get("nth", LAST), match["weekday"]
    if not (nth == LAST or 1 <= nth <= 4):
        return TimePhrase(PARTIAL)
    # For "workday" the tag's value is True instead of a weekday's number.
    return TimePhrase(
        Parts(nth=nth, weekdays=frozenset(range(5) if weekday is True else {weekday}))
    )


@rules.rule("of|in|from|this|next month year?", "<start|end|middle month year?")
def _month(match: Captures) -> TimePhrase:
    month = Parts(month=match["month"], year=match.get("year"))
    return TimePhrase(Parts(start=month) if "from" in match else month)


@rules.rule("<month|number|th in|of year")
def _year(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(year=match["year"]), Needs.NEIGHBOUR)


@rules.rule(">comma year >edge")
def _trailing_year(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(year=match["year"]), Needs.DAY)


@rules.rule(
    "of? the? this|next|after_next|last unit",
    "<weekday next|after_next unit=short_unit",
    "the? unit trailing_after_next",
)
def _period(match: Captures) -> TimePhrase | None:
    if "last" in match and match["unit"] == DAY:
        return None
    ahead = next(_AHEAD[tag] for tag in match if tag in _AHEAD)
    periods = {
        WEEK: Parts(weeks_ahead=ahead),
        MONTH: Parts(months_ahead=ahead),
        YEAR: Parts(years_ahead=ahead),
    }
    return TimePhrase(periods.get(match["unit"], PARTIAL))


@rules.rule(f"last {WEEKDAY}|weekend|daypart", "length ago")
def _past(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(problem=Problem.PAST), Needs.NEIGHBOUR)


@rules.rule("<weekday|short_weekday in length")
def _beyond(match: Captures) -> TimePhrase | None:
    return None if match["length"].seconds else TimePhrase(Parts(beyond=match["length"]))


@rules.rule("<weekday !comma unit >stop|topic|at")
def _weeks_beyond(match: Captures) -> TimePhrase | None:
    """Read the British "Tuesday week" and "Tuesday fortnight"."""
    return TimePhrase(Parts(beyond=match["unit"])) if match["unit"] in (WEEK, WEEK * 2) else None


@rules.rule(f"length from|on {WEEKDAY}", "length from? relative")
def _length_from_day(match: Captures) -> TimePhrase | None:
    """Read a distance from a day, as in "a week on Friday". "2 Tage morgen" is not one."""
    length = match["length"]
    if length.seconds or ("from" not in match and length != WEEK):
        return None
    if "relative" in match:
        return TimePhrase(Parts(relative=match["relative"], offset=length))
    return TimePhrase(Parts(weekdays=frozenset({match["weekday"]}), beyond=length))


@rules.rule("in|past approx? length", "in? length from_now")
def _offset(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(offset=match["length"]))


@rules.rule("in !ordinal minute >stop|topic")
def _bare_minutes(match: Captures) -> TimePhrase | None:
    """Read "ping me in 20". A smaller or an odd number may count anything."""
    minutes = match["minute"]
    return TimePhrase(Parts(offset=MINUTE * minutes)) if minutes and not minutes % 5 else None


@rules.rule("by? length later|earlier")
def _shift(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(shift=-match["length"] if "earlier" in match else match["length"]))


@rules.rule("by|lasting? !timed length")
def _length(match: Captures) -> TimePhrase:
    length = match["length"]
    parts = Parts(shift=length) if "by" in match else Parts(offset=length)
    return TimePhrase(parts, Needs.NOTHING if "by" in match else Needs.FRAME, is_length=True)
