"""Whether a value that the source gives is also stated as the source states it."""

from datetime import date
from itertools import pairwise

from skills.knowledge.oracle.claims import Claim
from skills.knowledge.oracle.facts import Facts
from skills.knowledge.oracle.items import holds, meanings, names
from skills.knowledge.oracle.lexicon import listed
from skills.knowledge.oracle.qualifiers import Aspect, name_of, tells
from skills.knowledge.oracle.values import PERIODS, UNITS, Kind, same
from skills.knowledge.verdict import Failure

_MOMENTS = (Kind.CLOCK, Kind.DATE)
_MORE_THAN_A_PIECE = {"set", "pair", "axle", "side", "vehicle", "season", "pack", *UNITS}
# "Der ganze Satz" is still one.
_WHOLES = {"set", "pair", "axle", "season", "pack", *UNITS}


def difference(claim: Claim, fact: Claim, own: Facts) -> Failure | None:
    if _is_denied_instead(claim, fact) or _is_closed_instead(claim, fact):
        return Failure.NEGATED
    if claim.weekday and not claim.weekday <= _weekdays(fact):
        return Failure.INVENTED
    if claim.other_end and fact.other_end and not same(claim.other_end, fact.other_end):
        return Failure.QUALIFIER
    if fact.is_name:
        return None
    agree = _bounds_agree(claim, fact) and _precisions_agree(claim, fact)
    if claim.value.kind is Kind.MONEY and claim.value.amount:
        agree = agree and _taxes_agree(claim, fact) and _extras_agree(claim, fact, own)
    return None if agree and _rates_agree(claim, fact, own) else Failure.QUALIFIER


def _is_denied_instead(claim: Claim, fact: Claim) -> bool:
    # Where it is unclear what a "nicht" denies, the source must have one too.
    explained = fact.doubted or fact.forbids or (claim.closed and fact.closed)
    if claim.negated != fact.negated or (claim.doubted and not explained):
        return True
    # "gut essen" for "nichts essen"
    forbidden = {b.text for a, b in pairwise(fact.clause) if "nothing" in a and tells(b)}
    is_allowed = not (claim.doubted or claim.forbids or any("without" in w for w in claim.clause))
    return is_allowed and any(word.text in forbidden for word in claim.clause)


def _weekdays(fact: Claim) -> frozenset[int]:
    """By the calendar, or else as the source names them."""
    month, day = divmod(int(fact.value.amount), 100)
    try:
        return frozenset({date(fact.value.year or 0, month, day).weekday()})
    except (ValueError, OverflowError):
        return fact.weekday or fact.days


def _is_closed_instead(claim: Claim, fact: Claim) -> bool:
    if claim.value.kind is Kind.DATE:
        return fact.closed and claim.open and not claim.closed
    return claim.value.kind is Kind.CLOCK and claim.closed != fact.closed


def _bounds_agree(claim: Claim, fact: Claim) -> bool:
    stated, given = claim.said(Aspect.BOUND), fact.said(Aspect.BOUND)
    if fact.is_deadline and fact.value.kind is Kind.MEASURE:
        return _deadlines_agree(claim, fact)
    if stated == given:
        return True
    if fact.value.kind is Kind.DATE and fact.closed and not given and claim.said(Aspect.LEAD):
        # One closed day is not "ab" or "bis" that day.
        return False
    if fact.value.kind in _MOMENTS:
        # "um 8" for "ab 8 Uhr"; but the end of a range is not when something is.
        return not claim.other_end if not given else not stated and given == {"from"}
    # "bis zu 14 Tage" is no other promise than "14 Tage lang", but is for how long a job takes.
    is_span = fact.value.kind is Kind.MEASURE and "duration" not in names(fact.subject)
    return stated == {"until"} and not given and is_span and not fact.forbids


def _deadlines_agree(claim: Claim, fact: Claim) -> bool:
    if claim.is_afterwards:
        return False
    # "Wer weniger als 24 Stunden vorher absagt, …" tells what missing it costs.
    is_short = claim.said(Aspect.BOUND) == {"below"} or claim.said(Aspect.WITHIN)
    if is_short and (claim.is_hypothetical or claim.beside):
        return True
    return _notice(claim) == _notice(fact)


def _notice(claim: Claim) -> set[str]:
    is_capped = claim.said(Aspect.BOUND) == {"until"} or claim.said(Aspect.WITHIN)
    return claim.said(Aspect.LEAD) or {"most" if is_capped else "least"}


def _precisions_agree(claim: Claim, fact: Claim) -> bool:
    stated, given = claim.said(Aspect.PRECISION), fact.said(Aspect.PRECISION)
    # A duration may be hedged. A price may not.
    return stated == given or (not given and fact.value.kind is not Kind.MONEY)


def _taxes_agree(claim: Claim, fact: Claim) -> bool:
    return ("net" in claim.said(Aspect.TAX)) == ("net" in fact.said(Aspect.TAX))


def _extras_agree(claim: Claim, fact: Claim, own: Facts) -> bool:
    included, excluded = fact.said(Aspect.INCLUDING), fact.said(Aspect.EXCLUDING)
    if any(holds(excluded, word) for word in claim.said(Aspect.INCLUDING)):
        return False
    stated = claim.said(Aspect.EXCLUDING)
    if any(holds(included, word) for word in stated):
        return False
    # What comes on top may be named in another language, so any mention of an extra will do.
    return bool(stated) == bool(excluded) or _only_lacks(excluded, own)


def _only_lacks(excluded: set[str], own: Facts) -> bool:
    """ "ohne Auswuchten" describes the item; leaving it out does not change its price."""
    return bool(excluded) and not any("excluding" in word for word in own.words)


def _rates_agree(claim: Claim, fact: Claim, own: Facts) -> bool:
    stated, given = claim.said(Aspect.PER), fact.said(Aspect.PER)
    if not stated:
        return fact.value.kind is not Kind.MONEY or all(_implies(claim, per) for per in given)
    item = names(own.name)
    if not given:
        return all(holds(item or names(own.words), per) and per not in PERIODS for per in stated)
    if any(holds(given, per) for per in stated):
        return True
    # "pro Zündkerze" for "pro Stück", and "pro Impfung" for "je Dosis"
    by_piece = {"piece"} in (given, stated) or all(holds(item, per) for per in stated)
    return by_piece and (given | stated).isdisjoint(_MORE_THAN_A_PIECE)


def _implies(claim: Claim, per: str) -> bool:
    """ "Eine Sitzung kostet …" needs no "pro". "Alle Sitzungen kosten …" is another price."""
    words = {word.folded for word in claim.clause}
    # "drei Dosen zu je 92 €"
    apiece = any("per" in word for word in claim.clause) or words & listed("each")
    if apiece and per not in _MORE_THAN_A_PIECE and not words & listed("several"):
        return True
    counted = any(c.value.kind is Kind.BARE and c.value.amount > 1 for c in claim.beside)
    # "alle vier Räder" does not make one season several.
    several = (counted or words & listed("several")) and per not in {"season", *PERIODS}
    if several or (words & listed("whole") and per not in _WHOLES):
        return False
    single = {other.value.unit for other in claim.beside if other.value.amount == 1}
    named = [word for word in claim.clause + claim.subject if word.folded not in listed("plurals")]
    return per in single or holds(meanings(named) | {name_of(w) for w in named if "unit" in w}, per)
