"""The last guard: words beside a time that look like one, but that no rule understood."""

from collections.abc import Iterable, Sequence

from skills.times.grammar import Needs
from skills.times.lexicon import lexicon
from skills.times.outcome import Problem
from skills.times.parts import Parts
from skills.times.pieces import Piece
from skills.times.tokens import Token

# How far the place of the time may reach on either side of what was understood.
_REACH = 4
_DAYS = ("weekday", "relative", "tonight")


def has_leftovers(
    parts: Parts,
    head: Sequence[Piece],
    used: Sequence[Sequence[Piece]],
    pieces: Sequence[Piece],
    tokens: Sequence[Token],
) -> bool:
    start, end = head[0].start, head[-1].end
    taken = {index for run in used for index in range(run[0].start, run[-1].end)}
    strays = [index for index in _place(tokens, start, end) if index not in taken]
    if any(_is_stray(tokens[index], tokens[index + 1]) for index in strays):
        return True
    beside = {start - 1, end, *strays} - taken
    if _has_doubtful_count(parts, used, tokens) or _has_slip(tokens, beside, ("daypart",)):
        return True
    if parts.has_day or parts.shift:
        return False
    # An hour alone means the next such hour, so any hint of a day weighs more.
    # "an die Montage" has no Monday.
    bare = (n for n in range(1, len(tokens)) if not tokens[n - 1].has("the", "a", "title"))
    return (
        any(_hints_at_day(tokens[index]) for index in strays)
        or any(_is_unused_day(piece) for piece in pieces if piece.start not in taken)
        or any(token.has("maybe_day") for token in tokens)
        or _has_slip(tokens, {max(start - 2, 0), *beside}, ("month", *_DAYS))
        or _has_slip(tokens, bare, _DAYS)
        or _has_slip(tokens, strays, _DAYS, loosely=True)
        or tokens[start - 1].has("year")
    )


def _has_doubtful_count(
    parts: Parts, used: Sequence[Sequence[Piece]], tokens: Sequence[Token]
) -> bool:
    """A number that may count things, or be the minutes or the missing hour."""
    if parts.clock or parts.is_elapsed:
        return any(tokens[run[-1].end].has("maybe_count") for run in used)
    return any(token.has("maybe_count") for token in tokens)


def _has_slip(
    tokens: Sequence[Token], places: Iterable[int], kinds: Sequence[str], *, loosely: bool = False
) -> bool:
    unknown = {tokens[index].word for index in places if not tokens[index].tags}
    return any(lexicon().misspelt(word, kinds, loosely=loosely) for word in unknown)


def _place(tokens: Sequence[Token], start: int, end: int) -> range:
    """Between "mich" and "an" only the time belongs. Empty if the sentence has no such place."""
    before = range(start - 1, max(start - 2 - _REACH, -1), -1)
    after = range(end, min(end + _REACH + 1, len(tokens)))
    first = next((index for index in before if tokens[index].has("addressee", "edge")), None)
    last = next((index for index in after if tokens[index].has("topic")), None)
    if first is None or last is None:
        return range(0)
    return range(first + 1, last)


def _is_stray(token: Token, following: Token) -> bool:
    is_last_number = token.has("numeral") and following.has("topic")
    return is_last_number or token.has("daypart", "days", "weeks", "months", "garbled")


def _hints_at_day(token: Token) -> bool:
    return token.has("event", "month") or (token.word[:1].isdigit() and not token.has("text"))


def _is_unused_day(piece: Piece) -> bool:
    parts = piece.phrase.parts
    is_day = parts.problem is Problem.PARTIAL or parts.says("weekend", "start")
    return is_day and piece.phrase.needs is Needs.NEIGHBOUR
