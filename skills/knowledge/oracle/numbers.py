"""One number, in digits or in words."""

import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache

import regex

from skills.knowledge.oracle.tokens import OracleToken, Tokens, listed, numerals, ordinal, phrases

_GROUPED = regex.compile(r"([1-9]\d{0,2}(?:([.,\s'’])\d{3})(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_PLAIN = regex.compile(r"(\d+)(?:[.,](\d+))?")
_LONGEST = 60
_MOST_WORDS = 12
HALF = Fraction(1, 2)


@dataclass(frozen=True, slots=True)
class Number:
    amount: Fraction
    stop: int
    """The index of the token after it."""
    spoken: bool = False


def number_at(tokens: Tokens, at: int) -> Number | None:
    number = _in_digits(tokens, at) if "digits" in tokens.at(at) else _in_words(tokens, at)
    if number is None:
        return None
    after, next_after = tokens.at(number.stop), tokens.at(number.stop + 1)
    if "and_a_half" in after or after.text == "½":
        return Number(number.amount + HALF, number.stop + 1, number.spoken)
    if "point" in after and (tenths := numerals().get(next_after.folded, 10)) < 10:
        return Number(number.amount + Fraction(tenths) / 10, number.stop + 2, number.spoken)
    return number


def is_number_word(token: OracleToken) -> bool:
    return bool(_parts(token) or ordinal(token.folded))


def ordinal_at(tokens: Tokens, at: int) -> Number | None:
    """ "3.", "3rd", "dritten", or a plain "3"."""
    token, after = tokens.at(at), tokens.at(at + 1)
    if "digits" in token and token.text.isdecimal() and len(token.text) <= 2:
        marked = after.start == token.end and after.folded in {".", *listed("endings")}
        return Number(Fraction(int(token.text)), at + 1 + marked)
    if after.text == "-" and (both := ordinal(f"{token.folded}-{tokens.at(at + 2).folded}")):
        return Number(Fraction(both), at + 3, spoken=True)
    return Number(Fraction(n), at + 1, spoken=True) if (n := ordinal(token.folded)) else None


def _in_digits(tokens: Tokens, at: int) -> Number | None:
    amount = _decimal(tokens[at].text.rstrip("-–—").rstrip(".,"))
    if amount is None:
        return None
    after, below = tokens.at(at + 1), tokens.at(at + 2).text
    if after.text == "/" and below in ("2", "4") and amount < int(below):
        return Number(amount / int(below), at + 3)
    if after.any("hundred", "thousand", "million"):
        return Number(amount * numerals()[after.folded], at + 2)
    return Number(amount, at + 1)


@lru_cache(maxsize=1024)
def _decimal(text: str) -> Fraction | None:
    """Three digits after a dot or a comma are thousands, in either language."""
    if len(text) > _LONGEST:
        return None
    if match := _GROUPED.fullmatch(text):
        whole, fraction = match[1].replace(match[2], ""), match[3]
    elif match := _PLAIN.fullmatch(text):
        whole, fraction = match.groups()
    else:
        is_fraction = len(text) == 1 and 0 < unicodedata.numeric(text, 0) < 1
        return Fraction(unicodedata.numeric(text)).limit_denominator(10) if is_fraction else None
    digits = whole + (fraction or "")
    return Fraction(int(digits), 10 ** len(fraction or "")) if digits.isascii() else None


def _in_words(tokens: Tokens, at: int) -> Number | None:
    token, after = tokens.at(at), tokens.at(at + 1)
    if "a" in token and after.any("half", "hundred", "thousand", "million"):
        token, at = after, at + 1
    if "half" in token:
        return Number(HALF, at + 1, spoken=True)
    parts = _parts(token)
    if not parts:
        return Number(Fraction(1), at + 1, spoken=True) if token.any("a", "once") else None
    stop = at + 1
    while stop < at + _MOST_WORDS:
        joined = tokens.at(stop).text == "-" or (parts[-1] >= 100 and "and" in tokens.at(stop))
        more = _parts(tokens.at(stop + joined))
        if not more or not _continues(parts[-1], more[0]):
            break
        parts += more
        stop += 1 + joined
    return Number(_total(parts), stop, spoken=True)


def _continues(last: Fraction, following: Fraction) -> bool:
    is_ten = last >= 20 and last % 10 == 0
    return last >= 100 or following >= 100 or (is_ten and following < 10)


def _parts(token: OracleToken) -> tuple[Fraction, ...]:
    return _parts_of(token.folded) if len(token.folded) <= _LONGEST else ()


@lru_cache(maxsize=4096)
def _parts_of(word: str) -> tuple[Fraction, ...]:
    match = _spoken().fullmatch(word)
    return tuple(numerals()[part] for part in match.captures("part")) if match else ()


@cache
def _spoken() -> regex.Pattern[str]:
    return regex.compile(
        r"(?P<part>\L<numerals>)(?:\L<joints>?(?P<part>\L<numerals>))*",
        numerals=list(numerals()),
        joints=[key[0] for key, tags in phrases().items() if "and" in tags],
    )


def _total(parts: tuple[Fraction, ...]) -> Fraction:
    total = group = Fraction(0)
    for part in parts:
        if part >= 1000:
            total, group = total + (group or 1) * part, Fraction(0)
        else:
            group = (group or Fraction(1)) * part if part == 100 else group + part
    return total + group
