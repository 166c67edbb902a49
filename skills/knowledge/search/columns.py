"""What a row's cells hold: its prices, its unit, and the values that a question asks for."""

from enum import IntEnum

from skills.knowledge.search.terms import MONEY, Aspect, is_day, keys_of, shows
from skills.knowledge.sources.cells import Cell, is_amount, is_column, is_value, mentions
from skills.knowledge.types import Passage
from skills.language.vocabulary import any_listed
from skills.language.words import words_of

_LONGEST_VALUE = 4


class _Rank(IntEnum):
    """How likely a column's amount is the price of the item itself."""

    PRICE = 0
    OTHER = 1
    BUYING = 2
    EXTRA = 3


def prices_of(row: Passage) -> list[Cell]:
    """Return the cells with the item's own price, which a deposit or a sum never is.

    If the table has a column for the price and the row leaves it empty, there are none.
    """
    cells = [cell for cell in row.cells if is_price(cell, row)]
    best = min((_rank(header) for header, _ in cells), default=_Rank.EXTRA)
    return [cell for cell in cells if cell[1] and _rank(cell[0]) == best != _Rank.EXTRA]


def is_price(cell: Cell, row: Passage) -> bool:
    """Whether the cell gives an amount to pay, or is the place for one."""
    header, value = cell
    if is_remark(header) or is_column(header, "search_name_columns"):
        return False
    if not value:
        return _rank(header) is _Rank.PRICE or Aspect.PRICE in keys_of(header)
    if Aspect.PRICE in keys_of(header) or MONEY.search(value) or _rank(header) is _Rank.PRICE:
        return cell != row.cells[0] or is_value(value)
    if Aspect.PRICE in keys_of(value) or any_listed(words_of(value), "search_on_request"):
        return cell != row.cells[0] and len(value.split()) <= _LONGEST_VALUE
    if not keys_of(header).isdisjoint(Aspect) or cell == row.cells[0]:
        return False
    # A bare figure, if nothing else says what the table's figures are.
    is_bare = value.isdecimal() and (
        len(row.cells) == 2 if not header else Aspect.PRICE in keys_of(row.title)
    )
    is_bare &= not mentions(header, "search_measures") or any(map(str.isdigit, header))
    is_alone = not any(MONEY.search(other) for _, other in row.cells)
    return is_alone and (is_amount(value) or is_bare)


def sizes_of(row: Passage) -> list[Cell]:
    """Return the cells that say how much of the item is meant: "0,5 l", "ab 10", "Kiste"."""
    return [
        cell
        for cell in row.cells
        if (cell[1] and is_unit(cell))
        or (
            is_value(cell[1])
            and not is_remark(cell[0])
            and not is_price(cell, row)
            and keys_of(" ".join(cell)).isdisjoint({Aspect.HOURS, Aspect.PHONE})
            and Aspect.DURATION not in keys_of(cell[0])
        )
    ]


def times_of(row: Passage) -> list[Cell]:
    """Return the cells that say when the item takes place."""
    return [
        cell
        for cell in row.cells
        if cell[1]
        and not is_price(cell, row)
        and (
            is_column(cell[0], "search_time_columns")
            or shows(Aspect.HOURS, cell[1])
            or any(map(is_day, keys_of(cell[1])))
        )
    ]


def is_on_request(value: str) -> bool:
    """Whether the cell says no more than "nach Vereinbarung"."""
    return any_listed(words_of(value)[1:], "search_on_request") and len(value.split()) == 2


def is_buying_price(header: str) -> bool:
    return _rank(header) is _Rank.BUYING


def is_extra(header: str) -> bool:
    return _rank(header) is _Rank.EXTRA


def is_remark(header: str) -> bool:
    return any(is_column(header, f"search_{kind}_columns") for kind in ("note", "unit", "number"))


def is_unit(cell: Cell) -> bool:
    header, value = cell
    is_rate = any_listed(words_of(value)[:1], "search_per") and len(value.split()) <= _LONGEST_VALUE
    return is_column(header, "search_unit_columns") or (is_rate and not MONEY.search(value))


def is_self_evident(header: str) -> bool:
    """Whether a value needs no label, as under "Preis" or "Hinweis"."""
    return is_remark(header) or is_column(header, "search_plain_columns")


def _rank(header: str) -> _Rank:
    if mentions(header, "search_extra_columns") or is_column(header, "search_sum_columns"):
        return _Rank.EXTRA
    if mentions(header, "search_buying_columns"):
        return _Rank.BUYING
    is_price = mentions(header, "search_price_columns") and not mentions(header, "search_net")
    return _Rank.PRICE if is_price else _Rank.OTHER
