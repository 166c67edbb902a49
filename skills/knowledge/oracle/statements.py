"""Reads a text into statements: each value with its subject, qualifiers, weekdays and negation."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from skills.knowledge.oracle.extract import days_beside
from skills.knowledge.oracle.qualifiers import (
    Qualifier,
    QualifierKind,
    ValueClause,
    in_clause,
    is_specific,
    leading,
    sentences_of,
)
from skills.knowledge.oracle.tokens import OracleToken, Tokens, listed, tokens_of
from skills.knowledge.oracle.values import TIME_KINDS, Quantity, ValueKind


@dataclass(slots=True, eq=False)
class Statement:
    """One value, with everything that the text says about it."""

    value: Quantity
    text: str
    qualifiers: set[Qualifier] = field(default_factory=set)
    other_end: Quantity | None = None
    days: frozenset[int] = frozenset()
    subject: list[OracleToken] = field(default_factory=list)
    """The words that say what it is for."""
    negated: bool = False
    closed: bool = False
    open: bool = False
    doubted: bool = False
    """Whether its clause negates something, which may be the value."""
    forbids: bool = False
    """Whether its clause has a word such as "nichts"."""
    is_deadline: bool = False
    is_afterwards: bool = False
    is_hypothetical: bool = False
    weekday: frozenset[int] = frozenset()
    """The weekday named beside a date."""
    clause: list[OracleToken] = field(default_factory=list)
    beside: list["Statement"] = field(default_factory=list, repr=False)
    """The other values of its clause."""
    is_name: bool = False
    """Whether it is part of an item's name or of a title, and so no answer."""

    def said(self, kind: QualifierKind) -> set[str]:
        """Return its qualifiers of one kind."""
        return {what for of_kind, what in self.qualifiers if of_kind is kind}

    def take(self, qualifiers: set[Qualifier]) -> None:
        """Add the qualifiers, but no bound, tax or rate if it already has one of that kind."""
        settled = {
            kind
            for kind in (QualifierKind.BOUND, QualifierKind.TAX, QualifierKind.PER)
            if self.said(kind)
        }
        self.qualifiers |= {qualifier for qualifier in qualifiers if qualifier[0] not in settled}


@dataclass(slots=True)
class StatedText:
    """The statements of a text, with its tokens and what belongs to no single value."""

    statements: list[Statement] = field(default_factory=list)
    loose: set[Qualifier] = field(default_factory=set)
    """Qualifiers of sentences without a value: "Alle Preise zzgl. MwSt."."""
    days: frozenset[int] = frozenset()
    open_days: frozenset[int] = frozenset()
    """The days that a sentence without a value calls open."""
    words: list[OracleToken] = field(default_factory=list)


def read(text: str, *, unit: str = "") -> StatedText:
    """Return the statements of a text. `unit` is given to bare numbers."""
    tokens = tokens_of(text)
    whole = StatedText(words=list(tokens))
    last: list[Statement] = []
    for sentence in sentences_of(tokens, unit=unit):
        by_clause = [list(_statements_in(text, tokens, clause)) for clause in sentence]
        whole.loose |= _bind_qualifiers(tokens, sentence, by_clause, last)
        _bind_days(sentence, by_clause)
        _bind_subjects(sentence, by_clause)
        for clause, statements in zip(sentence, by_clause, strict=True):
            _bind_clause(clause, statements, last)
            last = statements or last
            if clause.has("open") and not any(by_clause):
                whole.open_days = whole.open_days.union(*(days for _, days in clause.days))
        whole.statements += (statement for statements in by_clause for statement in statements)
        whole.days = whole.days.union(*(days for clause in sentence for _, days in clause.days))
    for statement in whole.statements:
        if statement.value.kind is ValueKind.MONEY:
            statement.take({pair for pair in whole.loose if pair[0] is not QualifierKind.BOUND})
    return whole


