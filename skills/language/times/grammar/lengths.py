"""Grammar rules for durations. Each becomes one `length` token before the other rules run."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from skills.language.times.parts import HOUR, MINUTE, Duration
from skills.language.times.patterns import Captures, Grammar
from skills.language.times.tokens import TimeToken

_LONGEST_TIMER = 4
_DAYS = ("weekday", "short_weekday", "weekly", "relative", "date", "loose_date", "month", "ordinal")
_rules: Grammar[Duration] = Grammar()


def with_durations(tokens: Sequence[TimeToken], *, listed: bool = False) -> list[TimeToken]:
    """Return the tokens with each duration merged into one token.

    With `listed`, "einen Tag und eine Stunde" is two durations.
    """
    result = []
    index = 0
    has_day = any(token.has(*_DAYS) for token in tokens)
    while index < len(tokens):
        token, end = tokens[index], index + 1
        if found := _length_at(tokens, index, listed=listed):
            length, end = found
            tags = {"length": length} | _as_clock(
                tokens[index - 1], tokens[index:end], has_day=has_day
            )
            if listed and token.has("comma"):
                tags["comma"] = True
            token = replace(token, end=tokens[end - 1].end, tags=tags)
        result.append(token)
        index = end
    return result


def _length_at(
    tokens: Sequence[TimeToken], start: int, *, listed: bool
) -> tuple[Duration, int] | None:
    """Return the duration at `start` and its end, joining units: "2 Stunden und 15 Minuten"."""
    if not (found := _rules.longest(tokens, start)):
        return None
    last, end = found
    total = last
    # Each unit is smaller than the one before, so four of them are plenty.
    for _ in range(3):
        more = _rules.longest(tokens, end + (tokens[end].has("and") and not listed))
        if not more or "comma" in tokens[end].tags or not _is_smaller(more[0], last):
            break
        last, end = more
        total += last
    return total, end


def _is_smaller(one: Duration, other: Duration) -> bool:
    return (one.months, one.days, one.seconds) < (other.months, other.days, other.seconds)


def _as_clock(before: TimeToken, tokens: Sequence[TimeToken], *, has_day: bool) -> dict[str, Any]:
    """Return a `timed` tag if the duration can also be a time of day, as "8h" and "8h30" can."""
    if len(tokens) == 1 or before.has("timer"):
        return {}
    hour, unit, *rest = tokens
    clock = hour.tags.get("dotted") or hour.tags.get("military") or hour.tags.get("hour")
    is_military = before.has("at") and hour.has("military") and unit.has("hours")
    if not clock or not (unit.has("oclock") or is_military) or len(rest) > 1:
        return {}
    # "1h" alone is a timer's length.
    if clock.is_open and clock.hour <= _LONGEST_TIMER and not (has_day or before.has("at")):
        return {}
    minute = rest[0].tags["minute"] if rest else clock.minute
    return {"timed": replace(clock, minute=minute, literal=True)}


@_rules.rule(
    "amount unit",
    "a amount? unit",
    "<in roughly amount|a unit",
    "<in a roughly unit",
    "amount and a plus=half unit",
    "amount fraction unit",
    "<in|every|timer|edge|hours amount unit=short_unit",
    "<timer|edge >whole_length unit",
    "a? half a? unit",
    "amount|a unit and a plus=half !unit",
)
def _length(match: Captures) -> Duration | None:
    amount = 0.5 if "half" in match else match.get("amount", 1) + 0.5 * ("plus" in match)
    amount += match.get("fraction", 0)
    unit = match["unit"]
    months, days = unit.months * amount, unit.days * amount
    if months % 1 or days % 1:
        return None
    return Duration(int(months), int(days), round(unit.seconds * amount))


@_rules.rule("<in|every digital hours")
def _hours_and_minutes(match: Captures) -> Duration:
    return Duration(seconds=(match["digital"].hour * 60 + match["digital"].minute) * 60)


@_rules.rule(
    "amount|a hours !comma|fraction minute >little|timer",
    "amount|a minutes !comma|fraction minute >stop|timer",
)
def _with_sixtieths(match: Captures) -> Duration:
    """Read "1 Stunde 20" and "2 Minuten 30"."""
    unit = HOUR if "hours" in match else MINUTE
    return Duration(seconds=round((match.get("amount", 1) + match["minute"] / 60) * unit.seconds))
