"""Words a row as an answer: the item, the value that was asked for, its unit and conditions.

Every word is the source's own, so an answer needs no translation.
"""

from collections.abc import Sequence
from dataclasses import replace

from skills.knowledge.search.columns import is_price, is_remark, is_self_evident, is_unit, prices_of
from skills.knowledge.search.expand import PART
from skills.knowledge.search.items import RowItem, heading_of
from skills.knowledge.search.prose import TermWeights
from skills.knowledge.search.segments import LONGEST_EXCERPT, LONGEST_RULE
from skills.knowledge.search.terms import Aspect, keys_of
from skills.knowledge.sources.cells import Cell, is_column
from skills.knowledge.types import Match
from skills.language.vocabulary import any_listed
from skills.language.words import shorten, words_of


def row_match(item: RowItem, label: str, term_weights: TermWeights) -> Match:
    answer = shorten(_subject(item, term_weights) + _line(item, term_weights), LONGEST_EXCERPT)
    return Match(item.row, answer, label)


def table_match(items: Sequence[RowItem], term_weights: TermWeights) -> Match:
    """Return the rows of the first item's table as one match, such as a week's opening hours."""
    first = items[0].row
    table = [one for one in items if (one.row.source, one.row.title) == (first.source, first.title)]
    lines = [_line(item, term_weights) for item in table]
    passage = replace(first, text="\n".join(lines), cells=())
    return Match(passage, passage.text[:LONGEST_RULE], heading_of(first))


def label_among(item: RowItem, items: Sequence[RowItem]) -> str:
    """Return the item's name, with just enough detail to tell it from items of the same name."""
    namesakes = [other for other in items if other.name == item.name and other is not item]
    parts = [cell[1] for cell in item.traits if any(cell not in one.traits for one in namesakes)]
    if any(other.traits == item.traits for other in namesakes):
        parts.append(heading_of(item.row) or item.row.source)
    return ", ".join((item.name, *parts))


def cells_for(aspect: Aspect, item: RowItem, term_weights: TermWeights) -> list[Cell]:
    """Return the row's values for the aspect, in the columns that the question names if any."""
    values = _values(item)
    if aspect is not Aspect.PRICE:
        cells = [cell for cell in values if aspect in keys_of(" ".join(cell))]
        cells = [cell for cell in cells if not is_remark(cell[0])] or cells
        return _named(cells, item, term_weights) or cells
    prices = prices_of(item.row)
    others = [cell for cell in values if is_price(cell, item.row)]
    if named := _named(others, item, term_weights):
        return [cell for cell in named if cell in prices] or named
    if any(is_price(cell, item.row) for cell in item.row.cells):
        return prices
    return [cell for cell in values if aspect in keys_of(cell[1])]


def _line(item: RowItem, term_weights: TermWeights) -> str:
    aspects, values, prices = term_weights.query.aspects, _values(item), prices_of(item.row)
    asked = [cell for one in sorted(aspects) for cell in cells_for(one, item, term_weights)]
    traits = [cell for cell in item.traits if _own_terms(cell[1], item, term_weights)]
    values = [cell for cell in values if cell not in traits]
    units = [cell for cell in values if is_unit(cell)]
    facts = [cell for cell in values if not (is_remark(cell[0]) or cell in units)]
    asked = asked or _named(facts, item, term_weights) or prices or facts or values
    is_priced = any(is_price(cell, item.row) for cell in asked)
    unit = "".join(map(_unit, units)) if is_priced else ""

    def is_condition(cell: Cell) -> bool:
        if is_price(cell, item.row):
            # The other cells of a matrix are other people's prices, but a deposit comes on top.
            return not aspects or (is_priced and cell not in prices)
        return not aspects or is_remark(cell[0]) or keys_of(cell[0]).isdisjoint(Aspect)

    rest = [cell for cell in values if cell not in (*asked, *units) and is_condition(cell)]
    name = ", ".join((item.name, *(value for _, value in traits)))
    said = ", ".join(_labelled(cell) + unit for cell in dict.fromkeys(asked))
    is_labelled = bool(asked) and _labelled(asked[0]) != asked[0][1]
    line = (", " if is_labelled else ": ").join(filter(None, (name, said)))
    return f"{line} ({', '.join(map(_labelled, rest))})" if rest else line


def _subject(item: RowItem, term_weights: TermWeights) -> str:
    """Return the row's heading as a lead-in, if the question names it and the row does not."""
    heading = heading_of(item.row)
    own = _own_terms(heading, item, term_weights) - _own_terms(item.row.text, item, term_weights)
    return f"{heading} – " if own else ""


def _values(item: RowItem) -> list[Cell]:
    return [
        (header, value)
        for header, value in item.row.cells
        if value not in ("", item.name) and not is_column(header, "search_number_columns")
    ]


def _named(cells: list[Cell], item: RowItem, term_weights: TermWeights) -> list[Cell]:
    """Return the cells whose headers have the most of the question's words, if any has one."""
    counts = [len(_own_terms(header, item, term_weights)) for header, _ in cells]
    return [cell for cell, count in zip(cells, counts, strict=True) if count == max(counts) > 0]


def _own_terms(text: str, item: RowItem, term_weights: TermWeights) -> set[str]:
    """Return the question's terms that the text has and the item's name lacks."""
    here, in_name = (term_weights.terms_held_by(keys_of(one)) for one in (text, item.name))
    return {
        term.stem
        for (term, strength), (_, named) in zip(here, in_name, strict=True)
        if strength >= PART and strength > named
    }


def _labelled(cell: Cell) -> str:
    header, value = cell
    return f"{header}: {value}" if header and not is_self_evident(header) else value


def _unit(cell: Cell) -> str:
    return f" {cell[1]}" if any_listed(words_of(cell[1])[:1], "search_per") else f" / {cell[1]}"
