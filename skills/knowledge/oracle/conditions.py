"""The limits within which a price holds: "ab 60 Jahren", "im Umkreis von 10 km"."""

from collections.abc import Iterator

from skills.knowledge.oracle.claims import Claim, Statement
from skills.knowledge.oracle.facts import Facts
from skills.knowledge.oracle.qualifiers import LOWER, Aspect
from skills.knowledge.oracle.values import PERIODS, Kind, same


def keeps_conditions(claim: Claim, fact: Claim, own: Facts, draft: Statement) -> bool:
    if fact.value.kind is not Kind.MONEY:
        return True
    # A limit elsewhere in the passage may be left out, but not talked away.
    sweeping = any("universal" in word for word in draft.words)
    limits = filter(_is_allowance, own.claims) if sweeping else filter(_side, fact.beside)
    for limit in limits:
        if not any(same(stated.value, limit.value) for stated in draft.claims):
            return False
    return not any(
        _side(stated) in ("", _side(limit)) and not same(price.value, fact.value)
        for stated in claim.beside
        for price, limit in _priced_limits(stated, own)
    )


def is_other_side(claim: Claim, own: Facts) -> bool:
    """ "Unter 60" with the price of those to whom "ab 60" does not apply."""
    prices = [other.value for other in claim.beside if other.value.kind is Kind.MONEY]
    return bool(prices) and any(
        _side(claim) not in ("", _side(limit)) and not any(same(p, price.value) for p in prices)
        for price, limit in _priced_limits(claim, own)
    )


def _priced_limits(stated: Claim, own: Facts) -> Iterator[tuple[Claim, Claim]]:
    """The source's limits with this figure, each with the price that it governs."""
    for price in own.claims:
        if price.value.kind is Kind.MONEY:
            limits = filter(_side, price.beside)
            yield from ((price, limit) for limit in limits if same(stated.value, limit.value))


def _is_allowance(claim: Claim) -> bool:
    """A limit, or an amount such as "100 km inklusive"."""
    is_amount = claim.value.kind is Kind.MEASURE and claim.value.unit not in PERIODS
    return is_amount or bool(_side(claim))


def _side(claim: Claim) -> str:
    bounds = claim.said(Aspect.BOUND) | claim.said(Aspect.WITHIN)
    if not bounds or claim.value.kind not in (Kind.MEASURE, Kind.BARE):
        return ""
    return "lower" if bounds & LOWER else "upper"
