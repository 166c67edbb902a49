"""Each value of a text, with the words, qualifiers and weekdays that belong to it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from skills.knowledge.oracle.extract import days_beside
from skills.knowledge.oracle.qualifiers import (
    Qualifier,
    QualifierKind,
    ValueClause,
    in_clause,
    leading,
    sentences_of,
    tells,
)
from skills.knowledge.oracle.tokens import OracleToken, Tokens, listed, tokens_of
from skills.knowledge.oracle.values import Quantity, ValueKind

_MOMENTS = (ValueKind.CLOCK, ValueKind.DATE)


@dataclass(slots=True, eq=False)
class Statement:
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
    """Its clause denies something, which may be the value."""
    forbids: bool = False
    """Its clause has a "nichts"."""
    is_deadline: bool = False
    is_afterwards: bool = False
    is_hypothetical: bool = False
    weekday: frozenset[int] = frozenset()
    """Named beside a date."""
    clause: list[OracleToken] = field(default_factory=list)
    beside: list["Statement"] = field(default_factory=list, repr=False)
    """The other values of its clause."""
    is_name: bool = False
    """Part of an item's name or of a title, and so no answer."""

    def said(self, aspect: QualifierKind) -> set[str]:
        return {what for about, what in self.qualifiers if about is aspect}

    def take(self, qualifiers: set[Qualifier]) -> None:
        """Qualifiers from further away count where the value has none of its own."""
        settled = {
            aspect
            for aspect in (QualifierKind.BOUND, QualifierKind.TAX, QualifierKind.PER)
            if self.said(aspect)
        }
        self.qualifiers |= {qualifier for qualifier in qualifiers if qualifier[0] not in settled}


@dataclass(slots=True)
class StatedText:
    claims: list[Statement] = field(default_factory=list)
    loose: set[Qualifier] = field(default_factory=set)
    """Qualifiers of sentences without a value: "Alle Preise zzgl. MwSt."."""
    days: frozenset[int] = frozenset()
    open_days: frozenset[int] = frozenset()
    """Called open in a sentence without a value."""
    words: list[OracleToken] = field(default_factory=list)


def read(text: str, *, unit: str = "") -> StatedText:
    tokens = tokens_of(text)
    whole = StatedText(words=list(tokens))
    last: list[Statement] = []
    for sentence in sentences_of(tokens, unit=unit):
        by_clause = [list(_claims(text, tokens, clause)) for clause in sentence]
        whole.loose |= _bind_qualifiers(tokens, sentence, by_clause, last)
        _bind_days(sentence, by_clause)
        _bind_subjects(sentence, by_clause)
        for clause, claims in zip(sentence, by_clause, strict=True):
            _bind_clause(clause, claims, last)
            last = claims or last
            if clause.has("open") and not any(by_clause):
                whole.open_days = whole.open_days.union(*(days for _, days in clause.days))
        whole.claims += (claim for claims in by_clause for claim in claims)
        whole.days = whole.days.union(*(days for clause in sentence for _, days in clause.days))
    for claim in whole.claims:
        if claim.value.kind is ValueKind.MONEY:
            claim.take({pair for pair in whole.loose if pair[0] is not QualifierKind.BOUND})
    return whole


def _claims(text: str, tokens: Tokens, clause: ValueClause) -> Iterator[Statement]:
    denied = has_denial(clause)
    closed = clause.has("closed") or (denied and clause.has("open"))
    for ends in clause.values:
        written = text[tokens[ends[0].first].start : tokens[ends[-1].stop - 1].end]
        qualifiers = set(leading(tokens, ends[0]))
        negated = denied and is_denied(clause, ends[0])
        for value, other, bound in zip(ends, ends[::-1], ("from", "until"), strict=False):
            claim = Statement(
                value, written, negated=negated, closed=closed, open=clause.has("open")
            )
            claim.doubted = denied
            if len(ends) > 1:
                claim.other_end, claim.qualifiers = other, {(QualifierKind.BOUND, bound)}
            _look_around(claim, tokens, ends[-1].stop)
            claim.take(qualifiers)
            yield _turned(claim) if negated else claim
    if closed and not any(ends[0].kind in _MOMENTS for ends in clause.values):
        at, word = next(pair for pair in clause.words if pair[1].any("closed", "open"))
        negated = denied and "closed" in word
        yield Statement(
            Quantity(ValueKind.CLOSED, at, at + 1), word.text, negated=negated, closed=True
        )


def _turned(claim: Statement) -> Statement:
    """ "Mehr als 10 € sind es nicht" denies nothing: it means "höchstens"."""
    for denied, meant in (("above", "until"), ("below", "from")):
        if claim.said(QualifierKind.BOUND) == {denied} and claim.value.kind is ValueKind.MONEY:
            claim.qualifiers ^= {(QualifierKind.BOUND, denied), (QualifierKind.BOUND, meant)}
            claim.negated = claim.doubted = False
    return claim


def _look_around(claim: Statement, tokens: Tokens, stop: int) -> None:
    after = tokens.at(stop)
    claim.is_deadline = "ahead" in after or (after.is_little and "ahead" in tokens.at(stop + 1))
    claim.is_afterwards = after.folded in listed("afterwards")
    if claim.value.kind is ValueKind.DATE and not claim.other_end:
        claim.weekday = days_beside(tokens, claim.value)


def _bind_clause(clause: ValueClause, claims: list[Statement], earlier: list[Statement]) -> None:
    for claim in claims:
        claim.clause = [word for _, word in clause.words]
        claim.beside = [other for other in claims if other is not claim]
        claim.forbids, claim.is_hypothetical = clause.has("nothing"), clause.has("condition")
    if not claims and retracts(clause):
        for claim in earlier:
            claim.negated = True


