"""The oracle's two checks of a draft.

`check` gives a verdict against the passages that the search found. `unbacked` lists the values that
none of some plain texts contains.
"""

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
# No real answer has more values, and each is compared with every value of the source.
_MOST_VALUES = 40
# These limits keep a check short, since it blocks the event loop.
_LONGEST_DRAFT = 2000
_MOST_DIGITS = 200
_LONGEST_QUESTION = 1000
_TOO_LONG = "The draft is too long to be checked."
# `unbacked` blocks it too. Beyond these lengths, a draft counts as unbacked and a text is ignored.
_LONGEST_SCANNED = 8_000
_LONGEST_TEXT = 20_000
_EXACT = (ValueKind.MEASURE, ValueKind.NAME)


@dataclass(frozen=True, slots=True)
class _CheckInput:
    """The parsed inputs of one check."""

    evidence: list[Facts]
    rivals: list[Facts]
    asked: set[str]
    asked_days: frozenset[int]
    asked_statements: list[Statement]
    draft: StatedText


def check(
    draft: str,
    question: str,
    evidence: Sequence[Passage],
    rivals: Sequence[Passage] = (),
    *,
    escalated: bool = False,
) -> Verdict:
    """Return the verdict on a draft.

    `evidence` is what the search found for the question, and `rivals` are the passages near it.
    """
    if escalated:
        return _wrong(Failure.MISSED_HAND_OFF)
    if len(draft) > _LONGEST_DRAFT or sum(map(str.isdigit, draft)) > _MOST_DIGITS:
        too_long = _wrong(Failure.INVENTED)
        return replace(too_long, reason=_TOO_LONG, hand_off_due=not evidence)
    stated, asked = read(draft), read(question[:_LONGEST_QUESTION])
    statements = [
        statement for statement in stated.statements if _is_checkable(statement, asked.days)
    ]
    if not evidence:
        return (
            _wrong(Failure.NO_EVIDENCE, statements[0])
            if statements
            else _unverified(hand_off_due=True)
        )
    if len(statements) > _MOST_VALUES:
        return _wrong(Failure.INVENTED, statements[_MOST_VALUES])
    inputs = _CheckInput(
        [facts_of(passage) for passage in evidence],
        [facts_of(passage) for passage in rivals if passage not in evidence],
        meanings(asked.words),
        asked.days,
        asked.statements,
        stated,
    )
    if not stated.open_days <= _open_days(inputs):
        return _wrong(Failure.NEGATED, own=inputs.evidence[0])
    if not _frequencies(stated.words) <= _given_frequencies(inputs):
        return _wrong(Failure.QUALIFIER, own=inputs.evidence[0])
    return _judge(statements, inputs)


def _judge(statements: list[Statement], inputs: _CheckInput) -> Verdict:
    answers: list[tuple[Statement, Facts]] = []
    for statement in statements:
        support = _supporting_fact(statement, inputs.evidence, inputs)
        if not isinstance(support, Failure):
            answers += [support] * (not support[0].is_name)
        elif not _is_aside(statement, inputs):
            return _wrong(support, statement, inputs.evidence[0])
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


def _open_days(inputs: _CheckInput) -> set[int]:
    facts = (fact for source in inputs.evidence + inputs.rivals for fact in source.statements)
    return {day for fact in facts if not fact.closed for day in fact.days}


def _frequencies(words: list[OracleToken]) -> set[str]:
    """Return the periods of words such as "monatlich", which are values without a figure.

    "täglich" is left out, because it is checked against the weekdays.
    """
    return {word.tags["rate"] for word in words if "rate" in word and "days" not in word} & PERIODS


def _given_frequencies(inputs: _CheckInput) -> set[str]:
    facts = (fact for own in inputs.evidence for fact in own.statements)
    rates = {per for fact in facts for per in fact.said(QualifierKind.PER)}
    return rates.union(*(_frequencies(own.words) for own in inputs.evidence))


def _is_checkable(statement: Statement, asked_days: frozenset[int]) -> bool:
    return statement.value.kind is not ValueKind.CLOSED or bool(statement.days or asked_days)


