"""Whether two places speak of one item, and whether they agree on it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from skills.core.text import fold, words_of
from skills.knowledge.search.items import Item, heading_of, is_remark
from skills.knowledge.search.wording import MONEY, Aspect, aspect_at, keys_of, stem, stems_of, tells
from skills.knowledge.sources.rows import is_value

_FIGURE = re.compile(r"\d+(?:[.,:]\d+)*")
_DECIMALS = re.compile(r"(.*?)(?:[.,:](\d\d?))?")


def by_item(items: Sequence[Item]) -> list[list[Item]]:
    groups: list[list[Item]] = []
    for item in items:
        if group := next((g for g in groups if all(_is_same(item, one) for one in g)), None):
            group.append(item)
        else:
            groups.append([item])
    return groups


def rows_disagree(one: Item, other: Item) -> bool:
    ours, theirs = _values(one), _values(other)
    return any(_differ(ours[kind], theirs[kind]) for kind in ours.keys() & theirs.keys())


def contradicts(sentence: str, item: Item) -> bool:
    """Only a sentence that gives one price, and speaks of this item and no other thing."""
    amounts = [_number(found[1] or found[2]) for found in MONEY.finditer(sentence)]
    prices = _values(item).get(Aspect.PRICE)
    if len(amounts) != 1 or not prices or amounts[0] in prices:
        return False
    words = words_of(MONEY.sub(" ", sentence))
    nouns = {
        stem(word.folded)
        for word in words
        if tells(word) and not word.text[0].islower() and not aspect_at([word])[0]
    }
    return item.core <= keys_of(sentence) and nouns <= keys_of(item.row.text)


def sentences_disagree(one: str, other: str) -> bool:
    """The same words around different figures."""
    ours, theirs = (stems_of(_FIGURE.sub(" ", sentence)) for sentence in (one, other))
    has_value = not keys_of(one).isdisjoint(Aspect)
    return has_value and ours == theirs and _differ(_figures(one), _figures(other))


def _is_same(one: Item, other: Item) -> bool:
    if stems_of(one.name) != stems_of(other.name):
        return stems_of(one.label) == stems_of(other.label)
    if one.row.source == other.row.source and heading_of(one.row) != heading_of(other.row):
        return False
    theirs = dict(other.traits)
    return all(fold(theirs.get(header, value)) == fold(value) for header, value in one.traits)


def _values(item: Item) -> dict[str, set[Decimal | str]]:
    """By aspect, since two files seldom have the same headers; else by header."""
    values: defaultdict[str, set[Decimal | str]] = defaultdict(set)
    for header, value in item.row.cells:
        if value == item.name or (header, value) in item.traits:
            continue
        aspects = sorted(keys_of(header).intersection(Aspect))
        if not aspects and len(value.split()) <= 4:
            aspects = sorted(keys_of(value).intersection(Aspect))
        if aspects:
            values[aspects[0]] |= _figures(value) or {fold(value)}
        elif is_value(value) and not is_remark(header):
            values[fold(header)] |= _figures(value)
    return values


def _differ(ours: set[Decimal | str], theirs: set[Decimal | str]) -> bool:
    """One place may give more, such as the net price beside the gross."""
    return not (ours <= theirs or theirs <= ours)


def _figures(text: str) -> set[Decimal | str]:
    if keys_of(text) & {Aspect.PHONE} and not MONEY.search(text):
        return {re.sub(r"\D", "", text)}
    return set(map(_number, _FIGURE.findall(text)))


def _number(figure: str) -> Decimal:
    """`1.299,00`, `1,299.00` and `1299` are one."""
    found = _DECIMALS.fullmatch(figure.rstrip(".,"))
    assert found
    whole = re.sub(r"\D", "", found[1])
    return Decimal(f"{whole}.{found[2] or 0}")
