"""The facts of a passage, and the check that a draft keeps the conditions of a price.

A fact is a statement of the source. A row's value takes its unit and qualifiers from its header,
the title and the other cells.
"""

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
    """The statements that one passage makes, with its words."""

    passage: Passage
    statements: list[Statement]
    name: list[OracleToken]
    """The words that name a row's item. A paragraph has none."""
    words: list[OracleToken]
    title: list[OracleToken]


@lru_cache(maxsize=256)
def facts_of(passage: Passage) -> Facts:
    """Return the facts of a passage. The result is cached, so callers must not change it."""
    title = _read_label(passage.title)
    if passage.cells:
        statements, name, words = _read_row(passage, title)
    else:
        body = read(passage.text)
        statements, name, words = body.statements, [], body.words
    # A heading may be any sentence, whose function words say nothing of the prices below it.
    titled = {pair for pair in title.loose if passage.cells or pair[0] is QualifierKind.TAX}
    titled -= {(QualifierKind.BOUND, "from"), (QualifierKind.BOUND, "until")}
    closed = any("closed" in word for word in title.words)
    for statement in statements:
        statement.days = statement.days or title.days
        statement.closed |= closed and statement.value.kind is ValueKind.DATE
        if statement.value.kind is ValueKind.MONEY:
            statement.take(titled)
    return Facts(passage, statements + title.statements, name, words + title.words, title.words)


@lru_cache(maxsize=256)
def _read_label(text: str) -> StatedText:
    """Read a title or a header. It is cached, since many passages share one."""
    label = read(text)
    for statement in label.statements:
        statement.is_name = True
    return label


def _read_row(
    passage: Passage, title: StatedText
) -> tuple[list[Statement], list[OracleToken], list[OracleToken]]:
    statements: list[Statement] = []
    name: list[OracleToken] = []
    words: list[OracleToken] = []
    shared: set[Qualifier] = set()
    days: frozenset[int] = frozenset()
    for heading, text in passage.cells:
        header = _read_label(heading)
        if not text and not header.statements:
            continue
        cell = read(text, unit=_unit(header, title))
        names = not name and not _qualifiers(cell) - cell.loose and _is_text(cell, header)
        name = name or (list(filter(is_naming, cell.words)) if names else [])
        for statement in cell.statements:
            _apply_header(statement, header)
            statement.is_name = names and statement.value.kind not in (
                ValueKind.MONEY,
                ValueKind.PHONE,
            )
        shared |= _row_qualifiers(header, cell, f"{text} {heading}")
        days |= frozenset() if cell.statements else cell.days
        statements += cell.statements + [
            replace(own, qualifiers=set(own.qualifiers)) for own in header.statements
        ]
        words += cell.words + (header.words if text else [])
    for statement in statements:
        statement.days = statement.days or days
        if statement.value.kind is ValueKind.MONEY:
            statement.take(shared)
    return statements, name, words


def _is_text(cell: StatedText, header: StatedText) -> bool:
    timed = (
        cell.days or header.days or any(s.value.kind is ValueKind.CLOCK for s in cell.statements)
    )
    return not timed and any(map(is_naming, cell.words))


def _apply_header(statement: Statement, header: StatedText) -> None:
    statement.take(_qualifiers(header))
    statement.subject = statement.subject + list(filter(is_naming, header.words))
    statement.days = statement.days or header.days


def _row_qualifiers(header: StatedText, cell: StatedText, together: str) -> set[Qualifier]:
    """Return the qualifiers that one cell adds to the prices in the row's other cells."""
    if cell.statements or not cell.words:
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
    """Return the qualifiers of a header or a title, where "ab" and "ca." precede no value."""
    if label.statements:
        return label.loose
    marks = {
        "from": QualifierKind.BOUND,
        "until": QualifierKind.BOUND,
        "about": QualifierKind.PRECISION,
    }
    return label.loose | {(marks[tag], tag) for word in label.words for tag in marks if tag in word}


def _unit(header: StatedText, title: StatedText) -> str:
    per = {what for kind, what in header.loose if kind is QualifierKind.PER}
    units = [word.tags["unit"] for word in header.words if "unit" in word and not header.statements]
    if unit := next((unit for unit in units if unit not in per), ""):
        return str(unit)
    if header.days or any(word.any("oclock", "open") for word in header.words):
        return ValueKind.CLOCK
    if any("price_header" in word for word in header.words):
        return next(
            (w.tags["unit"] for w in title.words if w.tags.get("unit") in CURRENCIES), "eur"
        )
    return ""


def keeps_conditions(statement: Statement, fact: Statement, own: Facts, draft: StatedText) -> bool:
    """Whether the draft keeps the limits that the source attaches to a price."""
    if fact.value.kind is not ValueKind.MONEY:
        return True
    # A limit elsewhere in the passage may be left out, unless the draft generalises.
    generalises = any("universal" in word for word in draft.words)
    limits = (
        filter(_is_allowance, own.statements) if generalises else filter(_limit_side, fact.beside)
    )
    for limit in limits:
        if not any(same(stated.value, limit.value) for stated in draft.statements):
            return False
    return not any(
        _limit_side(stated) in ("", _limit_side(limit)) and not same(price.value, fact.value)
        for stated in statement.beside
        for price, limit in _priced_limits(stated, own)
    )


def is_other_side(statement: Statement, own: Facts) -> bool:
    """Whether the statement is the opposite of a limit in the source, with a different price.

    An example is "unter 60" with the price for those to whom "ab 60" does not apply.
    """
    prices = [other.value for other in statement.beside if other.value.kind is ValueKind.MONEY]
    return bool(prices) and any(
        _limit_side(statement) not in ("", _limit_side(limit))
        and not any(same(p, price.value) for p in prices)
        for price, limit in _priced_limits(statement, own)
    )


def _priced_limits(stated: Statement, own: Facts) -> Iterator[tuple[Statement, Statement]]:
    """Yield (price, limit) for each of the source's limits with the stated figure."""
    for price in own.statements:
        if price.value.kind is ValueKind.MONEY:
            limits = filter(_limit_side, price.beside)
            yield from ((price, limit) for limit in limits if same(stated.value, limit.value))


def _is_allowance(statement: Statement) -> bool:
    """Whether the statement is a limit, or an amount such as "100 km inklusive"."""
    is_amount = statement.value.kind is ValueKind.MEASURE and statement.value.unit not in PERIODS
    return is_amount or bool(_limit_side(statement))


def _limit_side(statement: Statement) -> str:
    """Return "lower" or "upper" if the statement is a limit, or else ""."""
    bounds = statement.said(QualifierKind.BOUND) | statement.said(QualifierKind.WITHIN)
    if not bounds or statement.value.kind not in (ValueKind.MEASURE, ValueKind.BARE):
        return ""
    return "lower" if bounds & LOWER else "upper"
