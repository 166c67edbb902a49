"""Grammar rules for times of day."""

from dataclasses import replace

from skills.language.times.grammar.phrase import Needs, TimePhrase
from skills.language.times.parts import IMPOSSIBLE, Clock, Daypart, Parts
from skills.language.times.patterns import Captures, Grammar

rules: Grammar[TimePhrase] = Grammar()

_CLOCK = "clock=hour|digital|dotted|military"
_MARKED = "oclock? am|pm?"
_MOST_COUNTED = 5
_AROUND = "before|past|minutes_past"
_MINUTE = "!comma|ordinal minute"


@rules.rule(
    f"at approx? {_CLOCK} !th {_MARKED}",
    f"{_CLOCK} oclock am|pm?",
    f"{_CLOCK} am|pm",
    f"at approx? {_CLOCK} >glued am=short_am",
    f"at approx? {_CLOCK} >glued pm=short_pm",
    f"<weekday|relative {_CLOCK} >glued pm=short_pm",
    f"clock=digital {_MARKED}",
    "clock=timed",
    "one oclock",
    f"{_CLOCK} ish",
    "on !ordinal clock=dialect_hour",
    "<weekday|relative !ordinal|comma clock=hour >place",
    ">comma approx clock=hour >stop",
    f"<for clock=hour >spoken {_MINUTE} >on|relative|weekday",
    f"at? clock=hour|one oclock {_MINUTE} >little|daypart|daypart_adverb|relative|weekday",
    f"at? clock=hour {_MINUTE} oclock|am|pm",
    f"at clock=hour {_MINUTE} >little|daypart|daypart_adverb|relative|weekday",
)
def _stated(match: Captures) -> TimePhrase | None:
    clock = _clock(match)
    # "um 50" is an amount, while "25 Uhr" is a mistyped time.
    if not _exists(clock) and not (clock.minute or match.keys() & {"oclock", "am", "pm"}):
        return None
    return clock_phrase(clock, match)


@rules.rule(
    f"at? clock=hour|one oclock {_MINUTE} !month|th|times",
    f"at clock=hour {_MINUTE} !month|th|times",
    f"at clock=hour oclock? >spoken zero=minute {_MINUTE} am|pm?",
)
def _before_text(match: Captures) -> TimePhrase | None:
    """Read a time that ordinary text follows, accepting only the usual values as minutes.

    In "um 8 Uhr 3 Brote kaufen" the 3 counts loaves.
    """
    is_usual = match["zero"] == 0 if "zero" in match else match["minute"] in range(10, 60, 5)
    return _stated(match) if is_usual else None


@rules.rule("<until|from|approx !ordinal clock=hour")
def _after_lead(match: Captures) -> TimePhrase | None:
    phrase = _bare(match)
    return phrase and replace(phrase, needs=Needs.NEIGHBOUR)


@rules.rule("!topic|filler approx !ordinal clock=hour >edge")
def _approximate(match: Captures) -> TimePhrase | None:
    """Read the end of "tomorrow to call her around five"."""
    phrase = _bare(match)
    return phrase and replace(phrase, needs=Needs.DAY)


@rules.rule("<short_weekday !ordinal|date|loose_date clock=hour|dotted")
def _after_short_weekday(match: Captures) -> TimePhrase | None:
    """Read "Do 8". In "Mo 3 Bücher geben" the small number is more likely a count."""
    clock = match["clock"]
    return _stated(match) if clock.minute or clock.hour > _MOST_COUNTED else None


@rules.rule("!date clock=dotted")
def _dotted(match: Captures) -> TimePhrase | None:
    return (
        TimePhrase(Parts(clock=match["clock"]), Needs.NEIGHBOUR)
        if _exists(match["clock"])
        else None
    )


@rules.rule(
    "!ordinal|year clock=hour|military",
    f"clock=hour {_MINUTE}",
    "<relative clock=hour",
)
def _bare(match: Captures) -> TimePhrase | None:
    clock = _clock(match)
    return TimePhrase(Parts(clock=clock), Needs.FRAME) if _exists(clock) else None


@rules.rule("soon >at|half_to|digital")
def _soon(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(relative=0, upcoming=True), Needs.SEQUEL)


