"""A text cut into sentences and clauses, around its values and its groups of weekdays."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from skills.knowledge.oracle.moments import days_at
from skills.knowledge.oracle.reading import values_of
from skills.knowledge.oracle.tokens import Token, Tokens
from skills.knowledge.oracle.values import Value

_SENTENCE_ENDS = frozenset(".!?\n")
_CLAUSE_ENDS = frozenset(",;()|")
_WEEK = frozenset(range(7))
# Longer clauses and sentences are cut, so that the time stays linear.
_MOST_TOKENS = 60
_MOST_CLAUSES = 24


@dataclass(slots=True)
class Clause:
    words: list[tuple[int, Token]] = field(default_factory=list)
    """What is neither value nor weekday, with its index."""
    values: list[tuple[Value, ...]] = field(default_factory=list)
    days: list[tuple[int, frozenset[int]]] = field(default_factory=list)

    def has(self, *tags: str) -> bool:
        return any(token.any(*tags) for _, token in self.words)

    def __len__(self) -> int:
        return len(self.words) + len(self.values) + len(self.days)


def sentences_of(tokens: Tokens, *, unit: str = "") -> Iterator[list[Clause]]:
    values = {found[0].first: found for found in values_of(tokens, unit=unit)}
    sentence = [Clause()]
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
            sentence = [Clause()]
        elif _parts(tokens, at) or len(clause) > _MOST_TOKENS:
            sentence.append(Clause([(at, token)]))
        else:
            clause.words.append((at, token))
        at = stop
    yield sentence


def _parts(tokens: Tokens, at: int) -> bool:
    token = tokens[at]
    is_dash = token.folded == "-" and tokens.at(at - 1).end < token.start
    return is_dash or token.text in _CLAUSE_ENDS or "clause" in token
