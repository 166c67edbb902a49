"""Whether a value that the source gives is also stated as the source states it."""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise

from skills.knowledge.oracle.facts import Facts
from skills.knowledge.oracle.qualifiers import QualifierKind, is_naming, name_of, tells
from skills.knowledge.oracle.statements import Statement
from skills.knowledge.oracle.tokens import OracleToken, contrasts, last_concept, listed
from skills.knowledge.oracle.values import PERIODS, UNITS, ValueKind, same
from skills.knowledge.types import Failure
from skills.language.vocabulary import stems

_MOMENTS = (ValueKind.CLOCK, ValueKind.DATE)
_MORE_THAN_A_PIECE = {"set", "pair", "axle", "side", "vehicle", "season", "pack", *UNITS}
# "Der ganze Satz" is still one.
_WHOLES = {"set", "pair", "axle", "season", "pack", *UNITS}
_SHORTEST_PART = 4
# Shorter nouns are mostly everyday words.
_SHORTEST_ITEM = 8


def difference(claim: Statement, fact: Statement, own: Facts) -> Failure | None:
    if _is_denied_instead(claim, fact) or _is_closed_instead(claim, fact):
        return Failure.NEGATED
    if claim.weekday and not claim.weekday <= _weekdays(fact):
        return Failure.INVENTED
    if claim.other_end and fact.other_end and not same(claim.other_end, fact.other_end):
        return Failure.QUALIFIER
    if fact.is_name:
        return None
    agree = _bounds_agree(claim, fact) and _precisions_agree(claim, fact)
    if claim.value.kind is ValueKind.MONEY and claim.value.amount:
        agree = agree and _taxes_agree(claim, fact) and _extras_agree(claim, fact, own)
    return None if agree and _rates_agree(claim, fact, own) else Failure.QUALIFIER


def _is_denied_instead(claim: Statement, fact: Statement) -> bool:
    # Where it is unclear what a "nicht" denies, the source must have one too.
    explained = fact.doubted or fact.forbids or (claim.closed and fact.closed)
    if claim.negated != fact.negated or (claim.doubted and not explained):
        return True
    # "gut essen" for "nichts essen"
    forbidden = {b.text for a, b in pairwise(fact.clause) if "nothing" in a and tells(b)}
    is_allowed = not (claim.doubted or claim.forbids or any("without" in w for w in claim.clause))
    return is_allowed and any(word.text in forbidden for word in claim.clause)


def _weekdays(fact: Statement) -> frozenset[int]:
    """By the calendar, or else as the source names them."""
    month, day = divmod(int(fact.value.amount), 100)
    try:
        return frozenset({date(fact.value.year or 0, month, day).weekday()})
    except (ValueError, OverflowError):
        return fact.weekday or fact.days


def _is_closed_instead(claim: Statement, fact: Statement) -> bool:
    if claim.value.kind is ValueKind.DATE:
        return fact.closed and claim.open and not claim.closed
    return claim.value.kind is ValueKind.CLOCK and claim.closed != fact.closed


def _bounds_agree(claim: Statement, fact: Statement) -> bool:
    stated, given = claim.said(QualifierKind.BOUND), fact.said(QualifierKind.BOUND)
    if fact.is_deadline and fact.value.kind is ValueKind.MEASURE:
        return _deadlines_agree(claim, fact)
    if stated == given:
        return True
    if (
        fact.value.kind is ValueKind.DATE
        and fact.closed
        and not given
        and claim.said(QualifierKind.LEAD)
    ):
        # One closed day is not "ab" or "bis" that day.
        return False
    if fact.value.kind in _MOMENTS:
        # "um 8" for "ab 8 Uhr"; but the end of a range is not when something is.
        return not claim.other_end if not given else not stated and given == {"from"}
    # "bis zu 14 Tage" is no other promise than "14 Tage lang", but is for how long a job takes.
    is_span = fact.value.kind is ValueKind.MEASURE and "duration" not in names(fact.subject)
    return stated == {"until"} and not given and is_span and not fact.forbids


def _deadlines_agree(claim: Statement, fact: Statement) -> bool:
    if claim.is_afterwards:
        return False
    # "Wer weniger als 24 Stunden vorher absagt, …" tells what missing it costs.
    is_short = claim.said(QualifierKind.BOUND) == {"below"} or claim.said(QualifierKind.WITHIN)
    if is_short and (claim.is_hypothetical or claim.beside):
        return True
    return _notice(claim) == _notice(fact)


