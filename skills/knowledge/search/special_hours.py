"""Finds the row or sentence that overrides the usual opening hours on the days asked about."""

import numpy as np

from skills.knowledge.search.answers import row_match
from skills.knowledge.search.dates import BY_DATE, dating_texts, day_fit, is_exception
from skills.knowledge.search.expand import PART, SAME, StemMatches
from skills.knowledge.search.items import DATED, heading_of, item_of
from skills.knowledge.search.prose import TermWeights
from skills.knowledge.search.segments import sentences_of
from skills.knowledge.search.terms import Aspect, keys_of
from skills.knowledge.sources.cells import mentions
from skills.knowledge.types import Match

_MOST_PASSAGES = 400
_DATE_AND_HOURS = 2


def special_hours(term_weights: TermWeights) -> Match | None:
    """Return the narrowest statement about opening or closing that holds on the query's days."""
    query, scope = term_weights.query, term_weights.scope
    found: list[tuple[float, Match]] = []
    dated = np.flatnonzero(scope.strengths(StemMatches(DATED, {DATED: SAME})))
    for passage in map(scope.passage, dated[:_MOST_PASSAGES]):
        for line in [passage.text] if passage.cells else sentences_of(passage.text):
            texts, said = dating_texts(passage, line), f"{passage.title} {line}"
            held = term_weights.terms_held_by(keys_of(said))
            if any(term.is_subject and strength < PART for term, strength in held):
                continue
            # A course with a date and hours says nothing about the opening hours.
            is_unnamed = 0 < len(passage.cells) <= _DATE_AND_HOURS and Aspect.HOURS in keys_of(line)
            is_closed = mentions(said, "search_closed")
            if not (is_closed or is_unnamed or mentions(said, "search_hours")):
                continue
            is_holiday = mentions(line, "search_holidays")
            is_short = is_exception(texts) or is_holiday or mentions(line, "search_closed")
            if is_short and (fit := day_fit(texts, query.days)) >= BY_DATE:
                if passage.cells:
                    item = item_of(passage)
                    found.append((fit, row_match(item, item.label, term_weights)))
                else:
                    heading = heading_of(passage)
                    is_plain = mentions(line, "search_closed") or Aspect.HOURS in keys_of(line)
                    text = line if is_plain else f"{heading} – {line.removeprefix('- ')}"
                    found.append((fit, Match(passage, text, heading)))
    return max(found, key=lambda one: one[0])[1] if found else None
