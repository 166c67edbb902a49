"""What a passage gives. A row's value takes its unit and qualifiers from all around it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from skills.knowledge.oracle.qualifiers import LOWER, Qualifier, QualifierKind, is_naming, name_of
from skills.knowledge.oracle.statements import StatedText, Statement, read
from skills.knowledge.oracle.tokens import OracleToken
from skills.knowledge.oracle.values import CURRENCIES, PERIODS, ValueKind, same
from skills.knowledge.types import Passage


@dataclass(frozen=True, slots=True)
class Facts:
    passage: Passage
    claims: list[Statement]
    name: list[OracleToken]
    """The words that name a row's item. A paragraph has none."""
    words: list[OracleToken]
    title: list[OracleToken]


@lru_cache(maxsize=256)
def facts_of(passage: Passage) -> Facts:
    """The result is shared, so nothing may change it."""
    title = _label(passage.title)
    if passage.cells:
        claims, name, words = _row(passage, title)
    else:
        body = read(passage.text)
        claims, name, words = body.claims, [], body.words
    # A heading may be any sentence, whose little words say nothing of the prices below it.
    titled = {pair for pair in title.loose if passage.cells or pair[0] is QualifierKind.TAX}
    titled -= {(QualifierKind.BOUND, "from"), (QualifierKind.BOUND, "until")}
    closed = any("closed" in word for word in title.words)
    for claim in claims:
        claim.days = claim.days or title.days
        claim.closed |= closed and claim.value.kind is ValueKind.DATE
        if claim.value.kind is ValueKind.MONEY:
            claim.take(titled)
    return Facts(passage, claims + title.claims, name, words + title.words, title.words)


@lru_cache(maxsize=256)
def _label(text: str) -> StatedText:
    """A title or a header, which many passages share."""
    label = read(text)
    for claim in label.claims:
        claim.is_name = True
    return label


def _row(
    passage: Passage, title: StatedText
) -> tuple[list[Statement], list[OracleToken], list[OracleToken]]:
    claims: list[Statement] = []
    name: list[OracleToken] = []
    words: list[OracleToken] = []
    shared: set[Qualifier] = set()
    days: frozenset[int] = frozenset()
    for heading, text in passage.cells:
        header = _label(heading)
        if not text and not header.claims:
            continue
        cell = read(text, unit=_unit(header, title))
        names = not name and not _qualifiers(cell) - cell.loose and _is_text(cell, header)
        name = name or (list(filter(is_naming, cell.words)) if names else [])
        for claim in cell.claims:
            _under_header(claim, header)
            claim.is_name = names and claim.value.kind not in (ValueKind.MONEY, ValueKind.PHONE)
        shared |= _for_the_row(header, cell, f"{text} {heading}")
        days |= frozenset() if cell.claims else cell.days
        claims += cell.claims + [
            replace(own, qualifiers=set(own.qualifiers)) for own in header.claims
        ]
        words += cell.words + (header.words if text else [])
    for claim in claims:
        claim.days = claim.days or days
        if claim.value.kind is ValueKind.MONEY:
            claim.take(shared)
    return claims, name, words


def _is_text(cell: StatedText, header: StatedText) -> bool:
    timed = cell.days or header.days or any(c.value.kind is ValueKind.CLOCK for c in cell.claims)
    return not timed and any(map(is_naming, cell.words))


def _under_header(claim: Statement, header: StatedText) -> None:
    claim.take(_qualifiers(header))
    claim.subject = claim.subject + list(filter(is_naming, header.words))
    claim.days = claim.days or header.days


def _for_the_row(header: StatedText, cell: StatedText, together: str) -> set[Qualifier]:
    """What one cell says of the prices in the others."""
    if cell.claims or not cell.words:
        return cell.loose
    # "zzgl." under "MwSt."
    if any("tax" in word for word in header.words):
        return read(together).loose
    bare = len(cell.words) == 1
    if bare and any("per_header" in word for word in header.words):
        return {(QualifierKind.PER, name_of(cell.words[0]))}
    rates = {
        pair for pair in cell.loose if pair[0] is QualifierKind.PER and "rate" in cell.words[0]
    }
    # "wöchentlich" in a column of its own says how often, and "öffnet" bounds no price.
    others = {pair for pair in cell.loose - rates if pair[0] is not QualifierKind.BOUND}
    return _qualifiers(cell) if bare and not rates else others


def _qualifiers(label: StatedText) -> set[Qualifier]:
    """Of a header or a title, where "ab" and "ca." have no value after them."""
    if label.claims:
        return label.loose
    marks = {
        "from": QualifierKind.BOUND,
        "until": QualifierKind.BOUND,
        "about": QualifierKind.PRECISION,
    }
    return label.loose | {(marks[tag], tag) for word in label.words for tag in marks if tag in word}


def _unit(header: StatedText, title: StatedText) -> str:
    per = {what for aspect, what in header.loose if aspect is QualifierKind.PER}
    units = [word.tags["unit"] for word in header.words if "unit" in word and not header.claims]
    if unit := next((unit for unit in units if unit not in per), ""):
        return str(unit)
    if header.days or any(word.any("oclock", "open") for word in header.words):
        return ValueKind.CLOCK
    if any("price_header" in word for word in header.words):
        return next(
            (w.tags["unit"] for w in title.words if w.tags.get("unit") in CURRENCIES), "eur"
        )
    return ""


def keeps_conditions(claim: Statement, fact: Statement, own: Facts, draft: StatedText) -> bool:
    if fact.value.kind is not ValueKind.MONEY:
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


def is_other_side(claim: Statement, own: Facts) -> bool:
    """ "Unter 60" with the price of those to whom "ab 60" does not apply."""
    prices = [other.value for other in claim.beside if other.value.kind is ValueKind.MONEY]
    return bool(prices) and any(
        _side(claim) not in ("", _side(limit)) and not any(same(p, price.value) for p in prices)
        for price, limit in _priced_limits(claim, own)
    )


def _priced_limits(stated: Statement, own: Facts) -> Iterator[tuple[Statement, Statement]]:
    """The source's limits with this figure, each with the price that it governs."""
    for price in own.claims:
        if price.value.kind is ValueKind.MONEY:
            limits = filter(_side, price.beside)
            yield from ((price, limit) for limit in limits if same(stated.value, limit.value))


def _is_allowance(claim: Statement) -> bool:
    """A limit, or an amount such as "100 km inklusive"."""
    is_amount = claim.value.kind is ValueKind.MEASURE and claim.value.unit not in PERIODS
    return is_amount or bool(_side(claim))


def _side(claim: Statement) -> str:
    bounds = claim.said(QualifierKind.BOUND) | claim.said(QualifierKind.WITHIN)
    if not bounds or claim.value.kind not in (ValueKind.MEASURE, ValueKind.BARE):
        return ""
    return "lower" if bounds & LOWER else "upper"
