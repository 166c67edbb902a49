"""Joins the phrases that only a series can have: several times of day, and an end."""

from collections.abc import Sequence
from dataclasses import replace

from skills.language.times.expressions import Piece, token_before
from skills.language.times.grammar import Needs, TimePhrase
from skills.language.times.parts import DAY_FIELDS, HOUR_FIELDS, Parts
from skills.language.times.tokens import TimeToken

_MOST_WORDS_BEFORE = 3


def as_series(pieces: Sequence[Piece], tokens: Sequence[TimeToken]) -> list[Piece]:
    """Return the pieces as they read if the text is about a series.

    An end that may belong to the reminder's text keeps `limits`, so that the sender is asked.
    """
    result: list[Piece] = []
    has_day = any(piece.phrase.parts.has_day and not piece.phrase.parts.limits for piece in pieces)
    index = 0
    while index < len(pieces):
        rest, last = pieces[index:], result[-1] if result else None
        piece, count = _hours(rest, tokens, has_day) or _end(rest, last, tokens) or (rest[0], 1)
        parts = piece.phrase.parts
        if parts.until and last and last.end == piece.start and "about" in last.leads:
            # "vom 28. Mai bis 3. Juni"
            days = last.phrase.parts.only(*DAY_FIELDS)
            if days and days == last.phrase.parts:
                result[-1] = _joined(Parts(start=days), last.start, last.end)
        elif parts.last_day:
            days = parts.only(*DAY_FIELDS)
            span = Parts(start=days, until=days | Parts(day=parts.last_day))
            piece = _joined(span, piece.start, piece.end)
        if is_bound(piece):
            earliest = max(last.end if last else 1, piece.start - _MOST_WORDS_BEFORE)
            while piece.start > earliest and tokens[piece.start - 1].has("only", "but", "filler"):
                piece = replace(piece, start=piece.start - 1)
        result.append(piece)
        index += count
    return result


def is_bound(piece: Piece) -> bool:
    """Whether this is an end or a choice of weeks, which applies wherever it stands."""
    parts = piece.phrase.parts
    is_long = parts.lasting and not parts.lasting.seconds
    return not (parts.limits or parts.start) and bool(
        is_long or parts.says("until", "count", "parity")
    )


def _joined(parts: Parts, start: int, end: int) -> Piece:
    return Piece(TimePhrase(parts), start, end, frozenset())


def _closes(token: TimeToken) -> bool:
    return token.has("stop", "topic", "addressee", "comma", "filler")


def _hours(
    pieces: Sequence[Piece], tokens: Sequence[TimeToken], has_day: bool
) -> tuple[Piece, int] | None:
    """Return the list of hours that begins here, as in "um 8 und abends", and its length."""
    hours, repeats, taken = [Parts()], None, list[Piece]()
    for piece, following in zip(pieces, (*pieces[1:], None), strict=True):
        parts, between = piece.phrase.parts, tokens[taken[-1].end : piece.start] if taken else ()
        hour = parts.only(*HOUR_FIELDS)
        is_listed = bool(between) and between[0].has("and")
        is_continued = following and following.start <= piece.end + tokens[piece.end].has("and")
        if (
            not hour
            or parts.without(*HOUR_FIELDS, "repeats")
            or not all(token.has("filler", "also") for token in between[is_listed:])
            or (between and not is_listed)
            or (
                piece.phrase.needs is Needs.FRAME
                and not (is_continued or _closes(tokens[piece.end]))
            )
        ):
            break
        if is_listed or hours[-1].differences(hour):
            hours.append(Parts())
        hours[-1] |= hour
        repeats = repeats or parts.repeats
        taken.append(piece)
    if len(hours) < 2 or all(piece.phrase.needs is not Needs.NOTHING for piece in taken):
        return None
    start, end = taken[0].start, taken[-1].end
    if not has_day and sum(token.has("daypart_adverb") for token in tokens[start:end]) > 1:
        repeats = True
    parts = hours[0] | Parts(further_hours=tuple(hours[1:]), repeats=repeats)
    return replace(taken[0], phrase=TimePhrase(parts), end=end), len(taken)


def _end(
    pieces: Sequence[Piece], last: Piece | None, tokens: Sequence[TimeToken]
) -> tuple[Piece, int] | None:
    """Return the end that begins here, as in "bis Ende Mai", and its number of pieces."""
    first, count = pieces[0], 1
    if not first.phrase.parts.limits or first.phrase.parts.problem:
        return None
    parts = first.phrase.parts.without("limits")
    if "until" in first.leads and parts and not parts.without(*DAY_FIELDS):
        for piece in pieces[1:]:
            more = piece.phrase.parts
            is_apart = piece.start > pieces[count - 1].end
            if is_apart or more.without(*DAY_FIELDS) or parts.differences(more):
                break
            parts, count = parts | more, count + 1
        parts = Parts(until=parts)
    elif not parts.says("lasting", "count"):
        return None
    end = pieces[count - 1].end
    between = tokens[last.end if last else 0 : first.start]
    follows_time = bool(last) and all(
        token.has("filler", "only", "but", "and") for token in between
    )
    follows = follows_time or token_before(tokens, first.start).has("addressee", "edge", "only")
    closes = _closes(tokens[end]) or any(piece.start == end for piece in pieces[count:][:1])
    # "10 mal Liegestütze" and "an Liegestütze 10 mal" count something else.
    is_set_off = follows or "," in tokens[first.start].gap
    is_end = closes and is_set_off if parts.count else closes or follows
    return (_joined(parts, first.start, end), count) if is_end else None