def _statements_in(text: str, tokens: Tokens, clause: ValueClause) -> Iterator[Statement]:
    denied = has_denial(clause)
    closed = clause.has("closed") or (denied and clause.has("open"))
    for ends in clause.values:
        written = text[tokens[ends[0].first].start : tokens[ends[-1].stop - 1].end]
        qualifiers = set(leading(tokens, ends[0]))
        negated = denied and is_denied(clause, ends[0])
        for value, other, bound in zip(ends, ends[::-1], ("from", "until"), strict=False):
            statement = Statement(
                value, written, negated=negated, closed=closed, open=clause.has("open")
            )
            statement.doubted = denied
            if len(ends) > 1:
                statement.other_end, statement.qualifiers = other, {(QualifierKind.BOUND, bound)}
            _read_neighbours(statement, tokens, ends[-1].stop)
            statement.take(qualifiers)
            yield _with_bound_inverted(statement) if negated else statement
    if closed and not any(ends[0].kind in TIME_KINDS for ends in clause.values):
        at, word = next(pair for pair in clause.words if pair[1].any("closed", "open"))
        negated = denied and "closed" in word
        yield Statement(
            Quantity(ValueKind.CLOSED, at, at + 1), word.text, negated=negated, closed=True
        )


def _with_bound_inverted(statement: Statement) -> Statement:
    """Turn a negated bound on a price into its opposite.

    "Mehr als 10 € sind es nicht" denies nothing: it means "höchstens".
    """
    for denied, meant in (("above", "until"), ("below", "from")):
        if (
            statement.said(QualifierKind.BOUND) == {denied}
            and statement.value.kind is ValueKind.MONEY
        ):
            statement.qualifiers ^= {(QualifierKind.BOUND, denied), (QualifierKind.BOUND, meant)}
            statement.negated = statement.doubted = False
    return statement


def _read_neighbours(statement: Statement, tokens: Tokens, stop: int) -> None:
    after = tokens.at(stop)
    statement.is_deadline = "ahead" in after or (after.is_little and "ahead" in tokens.at(stop + 1))
    statement.is_afterwards = after.folded in listed("afterwards")
    if statement.value.kind is ValueKind.DATE and not statement.other_end:
        statement.weekday = days_beside(tokens, statement.value)


def _bind_clause(
    clause: ValueClause, statements: list[Statement], earlier: list[Statement]
) -> None:
    for statement in statements:
        statement.clause = [word for _, word in clause.words]
        statement.beside = [other for other in statements if other is not statement]
        statement.forbids, statement.is_hypothetical = (
            clause.has("nothing"),
            clause.has("condition"),
        )
    if not statements and retracts(clause):
        for statement in earlier:
            statement.negated = True


def _bind_qualifiers(
    tokens: Tokens,
    sentence: list[ValueClause],
    by_clause: list[list[Statement]],
    earlier: list[Statement],
) -> set[Qualifier]:
    """Attach the sentence's qualifiers to its statements, and return those that fit none."""
    loose = set()
    in_sentence = [statement for statements in by_clause for statement in statements]
    found = [
        (at, qualifier, near, clause)
        for clause, near in zip(sentence, by_clause, strict=True)
        for at, qualifier in in_clause(tokens, clause)
    ]
    # A price takes the qualifiers of its own clause first.
    found.sort(key=lambda entry: not any(s.value.kind is ValueKind.MONEY for s in entry[2]))
    for at, qualifier, near, clause in found:
        if tokens[at].any("floor", "ceiling"):
            owner = _limited_statement(at, qualifier, near or in_sentence or earlier)
        else:
            owner = _owner(at, qualifier[0], near, in_sentence)
        if owner is None:
            loose.add(qualifier)
            continue
        # "Vorne 89 €, hinten 79 €, jeweils netto."
        shared = not near and any(word.folded in listed("each") for _, word in clause.words)
        for statement in in_sentence or earlier:
            alike = shared and statement.value.kind is owner.value.kind
            if alike or statement is owner or statement.other_end is owner.value:
                statement.take({qualifier})
    return loose


def _distance(at: int, statement: Statement) -> float:
    return (
        statement.value.first - at - 0.5
        if at < statement.value.first
        else at - statement.value.stop
    )


