"""Compares a draft's statement with a fact, the source's statement of the same value.

`difference` compares their negation and qualifiers. `misnames` checks that both are about the same
item.
"""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise

from skills.knowledge.oracle.facts import Facts
from skills.knowledge.oracle.qualifiers import QualifierKind, is_naming, is_specific, name_of
from skills.knowledge.oracle.statements import Statement
from skills.knowledge.oracle.tokens import OracleToken, contrasts, last_concept, listed
from skills.knowledge.oracle.values import PERIODS, TIME_KINDS, UNITS, ValueKind, same
from skills.knowledge.types import Failure
from skills.language.vocabulary import stems

_MORE_THAN_A_PIECE = {"set", "pair", "axle", "side", "vehicle", "season", "pack", *UNITS}
# "Ganz" does not multiply these: "der ganze Satz" is still one set.
_WHOLES = {"set", "pair", "axle", "season", "pack", *UNITS}
_SHORTEST_PART = 4
# Shorter nouns are mostly everyday words.
_SHORTEST_ITEM = 8


def difference(statement: Statement, fact: Statement, own: Facts) -> Failure | None:
    """Return how the statement differs from the fact, or None if they agree."""
    if _negation_differs(statement, fact) or _closure_differs(statement, fact):
        return Failure.NEGATED
    if statement.weekday and not statement.weekday <= _weekdays(fact):
        return Failure.INVENTED
    if statement.other_end and fact.other_end and not same(statement.other_end, fact.other_end):
        return Failure.QUALIFIER
    if fact.is_name:
        return None
    agree = _bounds_agree(statement, fact) and _precisions_agree(statement, fact)
    if statement.value.kind is ValueKind.MONEY and statement.value.amount:
        agree = agree and _taxes_agree(statement, fact) and _extras_agree(statement, fact, own)
    return None if agree and _rates_agree(statement, fact, own) else Failure.QUALIFIER


def _negation_differs(statement: Statement, fact: Statement) -> bool:
    # Where it is unclear what a "nicht" denies, the source must have one too.
    explained = fact.doubted or fact.forbids or (statement.closed and fact.closed)
    if statement.negated != fact.negated or (statement.doubted and not explained):
        return True
    # The draft must not allow what the source forbids: "gut essen" for "nichts essen".
    forbidden = {b.text for a, b in pairwise(fact.clause) if "nothing" in a and is_specific(b)}
    is_allowed = not (
        statement.doubted or statement.forbids or any("without" in w for w in statement.clause)
    )
    return is_allowed and any(word.text in forbidden for word in statement.clause)


def _weekdays(fact: Statement) -> frozenset[int]:
    """Return a date's weekday by the calendar, or else the weekdays that the source names."""
    month, day = divmod(int(fact.value.amount), 100)
    try:
        return frozenset({date(fact.value.year or 0, month, day).weekday()})
    except (ValueError, OverflowError):
        return fact.weekday or fact.days


def _closure_differs(statement: Statement, fact: Statement) -> bool:
    if statement.value.kind is ValueKind.DATE:
        return fact.closed and statement.open and not statement.closed
    return statement.value.kind is ValueKind.CLOCK and statement.closed != fact.closed


def _bounds_agree(statement: Statement, fact: Statement) -> bool:
    stated, given = statement.said(QualifierKind.BOUND), fact.said(QualifierKind.BOUND)
    if fact.is_deadline and fact.value.kind is ValueKind.MEASURE:
        return _deadlines_agree(statement, fact)
    if stated == given:
        return True
    if (
        fact.value.kind is ValueKind.DATE
        and fact.closed
        and not given
        and statement.said(QualifierKind.LEAD)
    ):
        # One closed day is not "ab" or "bis" that day.
        return False
    if fact.value.kind in TIME_KINDS:
        # "um 8" may stand for "ab 8 Uhr", but an end of a range and a point in time differ.
        return not statement.other_end if not given else not stated and given == {"from"}
    # "bis zu 14 Tage" may stand for "14 Tage lang", unless it says how long a job takes.
    is_span = fact.value.kind is ValueKind.MEASURE and "duration" not in names(fact.subject)
    return stated == {"until"} and not given and is_span and not fact.forbids


def _deadlines_agree(statement: Statement, fact: Statement) -> bool:
    if statement.is_afterwards:
        return False
    # "Wer weniger als 24 Stunden vorher absagt, …" tells what missing the deadline costs.
    is_short = statement.said(QualifierKind.BOUND) == {"below"} or statement.said(
        QualifierKind.WITHIN
    )
    if is_short and (statement.is_hypothetical or statement.beside):
        return True
    return _notice(statement) == _notice(fact)


def _notice(statement: Statement) -> set[str]:
    is_capped = statement.said(QualifierKind.BOUND) == {"until"} or statement.said(
        QualifierKind.WITHIN
    )
    return statement.said(QualifierKind.LEAD) or {"most" if is_capped else "least"}


def _precisions_agree(statement: Statement, fact: Statement) -> bool:
    stated, given = statement.said(QualifierKind.PRECISION), fact.said(QualifierKind.PRECISION)
    # A duration may be hedged. A price may not.
    return stated == given or (not given and fact.value.kind is not ValueKind.MONEY)


