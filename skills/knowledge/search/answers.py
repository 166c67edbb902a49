"""Words a row as an answer: the item, the value that was asked for, its unit and conditions.

Every word is the source's own, so an answer needs no translation.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from skills.knowledge.search.columns import (
    is_extra,
    is_price,
    is_remark,
    is_self_evident,
    is_unit,
    prices_of,
    sizes_of,
    times_of,
)
from skills.knowledge.search.dates import ANY_DAY, BY_DATE, day_fit
from skills.knowledge.search.expand import PART
from skills.knowledge.search.items import RowItem, heading_of, is_tier
from skills.knowledge.search.prose import TermWeights
from skills.knowledge.search.segments import LONGEST_EXCERPT, LONGEST_RULE
from skills.knowledge.search.terms import Aspect, is_day, keys_of, stem
from skills.knowledge.sources.cells import Cell, is_column, mentions
from skills.knowledge.sources.sheets import TITLE_SEPARATOR
from skills.knowledge.types import Match, Passage
from skills.language.times.date_ranges import date_ranges
from skills.language.vocabulary import any_listed
from skills.language.words import fold, shorten, words_of


def row_match(item: RowItem, label: str, term_weights: TermWeights) -> Match:
    parts = filter(None, (_subject(item, term_weights), _line(item, term_weights)))
    return Match(item.row, shorten(" – ".join(parts), LONGEST_EXCERPT), label)


def table_match(items: Sequence[RowItem], term_weights: TermWeights) -> Match:
    """Return the rows of the first item's table as one match, such as a week's opening hours."""
    first = items[0].row
    lines = [_line(item, term_weights) for item in items if is_same_table(item.row, first)]
    passage = replace(first, text="\n".join(lines), cells=())
    heading = _subject(items[0], term_weights)
    text = "\n".join(filter(None, (heading, passage.text)))
    text = text if len(text) <= LONGEST_RULE else f"{text[:LONGEST_RULE].rpartition(' ')[0]} …"
    return Match(passage, text, heading_of(first))


def is_same_table(one: Passage, other: Passage) -> bool:
    return bool(one.cells) and (one.source, one.title, one.cells[0][0]) == (
        other.source,
        other.title,
        other.cells[0][0],
    )


def label_among(item: RowItem, items: Sequence[RowItem]) -> str:
    """Return the item's name, with just enough detail to tell it from items of the same name."""
    namesakes = [other for other in items if other.name == item.name and other is not item]
    details = dict.fromkeys((*item.traits, *sizes_of(item.row)))
    parts = [cell[1] for cell in details if any(cell not in one.row.cells for one in namesakes)]
    if twins := [one for one in namesakes if all(cell in one.row.cells for cell in details)]:
        has_own_header = all(one.name_header != item.name_header for one in twins)
        is_beside = any(one.row.title == item.row.title for one in twins)
        own = item.name_header if has_own_header and is_beside else heading_of(item.row)
        parts.append(own or item.row.source)
    return ", ".join((item.name, *parts))


def cells_for(aspect: Aspect, item: RowItem, term_weights: TermWeights) -> list[Cell]:
    """Return the row's values for the aspect, in the columns that the question names if any."""
    values = _values(item, term_weights.query.days)
    if aspect is not Aspect.PRICE:
        cells = [cell for cell in values if aspect in keys_of(" ".join(cell))]
        if aspect is Aspect.HOURS:
            cells = [
                c
                for c in values
                if c in cells or _is_day_column(c) or is_column(c[1], "search_closed")
            ]
        cells = [cell for cell in cells if not is_remark(cell[0])] or cells
        return _named(cells, item, term_weights) or cells
    prices = [cell for cell in prices_of(item.row) if cell in values]
    others = [cell for cell in values if is_price(cell, item.row)]
    if named := _named(others, item, term_weights):
        # "Was kostet der Anhänger pro Tag?" does not ask for a "Kaution pro Tag".
        extras = [c for c in named if not is_extra(c[0]) or _asks_for(c[0], item, term_weights)]
        return [cell for cell in named if cell in prices] or extras or prices
    if any(is_price(cell, item.row) for cell in item.row.cells):
        return prices
    return [cell for cell in values if aspect in keys_of(cell[1])]


