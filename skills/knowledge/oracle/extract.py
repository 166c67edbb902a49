"""Reads the values in a text: amounts, phone numbers, times, dates, ranges and weekdays.

Every digit becomes part of some value, so that none goes unchecked.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import regex

from skills.knowledge.oracle.numbers import (
    HALF,
    WrittenNumber,
    is_number_word,
    number_at,
    ordinal_at,
)
from skills.knowledge.oracle.tokens import Tokens, listed
from skills.knowledge.oracle.values import CURRENCIES, Quantity, ValueKind, kind_of

_TRUNK_PREFIX = regex.compile(r"(?<=^\+[ ]?\d{1,3}[ ]?)\(0\)")
# Apart from a number word, only a token of these classes begins a value.
_OPENERS = (
    *("digits", "date", "phone", "code", "vague", "free", "length", "month", "unit", "noon"),
    *("half", "quarter", "half_to", "three_quarters", "a", "once"),
)
_DIGITAL = regex.compile(r"([01]?[0-9]|2[0-4])([:.])([0-5][0-9])(?::00)?")
_DAY_AND_MONTH = regex.compile(r"(0?[1-9]|[12][0-9]|3[01])\.(0?[1-9]|1[0-2])")
_YEAR = regex.compile(r"(?:19|20)[0-9][0-9]")


def values_of(tokens: Tokens, *, unit: str = "") -> Iterator[tuple[Quantity, ...]]:
    """Yield each single value as a tuple of one, and each range as its two ends.

    `unit` is given to bare numbers, as a column's header would give it.
    """
    at = 0
    while at < len(tokens):
        if not (tokens[at].any(*_OPENERS) or is_number_word(tokens[at])):
            at += 1
            continue
        value = _value_at(tokens, at)
        found = _range_at(tokens, at, value) or ((value,) if value else ())
        if found:
            yield tuple(_with_default_unit(unit, value, tokens) for value in found)
        at = found[-1].stop if found else at + 1


def _with_default_unit(unit: str, value: Quantity, tokens: Tokens) -> Quantity:
    if not unit or value.kind is not ValueKind.BARE or value.counts:
        return value
    if unit == ValueKind.CLOCK:
        return clock_at(tokens, value.first, expected=True) or value
    return replace(value, kind=kind_of(unit), unit=unit)


def _value_at(tokens: Tokens, at: int) -> Quantity | None:
    token = tokens.at(at)
    if "phone" in token:
        digits = regex.sub(r"[^+\d]", "", _TRUNK_PREFIX.sub("", token.text))
        return Quantity(ValueKind.PHONE, at, at + 1, spelling=regex.sub("^00", "+", digits))
    if "free" in token:
        return Quantity(ValueKind.MONEY, at, at + 1, unit="eur")
    if "length" in token:
        return Quantity(ValueKind.MEASURE, at, at + 1, Fraction(1), token.tags["length"])
    value = date_at(tokens, at) or clock_at(tokens, at) or _amount_at(tokens, at)
    if value is None and token.any("digits", "code", "vague"):
        return Quantity(ValueKind.NAME, at, at + 1, spelling=token.folded)
    return value


def _amount_at(tokens: Tokens, at: int) -> Quantity | None:
    token = tokens.at(at)
    if token.tags.get("unit") in CURRENCIES and "digits" in tokens.at(at + 1):
        number = number_at(tokens, at + 1)
        currency = token.tags["unit"]
        return (
            Quantity(ValueKind.MONEY, at, number.stop, number.amount, currency) if number else None
        )
    number = _ordinal_of_a_unit(tokens, at) or number_at(tokens, at)
    if number is None:
        return None
    stop = number.stop + (
        tokens.at(number.stop).text == "-" and "unit" in tokens.at(number.stop + 1)
    )
    after = tokens.at(stop)
    if unit := after.tags.get("unit") or after.tags.get("length"):
        if _is_rate(tokens, at):
            return None
        return _with_remainder(tokens, Quantity(kind_of(unit), at, stop + 1, number.amount, unit))
    if number.spoken and number.amount == 1 and not _is_once_per(tokens, at):
        return None
    counts = "word" in after and not after.is_little and len(after.tags) == 1
    counts |= "concept" in after or after.folded in listed("endings")
    return Quantity(ValueKind.BARE, at, number.stop, number.amount, counts=counts)


def _ordinal_of_a_unit(tokens: Tokens, at: int) -> WrittenNumber | None:
    """Read an ordinal before a unit, as in "ab dem dritten Tag"."""
    number = ordinal_at(tokens, at)
    return number if number and "unit" in tokens.at(number.stop) else None


def _is_rate(tokens: Tokens, at: int) -> bool:
    """Whether the token is an article that means "per", as in "€90 an hour" and "twice a day"."""
    before = tokens.at(at - 1)
    follows_amount = before.any("digits", "unit", "once", "twice", "net", "gross")
    return "per_period" in tokens[at] and "unit" in tokens.at(at + 1) and follows_amount


def _is_once_per(tokens: Tokens, at: int) -> bool:
    return "once" in tokens[at] and tokens.at(at + 1).any("per", "per_period", "rate")


def _with_remainder(tokens: Tokens, value: Quantity) -> Quantity:
    """Add the smaller part in "1 Stunde und 30 Minuten", "an hour and a half" or "89 Euro 50"."""
    if "and_a_half" in tokens.at(value.stop):
        return replace(value, stop=value.stop + 1, amount=value.amount + HALF)
    joined = "and" in tokens.at(value.stop)
    rest = number_at(tokens, value.stop + joined)
    if rest is None or value.unit not in ("hour", "eur") or value.amount % 1:
        return value
    small, parts = ("minute", 60) if value.unit == "hour" else ("cent", 100)
    after = tokens.at(rest.stop)
    named = after.tags.get("unit") == small
    implied = not joined and rest.amount >= 10 and not after.any("unit", "oclock")
    if rest.amount >= parts or not (named or (implied and small == "cent")):
        return value
    return replace(value, stop=rest.stop + named, amount=value.amount + rest.amount / parts)


def _range_at(tokens: Tokens, at: int, low: Quantity | None) -> tuple[Quantity, Quantity] | None:
    if days := _days_of_one_month(tokens, at):
        return days
    low = low or _bare_number_at(tokens, at)
    if low is None or (after := _second_end(tokens, at, low.stop)) is None:
        return None
    high = _value_at(tokens, after)
    if high is None:
        return None
    kinds = {low.kind, high.kind}
    if ValueKind.CLOCK in kinds:
        return _clock_range(tokens, low, high)
    if (
        low.kind is ValueKind.DATE
        and high.kind is ValueKind.BARE
        and (day := ordinal_at(tokens, after))
    ):
        return low, replace(low, first=after, stop=day.stop, amount=_in_month(low, day))
    if kinds == {ValueKind.DATE}:
        same_year = low.amount <= high.amount and not low.year
        return replace(low, year=high.year) if same_year else low, high
    return _amount_range(low, high)


def _amount_range(low: Quantity, high: Quantity) -> tuple[Quantity, Quantity] | None:
    if {low.kind, high.kind} - {ValueKind.BARE, ValueKind.MONEY, ValueKind.MEASURE}:
        return None
    low, high = (
        replace(one, kind=other.kind, unit=other.unit) if one.kind is ValueKind.BARE else one
        for one, other in ((low, high), (high, low))
    )
    return (low, high) if low.dimension == high.dimension else None


def _bare_number_at(tokens: Tokens, at: int) -> Quantity | None:
    """Read a number that is a value only in a range, like the "ein" of "ein bis zwei Tage"."""
    number = number_at(tokens, at)
    return Quantity(ValueKind.BARE, at, number.stop, number.amount) if number else None


def _second_end(tokens: Tokens, first: int, at: int) -> int | None:
    """Return the index at which a range's second end would begin, or None if no range follows."""
    joint = tokens.at(at)
    between = any("between" in tokens.at(first - back) for back in (1, 2))
    if not (joint.folded == "-" or "through" in joint or (between and "and" in joint)):
        return None
    gap = tokens.at(at + 1)
    return at + 1 + ("about" in gap or (gap.is_little and "a" not in gap))


