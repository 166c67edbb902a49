"""The search's entry point, which turns the best rows and paragraphs into one `Finding`.

It also detects conflicts, where two passages give different values for one item.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from skills.core.encoder import Encoder
from skills.knowledge.search.items import RowItem, heading_of, is_remark, question_of
from skills.knowledge.search.prose import ProseFit, TermWeights, best_paragraphs, weigh_terms
from skills.knowledge.search.query import Query, query_of
from skills.knowledge.search.rewrite import gist_of, may_stand_alone, readings
from skills.knowledge.search.rows import RowFit, best_rows
from skills.knowledge.search.scope import Scope
from skills.knowledge.search.segments import LONGEST_EXCERPT
from skills.knowledge.search.terms import (
    MONEY,
    Aspect,
    aspect_at,
    is_chatter,
    is_keyword,
    keys_of,
    stem,
    stems_of,
)
from skills.knowledge.sources.sheets import is_value
from skills.knowledge.types import Finding, Match, Passage, SearchOutcome
from skills.language.numbers import read_digits
from skills.language.words import fold, shorten, words_of

MOST_MATCHES = 6
_MOST_RIVALS = 8
_NEARLY_ALL = 0.72
_CLEAR_SCORE, _BEYOND_DOUBT = 1.0, 4.0
_LONG_QUESTION = 4
_FIGURE = re.compile(r"\d+(?:[.,:]\d+)*")


def search(scope: Scope, encoder: Encoder | None, question: str, after: str = "") -> Finding:
    """Search the scope for an answer. `after` is the question that this one may follow up."""
    query = query_of(question)
    joined = readings(query, query_of(after)) if after else []
    tried = list(map(query_of, dict.fromkeys(joined)))
    if joined and (gist := gist_of(query_of(after))):
        tried += [replace(query_of(one), is_gist=True) for one in readings(query, gist)]
    for reading in tried:
        finding = _answer(scope, encoder, reading, strictly=True)
        if finding.matches:
            return finding
    if not joined:
        return replace(_answer_or_gist(scope, encoder, query), question=question)
    has_own_aspect = query.aspects or not query_of(after).aspects
    if has_own_aspect and may_stand_alone(query):
        finding = _answer_or_gist(scope, encoder, query)
        if finding.matches:
            return finding
    return Finding(outcome=SearchOutcome.NOTHING, question=joined[-1])


def _answer_or_gist(scope: Scope, encoder: Encoder | None, query: Query) -> Finding:
    """Search for the whole message, and then for its gist if that finds nothing.

    The whole message goes first, since a word that is usually chatter may be an item's name.
    """
    finding = _answer(scope, encoder, query)
    if finding.matches or not (gist := gist_of(query)):
        return finding
    finding = _answer(scope, encoder, gist)
    # What was left out may be the request: "Erinnere mich zu fragen, was ein Ölwechsel kostet".
    left_out = {term.stem for term in query.terms if not is_chatter(term.word)}
    left_out -= {term.stem for term in gist.terms}
    return replace(finding, question=query.text, sure=finding.sure and query.asks and not left_out)


def _answer(
    scope: Scope, encoder: Encoder | None, query: Query, *, strictly: bool = False
) -> Finding:
    """Search for one reading of the question.

    With `strictly`, every word must match, so that a follow-up is not answered from the words of
    the earlier question alone.
    """
    nothing = Finding(outcome=SearchOutcome.NOTHING, question=query.text)
    if not scope.size or not (query.terms or query.aspects - {Aspect.PRICE, Aspect.DURATION}):
        return nothing
    term_weights = weigh_terms(query, scope, encoder.encode(query.text) if encoder else None)
    rows = [fit for fit in best_rows(term_weights) if not (strictly and fit.has_spare_words)]
    near = best_paragraphs(term_weights)
    paragraphs = [fit for fit in near if fit.score > 0 and (fit.is_complete or not strictly)]
    if query.is_gist and any(term.is_subject for term in query.terms):
        paragraphs = []  # A gist's few words occur by chance in many paragraphs.
    if rows and not (paragraphs and _beats(paragraphs[0], rows[0], query)):
        return _from_rows(term_weights, rows, near)
    return _from_prose(term_weights, paragraphs, near) if paragraphs else nothing


def _beats(paragraph: ProseFit, row: RowFit, query: Query) -> bool:
    if row.has_spare_words:
        return paragraph.is_complete
    if not row.is_named:
        is_timetable = query.aspects == {Aspect.HOURS}
        return paragraph.is_complete and not (is_timetable and paragraph.heading_share < 1)
    # "Wann ist die Inspektion fällig?" has its answer on a page, not in the price list.
    is_written_for_it = paragraph.heading_share >= _NEARLY_ALL and question_of(paragraph.passage)
    return bool(is_written_for_it) and not (query.aspects or query.is_bare)


def _from_rows(term_weights: TermWeights, rows: list[RowFit], near: list[ProseFit]) -> Finding:
    query = term_weights.query
    groups = by_item([fit.item for fit in rows])
    if len(groups) == 1:
        matches = _distinct_matches(groups[0], near, query)
        outcome = SearchOutcome.CONFLICT if len(matches) > 1 else SearchOutcome.FOUND
    elif not query.terms and query.aspects == {Aspect.HOURS}:
        outcome, matches = SearchOutcome.FOUND, [_timetable([fit.item.row for fit in rows])]
    else:
        items = [group[0] for group in groups]
        outcome = SearchOutcome.SEVERAL
        matches = [_match(item, _label(item, items)) for item in items[:MOST_MATCHES]]
    best = rows[0]
    is_clear = best.is_named or bool(query.aspects)
    is_name = query.is_bare and is_clear and not best.has_spare_words
    positions = [fit.position + step for step in (0, 1, -1, 2, -2) for fit in rows[:MOST_MATCHES]]
    if term_weights.vector is not None:
        # The encoder confuses `Bremsscheiben` with `Bremsbeläge`, so it picks only rivals.
        positions += map(
            int, term_weights.scope.nearest(term_weights.vector, term_weights.scope.is_row, 4)
        )
    return Finding(
        outcome=outcome,
        question=query.text,
        matches=tuple(matches),
        rivals=_rivals(term_weights.scope, positions, matches),
        sure=is_name or (query.asks and is_clear),
    )


def _distinct_matches(items: list[RowItem], near: list[ProseFit], query: Query) -> list[Match]:
    """Return one match for each different value that the folder gives for the item."""
    distinct: list[RowItem] = []
    for item in items:
        if all(rows_disagree(item, other) for other in distinct):
            distinct.append(item)
    matches = [_match(item, item.label) for item in distinct]
    if query.aspects <= {Aspect.PRICE}:
        matches += [
            Match(fit.passage, sentence, items[0].label)
            for fit in near
            for sentence in fit.sentences
            if all(contradicts(sentence, item) for item in distinct)
        ]
    return matches[:MOST_MATCHES]


def _from_prose(term_weights: TermWeights, fits: list[ProseFit], near: list[ProseFit]) -> Finding:
    query, best = term_weights.query, fits[0]
    matches = [Match(best.passage, best.excerpt(term_weights), heading_of(best.passage))]
    for other in fits[1:]:
        is_elsewhere = best.passage.source != other.passage.source
        if is_elsewhere and sentences_disagree(best.best_sentence, other.best_sentence):
            matches.append(
                Match(other.passage, other.excerpt(term_weights), heading_of(other.passage))
            )
    is_name = query.is_bare and best.is_complete and (best.heading_share == 1 or not query.terms)
    return Finding(
        outcome=SearchOutcome.CONFLICT if len(matches) > 1 else SearchOutcome.FOUND,
        question=query.text,
        matches=tuple(matches[:MOST_MATCHES]),
        rivals=_rivals(term_weights.scope, [fit.position for fit in near if fit.share], matches),
        sure=is_name or (query.asks and _is_clear(best, query)),
    )


def _is_clear(fit: ProseFit, query: Query) -> bool:
    """Whether the paragraph matches clearly enough for `Finding.sure`.

    One word such as `spät` is found in any folder, so it must be a noun or stand in a heading.
    """
    if len(query.terms) == 1 and not query.aspects and query.terms[0].word.text[0].islower():
        return fit.heading_share >= _NEARLY_ALL
    if fit.share >= _NEARLY_ALL:
        return fit.score >= _CLEAR_SCORE
    return len(query.terms) >= _LONG_QUESTION and fit.score >= _BEYOND_DOUBT


def _match(item: RowItem, label: str) -> Match:
    return Match(item.row, shorten(item.row.text, LONGEST_EXCERPT), label)


def _label(item: RowItem, items: Sequence[RowItem]) -> str:
    """Return the item's name, with just enough detail to tell it from items of the same name."""
    namesakes = [other for other in items if other.name == item.name and other is not item]
    parts = [cell[1] for cell in item.traits if any(cell not in one.traits for one in namesakes)]
    if any(other.traits == item.traits for other in namesakes):
        parts.append(heading_of(item.row) or item.row.source)
    return ", ".join((item.name, *parts))


