"""Splits tokens into sentences and clauses, and finds the qualifiers in them.

A qualifier narrows a value down: "ab", "ca.", "netto", "pro Achse", "zzgl. Material".
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from skills.knowledge.oracle.extract import days_at, values_of
from skills.knowledge.oracle.tokens import OracleToken, Tokens, listed
from skills.knowledge.oracle.values import PERIODS, Quantity, ValueKind

_SENTENCE_ENDS = frozenset(".!?\n")
_CLAUSE_ENDS = frozenset(",;()|")
_WEEK = frozenset(range(7))
# Longer clauses and sentences are cut, so that the time stays linear.
_MOST_TOKENS = 60
_MOST_CLAUSES = 24
_REACH = 4
LOWER = frozenset({"from", "above"})
_EXTRAS = ("including", "excluding", "with", "without")
_BOUNDS = ("from", "until", "above", "below")


@dataclass(slots=True)
class ValueClause:
    """A clause, divided into its values, its weekdays and its other tokens."""

    words: list[tuple[int, OracleToken]] = field(default_factory=list)
    """The tokens that are neither value nor weekday, each with its index."""
    values: list[tuple[Quantity, ...]] = field(default_factory=list)
    days: list[tuple[int, frozenset[int]]] = field(default_factory=list)

    def has(self, *tags: str) -> bool:
        return any(token.any(*tags) for _, token in self.words)

    def __len__(self) -> int:
        return len(self.words) + len(self.values) + len(self.days)


def sentences_of(tokens: Tokens, *, unit: str = "") -> Iterator[list[ValueClause]]:
    values = {found[0].first: found for found in values_of(tokens, unit=unit)}
    sentence = [ValueClause()]
    at = 0
    while at < len(tokens):
        token, clause, stop = tokens[at], sentence[-1], at + 1
        if at in values:
            clause.values.append(values[at])
            stop = values[at][-1].stop
        elif "days" in token:
            days, stop = days_at(tokens, at)
            if "except" in tokens.at(at - 1) or "except" in tokens.at(at - 2):
                days = (clause.days.pop()[1] if clause.days else _WEEK) - days
            clause.days.append((at, days))
            # "täglich" is a rate too.
            clause.words += [(at, token)] * ("rate" in token)
        elif token.text in _SENTENCE_ENDS or len(sentence) > _MOST_CLAUSES:
            yield sentence
            sentence = [ValueClause()]
        elif _starts_clause(tokens, at) or len(clause) > _MOST_TOKENS:
            sentence.append(ValueClause([(at, token)]))
        else:
            clause.words.append((at, token))
        at = stop
    yield sentence


def _starts_clause(tokens: Tokens, at: int) -> bool:
    token = tokens[at]
    is_dash = token.folded == "-" and tokens.at(at - 1).end < token.start
    return is_dash or token.text in _CLAUSE_ENDS or "clause" in token


class QualifierKind(StrEnum):
    """The respect in which a qualifier narrows a value down."""

    BOUND = "bound"
    LEAD = "lead"
    """A bound read as a period of notice: "spätestens" asks for at least that much."""
    WITHIN = "within"
    PRECISION = "precision"
    TAX = "tax"
    PER = "per"
    INCLUDING = "including"
    EXCLUDING = "excluding"


Qualifier = tuple[QualifierKind, str]


def leading(tokens: Tokens, value: Quantity) -> Iterator[Qualifier]:
    """Yield the qualifiers that stand directly before the value, or before its article."""
    if value.kind in (ValueKind.PHONE, ValueKind.NAME):
        return
    for at in range(value.first - 1, value.first - 1 - _REACH, -1):
        token = tokens.at(at)
        if "about" in token:
            yield QualifierKind.PRECISION, "about"
        elif bound := next((tag for tag in _BOUNDS if tag in token), None):
            yield QualifierKind.BOUND, bound
            is_least = (bound in LOWER) != ("temporal" in token)
            yield QualifierKind.LEAD, "least" if is_least else "most"
            return
        elif "within" in token:
            yield QualifierKind.WITHIN, "within"
            return
        elif not _may_intervene(token, value):
            return


def _may_intervene(token: OracleToken, value: Quantity) -> bool:
    if value.kind is ValueKind.DATE and ("days" in token or token.text == ","):
        return True
    return token.is_little or token.any("net", "gross", "age") or token.text == ":"


def in_clause(tokens: Tokens, clause: ValueClause) -> Iterator[tuple[int, Qualifier]]:
    """Yield the qualifiers that may stand anywhere in the clause, each with its index."""
    for at, token in clause.words:
        if per := _per(tokens, at):
            yield at, (QualifierKind.PER, per)
        elif token.any("net", "gross"):
            yield at, (QualifierKind.TAX, "net" if "net" in token else "gross")
        elif token.any(*_EXTRAS):
            yield from ((at, qualifier) for qualifier in _extra(clause, at, token))
        elif "tax" in token and not clause.has(*_EXTRAS):
            yield from ((at, qualifier) for qualifier in _tax_in_a_list(tokens, at))
        elif "usually" in token:
            yield at, (QualifierKind.PRECISION, "about")
        elif token.any("starts", "ends", "floor", "ceiling"):
            yield at, (QualifierKind.BOUND, "from" if token.any("starts", "floor") else "until")


def name_of(token: OracleToken) -> str:
    """Return the word's concept or unit from the locale files, or else the folded word."""
    return str(token.tags.get("concept") or token.tags.get("unit") or token.folded)


