"""What a passage is about: a row's item, a paragraph's heading, and their keys and texts."""

import re
from dataclasses import dataclass

from skills.knowledge.search.columns import is_on_request, is_price, is_remark, is_unit, prices_of
from skills.knowledge.search.segments import sentences_of
from skills.knowledge.search.terms import Aspect, is_day, is_keyword, keys_of, search_words, stem
from skills.knowledge.sources.cells import Cell, is_column, is_value, mentions
from skills.knowledge.sources.sheets import TITLE_SEPARATOR
from skills.knowledge.types import Passage
from skills.language.times.date_ranges import date_ranges
from skills.language.vocabulary import any_listed, word_list
from skills.language.words import is_question, words_of

DATED = "_dated"
"""The key of a passage that names a date or the holidays."""
_LONGEST_NAME = 80
_BRACKETS = re.compile(r"\([^()]*\)")


@dataclass(frozen=True, slots=True)
class RowItem:
    """The item that a table row describes."""

    row: Passage
    name: str
    traits: tuple[Cell, ...]
    """Further cells that may tell it from a row of the same name."""
    name_header: str = ""

    @property
    def label(self) -> str:
        return ", ".join((self.name, *(value for _, value in self.traits)))

    @property
    def core(self) -> frozenset[str]:
        """The stems that a question must have to name the item in full."""
        core: set[str] = set()
        for word in search_words(_BRACKETS.sub(" ", self.name)):
            if core and word.folded in word_list("search_additions"):
                break
            if is_keyword(word):
                core.add(stem(word.folded))
        return frozenset(core)


def item_of(row: Passage) -> RowItem:
    naming = [cell for cell in row.cells if _may_name(cell, row)]
    if not naming or (is_tier(row.cells[0][1]) and not row.cells[0][1].isdecimal()):
        naming = list(dict.fromkeys((row.cells[0], *naming)))
    name = next((cell for cell in naming if is_column(cell[0], "search_name_columns")), naming[0])
    return RowItem(row, name[1], tuple(cell for cell in naming if cell is not name), name[0])


def is_tier(text: str) -> bool:
    """Whether the text begins like a step of a tiered rule: "ab 10 Stück", "1–2 Personen"."""
    words = words_of(text)[:4]
    has_limit = any_listed(words[:1], "search_limits") and any(w.is_number for w in words)
    is_counted = bool(words) and words[0].is_number and any_listed(words, "search_measures")
    return has_limit or is_counted


def heading_of(passage: Passage) -> str:
    return passage.title.rpartition(TITLE_SEPARATOR)[2]


def question_of(passage: Passage) -> str:
    """Return the question in a paragraph's first line or heading, or "" if there is none."""
    lines = (passage.text.partition("\n")[0], heading_of(passage))
    return next((line for line in lines if is_question(line[-1:])), "")


def name_of(passage: Passage) -> str:
    return item_of(passage).label if passage.cells else question_of(passage) or heading_of(passage)


def all_keys(passage: Passage) -> frozenset[str]:
    keys = keys_of(passage.text) | keys_of(passage.title)
    if date_ranges(passage.text) or mentions(passage.text, "search_holidays"):
        keys |= {DATED}
    if not passage.cells:
        return keys
    # "Sa/So" is read as days only in a text as short as a cell.
    keys |= {key for cell in passage.cells for text in cell for key in keys_of(text) if is_day(key)}
    return keys | keys_of(item_of(passage).name) | ({Aspect.PRICE} if prices_of(passage) else set())


def meanings_of(passage: Passage) -> list[str]:
    """Return the texts to encode: first what the passage is about, then a paragraph's sentences."""
    if passage.cells:
        return [item_of(passage).label]
    gist = question_of(passage) or f"{heading_of(passage)}: {passage.text}"
    return [gist[:400], *sentences_of(passage.text)]


def _may_name(cell: Cell, row: Passage) -> bool:
    header, value = cell
    if not value or is_value(value):
        return not is_remark(header) and bool(date_ranges(value))
    if cell != row.cells[0] and is_on_request(value):
        return False
    if is_column(header, "search_name_columns"):
        return True
    if len(value) > _LONGEST_NAME or is_remark(header) or is_unit(cell) or is_price(cell, row):
        return False
    has_figure = any(map(str.isdigit, value))
    if is_column(value, "search_closed") and cell != row.cells[0]:
        return False
    return keys_of(f"{header} {value}" if has_figure else header).isdisjoint(Aspect)