def _clock_range(tokens: Tokens, low: Quantity, high: Quantity) -> tuple[Quantity, Quantity] | None:
    start, end = (clock_at(tokens, value.first, expected=True) for value in (low, high))
    if start is None or end is None:
        return None
    if (
        "pm" in tokens.at(end.stop - 1)
        and low.kind is ValueKind.BARE
        and start.amount + 12 < end.amount
    ):
        start = replace(start, amount=start.amount + 12)
    if end.amount < start.amount <= 12 and "oclock" not in tokens.at(end.stop - 1):
        end = replace(end, either_half=True)
    return start, end


def _days_of_one_month(tokens: Tokens, at: int) -> tuple[Quantity, Quantity] | None:
    """Read a range such as "24. bis 31. Dezember"."""
    day = ordinal_at(tokens, at)
    after = day and _second_end(tokens, at, day.stop)
    if day and after and (end := date_at(tokens, after)):
        return replace(end, first=at, stop=day.stop, amount=_in_month(end, day)), end
    return None


def _in_month(date: Quantity, day: WrittenNumber) -> Fraction:
    return date.amount // 100 * 100 + day.amount


def clock_at(tokens: Tokens, at: int, *, expected: bool = False) -> Quantity | None:
    """Read a time of day. With `expected`, as at the end of a range, a bare number is an hour."""
    if "noon" in tokens.at(at):
        return Quantity(ValueKind.CLOCK, at, at + 1, Fraction(12))
    face = _digital(tokens, at) or _by_quarters(tokens, at) or _by_hour(tokens, at)
    if face is None:
        return None
    clock, certain = face
    after = tokens.at(clock.stop)
    if "oclock" in after or (after.folded in listed("clock_units") and certain):
        clock, certain = _with_minutes(tokens, replace(clock, stop=clock.stop + 1)), True
    elif "unit" in after:
        return None
    certain |= tokens.at(clock.stop).any("am", "pm", "noon", "early", "late")
    return _with_half_of_day(tokens, clock) if certain or expected else None


