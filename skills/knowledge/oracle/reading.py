"""Every value of a text, alone or as an end of a range. No digit is passed over."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import regex

from skills.knowledge.oracle.lexicon import listed
from skills.knowledge.oracle.moments import clock_at, date_at
from skills.knowledge.oracle.numbers import HALF, Number, is_number_word, number_at, ordinal_at
from skills.knowledge.oracle.tokens import Tokens
from skills.knowledge.oracle.values import CURRENCIES, Kind, Value, kind_of

_TRUNK_PREFIX = regex.compile(r"(?<=^\+[ ]?\d{1,3}[ ]?)\(0\)")
# Apart from a number word, only a token of these classes begins a value.
_OPENERS = (
    *("digits", "date", "phone", "code", "vague", "free", "length", "month", "unit", "noon"),
    *("half", "quarter", "half_to", "three_quarters", "a", "once"),
)


def values_of(tokens: Tokens, *, unit: str = "") -> Iterator[tuple[Value, ...]]:
    """`unit` is that of a bare number, as a column's header gives it."""
    at = 0
    while at < len(tokens):
        if not (tokens[at].any(*_OPENERS) or is_number_word(tokens[at])):
            at += 1
            continue
        value = _value_at(tokens, at)
        found = _range_at(tokens, at, value) or ((value,) if value else ())
        if found:
            yield tuple(_under(unit, value, tokens) for value in found)
        at = found[-1].stop if found else at + 1


def _under(unit: str, value: Value, tokens: Tokens) -> Value:
    if not unit or value.kind is not Kind.BARE or value.counts:
        return value
    if unit == Kind.CLOCK:
        return clock_at(tokens, value.first, expected=True) or value
    return replace(value, kind=kind_of(unit), unit=unit)


def _value_at(tokens: Tokens, at: int) -> Value | None:
    token = tokens.at(at)
    if "phone" in token:
        digits = regex.sub(r"[^+\d]", "", _TRUNK_PREFIX.sub("", token.text))
        return Value(Kind.PHONE, at, at + 1, spelling=regex.sub("^00", "+", digits))
    if "free" in token:
        return Value(Kind.MONEY, at, at + 1, unit="eur")
    if "length" in token:
        return Value(Kind.MEASURE, at, at + 1, Fraction(1), token.tags["length"])
    value = date_at(tokens, at) or clock_at(tokens, at) or _amount_at(tokens, at)
    if value is None and token.any("digits", "code", "vague"):
        return Value(Kind.NAME, at, at + 1, spelling=token.folded)
    return value


def _amount_at(tokens: Tokens, at: int) -> Value | None:
    token = tokens.at(at)
    if token.tags.get("unit") in CURRENCIES and "digits" in tokens.at(at + 1):
        number = number_at(tokens, at + 1)
        currency = token.tags["unit"]
        return Value(Kind.MONEY, at, number.stop, number.amount, currency) if number else None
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
        return _with_remainder(tokens, Value(kind_of(unit), at, stop + 1, number.amount, unit))
    if number.spoken and number.amount == 1 and not _is_once_per(tokens, at):
        return None
    counts = "word" in after and not after.is_little and len(after.tags) == 1
    counts |= "concept" in after or after.folded in listed("endings")
    return Value(Kind.BARE, at, number.stop, number.amount, counts=counts)


def _ordinal_of_a_unit(tokens: Tokens, at: int) -> Number | None:
    """ "ab dem dritten Tag"."""
    number = ordinal_at(tokens, at)
    return number if number and "unit" in tokens.at(number.stop) else None


def _is_rate(tokens: Tokens, at: int) -> bool:
    """The article in "€90 an hour" and "twice a day"."""
    before = tokens.at(at - 1)
    follows_amount = before.any("digits", "unit", "once", "twice", "net", "gross")
    return "per_period" in tokens[at] and "unit" in tokens.at(at + 1) and follows_amount


def _is_once_per(tokens: Tokens, at: int) -> bool:
    return "once" in tokens[at] and tokens.at(at + 1).any("per", "per_period", "rate")


def _with_remainder(tokens: Tokens, value: Value) -> Value:
    """ "1 Stunde und 30 Minuten", "an hour and a half", "89 Euro 50"."""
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


def _range_at(tokens: Tokens, at: int, low: Value | None) -> tuple[Value, Value] | None:
    if days := _days_of_one_month(tokens, at):
        return days
    low = low or _one(tokens, at)
    if low is None or (after := _past_joint(tokens, at, low.stop)) is None:
        return None
    high = _value_at(tokens, after)
    if high is None:
        return None
    kinds = {low.kind, high.kind}
    if Kind.CLOCK in kinds:
        return _hours(tokens, low, high)
    if low.kind is Kind.DATE and high.kind is Kind.BARE and (day := ordinal_at(tokens, after)):
        return low, replace(low, first=after, stop=day.stop, amount=_in_month(low, day))
    if kinds == {Kind.DATE}:
        same_year = low.amount <= high.amount and not low.year
        return replace(low, year=high.year) if same_year else low, high
    return _amounts(low, high)


def _amounts(low: Value, high: Value) -> tuple[Value, Value] | None:
    if {low.kind, high.kind} - {Kind.BARE, Kind.MONEY, Kind.MEASURE}:
        return None
    low, high = (
        replace(one, kind=other.kind, unit=other.unit) if one.kind is Kind.BARE else one
        for one, other in ((low, high), (high, low))
    )
    return (low, high) if low.dimension == high.dimension else None


def _one(tokens: Tokens, at: int) -> Value | None:
    """The "ein" of "ein bis zwei Tage"."""
    number = number_at(tokens, at)
    return Value(Kind.BARE, at, number.stop, number.amount) if number else None


def _past_joint(tokens: Tokens, first: int, at: int) -> int | None:
    """Where the second end of a range would begin."""
    joint = tokens.at(at)
    between = any("between" in tokens.at(first - back) for back in (1, 2))
    if not (joint.folded == "-" or "through" in joint or (between and "and" in joint)):
        return None
    gap = tokens.at(at + 1)
    return at + 1 + ("about" in gap or (gap.is_little and "a" not in gap))


def _hours(tokens: Tokens, low: Value, high: Value) -> tuple[Value, Value] | None:
    start, end = (clock_at(tokens, value.first, expected=True) for value in (low, high))
    if start is None or end is None:
        return None
    if "pm" in tokens.at(end.stop - 1) and low.kind is Kind.BARE and start.amount + 12 < end.amount:
        start = replace(start, amount=start.amount + 12)
    if end.amount < start.amount <= 12 and "oclock" not in tokens.at(end.stop - 1):
        end = replace(end, either_half=True)
    return start, end


def _days_of_one_month(tokens: Tokens, at: int) -> tuple[Value, Value] | None:
    """ "24. bis 31. Dezember"."""
    day = ordinal_at(tokens, at)
    after = day and _past_joint(tokens, at, day.stop)
    if day and after and (end := date_at(tokens, after)):
        return replace(end, first=at, stop=day.stop, amount=_in_month(end, day)), end
    return None


def _in_month(date: Value, day: Number) -> Fraction:
    return date.amount // 100 * 100 + day.amount