def _notice(claim: Statement) -> set[str]:
    is_capped = claim.said(QualifierKind.BOUND) == {"until"} or claim.said(QualifierKind.WITHIN)
    return claim.said(QualifierKind.LEAD) or {"most" if is_capped else "least"}


def _precisions_agree(claim: Statement, fact: Statement) -> bool:
    stated, given = claim.said(QualifierKind.PRECISION), fact.said(QualifierKind.PRECISION)
    # A duration may be hedged. A price may not.
    return stated == given or (not given and fact.value.kind is not ValueKind.MONEY)


def _taxes_agree(claim: Statement, fact: Statement) -> bool:
    return ("net" in claim.said(QualifierKind.TAX)) == ("net" in fact.said(QualifierKind.TAX))


def _extras_agree(claim: Statement, fact: Statement, own: Facts) -> bool:
    included, excluded = fact.said(QualifierKind.INCLUDING), fact.said(QualifierKind.EXCLUDING)
    if any(holds(excluded, word) for word in claim.said(QualifierKind.INCLUDING)):
        return False
    stated = claim.said(QualifierKind.EXCLUDING)
    if any(holds(included, word) for word in stated):
        return False
    # What comes on top may be named in another language, so any mention of an extra will do.
    return bool(stated) == bool(excluded) or _only_lacks(excluded, own)


def _only_lacks(excluded: set[str], own: Facts) -> bool:
    """ "ohne Auswuchten" describes the item; leaving it out does not change its price."""
    return bool(excluded) and not any("excluding" in word for word in own.words)


def _rates_agree(claim: Statement, fact: Statement, own: Facts) -> bool:
    stated, given = claim.said(QualifierKind.PER), fact.said(QualifierKind.PER)
    if not stated:
        return fact.value.kind is not ValueKind.MONEY or all(_implies(claim, per) for per in given)
    item = names(own.name)
    if not given:
        return all(holds(item or names(own.words), per) and per not in PERIODS for per in stated)
    if any(holds(given, per) for per in stated):
        return True
    # "pro Zündkerze" for "pro Stück", and "pro Impfung" for "je Dosis"
    by_piece = {"piece"} in (given, stated) or all(holds(item, per) for per in stated)
    return by_piece and (given | stated).isdisjoint(_MORE_THAN_A_PIECE)


def _implies(claim: Statement, per: str) -> bool:
    """ "Eine Sitzung kostet …" needs no "pro". "Alle Sitzungen kosten …" is another price."""
    words = {word.folded for word in claim.clause}
    # "drei Dosen zu je 92 €"
    apiece = any("per" in word for word in claim.clause) or words & listed("each")
    if apiece and per not in _MORE_THAN_A_PIECE and not words & listed("several"):
        return True
    counted = any(c.value.kind is ValueKind.BARE and c.value.amount > 1 for c in claim.beside)
    # "alle vier Räder" does not make one season several.
    several = (counted or words & listed("several")) and per not in {"season", *PERIODS}
    if several or (words & listed("whole") and per not in _WHOLES):
        return False
    single = {other.value.unit for other in claim.beside if other.value.amount == 1}
    named = [word for word in claim.clause + claim.subject if word.folded not in listed("plurals")]
    return per in single or holds(meanings(named) | {name_of(w) for w in named if "unit" in w}, per)


def alike(one: str, other: str) -> bool:
    """The same word, or one the beginning or the end of the other."""
    short, long = sorted((one, other), key=len)
    inside = (stem for stem in stems(short) if len(stem) >= _SHORTEST_PART)
    return not stems(one).isdisjoint(stems(other)) or any(stem in long for stem in inside)


def names(words: Iterable[OracleToken]) -> set[str]:
    return {name_of(word) for word in words if is_naming(word)}


def meanings(words: Sequence[OracleToken]) -> set[str]:
    """Their names, and what the compounds among them are kinds of."""
    return names(words) | {last_concept(word.folded) for word in words} - {""}


def holds(words: set[str], word: str) -> bool:
    return word in words or any(alike(word, other) for other in words)


def _exactly(words: set[str], word: str) -> bool:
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
    """ "vorne" for "hinten"."""
    sides = _sides(given)
    groups = {group for group, _ in sides}
    return any(side[0] in groups for side in _sides(stated) - sides)


