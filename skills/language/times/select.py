"""Decides which time expressions of a text say when, and which belong to the reminder's text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import reduce
from operator import and_

from skills.language.times.days import agree
from skills.language.times.expressions import Piece, expressions, pieces_of, token_before
from skills.language.times.grammar import with_durations
from skills.language.times.guards import in_request, is_for_someone_else, without_lookalikes
from skills.language.times.leftovers import has_leftovers
from skills.language.times.parts import (
    CONFLICT,
    DAY,
    DAY_FIELDS,
    HOUR_FIELDS,
    MONTH,
    PARTIAL,
    PERIOD_FIELDS,
    WEEK,
    YEAR,
    ZONE,
    Parts,
)
from skills.language.times.result import Problem, UnclearError
from skills.language.times.series import as_series, is_bound
from skills.language.times.tokens import TimeToken, tokenise
from skills.language.times.zones import with_zones
from skills.language.words import cached_by_text, is_overlong

# More phrases than any real sentence has. The limit bounds the work.
_MOST_PIECES = 12
_MOST_IN_SERIES = 2 * _MOST_PIECES
_MOST_WORDS_AFTER_AND = 3
PieceRun = list[Piece]


@dataclass(frozen=True, slots=True)
class TimeSelection:
    """The combined parts and the character ranges of the expressions that say when."""

    parts: Parts
    spans: tuple[tuple[int, int], ...]
    mentioned: tuple[Parts, ...] = ()
    """The times that belong to the reminder's text."""


@cached_by_text
def choose(text: str, today: date, *, brief: bool = False, series: bool = False) -> TimeSelection:
    """Select the time in a text.

    `brief` is for a text expected to be a time, such as an answer, and `series` for one that is
    about an existing series.
    """
    tokens = tokens_of(text, brief=brief)
    pieces = pieces_of(tokens, brief=brief)
    if len(pieces) <= _MOST_IN_SERIES and (joined := as_series(pieces, tokens)) != pieces:
        selection = _selection(text, tokens, joined, today, brief=brief)
        parts = selection.parts
        if parts.repeats or (series and not parts.says(*DAY_FIELDS)):
            return selection
    return _selection(text, tokens, pieces, today, brief=brief)


def _selection(
    text: str, tokens: Sequence[TimeToken], pieces: Sequence[Piece], today: date, *, brief: bool
) -> TimeSelection:
    runs = expressions(_targets(pieces) if brief else pieces, tokens, brief=brief)
    runs = [run for run in runs if not all(map(is_bound, run))] or runs
    runs, subject = (runs, []) if brief else without_subject(runs, tokens)
    if not runs:
        return TimeSelection(Parts(), ())
    head = next((run for run in runs if _is_addressed(run, tokens)), runs[0])
    parts, used = meaning(head, today), [head]
    for run in runs:
        if run is not head and (more := _addition(parts, head, run, meaning(run, today), tokens)):
            parts = _joined((parts, more))
            used.append(run)
    bounds = [one for one in pieces if is_bound(one) and not any(one in run for run in used)]
    parts = _joined((parts, *(one.phrase.parts for one in bounds)))
    used += ([one] for one in bounds)
    if parts.ranged and parts.repeats and not parts.says("every", *HOUR_FIELDS):
        # Without an hour, "von Montag bis Mittwoch" is a stay, not a series.
        parts = parts.first_weekday().without("repeats")
    if parts.repeats:
        limits = [[piece] for piece in pieces if piece.phrase.parts.limits]
        parts, used = parts | PARTIAL if limits else parts, used + limits
    mentioned = tuple(meaning(run, today) for run in subject[:_MOST_PIECES])
    in_subject = {piece.start for run in subject for piece in run}
    pieces = [piece for piece in pieces if piece.start not in in_subject]
    if parts.clock and any(piece.phrase.parts == ZONE for piece in pieces):
        parts |= ZONE
    # "um 8, dass ich jeden Tag übe" may be a request for a series.
    may_repeat = not parts.has_day and any(one.repeats for one in mentioned)
    lacks_hour = not (parts.is_elapsed or parts.clock)
    is_doubtful = may_repeat or (lacks_hour and any(_may_set_hour(run, tokens) for run in subject))
    if not parts.problem and (
        is_doubtful or has_leftovers(parts, head, used, pieces, tokens, text)
    ):
        parts |= PARTIAL
    if not brief and is_for_someone_else(tokens):
        parts |= Parts(problem=Problem.OTHER_PERSON)
    spans = sorted((tokens[run[0].start].start, tokens[run[-1].end - 1].end) for run in used)
    return TimeSelection(parts, tuple(spans), mentioned)


