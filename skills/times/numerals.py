"""Everything that a run of digits could be. The grammar decides which it is."""

import re
from calendar import monthrange
from typing import Any

from skills.times.parts import IMPOSSIBLE, Clock, Parts

_LONGEST = 12
_LEAP_YEAR = 2000

_WHOLE = re.compile(r"(\d{1,9})(\.?)")
_DIGITAL = re.compile(r"(\d\d?):(\d\d)(?::\d\d)?\.?")
_DOTTED = re.compile(r"(\d\d?)[.,](\d\d)\.?")
_DECIMAL = re.compile(r"\d{1,4}[.,]\d\d?")
_FRACTION = re.compile(r"([13])/([24])")
_ISO = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)\.?")
_DATE = re.compile(r"(\d\d?)([-/.])(\d\d?)(?:\2(\d{4}|\d\d))?(\.?)")


def number_tags(value: int) -> dict[str, Any]:
    tags: dict[str, Any] = {"number": value, "amount": value}
    if value < 100:
        tags |= {"hour": Clock(value, literal=not value), "minute": value}
    return tags


def numeral_tags(text: str, *, counts_to_24: bool, month_first: bool) -> dict[str, Any]:
    tags: dict[str, Any] = {"numeral": True}
    if len(text) > _LONGEST:
        return tags
    if match := _WHOLE.fullmatch(text):
        return tags | _whole(match[1], has_dot=bool(match[2]))
    for tag, form in (("digital", _DIGITAL), ("dotted", _DOTTED)):
        if match := form.fullmatch(text):
            literal = match[1].startswith("0")
            tags[tag] = Clock(int(match[1]), int(match[2]), literal, counts_to_24, counts_to_24)
    if ":" in text and "digital" not in tags:
        tags["garbled"] = True
    if _DECIMAL.fullmatch(text):
        tags["amount"] = float(text.replace(",", "."))
    elif match := _FRACTION.fullmatch(text):
        tags["amount"] = int(match[1]) / int(match[2])
    if match := _ISO.fullmatch(text):
        tags["date"] = date_parts(int(match[3]), int(match[2]), int(match[1]))
    elif match := _DATE.fullmatch(text):
        tags |= _date(match, month_first=month_first, is_clock="dotted" in tags)
    return tags


def date_parts(day: int, month: int, year: int | None = None) -> Parts:
    if 1 <= month <= 12 and year != 0 and 1 <= day <= monthrange(year or _LEAP_YEAR, month)[1]:
        return Parts(day=day, month=month, year=year)
    return IMPOSSIBLE


def _whole(digits: str, *, has_dot: bool) -> dict[str, Any]:
    value = int(digits)
    tags = number_tags(value)
    if len(digits) == 2 and value < 10:
        tags["hour"] = Clock(value, literal=True)
    if len(digits) in (3, 4) and value // 100 < 24 and value % 100 < 60:
        tags["military"] = Clock(*divmod(value, 100), literal=len(digits) == 4)
    if len(digits) == 4 and 1900 <= value < 2200:
        tags["year"] = value
    if has_dot:
        # The dot may also end the sentence, as in "um 8."
        del tags["amount"]
        if 0 < value < 100:
            tags["ordinal"] = value
    return tags


def _date(match: re.Match[str], *, month_first: bool, is_clock: bool) -> dict[str, Any]:
    first, separator, second, year, dot = match.groups()
    day, month = int(first), int(second)
    if separator == "-" and not year:
        return {}
    if separator == "/" and month > 12:
        day, month = month, day
    parts = date_parts(day, month, int(year) + 2000 * (len(year) == 2) if year else None)
    if separator == "/" and month_first and day <= 12 and int(second) <= 12 and day != month:
        parts |= Parts(swappable=True)
    if year or (dot and separator == "." and not (is_clock and month not in range(1, 13))):
        return {"date": parts}
    return {"loose_date": parts} if month in range(1, 13) and day in range(1, 32) else {}
