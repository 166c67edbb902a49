"""Shows a spreadsheet's number as its format code says, such as `#,##0.00 "€"` or `hh:mm`."""

import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from skills.language.locale import Locale

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|e[+-]0+|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_TIME_PART = re.compile(r"y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]", re.IGNORECASE)
_DIGITS = ("0", "#", "?")
_DAY_ZERO = datetime(1899, 12, 30)  # noqa: DTZ001
_LAST_DAY = 2_958_465
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def format_number(number: float, code: str, language: Locale) -> str:
    """The text that the cell shows. A date or time is a number of days, as spreadsheets keep it."""
    for standard, local in language.data["cells"]["formats"]:
        if code == standard or (standard.startswith("[") and code.upper().startswith(standard)):
            code = local
    tokens, is_signed = _section(number, code or "General")
    sign = "-" if number < 0 and is_signed else ""
    if any(map(_TIME_PART.fullmatch, tokens)):
        return sign + _moment(abs(number), tokens, language) if abs(number) < _LAST_DAY else ""
    # Spreadsheets keep 15 digits, so 2.675 is rounded up.
    text = _figure(Decimal(f"{abs(number):.15g}"), tokens, language).strip()
    return sign + text if text.strip("0,.") else text


def _section(number: float, code: str) -> tuple[list[str], bool]:
    """The part of `positive;negative;zero` that applies, and whether to add a sign."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    sections = [section for section in sections[:3] if "@" not in section] or [["General"]]
    defaults = {1: [], 2: ["[>=0]"], 3: ["[>0]", "[<0]"]}[len(sections)]
    for n, section in enumerate(sections):
        found = next(filter(None, map(_CONDITION.fullmatch, section + defaults[n : n + 1])), None)
        if not found or _COMPARISONS[found[1]](number, float(found[2])):
            return section, n != 1
    return ["General"], True


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": " ", "[": ""}.get(token[0], token)


def _figure(number: Decimal, tokens: list[str], language: Locale) -> str:
    marks = language.data["cells"]
    number *= 100 ** tokens.count("%")
    places = [n for n, token in enumerate(tokens) if token in _DIGITS]
    plain = f"{Decimal(f'{number:.11g}' if number % 1 else number).normalize():f}"
    plain = plain.replace(".", marks["decimal"])
    if not places:
        return "".join(plain if t.lower() == "general" else _literal(t) for t in tokens)
    if any(token[:2].lower() in ("e+", "e-") for token in tokens):
        return plain
    if "/" in tokens and "?" in tokens:
        return _fraction(number) + "".join(map(_literal, tokens[places[-1] + 1 :])).lstrip(
            "/123456789"
        )
    return _digits(number, tokens, places, marks)


def _digits(number: Decimal, tokens: list[str], places: list[int], marks: dict[str, str]) -> str:
    """Fill the digits into their places among the tokens."""
    point = tokens.index(".") if "." in tokens[: places[-1] + 2] else places[-1] + 1
    whole_places, decimal_places = (
        [n for n in places if n < point],
        [n for n in places if n > point],
    )
    shown = list(map(_literal, tokens))
    for n in range(places[-1] + 1, len(tokens)):
        if tokens[n] != ",":
            break
        number, shown[n] = number / 1000, ""
    rounded = _EXACT.quantize(number, Decimal(10) ** -len(decimal_places))
    whole, _, decimals = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(sum(tokens[n] == "0" for n in whole_places))
    commas = [n for n in range(places[0], min(point, places[-1])) if tokens[n] == ","]
    digits = [
        digit + marks["thousands"] * bool(commas and n and n % 3 == 0)
        for n, digit in enumerate(reversed(whole))
    ]
    for n in commas:
        shown[n] = ""
    if tokens[point : point + 1] == ["."]:
        shown[point] = marks["decimal"]
    for n in reversed(whole_places):
        shown[n] = digits.pop(0) if digits else ""
    first = min(places[0], point)
    shown[first] = "".join(reversed(digits)) + shown[first]
    for k, n in enumerate(decimal_places):
        shown[n] = decimals[k] if tokens[n] == "0" or decimals[k:].strip("0") else ""
    if decimal_places and not shown[decimal_places[0]]:
        shown[point] = shown[point].removesuffix(marks["decimal"])
    return "".join(shown)


def _fraction(number: Decimal) -> str:
    whole, rest = divmod(Fraction(number).limit_denominator(99), 1)
    return " ".join(str(part) for part in (whole, rest) if part) or "0"


def _moment(days: float, tokens: list[str], language: Locale) -> str:
    seconds = round(days * 86_400)
    moment = _DAY_ZERO + timedelta(seconds=seconds)
    names = language.data["times"]
    weekday = names["weekdays"][moment.weekday()].partition(",")[0]
    month = names["months"][moment.month - 1].partition(",")[0]
    short_weekday = names["short_weekdays"][moment.weekday()].partition(",")[0]
    codes = [token.lower() for token in tokens]
    numbers = {
        "d": moment.day,
        "m": moment.month,
        "h": (moment.hour % 12 or 12) if "am/pm" in codes else moment.hour,
        "s": moment.second,
        "[h": seconds // 3600,
        "[m": seconds // 60,
        "[s": seconds,
    }
    words = {
        "ddd": short_weekday,
        "dddd": weekday,
        "mmm": month[:3],
        "mmmm": month,
        "mmmmm": month[0],
        "yy": f"{moment:%y}",
        "am/pm": "AM" if moment.hour < 12 else "PM",
        "/": language.data["cells"]["date_separator"],
    }
    shown = [words.get(code) or _literal(token) for code, token in zip(codes, tokens, strict=True)]
    parts = [n for n, code in enumerate(codes) if _TIME_PART.fullmatch(code)]
    units = ["", *(codes[n].strip("[")[0] for n in parts), ""]
    for k, n in enumerate(parts, 1):
        code = codes[n]
        if code not in words:
            value = numbers.get(code[: 1 + code.startswith("[")], moment.year)
            if code[0] == "m" and (units[k - 1] == "h" or units[k + 1] == "s"):
                value = moment.minute
            shown[n] = str(value).zfill(len(code.strip("[]")))
    return "".join(shown).strip()
