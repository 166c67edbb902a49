"""Each value of a text, with the words, qualifiers and weekdays that belong to it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from skills.knowledge.oracle.clauses import Clause, sentences_of
from skills.knowledge.oracle.lexicon import listed
from skills.knowledge.oracle.qualifiers import Aspect, Qualifier, in_clause, is_naming, leading
from skills.knowledge.oracle.tokens import Token, Tokens, tokens_of
from skills.knowledge.oracle.values import Kind, Value

_MOMENTS = (Kind.CLOCK, Kind.DATE)


@dataclass(slots=True)
class Claim:
    value: Value
    text: str
    qualifiers: set[Qualifier] = field(default_factory=set)
    other_end: Value | None = None
    days: frozenset[int] = frozenset()
    subject: list[Token] = field(default_factory=list)
    """The words that say what it is for."""
    negated: bool = False
    closed: bool = False
    open: bool = False
    is_deadline: bool = False
    is_name: bool = False
    """Part of an item's name or of a title, and so no answer."""

    def said(self, aspect: Aspect) -> set[str]:
        return {what for about, what in self.qualifiers if about is aspect}

    def take(self, qualifiers: set[Qualifier]) -> None:
        """Qualifiers from further away count where the value has none of its own."""
        settled = {aspect for aspect in (Aspect.BOUND, Aspect.TAX, Aspect.PER) if self.said(aspect)}
        self.qualifiers |= {qualifier for qualifier in qualifiers if qualifier[0] not in settled}


@dataclass(slots=True)
class Statement:
    claims: list[Claim] = field(default_factory=list)
    loose: set[Qualifier] = field(default_factory=set)
    """Qualifiers of sentences without a value: "Alle Preise zzgl. MwSt."."""
    days: frozenset[int] = frozenset()
    words: list[Token] = field(default_factory=list)


def read(text: str, *, unit: str = "") -> Statement:
    tokens = tokens_of(text)
    whole = Statement(words=list(tokens))
    for sentence in sentences_of(tokens, unit=unit):
        by_clause = [list(_claims(text, tokens, clause)) for clause in sentence]
        whole.loose |= _bind_qualifiers(tokens, sentence, by_clause)
        _bind_days(sentence, by_clause)
        _bind_subjects(sentence, by_clause)
        whole.claims += (claim for claims in by_clause for claim in claims)
        whole.days = whole.days.union(*(days for clause in sentence for _, days in clause.days))
    for claim in whole.claims:
        if claim.value.kind is Kind.MONEY:
            claim.take({pair for pair in whole.loose if pair[0] is not Aspect.BOUND})
    return whole


def _claims(text: str, tokens: Tokens, clause: Clause) -> Iterator[Claim]:
    denied = any(map(_denies, (word for _, word in clause.words))) and not clause.has("condition")
    closed = clause.has("closed") or (denied and clause.has("open"))
    for ends in clause.values:
        written = text[tokens[ends[0].first].start : tokens[ends[-1].stop - 1].end]
        qualifiers = set(leading(tokens, ends[0]))
        negated = denied and _is_denied(clause, ends[0])
        for value, other, bound in zip(ends, ends[::-1], ("from", "until"), strict=False):
            claim = Claim(value, written, negated=negated, closed=closed, open=clause.has("open"))
            claim.is_deadline = tokens.at(ends[-1].stop).any("ahead")
            if len(ends) > 1:
                claim.other_end, claim.qualifiers = other, {(Aspect.BOUND, bound)}
            claim.take(qualifiers)
            yield claim
    if closed and not any(ends[0].kind in _MOMENTS for ends in clause.values):
        at, word = next(pair for pair in clause.words if pair[1].any("closed", "open"))
        negated = denied and "closed" in word
        yield Claim(Value(Kind.CLOSED, at, at + 1), word.text, negated=negated, closed=True)


def _is_denied(clause: Clause, value: Value) -> bool:
    """ "12 Stunden nichts essen" denies the eating; "89 € kostet es nicht" the price."""
    for at, token in clause.words:
        if _denies(token):
            end = value.first if at < value.first else clause.words[-1][0] + 1
            between = [word for i, word in clause.words if at < i < end and _tells(word)]
            # One verb may stand before the value: "does not last 2 hours".
            verbs = int(at < value.first and all(word.text.islower() for word in between))
            if len(between) <= verbs and not (between and clause.has("for")):
                return True
    return False


def _denies(token: Token) -> bool:
    return "negation" in token and "nothing" not in token


def _tells(token: Token) -> bool:
    return is_naming(token) and token.folded not in listed("generic")


def _bind_qualifiers(
    tokens: Tokens, sentence: list[Clause], by_clause: list[list[Claim]]
) -> set[Qualifier]:
    """Returns those that no value of the sentence can take."""
    loose = set()
    everyone = [claim for claims in by_clause for claim in claims]
    for clause, near in zip(sentence, by_clause, strict=True):
        for at, qualifier in in_clause(tokens, clause):
            if owner := _owner(at, qualifier[0], near, everyone):
                owner.take({qualifier})
                for claim in everyone:
                    if claim.other_end is owner.value:
                        claim.take({qualifier})
            else:
                loose.add(qualifier)
    return loose


def _owner(at: int, aspect: Aspect, near: list[Claim], everyone: list[Claim]) -> Claim | None:
    def distance(claim: Claim) -> float:
        return claim.value.first - at - 0.5 if at < claim.value.first else at - claim.value.stop

    if aspect is Aspect.BOUND:
        # "In einer Stunde geht es los" sets no bound.
        bounded = (claim for claim in near if claim.value.dimension != "minute")
        return min(bounded, key=distance, default=None)
    if aspect is Aspect.PRECISION:
        return min(near, key=distance, default=None)
    if aspect is Aspect.PER:
        amounts = (c for c in near if c.value.kind in (Kind.MEASURE, Kind.BARE))
        if adjacent := next((claim for claim in amounts if claim.value.stop == at), None):
            return adjacent
    if prices := [claim for claim in near if claim.value.kind is Kind.MONEY]:
        return min(prices, key=distance)
    prices = [claim for claim in everyone if claim.value.kind is Kind.MONEY]
    return min(prices, key=lambda c: (c.value.first > at, distance(c)), default=None)


def _bind_days(sentence: list[Clause], by_clause: list[list[Claim]]) -> None:
    groups = [group for clause in sentence for group in clause.days]
    unused = dict(groups)
    timed = []
    for clause, claims in zip(sentence, by_clause, strict=True):
        for claim in claims:
            is_timed = claim.value.kind in (Kind.CLOCK, Kind.CLOSED)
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


def _bind_subjects(sentence: list[Clause], by_clause: list[list[Claim]]) -> None:
    waiting: list[Token] = []
    lead: list[Token] = []
    last: list[Claim] = []
    for clause, claims in zip(sentence, by_clause, strict=True):
        words = [(at, token) for at, token in clause.words if _tells(token)]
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