def _limited_statement(at: int, bound: Qualifier, statements: list[Statement]) -> Statement | None:
    """Return the statement that a word such as "höchstens" limits, wherever that word stands."""
    led = (
        statement
        for statement in statements
        if statement.value.first > at and bound in statement.qualifiers
    )
    return next(led, None) or min(statements, key=partial(_distance, at), default=None)


def _owner(
    at: int, kind: QualifierKind, near: list[Statement], in_sentence: list[Statement]
) -> Statement | None:
    distance = partial(_distance, at)
    if kind is QualifierKind.BOUND:
        # "In einer Stunde geht es los" sets no bound.
        bounded = (statement for statement in near if statement.value.dimension != "minute")
        return min(bounded, key=distance, default=None)
    if kind is QualifierKind.PRECISION:
        return min(near, key=distance, default=None)
    if kind is QualifierKind.PER:
        amounts = (s for s in near if s.value.kind in (ValueKind.MEASURE, ValueKind.BARE))
        if adjacent := next(
            (statement for statement in amounts if statement.value.stop == at), None
        ):
            return adjacent
    if prices := [statement for statement in near if statement.value.kind is ValueKind.MONEY]:
        return min(prices, key=distance)
    prices = [statement for statement in in_sentence if statement.value.kind is ValueKind.MONEY]
    return min(prices, key=lambda s: (s.value.first > at, distance(s)), default=None)


def _bind_days(sentence: list[ValueClause], by_clause: list[list[Statement]]) -> None:
    groups = [group for clause in sentence for group in clause.days]
    unused = dict(groups)
    timed = []
    for clause, statements in zip(sentence, by_clause, strict=True):
        for statement in statements:
            is_timed = statement.value.kind in (ValueKind.CLOCK, ValueKind.CLOSED)
            if candidates := clause.days or (groups if is_timed else []):
                earlier = [group for group in candidates if group[0] < statement.value.first]
                later = [group for group in candidates if group[0] > statement.value.first]
                days_lead = candidates[0][0] < statements[0].value.first
                at, statement.days = earlier[-1] if days_lead or not later else later[0]
                unused.pop(at, None)
                timed += [statement] * is_timed
    # "Montags von 8 bis 12, samstags auch."
    for at, days in unused.items():
        if nearest := min(timed, key=lambda s: abs(s.value.first - at), default=None):
            nearest.days |= days


def _bind_subjects(sentence: list[ValueClause], by_clause: list[list[Statement]]) -> None:
    waiting: list[OracleToken] = []
    lead: list[OracleToken] = []
    last: list[Statement] = []
    for clause, statements in zip(sentence, by_clause, strict=True):
        words = [(at, token) for at, token in clause.words if is_specific(token)]
        if not statements:
            waiting += (token for _, token in words)
            continue
        # "… 89 € für Pkw und 109 € für Busse": the second clause goes on with the first's subject.
        lead = waiting + [token for at, token in words if at < statements[0].value.first] or lead
        for statement in statements:
            statement.subject = lead + [
                token for at, token in words if at > statements[0].value.first
            ]
        waiting, last = [], statements
    for statement in last:
        statement.subject = statement.subject or waiting


def has_denial(clause: ValueClause) -> bool:
    return any(_denies(word) for _, word in clause.words) and not clause.has("condition")


def is_denied(clause: ValueClause, value: Quantity) -> bool:
    """Whether a negation in the clause applies to the value.

    "12 Stunden nichts essen" denies the eating; "89 € kostet es nicht" denies the price.
    """
    for at, token in clause.words:
        if _denies(token):
            end = value.first if at < value.first else clause.words[-1][0] + 1
            between = [word for i, word in clause.words if at < i < end and is_specific(word)]
            # One verb may stand before the value: "does not last 2 hours".
            verbs = int(at < value.first and all(word.text.islower() for word in between))
            if len(between) <= verbs and not (between and clause.has("for")):
                return True
    return False


def retracts(clause: ValueClause) -> bool:
    """Whether the clause takes back the value before it: "…, das stimmt leider nicht"."""
    return has_denial(clause) and any(word.folded in listed("truth") for _, word in clause.words)


def _denies(token: OracleToken) -> bool:
    return "negation" in token and "nothing" not in token