def _taxes_agree(statement: Statement, fact: Statement) -> bool:
    return ("net" in statement.said(QualifierKind.TAX)) == ("net" in fact.said(QualifierKind.TAX))


def _extras_agree(statement: Statement, fact: Statement, own: Facts) -> bool:
    included, excluded = fact.said(QualifierKind.INCLUDING), fact.said(QualifierKind.EXCLUDING)
    if any(holds(excluded, word) for word in statement.said(QualifierKind.INCLUDING)):
        return False
    stated = statement.said(QualifierKind.EXCLUDING)
    if any(holds(included, word) for word in stated):
        return False
    # An extra charge may be named in another language, so any mention of an extra will do.
    return bool(stated) == bool(excluded) or _only_describes_item(excluded, own)


def _only_describes_item(excluded: set[str], own: Facts) -> bool:
    """Whether the exclusions only describe the item, as "ohne Auswuchten" does.

    Leaving such words out does not change the price.
    """
    return bool(excluded) and not any("excluding" in word for word in own.words)


def _rates_agree(statement: Statement, fact: Statement, own: Facts) -> bool:
    stated, given = statement.said(QualifierKind.PER), fact.said(QualifierKind.PER)
    if not stated:
        return fact.value.kind is not ValueKind.MONEY or all(
            _implies(statement, per) for per in given
        )
    item = names(own.name)
    if not given:
        return all(holds(item or names(own.words), per) and per not in PERIODS for per in stated)
    if any(holds(given, per) for per in stated):
        return True
    # "pro Zündkerze" may stand for "pro Stück", and "pro Impfung" for "je Dosis"
    by_piece = {"piece"} in (given, stated) or all(holds(item, per) for per in stated)
    return by_piece and (given | stated).isdisjoint(_MORE_THAN_A_PIECE)


def _implies(statement: Statement, per: str) -> bool:
    """Whether the statement implies the rate `per` without naming it.

    "Eine Sitzung kostet …" needs no "pro". "Alle Sitzungen kosten …" is another price.
    """
    words = {word.folded for word in statement.clause}
    # "drei Dosen zu je 92 €"
    apiece = any("per" in word for word in statement.clause) or words & listed("each")
    if apiece and per not in _MORE_THAN_A_PIECE and not words & listed("several"):
        return True
    counted = any(s.value.kind is ValueKind.BARE and s.value.amount > 1 for s in statement.beside)
    # "alle vier Räder" does not make one season several.
    several = (counted or words & listed("several")) and per not in {"season", *PERIODS}
    if several or (words & listed("whole") and per not in _WHOLES):
        return False
    single = {other.value.unit for other in statement.beside if other.value.amount == 1}
    named = [
        word
        for word in statement.clause + statement.subject
        if word.folded not in listed("plurals")
    ]
    return per in single or holds(meanings(named) | {name_of(w) for w in named if "unit" in w}, per)


def alike(one: str, other: str) -> bool:
    """Whether the words share a stem, or the longer one contains a stem of the shorter."""
    short, long = sorted((one, other), key=len)
    inside = (stem for stem in stems(short) if len(stem) >= _SHORTEST_PART)
    return not stems(one).isdisjoint(stems(other)) or any(stem in long for stem in inside)


def names(words: Iterable[OracleToken]) -> set[str]:
    return {name_of(word) for word in words if is_naming(word)}


def meanings(words: Sequence[OracleToken]) -> set[str]:
    """Return the words' names, and the concepts that the compounds among them end in."""
    return names(words) | {last_concept(word.folded) for word in words} - {""}


def holds(words: set[str], word: str) -> bool:
    return word in words or any(alike(word, other) for other in words)


def _has_stem(words: set[str], word: str) -> bool:
    return any(not stems(word).isdisjoint(stems(other)) for other in words)


def _sides(words: Iterable[OracleToken]) -> set[tuple[str, str]]:
    table = contrasts()
    return {
        table[start]
        for word in words
        for start in (word.folded[:length] for length in range(min(4, len(word.folded)), 13))
        if start in table
    }


def _contradicts(stated: Sequence[OracleToken], given: Sequence[OracleToken]) -> bool:
    """Whether a stated word is the opposite of a given one, such as "vorne" for "hinten"."""
    sides = _sides(given)
    groups = {group for group, _ in sides}
    return any(side[0] in groups for side in _sides(stated) - sides)


def names_rather(statement: Statement, rival: Facts, own: Facts, asked: set[str]) -> bool:
    """Whether the statement's words fit the rival's name at least as well as its own row's."""
    said, ours, theirs = names(statement.subject), names(own.name), names(rival.name)
    # "der Wechsel" alone does not name "Kette wechseln".
    shared = {word for word in theirs if _has_stem(said, word)}
    if len(shared) < 2 and max(map(len, shared), default=0) < max(map(len, theirs), default=1):
        return not _sides(rival.name).isdisjoint(_sides(statement.subject) - _sides(own.name))
    known = names(own.words) | asked
    for_rival = sum(_has_stem(theirs, word) and not _has_stem(known, word) for word in said)
    for_own = sum(_has_stem(said, word) and not _has_stem(theirs, word) for word in ours)
    return for_rival >= max(for_own, 1) and not all(holds(said, word) for word in ours)