def _digital(tokens: Tokens, at: int) -> tuple[Quantity, bool] | None:
    if match := _DIGITAL.fullmatch(tokens.at(at).text):
        hours = int(match[1]) + Fraction(int(match[3]), 60)
        return Quantity(ValueKind.CLOCK, at, at + 1, hours), match[2] == ":"
    return None


def _by_quarters(tokens: Tokens, at: int) -> tuple[Quantity, bool] | None:
    """Read a time such as "halb neun", "Viertel vor acht" or "half past eight"."""
    token, after = tokens.at(at), tokens.at(at + 1)
    if token.any("half", "quarter") and after.any("past", "before"):
        shift = (HALF if "half" in token else HALF / 2) * (1 if "past" in after else -1)
        hour = number_at(tokens, at + 2)
    elif token.any("half_to", "three_quarters"):
        shift, hour = -HALF if "half_to" in token else -HALF / 2, number_at(tokens, at + 1)
    else:
        return None
    if hour is None or hour.amount not in range(1, 13):
        return None
    return Quantity(ValueKind.CLOCK, at, hour.stop, hour.amount + shift, either_half=True), True


def _by_hour(tokens: Tokens, at: int) -> tuple[Quantity, bool] | None:
    hour = number_at(tokens, at)
    if hour is None or hour.amount not in range(25):
        return None
    if tokens[at].any("a", "once") and "oclock" not in tokens.at(hour.stop):
        return None
    clock = Quantity(ValueKind.CLOCK, at, hour.stop, hour.amount, either_half=hour.spoken)
    exact = _with_minutes(tokens, clock) if hour.spoken else clock
    return exact, exact != clock