def _per(tokens: Tokens, at: int) -> str:
    token, after = tokens[at], tokens.at(at + 1)
    if "per" in token or (token.text == "/" and after.any("unit", "concept")):
        # "jeder weitere Kilometer"
        described = after.text.islower() and tokens.at(at + 2).any("unit", "concept")
        noun = tokens.at(at + 2) if described and not after.any("unit", "concept") else after
        if noun.folded in listed("generic") and noun.text.islower():
            # "jede kostet …"
            return "piece"
        return name_of(noun) if "word" in noun else ""
    if "per_period" in token and after.tags.get("unit") in PERIODS:
        return name_of(after)
    return str(token.tags.get("rate", ""))


def _extra(clause: ValueClause, at: int, marker: OracleToken) -> Iterator[Qualifier]:
    adds = marker.any("excluding", "without")
    # "… ist leider nicht im Preis inbegriffen"
    adds ^= "including" in marker and any("negation" in w for i, w in clause.words if i < at)
    nouns = [(i, word) for i, word in clause.words if i != at and is_naming(word)]
    taxes = [(i, word) for i, word in clause.words if "tax" in word]
    # The object follows "inkl." and precedes "inklusive".
    following = [word for i, word in sorted(nouns + taxes, key=lambda pair: pair[0]) if i > at]
    noun = following[0] if following else (taxes or nouns or [(at, marker)])[-1][1]
    if "tax" in noun or any("tax" in word for word in following[1:2] if noun.text.islower()):
        yield QualifierKind.TAX, "net" if adds else "gross"
    else:
        yield QualifierKind.EXCLUDING if adds else QualifierKind.INCLUDING, name_of(noun)


def _tax_in_a_list(tokens: Tokens, at: int) -> Iterator[Qualifier]:
    """Yield the tax qualifier of a list such as "zzgl. Material und MwSt."."""
    before = (tokens.at(at - back) for back in range(1, 2 * _REACH))
    if marker := next((token for token in before if token.any(*_EXTRAS)), None):
        yield QualifierKind.TAX, "net" if marker.any("excluding", "without") else "gross"


def is_naming(token: OracleToken) -> bool:
    """Whether the word can be part of an item's name, unlike a number, unit or qualifier."""
    plain = token.tags.keys() <= {"word", "concept", "early", "late", "code"}
    return plain and bool(token.tags) and not token.is_little and len(token.folded) > 1


def is_specific(token: OracleToken) -> bool:
    """Whether the word may say what a value is for, and is not a generic one."""
    return is_naming(token) and token.folded not in listed("generic")
