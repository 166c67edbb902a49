"""The search's entry point, which turns the best rows and paragraphs into one `Finding`."""

from dataclasses import replace
from datetime import date

from skills.core.encoder import Encoder
from skills.knowledge.save_answer import question_key
from skills.knowledge.search.answers import label_among, row_match, table_match
from skills.knowledge.search.conflicts import (
    by_item,
    contradicts,
    rows_disagree,
    sentences_disagree,
)
from skills.knowledge.search.dates import on_days
from skills.knowledge.search.expand import REARRANGED
from skills.knowledge.search.guesses import guesses_of, is_clear_first, is_doubtful, may_be_doubted
from skills.knowledge.search.items import RowItem, heading_of, item_of, question_of
from skills.knowledge.search.prose import (
    ProseFit,
    TermWeights,
    best_paragraphs,
    is_bare_heading,
    weigh_terms,
)
from skills.knowledge.search.query import Query, query_of
from skills.knowledge.search.ranking import rank
from skills.knowledge.search.rewrite import gist_of, may_stand_alone, readings
from skills.knowledge.search.rows import RowFit, best_rows, whole_rule
from skills.knowledge.search.scope import Scope
from skills.knowledge.search.special_hours import special_hours
from skills.knowledge.search.terms import (
    Aspect,
    is_chatter,
)
from skills.knowledge.types import Finding, Match, Passage, SearchOutcome

MOST_MATCHES = 6
_MOST_RIVALS = 8
_NEARLY_ALL = 0.72
_CLEAR_SCORE, _BEYOND_DOUBT = 1.0, 4.0
_LONG_QUESTION = 4


def search(
    scope: Scope, encoder: Encoder | None, question: str, after: str = "", today: date | None = None
) -> Finding:
    """Search the scope for an answer. `after` is the question that this one may follow up."""
    finding = _in_passages(scope, encoder, question, after, today)
    if not (scope.saved_answers and (saved := scope.saved_answers.get(question_key(question)))):
        return finding
    # A price that was added to the files later must not be hidden by the saved one.
    rows = (m for m in finding.matches if m.passage.cells)
    others = [row for row in rows if contradicts(saved.text, item_of(row.passage))]
    return Finding(
        outcome=SearchOutcome.CONFLICT if others else SearchOutcome.FOUND,
        question=question,
        matches=(Match(saved, saved.text, saved.title), *others),
        sure=True,
    )


def _in_passages(
    scope: Scope, encoder: Encoder | None, question: str, after: str, today: date | None
) -> Finding:
    query = query_of(question)
    joined = readings(query, query_of(after)) if after else []
    tried = list(map(query_of, dict.fromkeys(joined)))
    if joined and (gist := gist_of(query_of(after))):
        tried += [replace(query_of(one), is_gist=True) for one in readings(query, gist)]
    for reading in tried:
        finding = _answer(scope, encoder, reading, today, strictly=True)
        if finding.matches:
            return finding
    if not joined:
        return replace(_answer_or_guess(scope, encoder, query, today), question=question)
    has_own_aspect = query.aspects or not query_of(after).aspects
    if has_own_aspect and may_stand_alone(query):
        finding = _answer_or_guess(scope, encoder, query, today)
        if finding.matches or finding.guesses:
            return finding
    return Finding(outcome=SearchOutcome.NOTHING, question=joined[-1])


def _answer_or_guess(
    scope: Scope, encoder: Encoder | None, query: Query, today: date | None
) -> Finding:
    """Search by the rules, and rank the passages if they find nothing or little."""
    finding = _answer_or_gist(scope, encoder, query, today)
    # Only the rules know which passages hold for a date.
    is_dated = bool(today and on_days(query, today))
    if not (scope.size and query.terms) or (
        finding.matches and (is_dated or not may_be_doubted(finding, query))
    ):
        return finding
    term_weights = weigh_terms(query, scope, encoder.encode(query.text) if encoder else None)
    ranked = [
        one
        for one in rank(term_weights, encoder)
        if one.passage.cells or not is_bare_heading(term_weights, one.passage)
    ]
    if finding.matches and not is_doubtful(finding.matches[0].passage, ranked):
        return finding
    if finding.matches or is_dated or not (ranked and is_clear_first(ranked[0], term_weights)):
        guesses = guesses_of(ranked, term_weights)
        return Finding(outcome=SearchOutcome.NOTHING, question=query.text, guesses=guesses)
    matches = [guesses_of(ranked[:1], term_weights)[0].match]
    return Finding(
        outcome=SearchOutcome.FOUND,
        question=query.text,
        matches=tuple(matches),
        rivals=_rivals(scope, [one.position for one in ranked], matches),
        by_ranking=True,
    )


