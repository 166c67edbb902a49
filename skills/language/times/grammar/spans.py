"""Grammar rules for spans of hours or days, such as "von 14 bis 16 Uhr"."""

from dataclasses import replace

from skills.language.times.grammar.clocks import clock_phrase
from skills.language.times.grammar.phrase import Needs, TimePhrase
from skills.language.times.lexicon import date_parts
from skills.language.times.parts import HOUR, PARTIAL, Parts
from skills.language.times.patterns import Captures, Grammar

rules: Grammar[TimePhrase] = Grammar()

_CLOCK = "hour|digital|dotted|timed"
_START = f"!date|ordinal clock={_CLOCK} oclock? am|pm?"
_END = f"!date end={_CLOCK} !month|th|unit|ordinal end_oclock=oclock? end_am=am? end_pm=pm?"
_TIME_ENDS = f"{_CLOCK}|oclock|am|pm|length|frequency|unit"
_LONGEST = HOUR * 1000
_FIRST = "day=ordinal|number th?"
_LAST = "the|for? last=ordinal|number th?"


@rules.rule(
    *(
        pattern
        for to in ("through", ">dash")
        for pattern in (
            f"{_FIRST} {to} {_LAST} of? month year?",
            f"day=ordinal {to} for|the? date=date|loose_date",
            f"month=leading_month {_FIRST} {to} {_LAST} !oclock|am|pm",
        )
    ),
    f"between the? {_FIRST} and {_LAST} of? month year?",
)
def _days(match: Captures) -> TimePhrase:
    if not (end := match.get("date")):
        end = date_parts(match["last"], match["month"], match.get("year"))
    start = Parts(day=match["day"], ranged=True, last_day=end.day)
    # "vom 28. bis 3. Juni" begins in a month that it does not name.
    is_sound = end.day and 0 < match["day"] < end.day
    return TimePhrase(end | start if is_sound else PARTIAL)


@rules.rule(
    f"between {_START} and {_END}",
    f"about|at? {_START} >through before|through {_END}",
    f"about|at? !loose_date {_START} >dash !loose_date {_END}",
)
def _hours(match: Captures) -> TimePhrase | None:
    start, end = clock_phrase(match["clock"], match).parts.clock, match["end"]
    if not start or end.hour > 24 or (not end.hour and start.is_open):
        return None
    # "ten to 12" is a time of day.
    if "before" in match and "about" not in match and not start.hour % 5:
        return None
    last = end.hour % 12 + 12 if "end_pm" in match else end.hour
    if start.is_open and (last > 12 or match.keys() & {"end_am", "end_pm"}):
        # "2 bis 16 Uhr" and "7-9 pm" begin after noon, but "5 bis 13 Uhr" and "11-1 pm" before.
        is_late = start.hour + 12 <= last and ("end_pm" in match or start.hour < 5)
        start = replace(start, hour=start.hour + 12 * is_late, literal=True)
    marks = {"at", "oclock", "am", "pm", "end_oclock", "end_am", "end_pm"}
    is_marked = match.keys() & marks or start.minute or end.minute
    needs = Needs.DAY if match.keys() & {"between", "about"} else Needs.NEIGHBOUR
    half = {key.removeprefix("end_"): True for key in match.keys() & {"end_am", "end_pm"}}
    stop = clock_phrase(end, half).parts.only("clock") or None
    parts = Parts(clock=start, ranged=True, end=stop)
    return TimePhrase(parts, Needs.NOTHING if is_marked else needs)


@rules.rule(f"<{_TIME_ENDS} for length !of", f"<{_TIME_ENDS} for? length long")
def _lasting(match: Captures) -> TimePhrase | None:
    """Read the length in "um 14 Uhr für zwei Stunden"."""
    length = match["length"]
    is_short = 0 < length.seconds <= _LONGEST.seconds and not (length.days or length.months)
    return TimePhrase(Parts(lasting=length), Needs.NEIGHBOUR) if is_short else None


@rules.rule("!spoken minute >through before end=hour")
def _hours_or_minutes(match: Captures) -> TimePhrase | None:
    """Read "10 to 12", which may be two hours or 11:50."""
    return TimePhrase(PARTIAL, Needs.NEIGHBOUR) if match["minute"] < match["end"].hour else None
