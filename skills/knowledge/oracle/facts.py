"""What a passage gives. A row's value takes its unit and qualifiers from all around it."""

from dataclasses import dataclass, replace
from functools import lru_cache

from skills.knowledge.findings import Passage
from skills.knowledge.oracle.claims import Claim, Statement, read
from skills.knowledge.oracle.qualifiers import Aspect, Qualifier, is_naming, name_of
from skills.knowledge.oracle.tokens import Token
from skills.knowledge.oracle.values import CURRENCIES, Kind


@dataclass(frozen=True, slots=True)
class Facts:
    passage: Passage
    claims: list[Claim]
    name: list[Token]
    """The words that name a row's item. A paragraph has none."""
    words: list[Token]
    title: list[Token]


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
    titled = {pair for pair in title.loose if passage.cells or pair[0] is Aspect.TAX}
    titled -= {(Aspect.BOUND, "from"), (Aspect.BOUND, "until")}
    closed = any("closed" in word for word in title.words)
    for claim in claims:
        claim.days = claim.days or title.days
        claim.closed |= closed and claim.value.kind is Kind.DATE
        if claim.value.kind is Kind.MONEY:
            claim.take(titled)
    return Facts(passage, claims + title.claims, name, words + title.words, title.words)


@lru_cache(maxsize=256)
def _label(text: str) -> Statement:
    """A title or a header, which many passages share."""
    label = read(text)
    for claim in label.claims:
        claim.is_name = True
    return label


def _row(passage: Passage, title: Statement) -> tuple[list[Claim], list[Token], list[Token]]:
    claims: list[Claim] = []
    name: list[Token] = []
    words: list[Token] = []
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
            claim.is_name = names and claim.value.kind not in (Kind.MONEY, Kind.PHONE)
        shared |= _for_the_row(header, cell, f"{text} {heading}")
        days |= frozenset() if cell.claims else cell.days
        claims += cell.claims + [
            replace(own, qualifiers=set(own.qualifiers)) for own in header.claims
        ]
        words += cell.words + (header.words if text else [])
    for claim in claims:
        claim.days = claim.days or days
        if claim.value.kind is Kind.MONEY:
            claim.take(shared)
    return claims, name, words


def _is_text(cell: Statement, header: Statement) -> bool:
    timed = cell.days or header.days or any(c.value.kind is Kind.CLOCK for c in cell.claims)
    return not timed and any(map(is_naming, cell.words))


def _under_header(claim: Claim, header: Statement) -> None:
    claim.take(_qualifiers(header))
    claim.subject = claim.subject + list(filter(is_naming, header.words))
    claim.days = claim.days or header.days


def _for_the_row(header: Statement, cell: Statement, together: str) -> set[Qualifier]:
    """What one cell says of the prices in the others."""
    if cell.claims or not cell.words:
        return cell.loose
    # "zzgl." under "MwSt."
    if any("tax" in word for word in header.words):
        return read(together).loose
    bare = len(cell.words) == 1
    if bare and any("per_header" in word for word in header.words):
        return {(Aspect.PER, name_of(cell.words[0]))}
    rates = {pair for pair in cell.loose if pair[0] is Aspect.PER and "rate" in cell.words[0]}
    # "wöchentlich" in a column of its own says how often, and "öffnet" bounds no price.
    others = {pair for pair in cell.loose - rates if pair[0] is not Aspect.BOUND}
    return _qualifiers(cell) if bare and not rates else others


def _qualifiers(label: Statement) -> set[Qualifier]:
    """Of a header or a title, where "ab" and "ca." have no value after them."""
    if label.claims:
        return label.loose
    marks = {"from": Aspect.BOUND, "until": Aspect.BOUND, "about": Aspect.PRECISION}
    return label.loose | {(marks[tag], tag) for word in label.words for tag in marks if tag in word}


def _unit(header: Statement, title: Statement) -> str:
    per = {what for aspect, what in header.loose if aspect is Aspect.PER}
    units = [word.tags["unit"] for word in header.words if "unit" in word and not header.claims]
    if unit := next((unit for unit in units if unit not in per), ""):
        return str(unit)
    if header.days or any(word.any("oclock", "open") for word in header.words):
        return Kind.CLOCK
    if any("price_header" in word for word in header.words):
        return next(
            (w.tags["unit"] for w in title.words if w.tags.get("unit") in CURRENCIES), "eur"
        )
    return ""
