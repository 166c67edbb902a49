"""Whether a value that the source gives is also stated as the source states it."""

from skills.knowledge.oracle.claims import Claim
from skills.knowledge.oracle.facts import Facts
from skills.knowledge.oracle.items import holds, names
from skills.knowledge.oracle.qualifiers import Aspect
from skills.knowledge.oracle.values import PERIODS, UNITS, Kind, same
from skills.knowledge.verdict import Failure

_MOMENTS = (Kind.CLOCK, Kind.DATE)
_MORE_THAN_A_PIECE = {"set", "pair", "axle", "side", "vehicle", "season", "pack", *UNITS}


def difference(claim: Claim, fact: Claim, own: Facts, drafted: set[str]) -> Failure | None:
    """`drafted` holds the names of all the draft's words."""
    if claim.negated != fact.negated or _is_closed_instead(claim, fact):
        return Failure.NEGATED
    if claim.other_end and fact.other_end and not same(claim.other_end, fact.other_end):
        return Failure.QUALIFIER
    if fact.is_name:
        return None
    agree = _bounds_agree(claim, fact) and _precisions_agree(claim, fact)
    if claim.value.kind is Kind.MONEY and claim.value.amount:
        agree = agree and _taxes_agree(claim, fact) and _extras_agree(claim, fact, own)
    return None if agree and _rates_agree(claim, fact, own, drafted) else Failure.QUALIFIER


def _is_closed_instead(claim: Claim, fact: Claim) -> bool:
    if claim.value.kind is Kind.DATE:
        return fact.closed and claim.open and not claim.closed
    return claim.value.kind is Kind.CLOCK and claim.closed != fact.closed


def _bounds_agree(claim: Claim, fact: Claim) -> bool:
    stated, given = claim.said(Aspect.BOUND), fact.said(Aspect.BOUND)
    if stated == given or fact.is_deadline:
        return True
    if fact.value.kind in _MOMENTS:
        # "um 8" for "ab 8 Uhr"; but the end of a range is not when something is.
        return not claim.other_end if not given else not stated and given == {"from"}
    # "bis zu 14 Tage" is no other promise than "14 Tage lang".
    return stated == {"until"} and not given and fact.value.kind is Kind.MEASURE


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


def _rates_agree(claim: Claim, fact: Claim, own: Facts, drafted: set[str]) -> bool:
    stated, given = claim.said(Aspect.PER), fact.said(Aspect.PER)
    if not stated:
        # "Eine Sitzung kostet …" needs no "pro".
        implied = all(holds(drafted, per) and "total" not in drafted for per in given)
        return implied or fact.value.kind is not Kind.MONEY
    item = names(own.name)
    if not given:
        return all(holds(item or names(own.words), per) and per not in PERIODS for per in stated)
    if any(holds(given, per) for per in stated):
        return True
    # "pro Zündkerze" for "pro Stück"
    return given == {"piece"} and stated.isdisjoint(_MORE_THAN_A_PIECE)