def unambiguous_parts(text: str, today: date) -> Parts:
    """Return the parts that the time words state without a problem or a conflict."""
    tokens = tokens_of(text, brief=True)
    pieces = pieces_of(tokens, brief=True)[:_MOST_IN_SERIES]
    if any(piece.phrase.parts.repeats for piece in pieces):
        pieces = as_series(pieces, tokens)
    runs = expressions(pieces, tokens, brief=True)
    pieces = [piece for run in runs for piece in run][:_MOST_PIECES]
    whole, disputed = Parts(), ["limits"]
    for parts in _disambiguated(pieces, today):
        if not (parts.problem or (parts.limits and parts.says("lasting", "count"))):
            differences = whole.differences(parts)
            if "weekdays" in differences and whole.repeats:
                parts = parts & whole.only("weekdays")
                differences.remove("weekdays")
            whole, disputed = whole | parts, disputed + differences
    return whole.without(*disputed)


def meaning(run: Sequence[Piece], today: date) -> Parts:
    if len(run) > _MOST_PIECES:
        return PARTIAL
    start = _without_end(run)
    all_parts = _disambiguated(start, today)
    if end := run[len(start) :]:
        all_parts.append(Parts(end=_joined(_disambiguated(end, today)).without("limits")))
    # "at 8 and 8" are two times.
    clocks = [parts.clock for parts in all_parts if parts.clock and parts.clock.is_open]
    parts = CONFLICT if len(clocks) > 1 else _joined(all_parts)
    # A length or a count is an end only once `as_series` has taken it for one.
    is_loose = any(one.limits and one.says("lasting", "count") for one in all_parts)
    return parts.without("limits", *(("lasting", "count") if is_loose else ()))


def tokens_of(text: str, *, brief: bool) -> list[TimeToken]:
    text = "" if is_overlong(text) else text
    tokens = without_lookalikes(tokenise(text), text)
    return with_durations(with_zones(tokens if brief else in_request(tokens)))


def _without_end(run: Sequence[Piece]) -> Sequence[Piece]:
    """Return the run without the end of a span, such as "bis Sonntag" after "Freitag 18 Uhr"."""
    known = Parts()
    for index, piece in enumerate(run):
        parts = piece.phrase.parts
        repeats_a_kind = known.has_day if parts.has_day else parts.clock and known.clock
        if "until" in piece.leads and repeats_a_kind and not known.repeats:
            # In "am 5. bis Sonntag, 9. Juni" only the end has the month.
            lacks_month = known.day and not known.month and any(p.phrase.parts.month for p in run)
            return run if lacks_month else run[:index]
        known |= parts
    return run


def _joined(all_parts: Iterable[Parts]) -> Parts:
    try:
        return reduce(and_, all_parts)
    except UnclearError as error:
        return Parts(problem=error.problem)


def _disambiguated(run: Sequence[Piece], today: date) -> list[Parts]:
    """Return each piece's parts, deciding for each "9.10" whether it is the date or the hour."""
    settled = [piece.phrase.parts for piece in run if not piece.phrase.otherwise]
    for phrase in (piece.phrase for piece in run if piece.phrase.otherwise):
        known = reduce(Parts.__or__, settled, Parts())
        if not phrase.otherwise or not phrase.otherwise.clock or known.clock:
            is_date = True
        elif known.says("day", "repeats") or not known.has_day:
            is_date = not known.has_day
        else:
            # "Freitag 9.10" on another weekday may be a wrong date or an hour, so it is a conflict.
            is_date = bool(known.weekdays) or agree(known, phrase.parts, today)
        settled.append(phrase.parts if is_date else phrase.otherwise or PARTIAL)
    return settled