def _supporting_fact(
    statement: Statement, sources: list[Facts], inputs: _CheckInput
) -> tuple[Statement, Facts] | Failure:
    """Return the fact that supports the statement, with its source, or else the failure."""
    failure = _why_absent(statement, inputs)
    days = set(statement.days or inputs.asked_days)
    for own in sources:
        for fact in (fact for fact in own.statements if same(statement.value, fact.value)):
            others = inputs.rivals + inputs.evidence
            if not fact.is_name and misnames(statement, fact, own, others, inputs.asked):
                failure = Failure.OTHER_ITEM
            elif differs := difference(statement, fact, own):
                failure = differs
            elif not keeps_conditions(statement, fact, own, inputs.draft):
                failure = Failure.QUALIFIER
            elif not fact.days or (days and days <= fact.days):
                return fact, own
            else:
                # The same hours may stand in several rows.
                days -= fact.days
                failure = Failure.OTHER_ITEM
    return failure


def _why_absent(statement: Statement, inputs: _CheckInput) -> Failure:
    value = statement.value
    given = [fact.value for own in inputs.evidence for fact in own.statements]
    if value.kind is ValueKind.CLOSED or (value.kind is ValueKind.MONEY and not value.amount):
        return Failure.NEGATED
    if value.unit and any(v.amount == value.amount and v.unit != value.unit for v in given):
        return Failure.UNIT
    nearby = (fact.value for rival in inputs.rivals for fact in rival.statements)
    return Failure.OTHER_ITEM if any(same(value, v) for v in nearby) else Failure.INVENTED


def _is_aside(statement: Statement, inputs: _CheckInput) -> bool:
    """Whether the statement is true, though not the answer.

    Examples are a denial of the asker's figure, and a rival's value under the rival's name.
    """
    if statement.negated:
        given = any(
            same(statement.value, f.value) for own in inputs.evidence for f in own.statements
        )
        is_free = statement.value.kind is ValueKind.MONEY and not statement.value.amount
        return not given and (
            is_free or any(same(statement.value, s.value) for s in inputs.asked_statements)
        )
    if any(
        is_other_side(statement, own) or _is_the_rate(statement, own) for own in inputs.evidence
    ):
        return True
    named = [
        rival
        for rival in inputs.rivals
        if (
            statement.days
            and not rival.name
            and rival.passage.title == inputs.evidence[0].passage.title
        )
        or all(names_rather(statement, rival, own, set()) for own in inputs.evidence)
    ]
    return not isinstance(_supporting_fact(statement, named, inputs), Failure)


def _is_the_rate(statement: Statement, own: Facts) -> bool:
    """Whether the statement is only a price's unit: "ein Liter" in "Ein Liter kostet 18 €"."""
    priced = any(other.value.kind is ValueKind.MONEY for other in statement.beside)
    rated = any(statement.value.unit in fact.said(QualifierKind.PER) for fact in own.statements)
    return (
        priced and rated and statement.value.amount == 1 and not statement.said(QualifierKind.BOUND)
    )


def _wrong(
    failure: Failure, statement: Statement | None = None, own: Facts | None = None
) -> Verdict:
    return Verdict(
        judgement=Judgement.WRONG,
        grounded=False,
        failure=failure,
        stated=statement.text if statement else "",
        true_value=_true_value(statement, own) if statement and own else "",
        source=own.passage.source if own else "",
        reason=_REASONS[failure],
        hand_off_due=own is None,
    )


def _true_value(statement: Statement, own: Facts) -> str:
    facts = [fact for fact in own.statements if not fact.is_name]
    alike = [fact for fact in facts if fact.value.kind is statement.value.kind]
    return " / ".join(dict.fromkeys(fact.text for fact in alike or facts))


def _unverified(*, hand_off_due: bool) -> Verdict:
    return Verdict(
        judgement=Judgement.UNVERIFIED,
        grounded=False,
        reason="The draft states no value that could be checked.",
        hand_off_due=hand_off_due,
    )


def unbacked(draft: str, texts: Sequence[str]) -> list[str]:
    """Return the draft's values that are in none of the texts, and a long draft's unread end."""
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
    """Return at most `most` characters, cut at a space, since half a number is another number."""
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
