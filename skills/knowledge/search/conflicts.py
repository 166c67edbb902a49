"""Tells which rows describe one item, and whether two places give different values for it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from skills.knowledge.search.columns import is_extra, is_remark, sizes_of
from skills.knowledge.search.items import RowItem, heading_of
from skills.knowledge.search.terms import (
    MONEY,
    Aspect,
    aspect_at,
    is_keyword,
    keys_of,
    stem,
    stems_of,
)
from skills.knowledge.sources.cells import Cell, is_value
from skills.language.numbers import read_digits
from skills.language.words import fold, words_of

_FIGURE = re.compile(r"\d+(?:[.,:]\d+)*")


def by_item(items: Sequence[RowItem]) -> list[list[RowItem]]:
    """Group the rows that describe the same item."""
    groups: list[list[RowItem]] = []
    for item in items:
        if group := next((g for g in groups if all(_is_same(item, one) for one in g)), None):
            group.append(item)
        else:
            groups.append([item])
    return groups


def rows_disagree(one: RowItem, other: RowItem) -> bool:
    ours, theirs = _values(one), _values(other)
    return any(_differ(ours[kind], theirs[kind]) for kind in ours.keys() & theirs.keys())


def contradicts(sentence: str, item: RowItem) -> bool:
    """Whether the sentence gives another price than the row does.

    Only a sentence with exactly one price counts, and it must name this item and nothing else.
    """
    amounts = [_number(found[1] or found[2]) for found in MONEY.finditer(sentence)]
    prices = _values(item).get(Aspect.PRICE)
    if len(amounts) != 1 or not prices or amounts[0] in prices:
        return False
    words = words_of(MONEY.sub(" ", sentence))
    nouns = {
        stem(word.folded)
        for word in words
        if is_keyword(word) and not word.text[0].islower() and not aspect_at([word])[0]
    }
    return item.core <= keys_of(sentence) and nouns <= keys_of(item.row.text)


def sentences_disagree(one: str, other: str) -> bool:
    """Whether the sentences have the same words but different figures."""
    ours, theirs = (stems_of(_FIGURE.sub(" ", sentence)) for sentence in (one, other))
    has_value = not keys_of(one).isdisjoint(Aspect)
    return has_value and ours == theirs and _differ(_figures(one), _figures(other))


def _is_same(one: RowItem, other: RowItem) -> bool:
    if stems_of(one.name) != stems_of(other.name):
        return stems_of(one.label) == stems_of(other.label)
    if one.row.source == other.row.source and _context(one) != _context(other):
        return False
    theirs = dict(other.traits)
    return all(fold(theirs.get(header, value)) == fold(value) for header, value in one.traits)


def _context(item: RowItem) -> tuple[str, str, list[Cell]]:
    """Return what tells two rows of one name apart within a file, such as a size or a number."""
    return heading_of(item.row), item.name_header, sizes_of(item.row)


def _values(item: RowItem) -> dict[str, set[Fraction | str]]:
    """Return a row's values by aspect, or else by header. Two files seldom share their headers."""
    values: defaultdict[str, set[Fraction | str]] = defaultdict(set)
    for header, value in item.row.cells:
        if value in ("", item.name) or (header, value) in item.traits:
            continue
        aspects = sorted(keys_of(header).intersection(Aspect))
        if not aspects and len(value.split()) <= 4:
            aspects = sorted(keys_of(value).intersection(Aspect))
        if aspects and not is_extra(header):
            values[aspects[0]] |= _figures(value) or {fold(value)}
        elif is_value(value) and not is_remark(header):
            values[fold(header)] |= _figures(value)
    return values


def _differ(ours: set[Fraction | str], theirs: set[Fraction | str]) -> bool:
    """Whether neither set contains the other. One source may add, say, the net price."""
    return not (ours <= theirs or theirs <= ours)


def _figures(text: str) -> set[Fraction | str]:
    if keys_of(text) & {Aspect.PHONE} and not MONEY.search(text):
        return {re.sub(r"\D", "", text)}
    return set(map(_number, _FIGURE.findall(text)))


def _number(figure: str) -> Fraction | str:
    """Return a figure in comparable form.

    `1.299,00` equals `1299`, and `8:30` equals `8.30`. A date is compared by its digits.
    """
    number = read_digits(figure.replace(":", "."))
    return number.value if number else re.sub(r"\D", "", figure)