def names_rather(claim: Statement, rival: Facts, own: Facts, asked: set[str]) -> bool:
    """Whether the claim's words fit the rival's name at least as well as its own row's."""
    said, ours, theirs = names(claim.subject), names(own.name), names(rival.name)
    # "der Wechsel" alone does not name "Kette wechseln".
    shared = {word for word in theirs if _exactly(said, word)}
    if len(shared) < 2 and max(map(len, shared), default=0) < max(map(len, theirs), default=1):
        return not _sides(rival.name).isdisjoint(_sides(claim.subject) - _sides(own.name))
    known = names(own.words) | asked
    for_rival = sum(_exactly(theirs, word) and not _exactly(known, word) for word in said)
    for_own = sum(_exactly(said, word) and not _exactly(theirs, word) for word in ours)
    return for_rival >= max(for_own, 1) and not all(holds(said, word) for word in ours)


def misnames(
    claim: Statement, fact: Statement, own: Facts, rivals: Sequence[Facts], asked: set[str]
) -> bool:
    if _contradicts(claim.subject, own.name or fact.subject) or _is_no_price(claim, own):
        return True
    if own.name and any(
        names_rather(claim, rival, own, asked) or _shortens(claim, rival, own) for rival in rivals
    ):
        return True
    return _fits_a_sibling(claim, fact, own, asked) or _is_stranger(claim, own, asked)


def _is_no_price(claim: Statement, own: Facts) -> bool:
    """ "99 € Rabatt" for a price of 99 €."""
    roles = names(claim.clause) & {"discount", "deposit"}
    return claim.value.kind is ValueKind.MONEY and bool(roles) and not roles <= meanings(own.words)


def _shortens(claim: Statement, rival: Facts, own: Facts) -> bool:
    """ "Scheiben vorne" is short for "Bremsscheiben vorne", not for "Bremsbeläge vorne"."""
    said, ours, theirs = names(claim.subject), names(own.name), names(rival.name)
    if ours.isdisjoint(theirs) or any(holds(said, word) for word in ours - theirs):
        return False
    ends = tuple(word for word in said if len(word) > _SHORTEST_PART)
    return any(word.endswith(ends) for word in theirs - ours)


def _fits_a_sibling(claim: Statement, fact: Statement, own: Facts, asked: set[str]) -> bool:
    """Whether the words point to another value of the same passage."""
    ours = meanings(fact.subject)
    nouns = [word for word in claim.subject if word.text[0].isupper() or "concept" in word]
    for other in own.claims:
        by_side = _sides(claim.subject) & (_sides(fact.subject) - _sides(other.subject))
        if not _is_sibling(fact, other) or (by_side and _sides(other.subject)):
            continue
        theirs = meanings(other.subject)
        # A verb may serve both values, so nouns count first, and then what was asked.
        leads = (
            sum((_fit(theirs, word) - _fit(ours, word)) * len(word) for word in said)
            for said in (meanings(nouns), asked - names(own.title), meanings(claim.subject), asked)
        )
        lead = next(filter(None, leads), 0)
        if lead > 0 or (not lead and not own.name and _are_confusable(fact, other)):
            return True
    return False


def _are_confusable(fact: Statement, other: Statement) -> bool:
    """Whether nothing but their names tells the two apart, so that one must be recognised."""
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
    return 2 if _exactly(words, word) else int(holds(words, word))


def _is_sibling(fact: Statement, other: Statement) -> bool:
    if other.is_name or other.value is fact.other_end or other.value.kind is ValueKind.CLOSED:
        return False
    told_apart = (
        other.said(QualifierKind.TAX) != fact.said(QualifierKind.TAX) or other.days != fact.days
    )
    comparable = other.value.kind is fact.value.kind and not same(other.value, fact.value)
    return comparable and not told_apart


def _is_stranger(claim: Statement, own: Facts, asked: set[str]) -> bool:
    """Whether its nouns name something of which neither the passage nor the question speaks."""
    known = names(own.words) | asked
    subject = [word for word in claim.subject if name_of(word) != "duration"]
    nouns = [w for w in subject if w.tags.get("word") == "noun" and len(w.folded) >= _SHORTEST_ITEM]
    if not nouns or not (own.name or claim.value.kind in (ValueKind.MONEY, ValueKind.PHONE)):
        return False
    same_side = not _sides(subject).isdisjoint(_sides(own.name))
    rates = {per for fact in own.claims for per in fact.said(QualifierKind.PER)}
    nouns = [noun for noun in nouns if last_concept(noun.folded) not in rates]
    # "Hautkrebsvorsorge" for "Hautkrebsscreening"
    beginnings = {word.folded[: _SHORTEST_ITEM + 1] for word in own.name}
    if not nouns or any(noun.folded[: _SHORTEST_ITEM + 1] in beginnings for noun in nouns):
        return False
    return not same_side and not any(holds(known, word) for word in names(subject))