def _line(item: RowItem, term_weights: TermWeights) -> str:
    """Return the row as `item, column: value unit (conditions)`."""
    aspects, values = term_weights.query.aspects, _values(item, term_weights.query.days)
    prices = [cell for cell in prices_of(item.row) if cell in values]
    asked = [cell for one in sorted(aspects) for cell in cells_for(one, item, term_weights)]
    traits = [c for c in values if c not in asked and _belongs_to_name(c, item, term_weights)]
    units = [cell for cell in values if is_unit(cell)]
    values = [cell for cell in values if cell not in (*traits, *units)]
    facts = [cell for cell in values if not is_remark(cell[0])]
    if term_weights.query.asks_when:
        asked = [cell for cell in facts if cell in times_of(item.row)]
    asked = asked or _named(facts, item, term_weights) or prices or facts or values
    is_priced = any(is_price(cell, item.row) for cell in asked)

    def is_condition(cell: Cell) -> bool:
        if is_price(cell, item.row):
            # The other cells of a matrix are other people's prices, but a deposit comes on top.
            return (cell not in prices and asked[0] in prices) if is_priced else not aspects
        is_other_aspect = aspects and not keys_of(cell[0]).isdisjoint(Aspect)
        is_stray = not cell[0] and cell[1].isdecimal()
        return not (is_other_aspect or is_stray or _is_day_column(cell))

    name = ", ".join(filter(None, (_name(item), *(value for _, value in traits))))
    unit = "".join(map(_unit, units)) if is_priced else ""
    said = ", ".join(_labelled(cell) + unit for cell in dict.fromkeys(asked))
    is_labelled = bool(asked) and _labelled(asked[0]) != asked[0][1]
    joint = " " if name.endswith("?") else ", " if is_labelled else ": "
    line = joint.join(filter(None, (name, said)))
    rest = ", ".join(_labelled(cell) for cell in values if cell not in asked and is_condition(cell))
    return f"{line} ({rest})" if rest else line


def _name(item: RowItem) -> str:
    """Return the item's name. A bare number needs its header, and a weekday's hours are no name."""
    if _is_day_column((item.name_header, item.name)):
        return ""
    is_number = all(word.is_number for word in words_of(item.name)) and not date_ranges(item.name)
    return f"{item.name_header} {item.name}".strip() if is_number else item.name


def _belongs_to_name(cell: Cell, item: RowItem, term_weights: TermWeights) -> bool:
    """Whether the cell says which of an item's rows this is: by dates, a tier or a word asked."""
    if is_unit(cell) or cell not in (*item.traits, *sizes_of(item.row)):
        return False
    return bool(_own_terms(cell[1], item, term_weights) or date_ranges(cell[1]) or is_tier(cell[1]))


def _subject(item: RowItem, term_weights: TermWeights) -> str:
    """Return the headings that the question names and the row does not, or that date the row."""
    values = " ".join(value for _, value in item.row.cells)
    said = _own_terms(values, item, term_weights)
    days = term_weights.query.days
    return ", ".join(
        heading
        for heading in (*item.row.title.split(TITLE_SEPARATOR), item.name_header)
        if _own_terms(heading, item, term_weights).keys() - said.keys()
        or (day_fit([heading], days) >= BY_DATE)
        or (mentions(heading, "search_closed") and Aspect.HOURS in term_weights.query.aspects)
    )


def _values(item: RowItem, days: Sequence[date]) -> list[Cell]:
    """Return the row's values, without the columns for other days."""
    cells = [cell for cell in item.row.cells if not is_column(cell[0], "search_number_columns")]
    fits = [day_fit([header], days) for header, _ in cells]
    best = max([*fits, ANY_DAY])
    return [
        cell
        for cell, fit in zip(cells, fits, strict=True)
        if fit in (ANY_DAY, best) and cell[1] and (cell[1] != item.name or _is_day_column(cell))
    ]


def _asks_for(header: str, item: RowItem, term_weights: TermWeights) -> bool:
    own = _own_terms(header, item, term_weights)
    return any(term.stem in own and not term.is_measure for term in term_weights.query.terms)


def _is_day_column(cell: Cell) -> bool:
    return any(map(is_day, keys_of(cell[0])))


def _named(cells: list[Cell], item: RowItem, term_weights: TermWeights) -> list[Cell]:
    """Return the cells whose headers fit the question best, if any has one of its words or days."""
    days = term_weights.query.days
    scores = [
        sum(_own_terms(header, item, term_weights).values()) + (day_fit([header], days) > ANY_DAY)
        for header, _ in cells
    ]
    return [cell for cell, score in zip(cells, scores, strict=True) if score == max(scores) > 0]


def _own_terms(text: str, item: RowItem, term_weights: TermWeights) -> dict[str, float]:
    """Return the question's terms that the text has and the item's name lacks."""
    here, in_name = (term_weights.terms_held_by(keys_of(one)) for one in (text, item.name))
    return {
        term.stem: strength
        for (term, strength), (_, named) in zip(here, in_name, strict=True)
        if strength >= PART and strength > named
    }


def _labelled(cell: Cell) -> str:
    header, value = cell
    is_plain = is_self_evident(header) or is_day(stem(fold(value)))
    return f"{header}: {value}" if header and not is_plain else value


def _unit(cell: Cell) -> str:
    return f" {cell[1]}" if any_listed(words_of(cell[1])[:1], "search_per") else f" / {cell[1]}"