def _answer_or_gist(
    scope: Scope, encoder: Encoder | None, query: Query, today: date | None
) -> Finding:
    """Search for the whole message, and then for its gist if that finds nothing.

    The whole message goes first, since a word that is usually chatter may be an item's name.
    """
    finding = _answer(scope, encoder, query, today)
    if finding.matches or not (gist := gist_of(query)):
        return finding
    finding = _answer(scope, encoder, gist, today)
    # What was left out may be the request: "Erinnere mich zu fragen, was ein Ölwechsel kostet".
    left_out = {term.stem for term in query.terms if not is_chatter(term.word)}
    left_out -= {term.stem for term in gist.terms}
    return replace(finding, question=query.text, sure=finding.sure and query.asks and not left_out)


def _answer(
    scope: Scope,
    encoder: Encoder | None,
    query: Query,
    today: date | None,
    *,
    strictly: bool = False,
) -> Finding:
    """Search for one reading of the question.

    With `strictly`, every word must match, so that a follow-up is not answered from the words of
    the earlier question alone.
    """
    if not (today and scope.size and (dated := on_days(query, today))):
        return _find(scope, encoder, query, strictly=strictly)
    if dated.aspects == {Aspect.HOURS} and (
        match := special_hours(weigh_terms(dated, scope, None))
    ):
        return Finding(
            outcome=SearchOutcome.FOUND, question=query.text, matches=(match,), sure=query.asks
        )
    # What holds for the days, then what has their words ("Silvestermenü"), then what always holds.
    for reading in (dated, query):
        finding = _find(scope, encoder, reading, strictly=True)
        if finding.matches:
            return finding
    return finding if strictly else _find(scope, encoder, dated if dated.aspects else query)


def _find(
    scope: Scope, encoder: Encoder | None, query: Query, *, strictly: bool = False
) -> Finding:
    nothing = Finding(outcome=SearchOutcome.NOTHING, question=query.text)
    has_subject = query.terms or query.aspects - {Aspect.PRICE, Aspect.DURATION}
    if not scope.size or not (has_subject or (query.days and query.aspects)):
        return nothing
    term_weights = weigh_terms(query, scope, encoder.encode(query.text) if encoder else None)
    rows = [fit for fit in best_rows(term_weights) if not (strictly and fit.has_spare_words)]
    near = best_paragraphs(term_weights)
    paragraphs = [fit for fit in near if fit.score > 0 and (fit.is_complete or not strictly)]
    if query.is_gist and any(term.is_subject for term in query.terms):
        paragraphs = []  # A gist's few words occur by chance in many paragraphs.
    if query.days and (any(fit.day_fit for fit in rows) or not (query.aspects and has_subject)):
        paragraphs = []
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
    if steps := whole_rule(term_weights, rows):
        outcome, matches = SearchOutcome.FOUND, [table_match(steps, term_weights)]
    elif len(groups) == 1:
        matches = _distinct_matches(groups[0], near, term_weights)
        outcome = SearchOutcome.CONFLICT if len(matches) > 1 else SearchOutcome.FOUND
    elif not query.terms and query.aspects == {Aspect.HOURS}:
        outcome, matches = (
            SearchOutcome.FOUND,
            [table_match([fit.item for fit in rows], term_weights)],
        )
    else:
        items = [group[0] for group in groups]
        outcome = SearchOutcome.SEVERAL
        matches = [
            row_match(item, label_among(item, items), term_weights) for item in items[:MOST_MATCHES]
        ]
    best = rows[0]
    is_clear = best.is_named or bool(query.aspects or best.day_fit)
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


def _distinct_matches(
    items: list[RowItem], near: list[ProseFit], term_weights: TermWeights
) -> list[Match]:
    """Return one match for each different value that the folder gives for the item."""
    distinct: list[RowItem] = []
    for item in items:
        if all(rows_disagree(item, other) for other in distinct):
            distinct.append(item)
    matches = [row_match(item, item.label, term_weights) for item in distinct]
    if term_weights.query.aspects <= {Aspect.PRICE}:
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
    is_heading = best.heading_share > REARRANGED or not query.terms
    is_name = query.is_bare and best.is_complete and is_heading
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


def _rivals(scope: Scope, positions: list[int], matches: list[Match]) -> tuple[Passage, ...]:
    shown = {(match.passage.source, match.passage.line) for match in matches}
    passages = (scope.passage(n) for n in dict.fromkeys(positions) if 0 <= n < scope.size)
    return tuple(one for one in passages if (one.source, one.line) not in shown)[:_MOST_RIVALS]