def _bind_qualifiers(
    tokens: Tokens,
    sentence: list[ValueClause],
    by_clause: list[list[Statement]],
    earlier: list[Statement],
) -> set[Qualifier]:
    """Returns those that no value of the sentence can take."""
    loose = set()
    everyone = [claim for claims in by_clause for claim in claims]
    found = [
        (at, qualifier, near, clause)
        for clause, near in zip(sentence, by_clause, strict=True)
        for at, qualifier in in_clause(tokens, clause)
    ]
    # A price takes the qualifiers of its own clause first.
    found.sort(key=lambda entry: not any(c.value.kind is ValueKind.MONEY for c in entry[2]))
    for at, qualifier, near, clause in found:
        if tokens[at].any("floor", "ceiling"):
            owner = _limited(at, qualifier, near or everyone or earlier)
        else:
            owner = _owner(at, qualifier[0], near, everyone)
        if owner is None:
            loose.add(qualifier)
            continue
        # "Vorne 89 €, hinten 79 €, jeweils netto."
        shared = not near and any(word.folded in listed("each") for _, word in clause.words)
        for claim in everyone or earlier:
            alike = shared and claim.value.kind is owner.value.kind
            if alike or claim is owner or claim.other_end is owner.value:
                claim.take({qualifier})
    return loose


def _distance(at: int, claim: Statement) -> float:
    return claim.value.first - at - 0.5 if at < claim.value.first else at - claim.value.stop


def _limited(at: int, bound: Qualifier, claims: list[Statement]) -> Statement | None:
    """The value of a "höchstens", wherever that stands."""
    led = (claim for claim in claims if claim.value.first > at and bound in claim.qualifiers)
    return next(led, None) or min(claims, key=partial(_distance, at), default=None)


def _owner(
    at: int, aspect: QualifierKind, near: list[Statement], everyone: list[Statement]
) -> Statement | None:
    distance = partial(_distance, at)
    if aspect is QualifierKind.BOUND:
        # "In einer Stunde geht es los" sets no bound.
        bounded = (claim for claim in near if claim.value.dimension != "minute")
        return min(bounded, key=distance, default=None)
    if aspect is QualifierKind.PRECISION:
        return min(near, key=distance, default=None)
    if aspect is QualifierKind.PER:
        amounts = (c for c in near if c.value.kind in (ValueKind.MEASURE, ValueKind.BARE))
        if adjacent := next((claim for claim in amounts if claim.value.stop == at), None):
            return adjacent
    if prices := [claim for claim in near if claim.value.kind is ValueKind.MONEY]:
        return min(prices, key=distance)
    prices = [claim for claim in everyone if claim.value.kind is ValueKind.MONEY]
    return min(prices, key=lambda c: (c.value.first > at, distance(c)), default=None)


def _bind_days(sentence: list[ValueClause], by_clause: list[list[Statement]]) -> None:
    groups = [group for clause in sentence for group in clause.days]
    unused = dict(groups)
    timed = []
    for clause, claims in zip(sentence, by_clause, strict=True):
        for claim in claims:
            is_timed = claim.value.kind in (ValueKind.CLOCK, ValueKind.CLOSED)
            if candidates := clause.days or (groups if is_timed else []):
                earlier = [group for group in candidates if group[0] < claim.value.first]
                later = [group for group in candidates if group[0] > claim.value.first]
                days_lead = candidates[0][0] < claims[0].value.first
                at, claim.days = earlier[-1] if days_lead or not later else later[0]
                unused.pop(at, None)
                timed += [claim] * is_timed
    # "Montags von 8 bis 12, samstags auch."
    for at, days in unused.items():
        if claim_near := min(timed, key=lambda c: abs(c.value.first - at), default=None):
            claim_near.days |= days


def _bind_subjects(sentence: list[ValueClause], by_clause: list[list[Statement]]) -> None:
    waiting: list[OracleToken] = []
    lead: list[OracleToken] = []
    last: list[Statement] = []
    for clause, claims in zip(sentence, by_clause, strict=True):
        words = [(at, token) for at, token in clause.words if tells(token)]
        if not claims:
            waiting += (token for _, token in words)
            continue
        # "… 89 € für Pkw und 109 € für Busse": the second clause goes on with the first's subject.
        lead = waiting + [token for at, token in words if at < claims[0].value.first] or lead
        for claim in claims:
            claim.subject = lead + [token for at, token in words if at > claims[0].value.first]
        waiting, last = [], claims
    for claim in last:
        claim.subject = claim.subject or waiting


def has_denial(clause: ValueClause) -> bool:
    return any(_denies(word) for _, word in clause.words) and not clause.has("condition")


def is_denied(clause: ValueClause, value: Quantity) -> bool:
    """ "12 Stunden nichts essen" denies the eating; "89 € kostet es nicht" the price."""
    for at, token in clause.words:
        if _denies(token):
            end = value.first if at < value.first else clause.words[-1][0] + 1
            between = [word for i, word in clause.words if at < i < end and tells(word)]
            # One verb may stand before the value: "does not last 2 hours".
            verbs = int(at < value.first and all(word.text.islower() for word in between))
            if len(between) <= verbs and not (between and clause.has("for")):
                return True
    return False


def retracts(clause: ValueClause) -> bool:
    """Whether it takes back the value before it: "…, das stimmt leider nicht"."""
    return has_denial(clause) and any(word.folded in listed("truth") for _, word in clause.words)


def _denies(token: OracleToken) -> bool:
    return "negation" in token and "nothing" not in token