def _timetable(rows: Sequence[Passage]) -> Match:
    """Return the rows of a table of opening hours as one match.

    A person who asks for the hours wants the whole week, not a choice of days.
    """
    first = rows[0]
    week = [row for row in rows if (row.source, row.title) == (first.source, first.title)]
    lines = [row.text for row in week]
    if len("\n".join(lines)) > LONGEST_EXCERPT:
        lines = [", ".join(value for _, value in row.cells) for row in week]
    passage = replace(first, text="\n".join(lines), cells=())
    while len("\n".join(lines)) > LONGEST_EXCERPT and len(lines) > 1:
        lines.pop()
    return Match(passage, "\n".join(lines)[:LONGEST_EXCERPT], heading_of(first))


def _rivals(scope: Scope, positions: list[int], matches: list[Match]) -> tuple[Passage, ...]:
    shown = {(match.passage.source, match.passage.line) for match in matches}
    passages = (scope.passage(n) for n in dict.fromkeys(positions) if 0 <= n < scope.size)
    return tuple(one for one in passages if (one.source, one.line) not in shown)[:_MOST_RIVALS]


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
    if one.row.source == other.row.source and heading_of(one.row) != heading_of(other.row):
        return False
    theirs = dict(other.traits)
    return all(fold(theirs.get(header, value)) == fold(value) for header, value in one.traits)


def _values(item: RowItem) -> dict[str, set[Fraction | str]]:
    """Return a row's values by aspect, or else by header. Two files seldom share their headers."""
    values: defaultdict[str, set[Fraction | str]] = defaultdict(set)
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
