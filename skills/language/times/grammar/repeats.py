"""Grammar rules for recurrences.

A plain "jeden" before a day needs no rule: `expressions` handles it as a leading word.
"""

from skills.language.times.grammar.phrase import Needs, TimePhrase
from skills.language.times.parts import DAY, PARTIAL, WEEK, Parts
from skills.language.times.patterns import Captures, Grammar
from skills.language.times.schedule import LAST, SHORTEST_MONTH, WEEKEND, WORKDAYS

rules: Grammar[TimePhrase] = Grammar()

_DAY = "weekday|short_weekday|weekly"
_TWO_DAYS = "first=ordinal|number th? and on|every? the? day=ordinal|number th?"
_COUNTED = f"{_DAY}|month|weekend|workday|daypart|unit|day_noun|feast|ordinal|and"


@rules.rule(
    "of? every unit",
    "every length",
    "every count=ordinal|number th? unit",
    "every other unit",
    "once per the? unit",
    "once? unit=frequency",
    "once per? length",
    "unit=frequent >addressee|alarm",
)
def _interval(match: Captures) -> TimePhrase:
    unit = match.get("unit") or match["length"]
    count = 2 if "other" in match else match.get("count", 1)
    return TimePhrase(Parts(repeats=True, every=unit * count))


@rules.rule(
    *(
        pattern
        for count in ("count=multiple", "count=number times")
        for pattern in (
            f"{count} per|every the? >days unit",
            f"{count} per? unit=frequency|length",
            f"unit=frequency !comma {count} >stop|topic|at|addressee|daypart_adverb",
        )
    )
)
def _several_a_day(match: Captures) -> TimePhrase | None:
    if match["unit"] != DAY or match["count"] < 2:
        return None
    return TimePhrase(Parts(repeats=True, every=DAY, per_day=match["count"]))


@rules.rule("in|on|every? the? odd|even numbered? weeks|calendar_week")
def _parity(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(repeats=True, parity=int("odd" in match)))


@rules.rule(
    "every day=ordinal|number th? days? of the? months",
    "every last days? of the? months",
    "every !spoken day=ordinal !weekday|short_weekday|month|weekend|workday|daypart",
    "every day=number th !weekday|short_weekday|month|of|weekend|workday|daypart",
    "every day=ordinal >stop|topic|at",
    f"always on? the? !attributive day=ordinal !{_COUNTED}",
    f"every >nominal day=ordinal !{_COUNTED}",
)
def _day_of_every_month(match: Captures) -> TimePhrase | None:
    day = match.get("day", LAST)
    return TimePhrase(Parts(repeats=True, day=day)) if day and day <= 31 else None


@rules.rule(
    f"on|every? the? {_TWO_DAYS} >of|every|frequency",
    f"every {_TWO_DAYS} !{_COUNTED}",
    f"<frequency|months|always on the? {_TWO_DAYS} !{_COUNTED}",
)
def _two_days_of_month(match: Captures) -> TimePhrase:
    first, day = match["first"], match["day"]
    if not 0 < first < day <= SHORTEST_MONTH:
        return TimePhrase(PARTIAL)
    return TimePhrase(Parts(repeats=match.get("every"), day=day, earlier_days=(first,)))


@rules.rule(
    "every count=ordinal|number th? weekday=weekday|short_weekday !of",
    "every other weekday=weekday|short_weekday",
    "on? alternate weekday=weekly",
    "every last weekday=weekday|short_weekday !of",
)
def _counted_weekday(match: Captures) -> TimePhrase:
    """Read "jeden zweiten Montag" without "im Monat" as every other Monday.

    "Jeden dritten" could count weeks or the Mondays of a month, so the sender is asked.
    """
    parts = Parts(repeats=True, weekdays=frozenset({match["weekday"]}))
    count = LAST if "last" in match else match.get("count", 2)
    if count == 2:
        return TimePhrase(parts | Parts(every=WEEK * 2))
    return TimePhrase(parts | Parts(nth=count) if count in (1, LAST) else PARTIAL)


@rules.rule("weekly", "every weekly=short_weekday")
def _weekly(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(repeats=True, weekdays=frozenset({match["weekly"]})))


@rules.rule(
    "about? start=weekday through last=weekday",
    f"about? first={_DAY} through last={_DAY}",
    f"first={_DAY} >dash last={_DAY}",
)
def _range_of_days(match: Captures) -> TimePhrase:
    first, last = match["start" if "start" in match else "first"], match["last"]
    days = frozenset((first + step) % 7 for step in range((last - first) % 7 + 1))
    return TimePhrase(Parts(repeats=True, weekdays=days, ranged="start" in match or None))


@rules.rule("first=weekday for second=weekday")
def _day_after_day(match: Captures) -> TimePhrase | None:
    """Read "Montag für Montag"."""
    return _weekly({"weekly": match["first"]}) if match["first"] == match["second"] else None


@rules.rule("first=short_weekday second=short_weekday and? third=short_weekday")
def _listed_days(match: Captures) -> TimePhrase:
    """Read "Mo Mi Fr" as a series. Two days, or days written in full, may be meant only once."""
    days = frozenset({match["first"], match["second"], match["third"]})
    return TimePhrase(Parts(repeats=True, weekdays=days))


@rules.rule("workdays", "every workday", "workday >alarm")
def _workdays(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(repeats=True, weekdays=frozenset(WORKDAYS)))


@rules.rule("weekends", "every weekend")
def _weekends(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(repeats=True, weekdays=frozenset(WEEKEND)))


@rules.rule("every daypart", "on|in? the? >habitual daypart=daypart_adverb")
def _every_daypart(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(repeats=True, daypart=match["daypart"]))


@rules.rule("always")
def _always(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(repeats=True), Needs.NEIGHBOUR)


@rules.rule(
    "for the? next? length !relative|from",
    "for? length long",
    "in? the next length",
    "count=number times",
    "count=multiple",
)
def _extent(match: Captures) -> TimePhrase | None:
    """Read a phrase that would end a series. Without one it is text: "für 2 Tage packen"."""
    if "length" in match and match["length"].seconds:
        return None
    parts = Parts(limits=True, lasting=match.get("length"), count=match.get("count"))
    return TimePhrase(parts, Needs.FRAME, is_length=True)