def _targets(pieces: Sequence[Piece]) -> list[Piece]:
    """Keep only the new time: Friday in "von Montag auf Freitag" and "Freitag statt Montag"."""
    first = next((index for index, piece in enumerate(pieces) if "to" in piece.leads), 0)
    if any(piece.phrase.parts.repeats for piece in pieces[first:]):
        return list(pieces[first:])
    if not any(piece.phrase.parts.has_day for piece in pieces[first:]):
        # "übermorgen auf 17 Uhr" names the new day too.
        days = (piece for piece in pieces[:first] if piece.phrase.parts.has_day)
        pieces, first = [*(day for day in days if "about" not in day.leads), *pieces[first:]], 0
    return [piece for piece in pieces[first:] if "except" not in piece.leads]


def _may_set_hour(run: Sequence[Piece], tokens: Sequence[TimeToken]) -> bool:
    """Whether the text ends like "an den Friseur auf 17 Uhr", which may be the reminder's hour."""
    lead, is_last = tokens[run[0].start - 1], tokens[run[-1].end].has("stop")
    return is_last and lead.has("to") and not lead.has("topic") and bool(run[0].phrase.parts.clock)


def _is_addressed(run: Sequence[Piece], tokens: Sequence[TimeToken]) -> bool:
    return token_before(tokens, run[0].start).has("addressee")


def _addition(
    parts: Parts,
    head: Sequence[Piece],
    run: Sequence[Piece],
    more: Parts,
    tokens: Sequence[TimeToken],
) -> Parts | None:
    """Return what another expression adds to the first, or None if it is the reminder's text."""
    is_topic = run[0].start > head[0].start and tokens[head[-1].end].has("topic")
    opens = token_before(tokens, head[0].start).has("edge")
    is_sure = _is_addressed(head, tokens) or (opens and (is_topic or parts.is_complete))
    is_set_off = any(
        "," in token.gap for token in tokens[max(run[0].start - 2, 0) : run[0].start + 1]
    )
    if more.problem is Problem.LEAD and (is_set_off or not _is_addressed(head, tokens)):
        return None if parts.problem else more
    if parts.problem:
        return more if not more.has_day or not (is_sure or parts.has_day) else None
    if _is_afterthought(parts, more) and tokens[run[-1].end].has("edge", "addressee"):
        fits = {YEAR: parts.month, MONTH: parts.day and not parts.month, WEEK: parts.weekdays}
        return more if not parts.has_day or (more.every and fits.get(more.every)) else PARTIAL
    is_last = tokens[run[-1].end].has("edge")
    is_apart = run[0].start < head[0].start or (is_last and is_set_off)
    if _completes_series(parts, more) or (is_apart and _is_period_of(parts, more)):
        return more
    if (
        parts.repeats
        and _narrows_series(more)
        and tokens[run[-1].end].has("stop", "only", "except")
    ):
        return PARTIAL
    if _is_further_time(parts, more, tokens[: run[0].start]):
        return CONFLICT
    if parts.is_complete:
        return None if is_sure or not (more.is_complete or more.shift) else PARTIAL | more
    if not parts.has_day and more.has_day:
        # "um 8 an den Termin am Freitag" may mean Friday, or the next eight o'clock.
        return PARTIAL if (is_topic and not more.repeats) or (more.clock and is_sure) else more
    repeats_a_kind = (
        more.has_day
        or (parts.clock and more.clock)
        or (parts.daypart and more.daypart)
        or (parts.has_day and more.problem is Problem.PAST)
    )
    return None if is_sure and repeats_a_kind else more


def _is_further_time(parts: Parts, more: Parts, before: Sequence[TimeToken]) -> bool:
    """Whether `more` is a second time, which one reminder cannot have.

    An example is "Montag und dann auch Donnerstag".
    """
    if not ((parts.has_day and more.has_day) or (parts.clock and more.clock)):
        return False
    nearest = reversed(before[-_MOST_WORDS_AFTER_AND - 1 :])
    others = (token for token in nearest if not token.has("filler", "also"))
    return next(others, before[0]).has("and", "or")


def _completes_series(parts: Parts, more: Parts) -> bool:
    """Whether `more` gives a series its day or its start.

    Examples are "jeden Monat an die Miete am 1." and "täglich an die Tropfen ab Montag".
    """
    if not parts.repeats or more.start:
        return bool(parts.repeats)
    lacks_day = parts.every not in (None, DAY) and not parts.says("weekdays", "day")
    return lacks_day and not parts.is_elapsed and more.says("weekdays", "day")


