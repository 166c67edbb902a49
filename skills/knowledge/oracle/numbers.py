"""Reads a number or an ordinal from the oracle's tokens, with a fraction or scale after it."""

from dataclasses import dataclass
from fractions import Fraction

from skills.knowledge.oracle.tokens import OracleToken, Tokens, listed
from skills.language.numbers import MOST_WORDS, SCALES, numerals, ordinals, read_digits, read_words

HALF = Fraction(1, 2)


@dataclass(frozen=True, slots=True)
class WrittenNumber:
    """A number read from tokens. `spoken` says that it is written in words."""

    amount: Fraction
    stop: int
    """The index of the token after it."""
    spoken: bool = False


def number_at(tokens: Tokens, at: int) -> WrittenNumber | None:
    number = _in_digits(tokens, at) if "digits" in tokens.at(at) else _in_words(tokens, at)
    if number is None:
        return None
    after, next_after = tokens.at(number.stop), tokens.at(number.stop + 1)
    if "and_a_half" in after or after.text == "½":
        return WrittenNumber(number.amount + HALF, number.stop + 1, number.spoken)
    if "point" in after and (tenths := numerals().get(next_after.folded, 10)) < 10:
        return WrittenNumber(number.amount + Fraction(tenths) / 10, number.stop + 2, number.spoken)
    return number


def is_number_word(token: OracleToken) -> bool:
    return "twice" in token or token.folded in ordinals() or bool(read_words([token.folded]))


def ordinal_at(tokens: Tokens, at: int) -> WrittenNumber | None:
    """Read an ordinal such as "3.", "3rd", "dritten", or a plain "3"."""
    token, after = tokens.at(at), tokens.at(at + 1)
    if "digits" in token and token.text.isdecimal() and len(token.text) <= 2:
        marked = after.start == token.end and after.folded in {".", *listed("endings")}
        return WrittenNumber(Fraction(int(token.text)), at + 1 + marked)
    if after.text == "-" and (both := ordinals().get(f"{token.folded}-{tokens.at(at + 2).folded}")):
        return WrittenNumber(Fraction(both), at + 3, spoken=True)
    number = ordinals().get(token.folded)
    return WrittenNumber(Fraction(number), at + 1, spoken=True) if number else None


def _in_digits(tokens: Tokens, at: int) -> WrittenNumber | None:
    if (number := read_digits(tokens[at].text)) is None:
        return None
    amount = number.value
    after, below = tokens.at(at + 1), tokens.at(at + 2).text
    if after.text == "/" and below in ("2", "4") and amount < int(below):
        return WrittenNumber(amount / int(below), at + 3)
    if after.any(*SCALES):
        return WrittenNumber(amount * numerals()[after.folded], at + 2)
    return WrittenNumber(amount, at + 1)


def _in_words(tokens: Tokens, at: int) -> WrittenNumber | None:
    token, after = tokens.at(at), tokens.at(at + 1)
    if "a" in token and after.any("half", *SCALES):
        token, at = after, at + 1
    if "half" in token:
        return WrittenNumber(HALF, at + 1, spoken=True)
    if spelled := read_words([word.folded for word in tokens[at : at + MOST_WORDS]]):
        amount, length = spelled
        return WrittenNumber(amount, at + length, spoken=True)
    if token.any("a", "once", "twice"):
        return WrittenNumber(Fraction(2 if "twice" in token else 1), at + 1, spoken=True)
    return None