@rules.rule("clock=hour >daypart_adverb|daypart", "clock=hour in the daypart")
def _before_daypart(match: Captures) -> TimePhrase | None:
    phrase = _stated(match)
    return phrase and TimePhrase(phrase.parts | Parts(daypart=match.get("daypart")))


@rules.rule(
    f"at? approx? half_to|three_quarters|quarter clock=hour {_MARKED}",
    f"at? half past clock=hour {_MARKED}",
    f"at? half !oclock clock=hour {_MARKED}",
)
def _fraction(match: Captures) -> TimePhrase:
    """Read half and quarter hours. German "halb acht" is 7:30, but English "half eight" 8:30."""
    minutes = {"half_to": -30, "three_quarters": -15, "quarter": -45, "half": 30}
    return _moved(match, next(minutes[tag] for tag in match if tag in minutes))


@rules.rule(f"at? approx? quarter|minute|length {_AROUND} half_to? clock=hour {_MARKED} !month")
def _minutes_around(match: Captures) -> TimePhrase | None:
    length = match.get("length")
    minutes = length.seconds // 60 if length else match.get("minute", 15)
    is_sure = length or match.keys() >= {"at", "past"}
    if not 0 < minutes < 30 or (minutes % 5 and not is_sure) or match["clock"].hour > 24:
        return None
    phrase = _moved(match, (-minutes if "before" in match else minutes) - 30 * ("half_to" in match))
    is_marked = match.keys() & {"at", "quarter", "oclock", "half_to", "am", "pm"}
    return phrase if is_marked else replace(phrase, needs=Needs.NEIGHBOUR)


@rules.rule("at? hour? oclock? midnight")
def _midnight(match: Captures) -> TimePhrase | None:
    if "hour" in match and match["hour"].hour not in (0, 12, 24):
        return None
    return TimePhrase(Parts(clock=Clock(24, literal=True)))


@rules.rule("daypart_adverb")
def _daypart_adverb(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(daypart=match["daypart_adverb"]))


@rules.rule("<weekday|short_weekday|relative pm", "<weekday|short_weekday|relative am >stop")
def _half_of_day(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(daypart=Daypart.AFTERNOON if "pm" in match else Daypart.MORNING))


# After a day, "morgen" is the morning.
@rules.rule("<weekday|weekly|relative|workday|workdays !comma daypart")
def _daypart_of_day(match: Captures) -> TimePhrase:
    daypart = match["daypart"]
    return TimePhrase(Parts(daypart=daypart, overnight=daypart is Daypart.NIGHT or None))


@rules.rule("on|at daypart", "in the daypart", "!relative daypart")
def _daypart(match: Captures) -> TimePhrase:
    needs = Needs.NOTHING if len(match) > 1 else Needs.NEIGHBOUR
    return TimePhrase(Parts(daypart=match["daypart"]), needs)


@rules.rule("this daypart", "tonight")
def _daypart_today(match: Captures) -> TimePhrase:
    return TimePhrase(Parts(relative=0, daypart=match.get("daypart", Daypart.EVENING)))


def _clock(match: Captures) -> Clock:
    clock = match.get("clock")
    if not isinstance(clock, Clock):  # "ein Uhr"
        clock = Clock(1)
    formal = clock.formal or match.get("oclock", False)
    return replace(clock, minute=match.get("minute", clock.minute), formal=formal)


def _exists(clock: Clock) -> bool:
    return clock.minute < 60 and (clock.hour, clock.minute) <= (24, 0)


def _moved(match: Captures, minutes: int) -> TimePhrase:
    """Add minutes to the named hour, after applying a.m. or p.m.: ten to 12 pm is 11:50."""
    phrase = clock_phrase(match["clock"], match)
    if not (clock := phrase.parts.clock):
        return phrase
    hour, minute = divmod(clock.hour * 60 + minutes, 60)
    if clock.is_open:
        return TimePhrase(Parts(clock=Clock(hour or 12, minute)))
    return TimePhrase(Parts(clock=Clock(hour % 24, minute, literal=True)))


def clock_phrase(clock: Clock, match: Captures) -> TimePhrase:
    if not _exists(clock) or ("am" in match and clock.hour > 12):
        return TimePhrase(IMPOSSIBLE)
    if "am" in match or "pm" in match:
        clock = Clock(clock.hour % 12 + 12 * ("pm" in match), clock.minute, literal=True)
    return TimePhrase(Parts(clock=clock))
