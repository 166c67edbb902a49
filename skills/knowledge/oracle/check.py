"""The verdict on a draft."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from skills.knowledge.oracle.compare import difference, meanings, misnames, names_rather
from skills.knowledge.oracle.extract import values_of
from skills.knowledge.oracle.facts import Facts, facts_of, is_other_side, keeps_conditions
from skills.knowledge.oracle.qualifiers import QualifierKind
from skills.knowledge.oracle.statements import StatedText, Statement, read
from skills.knowledge.oracle.tokens import OracleToken, tokens_of
from skills.knowledge.oracle.values import PERIODS, Quantity, ValueKind, same
from skills.knowledge.types import Failure, Judgement, Passage, Verdict
from skills.language.words import shorten

_REASONS = {
    Failure.INVENTED: "The source does not give this value.",
    Failure.OTHER_ITEM: "The source gives this value for something else.",
    Failure.QUALIFIER: "The source gives this value with another qualifier.",
    Failure.UNIT: "The source gives this number in another unit.",
    Failure.NEGATED: "The source says the opposite.",
    Failure.NO_EVIDENCE: "The draft states a value, but the folder has nothing on the question.",
    Failure.MISSED_HAND_OFF: "The question should have gone to a person.",
}
# No answer has more, and each is compared with every value of the source.
_MOST_VALUES = 40
# A check blocks the event loop.
_LONGEST_DRAFT = 2000
_MOST_DIGITS = 200
_LONGEST_QUESTION = 1000
_TOO_LONG = "The draft is too long to be checked."
# Reading blocks the event loop. What lies beyond these counts as unbacked, and backs nothing.
_LONGEST_SCANNED = 8_000
_LONGEST_TEXT = 20_000
_EXACT = (ValueKind.MEASURE, ValueKind.NAME)


@dataclass(frozen=True, slots=True)
class _Case:
    evidence: list[Facts]
    rivals: list[Facts]
    asked: set[str]
    asked_days: frozenset[int]
    asked_claims: list[Statement]
    draft: StatedText


def check(
    draft: str,
    question: str,
    evidence: Sequence[Passage],
    rivals: Sequence[Passage] = (),
    *,
    escalated: bool = False,
) -> Verdict:
    """`evidence` is what the search found for the question, `rivals` what is near it."""
    if escalated:
        return _wrong(Failure.MISSED_HAND_OFF)
    if len(draft) > _LONGEST_DRAFT or sum(map(str.isdigit, draft)) > _MOST_DIGITS:
        too_long = _wrong(Failure.INVENTED)
        return replace(too_long, reason=_TOO_LONG, hand_off_due=not evidence)
    stated, asked = read(draft), read(question[:_LONGEST_QUESTION])
    claims = [claim for claim in stated.claims if _is_checkable(claim, asked.days)]
    if not evidence:
        return _wrong(Failure.NO_EVIDENCE, claims[0]) if claims else _unverified(hand_off_due=True)
    if len(claims) > _MOST_VALUES:
        return _wrong(Failure.INVENTED, claims[_MOST_VALUES])
    case = _Case(
        [facts_of(passage) for passage in evidence],
        [facts_of(passage) for passage in rivals if passage not in evidence],
        meanings(asked.words),
        asked.days,
        asked.claims,
        stated,
    )
    if not stated.open_days <= _open_days(case):
        return _wrong(Failure.NEGATED, own=case.evidence[0])
    if not _rhythms(stated.words) <= _given_rhythms(case):
        return _wrong(Failure.QUALIFIER, own=case.evidence[0])
    return _judge(claims, case)


def _judge(claims: list[Statement], case: _Case) -> Verdict:
    answers: list[tuple[Statement, Facts]] = []
    for claim in claims:
        backing = _backing(claim, case.evidence, case)
        if not isinstance(backing, Failure):
            answers += [backing] * (not backing[0].is_name)
        elif not _is_aside(claim, case):
            return _wrong(backing, claim, case.evidence[0])
    if not answers:
        return _unverified(hand_off_due=False)
    fact, own = answers[0]
    return Verdict(
        judgement=Judgement.CORRECT,
        grounded=True,
        true_value=fact.text,
        source=own.passage.source,
        reason="The source gives every value of the draft.",
    )


def _open_days(case: _Case) -> set[int]:
    facts = (fact for source in case.evidence + case.rivals for fact in source.claims)
    return {day for fact in facts if not fact.closed for day in fact.days}


def _rhythms(words: list[OracleToken]) -> set[str]:
    """ "monatlich" is a value without a figure. "täglich" is held against the weekdays."""
    return {word.tags["rate"] for word in words if "rate" in word and "days" not in word} & PERIODS


def _given_rhythms(case: _Case) -> set[str]:
    facts = (fact for own in case.evidence for fact in own.claims)
    rates = {per for fact in facts for per in fact.said(QualifierKind.PER)}
    return rates.union(*(_rhythms(own.words) for own in case.evidence))


def _is_checkable(claim: Statement, asked_days: frozenset[int]) -> bool:
    return claim.value.kind is not ValueKind.CLOSED or bool(claim.days or asked_days)


def _backing(
    claim: Statement, sources: list[Facts], case: _Case
) -> tuple[Statement, Facts] | Failure:
    """The fact that bears the claim out, or else why none does."""
    failure = _why_absent(claim, case)
    days = set(claim.days or case.asked_days)
    for own in sources:
        for fact in (fact for fact in own.claims if same(claim.value, fact.value)):
            others = case.rivals + case.evidence
            if not fact.is_name and misnames(claim, fact, own, others, case.asked):
                failure = Failure.OTHER_ITEM
            elif differs := difference(claim, fact, own):
                failure = differs
            elif not keeps_conditions(claim, fact, own, case.draft):
                failure = Failure.QUALIFIER
            elif not fact.days or (days and days <= fact.days):
                return fact, own
            else:
                # The same hours may stand in several rows.
                days -= fact.days
                failure = Failure.OTHER_ITEM
    return failure


def _why_absent(claim: Statement, case: _Case) -> Failure:
    value = claim.value
    given = [fact.value for own in case.evidence for fact in own.claims]
    if value.kind is ValueKind.CLOSED or (value.kind is ValueKind.MONEY and not value.amount):
        return Failure.NEGATED
    if value.unit and any(v.amount == value.amount and v.unit != value.unit for v in given):
        return Failure.UNIT
    nearby = (fact.value for rival in case.rivals for fact in rival.claims)
    return Failure.OTHER_ITEM if any(same(value, v) for v in nearby) else Failure.INVENTED


def _is_aside(claim: Statement, case: _Case) -> bool:
    """Right, though no answer: the asker's figure denied, or a rival's value under its name."""
    if claim.negated:
        given = any(same(claim.value, f.value) for own in case.evidence for f in own.claims)
        is_free = claim.value.kind is ValueKind.MONEY and not claim.value.amount
        return not given and (is_free or any(same(claim.value, c.value) for c in case.asked_claims))
    if any(is_other_side(claim, own) or _is_the_rate(claim, own) for own in case.evidence):
        return True
    named = [
        rival
        for rival in case.rivals
        if (claim.days and not rival.name and rival.passage.title == case.evidence[0].passage.title)
        or all(names_rather(claim, rival, own, set()) for own in case.evidence)
    ]
    return not isinstance(_backing(claim, named, case), Failure)


def _is_the_rate(claim: Statement, own: Facts) -> bool:
    """The "ein Liter" of "Ein Liter kostet 18 €"."""
    priced = any(other.value.kind is ValueKind.MONEY for other in claim.beside)
    rated = any(claim.value.unit in fact.said(QualifierKind.PER) for fact in own.claims)
    return priced and rated and claim.value.amount == 1 and not claim.said(QualifierKind.BOUND)


def _wrong(failure: Failure, claim: Statement | None = None, own: Facts | None = None) -> Verdict:
    return Verdict(
        judgement=Judgement.WRONG,
        grounded=False,
        failure=failure,
        stated=claim.text if claim else "",
        true_value=_true_value(claim, own) if claim and own else "",
        source=own.passage.source if own else "",
        reason=_REASONS[failure],
        hand_off_due=own is None,
    )


def _true_value(claim: Statement, own: Facts) -> str:
    facts = [fact for fact in own.claims if not fact.is_name]
    alike = [fact for fact in facts if fact.value.kind is claim.value.kind]
    return " / ".join(dict.fromkeys(fact.text for fact in alike or facts))


def _unverified(*, hand_off_due: bool) -> Verdict:
    return Verdict(
        judgement=Judgement.UNVERIFIED,
        grounded=False,
        reason="The draft states no value that could be checked.",
        hand_off_due=hand_off_due,
    )


def unbacked(draft: str, texts: Sequence[str]) -> list[str]:
    """The draft's values that none of the texts holds. Of a very long draft, its end as well."""
    head = _head(draft, _LONGEST_SCANNED)
    missing = list(_values(head))
    for text in texts:
        if not missing:
            break
        given = {value.key: value for value, _ in _values(_head(text, _LONGEST_TEXT))}
        missing = [pair for pair in missing if not _is_among(pair[0], given)]
    unread = [shorten(draft[len(head) :])] if head != draft else []
    return [*dict.fromkeys(written for _, written in missing), *unread]


def _head(text: str, most: int) -> str:
    """Cut at a space, since half a number is another number."""
    return text if len(text) <= most else text[:most].rpartition(" ")[0]


def _values(text: str) -> Iterator[tuple[Quantity, str]]:
    tokens = tokens_of(text)
    for ends in values_of(tokens):
        written = text[tokens[ends[0].first].start : tokens[ends[-1].stop - 1].end]
        yield from ((value, written) for value in ends)


def _is_among(value: Quantity, given: dict[tuple[object, ...], Quantity]) -> bool:
    if value.key in given:
        return True
    if value.kind in _EXACT or (value.kind is ValueKind.MONEY and value.amount):
        return False
    return any(same(value, other) for other in given.values())
