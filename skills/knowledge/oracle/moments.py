"""Clock times, dates and days of the week."""

from dataclasses import replace
from fractions import Fraction

import regex

from skills.knowledge.oracle.numbers import HALF, number_at, ordinal_at
from skills.knowledge.oracle.tokens import Tokens
from skills.knowledge.oracle.values import Kind, Value

_DIGITAL = regex.compile(r"([01]?[0-9]|2[0-4])([:.])([0-5][0-9])(?::00)?")
_DAY_AND_MONTH = regex.compile(r"(0?[1-9]|[12][0-9]|3[01])\.(0?[1-9]|1[0-2])")
_YEAR = regex.compile(r"(?:19|20)[0-9][0-9]")


def clock_at(tokens: Tokens, at: int, *, expected: bool = False) -> Value | None:
    """`expected` is for the end of a range, where a bare number is an hour."""
    if "noon" in tokens.at(at):
        return Value(Kind.CLOCK, at, at + 1, Fraction(12))
    face = _digital(tokens, at) or _by_quarters(tokens, at) or _by_hour(tokens, at)
    if face is None:
        return None
    clock, certain = face
    after = tokens.at(clock.stop)
    if "oclock" in after or (after.folded == "h" and certain):
        clock, certain = _with_minutes(tokens, replace(clock, stop=clock.stop + 1)), True
    elif "unit" in after:
        return None
    certain |= tokens.at(clock.stop).any("am", "pm", "noon", "early", "late")
    return _in_its_half(tokens, clock) if certain or expected else None


def _digital(tokens: Tokens, at: int) -> tuple[Value, bool] | None:
    if match := _DIGITAL.fullmatch(tokens.at(at).text):
        hours = int(match[1]) + Fraction(int(match[3]), 60)
        return Value(Kind.CLOCK, at, at + 1, hours), match[2] == ":"
    return None


def _by_quarters(tokens: Tokens, at: int) -> tuple[Value, bool] | None:
    """ "halb neun", "Viertel vor acht", "half past eight"."""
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
    return Value(Kind.CLOCK, at, hour.stop, hour.amount + shift, either_half=True), True


def _by_hour(tokens: Tokens, at: int) -> tuple[Value, bool] | None:
    hour = number_at(tokens, at)
    if hour is None or hour.amount not in range(25):
        return None
    if tokens[at].any("a", "once") and "oclock" not in tokens.at(hour.stop):
        return None
    clock = Value(Kind.CLOCK, at, hour.stop, hour.amount, either_half=hour.spoken)
    exact = _with_minutes(tokens, clock) if hour.spoken else clock
    return exact, exact != clock


def _with_minutes(tokens: Tokens, clock: Value) -> Value:
    minutes = number_at(tokens, clock.stop)
    if minutes is None or minutes.amount not in range(5, 60, 5) or clock.amount % 1:
        return clock
    if "unit" in tokens.at(minutes.stop):
        return clock
    return replace(clock, stop=minutes.stop, amount=clock.amount + minutes.amount / 60)


def _in_its_half(tokens: Tokens, clock: Value) -> Value:
    after = tokens.at(clock.stop)
    hours = clock.amount
    if after.any("pm", "late") and hours < 12:
        hours += 12
    if not after.any("am", "pm", "noon", "early", "late"):
        return clock
    # In "um 8 Uhr am Montag" the "am" is German.
    stop = clock.stop + (not after.any("early", "late"))
    return replace(clock, amount=hours, stop=stop, either_half=False)


def date_at(tokens: Tokens, at: int) -> Value | None:
    token = tokens.at(at)
    if "date" in token:
        return _in_figures(token.text, at)
    if (match := _DAY_AND_MONTH.fullmatch(token.text)) and tokens.at(at + 1).text == ".":
        return _dated(tokens, at, at + 2, int(match[1]), int(match[2]))
    if "month" in token:
        day = ordinal_at(tokens, at + 1)
        if day is None or "unit" in tokens.at(day.stop):
            return _dated(tokens, at, at + 1, 0, token.tags["month"])
        stop = day.stop - (tokens[day.stop - 1].text == ".")
        return _dated(tokens, at, stop, int(day.amount), token.tags["month"])
    if day := ordinal_at(tokens, at):
        name = day.stop + (tokens.at(day.stop).folded == "of")
        if "month" in tokens.at(name):
            return _dated(tokens, at, name + 1, int(day.amount), tokens[name].tags["month"])
    return None


def _in_figures(text: str, at: int) -> Value:
    day, month, year = map(int, regex.findall(r"\d+", text))
    if day > 99:
        day, year = year, day
    elif month > 12 and "/" in text:
        day, month = month, day
    return Value(Kind.DATE, at, at + 1, Fraction(100 * month + day), year=year + 2000 * (year < 99))


def _dated(tokens: Tokens, first: int, stop: int, day: int, month: int) -> Value:
    date = Value(Kind.DATE, first, stop, Fraction(100 * month + day))
    at = stop + (tokens.at(stop).text == ",")
    if _YEAR.fullmatch(tokens.at(at).text) and "unit" not in tokens.at(at + 1):
        return replace(date, stop=at + 1, year=int(tokens[at].text))
    return date


def days_beside(tokens: Tokens, date: Value) -> frozenset[int]:
    """The weekday of "Montag, den 3. Mai" and "3. Mai (Montag)"."""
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
    """The days of "Mo–Mi, Fr und samstags", and the index of the token after them."""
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