def _narrows_series(more: Parts) -> bool:
    """Whether `more` could restrict a series, like "werktags", "im April" or "diese Woche"."""
    return bool(more.repeats or more.month or 0 in (more.weeks_ahead, more.months_ahead))


def _is_period_of(parts: Parts, more: Parts) -> bool:
    """Whether `more` only says in which week, month or year the day of `parts` is."""
    lacks_period = parts.says("weekdays", "day") and not parts.differences(more)
    return lacks_period and not more.without(*PERIOD_FIELDS)


def _is_afterthought(parts: Parts, more: Parts) -> bool:
    """Whether `more` would change the time, like a final ", täglich" or "eine Stunde vorher"."""
    is_open = parts.clock and parts.clock.is_open and not parts.daypart
    turns_the_hour = is_open and more.daypart and not more.without(*HOUR_FIELDS) and not more.clock
    return bool(more.shift or (more.repeats and not parts.repeats) or turns_the_hour)


def without_subject(
    runs: Sequence[PieceRun], tokens: Sequence[TimeToken]
) -> tuple[list[PieceRun], list[PieceRun]]:
    """Split the expressions into those that may say when and those that stay in the text."""
    own: list[PieceRun] = []
    others: list[PieceRun] = []
    structure = _SentenceStructure(tokens)
    for run in runs:
        first = own[0][0].start if own else len(tokens)
        if structure.is_in_clause(run, first):
            cut = 0
        else:
            governed = (
                n for n, piece in enumerate(run) if structure.is_governed(piece, run, first)
            )
            cut = next(governed, len(run))
            # Both ends of "vom 3. Mai bis 9. Juni" stay in the text, or neither.
            cut = 0 if cut < len(run) and "about" in run[0].leads else cut
        own += filter(None, [run[:cut]])
        others += filter(None, [run[cut:]])
    return own, others


class _SentenceStructure:
    """The positions of a sentence's addressee, topic and subordinate clauses."""

    def __init__(self, tokens: Sequence[TimeToken]) -> None:
        self._tokens = tokens
        addressees = [n for n, token in enumerate(tokens) if token.has("addressee")]
        self._addressee = addressees[0] if addressees else len(tokens)
        after = range(self._addressee, len(tokens))
        self._topic = next((n for n in after if tokens[n].has("topic")), len(tokens))
        self._openers = self._clauses()

    def is_in_clause(self, run: PieceRun, first_time: int) -> bool:
        opener = self._openers[run[0].start]
        if opener is None:
            return False
        if self._is_relative(opener) and self._tokens[run[-1].end].has("stop"):
            return False
        # In "Ich möchte, dass du mich morgen erinnerst" the clause is the request.
        has_addressee = self._addressee < len(self._tokens)
        return (self._addressee if has_addressee else first_time) < opener

    def is_governed(self, piece: Piece, run: PieceRun, first_time: int) -> bool:
        """Whether a preposition ties the piece to the reminder's text.

        That holds for "für 19 Uhr", "auf Freitag" and "bis morgen", but not for "Erinnerung für
        morgen".
        """
        tokens = self._tokens
        start = piece.start - (piece.start > 1 and tokens[piece.start - 1].has("to"))
        if start == piece.start and piece.leads.isdisjoint(("for", "until")):
            return False
        if token_before(tokens, start).has("addressee") or piece.phrase.parts.repeats:
            return False
        if self._topic < start:
            return True
        verb_follows = self._addressee < start and not tokens[run[-1].end].has("stop", "topic")
        return piece is run[0] and self._topic != start and (first_time < start or verb_follows)

    def _clauses(self) -> list[int | None]:
        """Return for each token the index at which its subordinate clause begins, if any."""
        openers: list[int | None] = []
        opener = None
        for index, token in enumerate(self._tokens):
            # The "that" of "about that thing" does not open a clause.
            leads = token.has("leading_clause") and index == self._topic
            if token.has("clause") or leads or self._is_relative(index):
                opener = index
            elif token.has("stop") or "," in token.gap or "." in token.gap.strip()[-1:]:
                opener = None
            openers.append(opener)
        return openers

    def _is_relative(self, index: int) -> bool:
        """Whether this token opens a relative clause, as in "an den Zug, der um 18 Uhr fährt"."""
        token, noun = self._tokens[index], self._tokens[index - 1]
        return self._topic < index and token.has("the") and "," in token.gap and noun.is_plain