def misnames(
    statement: Statement, fact: Statement, own: Facts, rivals: Sequence[Facts], asked: set[str]
) -> bool:
    """Whether the statement gives the fact's value for something else than the source does."""
    if _contradicts(statement.subject, own.name or fact.subject) or _is_no_price(statement, own):
        return True
    if own.name and any(
        names_rather(statement, rival, own, asked) or _abbreviates_rival(statement, rival, own)
        for rival in rivals
    ):
        return True
    return _fits_a_sibling(statement, fact, own, asked) or _names_unknown_item(
        statement, own, asked
    )


def _is_no_price(statement: Statement, own: Facts) -> bool:
    """Whether a price is stated as a discount or a deposit: "99 € Rabatt" for a price of 99 €."""
    roles = names(statement.clause) & {"discount", "deposit"}
    return (
        statement.value.kind is ValueKind.MONEY and bool(roles) and not roles <= meanings(own.words)
    )


def _abbreviates_rival(statement: Statement, rival: Facts, own: Facts) -> bool:
    """Whether the statement uses a short form of the rival's name.

    "Scheiben vorne" is short for "Bremsscheiben vorne", not for "Bremsbeläge vorne".
    """
    said, ours, theirs = names(statement.subject), names(own.name), names(rival.name)
    if ours.isdisjoint(theirs) or any(holds(said, word) for word in ours - theirs):
        return False
    ends = tuple(word for word in said if len(word) > _SHORTEST_PART)
    return any(word.endswith(ends) for word in theirs - ours)


def _fits_a_sibling(statement: Statement, fact: Statement, own: Facts, asked: set[str]) -> bool:
    """Whether the statement's subject fits another value of the same passage better."""
    ours = meanings(fact.subject)
    nouns = [word for word in statement.subject if word.text[0].isupper() or "concept" in word]
    for other in own.statements:
        by_side = _sides(statement.subject) & (_sides(fact.subject) - _sides(other.subject))
        if not _is_sibling(fact, other) or (by_side and _sides(other.subject)):
            continue
        theirs = meanings(other.subject)
        # A verb may serve both values, so nouns count first, and then what was asked.
        leads = (
            sum((_fit(theirs, word) - _fit(ours, word)) * len(word) for word in said)
            for said in (
                meanings(nouns),
                asked - names(own.title),
                meanings(statement.subject),
                asked,
            )
        )
        lead = next(filter(None, leads), 0)
        if lead > 0 or (not lead and not own.name and _are_confusable(fact, other)):
            return True
    return False


def _are_confusable(fact: Statement, other: Statement) -> bool:
    """Whether only their subjects tell the two values apart, so that a draft must name one."""
    one, two = fact.value, other.value
    if one.kind in (ValueKind.CLOCK, ValueKind.BARE, ValueKind.NAME) or bool(one.amount) != bool(
        two.amount
    ):
        return False
    comparable = one.dimension == two.dimension or {one.unit, two.unit} <= PERIODS
    named = names(fact.subject) - names(other.subject) and names(other.subject)
    by_rate = fact.said(QualifierKind.PER) != other.said(QualifierKind.PER)
    return comparable and bool(named) and not by_rate


def _fit(words: set[str], word: str) -> int:
    return 2 if _has_stem(words, word) else int(holds(words, word))


def _is_sibling(fact: Statement, other: Statement) -> bool:
    if other.is_name or other.value is fact.other_end or other.value.kind is ValueKind.CLOSED:
        return False
    told_apart = (
        other.said(QualifierKind.TAX) != fact.said(QualifierKind.TAX) or other.days != fact.days
    )
    comparable = other.value.kind is fact.value.kind and not same(other.value, fact.value)
    return comparable and not told_apart


def _names_unknown_item(statement: Statement, own: Facts, asked: set[str]) -> bool:
    """Whether the statement's nouns name something that is in neither passage nor question."""
    known = names(own.words) | asked
    subject = [word for word in statement.subject if name_of(word) != "duration"]
    nouns = [w for w in subject if w.tags.get("word") == "noun" and len(w.folded) >= _SHORTEST_ITEM]
    if not nouns or not (own.name or statement.value.kind in (ValueKind.MONEY, ValueKind.PHONE)):
        return False
    same_side = not _sides(subject).isdisjoint(_sides(own.name))
    rates = {per for fact in own.statements for per in fact.said(QualifierKind.PER)}
    nouns = [noun for noun in nouns if last_concept(noun.folded) not in rates]
    # A long shared beginning is enough: "Hautkrebsvorsorge" for "Hautkrebsscreening".
    beginnings = {word.folded[: _SHORTEST_ITEM + 1] for word in own.name}
    if not nouns or any(noun.folded[: _SHORTEST_ITEM + 1] in beginnings for noun in nouns):
        return False
    return not same_side and not any(holds(known, word) for word in names(subject))