def _with_minutes(tokens: Tokens, clock: Quantity) -> Quantity:
    minutes = number_at(tokens, clock.stop)
    if minutes is None or minutes.amount not in range(5, 60, 5) or clock.amount % 1:
        return clock
    if "unit" in tokens.at(minutes.stop):
        return clock
    return replace(clock, stop=minutes.stop, amount=clock.amount + minutes.amount / 60)


def _with_half_of_day(tokens: Tokens, clock: Quantity) -> Quantity:
    after = tokens.at(clock.stop)
    hours = clock.amount
    if after.any("pm", "late") and hours < 12:
        hours += 12
    if not after.any("am", "pm", "noon", "early", "late"):
        return clock
    # In "um 8 Uhr am Montag" the "am" is a German preposition, not "a.m.".
    stop = clock.stop + (not after.any("early", "late"))
    return replace(clock, amount=hours, stop=stop, either_half=False)


def date_at(tokens: Tokens, at: int) -> Quantity | None:
    token = tokens.at(at)
    if "date" in token:
        return _numeric_date(token.text, at)
    if (match := _DAY_AND_MONTH.fullmatch(token.text)) and tokens.at(at + 1).text == ".":
        return _date_with_year(tokens, at, at + 2, int(match[1]), int(match[2]))
    if "month" in token:
        day = ordinal_at(tokens, at + 1)
        if day is None or "unit" in tokens.at(day.stop):
            return _date_with_year(tokens, at, at + 1, 0, token.tags["month"])
        stop = day.stop - (tokens[day.stop - 1].text == ".")
        return _date_with_year(tokens, at, stop, int(day.amount), token.tags["month"])
    if day := ordinal_at(tokens, at):
        name = day.stop + (tokens.at(day.stop).folded in listed("before_month"))
        if "month" in tokens.at(name):
            return _date_with_year(
                tokens, at, name + 1, int(day.amount), tokens[name].tags["month"]
            )
    return None


def _numeric_date(text: str, at: int) -> Quantity:
    day, month, year = map(int, regex.findall(r"\d+", text))
    if day > 99:
        day, year = year, day
    elif month > 12 and "/" in text:
        day, month = month, day
    return Quantity(
        ValueKind.DATE, at, at + 1, Fraction(100 * month + day), year=year + 2000 * (year < 99)
    )


def _date_with_year(tokens: Tokens, first: int, stop: int, day: int, month: int) -> Quantity:
    date = Quantity(ValueKind.DATE, first, stop, Fraction(100 * month + day))
    at = stop + (tokens.at(stop).text == ",")
    if _YEAR.fullmatch(tokens.at(at).text) and "unit" not in tokens.at(at + 1):
        return replace(date, stop=at + 1, year=int(tokens[at].text))
    return date


def days_beside(tokens: Tokens, date: Quantity) -> frozenset[int]:
    """Return the weekday named beside a date: "Montag, den 3. Mai" or "3. Mai (Montag)"."""
    for start, step in ((date.first - 1, -1), (date.stop, 1)):
        for token in map(tokens.at, range(start, start + 4 * step, step)):
            if len(days := token.tags.get("days", ())) == 1:
                return frozenset(days)
            if token.any("through", "clause", "from") or not (
                token.is_little or token.text in ",("
            ):
                break
    return frozenset()


def days_at(tokens: Tokens, at: int) -> tuple[frozenset[int], int]:
    """Return the days of a list like "Mo–Mi, Fr und samstags", and the index of the next token."""
    days: set[int] = set()
    last, spans = 0, False
    while "days" in tokens.at(at):
        named = tokens[at].tags["days"]
        days |= {(last + n) % 7 for n in range((min(named) - last) % 7)} if spans else set()
        days |= named
        last, at = max(named), at + 1
        joint = tokens.at(at)
        spans = joint.folded == "-" or "through" in joint
        if spans or "and" in joint or joint.text in (",", "/", "+"):
            skipped = (n for n in (1, 2) if "days" in tokens.at(at + n))
            gap = next(skipped, 0)
            at += gap if gap == 1 or tokens.at(at + 1).is_little else 0
    return frozenset(days), at
