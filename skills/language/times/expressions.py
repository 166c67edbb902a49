"""Finds the time phrases in a text and joins neighbouring ones into expressions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from skills.language.times.grammar import GRAMMAR, Needs, TimePhrase
from skills.language.times.parts import DAY_FIELDS, LIMIT, PARTIAL, Parts
from skills.language.times.tokens import TimeToken

_LEADS = ("at", "on", "in", "the", "for", "approx", "from", "every", "about", "always")
_BOUNDS = ("before", "past", "between", "near")
_LIMITS = ("until", "except")
_MOST_LEADS = 4
_MOST_FILLERS = 4


@dataclass(frozen=True, slots=True)
class Piece:
    """A phrase with its leading words, such as "ab" or "jeden", from token `start` up to `end`."""

    phrase: TimePhrase
    start: int
    end: int
    leads: frozenset[str]


def pieces_of(tokens: Sequence[TimeToken], *, brief: bool) -> list[Piece]:
    """Return the time phrases. `brief` is for a text expected to be a time, such as an answer."""
    pieces: list[Piece] = []
    index = 1
    while index < len(tokens) - 1:
        if not (found := GRAMMAR.longest(tokens, index)) or _has_longer_rival(
            tokens, index, found[1]
        ):
            index += 1
            continue
        phrase, end = found
        start = _first_lead(tokens, index, pieces[-1].end if pieces else 1, brief=brief)
        leads = frozenset(tag for token in tokens[start:index] for tag in token.tags)
        if pieces and not brief and _ends_span(pieces[-1], phrase, tokens, start):
            start, leads = pieces[-1].end, frozenset({"until"})
        if "dotted" in tokens[index].tags and "loose_date" in tokens[index].tags:
            phrase = _date_or_clock(phrase, tokens[index]) if end == index + 1 else phrase
        pieces.append(Piece(_with_leads(phrase, leads), start, end, leads))
        index = end
    return pieces


def expressions(
    pieces: Sequence[Piece], tokens: Sequence[TimeToken], *, brief: bool
) -> list[list[Piece]]:
    """Return the runs of neighbouring pieces, without pieces that are ordinary text."""
    usable = [piece for piece in pieces if brief or not piece.phrase.is_length]
    if any(one.phrase.needs is Needs.NOTHING and one.phrase.parts.has_day for one in usable):
        usable = [as_firm(piece) if piece.phrase.needs is Needs.DAY else piece for piece in usable]
    kept = [piece for run in _runs(usable, tokens) for piece in _supported(run, tokens, brief)]
    return list(_runs(kept, tokens))


def token_before(tokens: Sequence[TimeToken], index: int) -> TimeToken:
    """Return the nearest token before `index` that is not a filler."""
    nearest = tokens[max(index - _MOST_FILLERS, 0) : index]
    return next((token for token in reversed(nearest) if not token.has("filler")), nearest[0])


def _ends_span(last: Piece, phrase: TimePhrase, tokens: Sequence[TimeToken], start: int) -> bool:
    """Whether this is the second date of "3.5.-9.5." or "from 3 May to 9 June"."""
    first = last.phrase.parts.start or last.phrase.parts
    if not (first.month and phrase.parts.month):
        return False
    is_worded = start == last.end + 1 and tokens[last.end].has("through") and "about" in last.leads
    return is_worded or (start == last.end and tokens[start].has("dash"))


def as_firm(piece: Piece) -> Piece:
    """Return the piece as a time wherever it stands."""
    return replace(piece, phrase=replace(piece.phrase, needs=Needs.NOTHING))


def _has_longer_rival(tokens: Sequence[TimeToken], index: int, end: int) -> bool:
    """Whether a longer match overlaps this one, as "2. Oktober" does "am 2."."""
    if not tokens[index].has("on", "every", "from", "this", "next", "always", "latest") or tokens[
        index + 1
    ].has("length"):
        return False
    rival = GRAMMAR.longest(tokens, index + 1 + tokens[index + 1].has("the"))
    return rival is not None and rival[1] > end


def _first_lead(tokens: Sequence[TimeToken], index: int, earliest: int, *, brief: bool) -> int:
    for start in range(index, max(earliest, index - _MOST_LEADS), -1):
        token = tokens[start - 1]
        if token.has("to") and (brief or token.has("before")):
            return start - brief
        if not token.has(*_LEADS, *_BOUNDS, *_LIMITS) or "comma" in tokens[start].tags:
            return start
    return max(earliest, index - _MOST_LEADS)


def _date_or_clock(phrase: TimePhrase, token: TimeToken) -> TimePhrase:
    if not phrase.parts.clock:
        return phrase
    return TimePhrase(token.tags["loose_date"], Needs.NEIGHBOUR, otherwise=phrase.parts)


def _with_leads(phrase: TimePhrase, leads: frozenset[str]) -> TimePhrase:
    """Return the phrase as modified by its leading words."""
    parts, needs = phrase.parts, phrase.needs
    if phrase.is_length:
        return phrase
    if "except" in leads or ("until" in leads and (parts.problem or parts.repeats)):
        return TimePhrase(LIMIT, needs)
    if "until" in leads:
        # A deadline means its own day. `choose` asks if it ends a series instead.
        is_day = needs is not Needs.FRAME and parts.says("day", "weekdays", "weekend", "holiday")
        otherwise = phrase.otherwise and phrase.otherwise | Parts(limits=True)
        return TimePhrase(parts | Parts(limits=True), Needs.NOTHING if is_day else needs, otherwise)
    if "to" not in leads and not leads.isdisjoint(_BOUNDS):
        return TimePhrase(PARTIAL, Needs.NOTHING if "near" in leads else needs)
    if "on" in leads and needs is Needs.SEQUEL and parts.says("weekdays", "month"):
        needs = Needs.NOTHING
    elif "about" in leads and needs is Needs.NOTHING and not parts.says("clock", "last_day"):
        needs = Needs.NEIGHBOUR
    if not leads.isdisjoint(("every", "always")):
        parts = parts.without("ranged") | Parts(repeats=True)
    if "from" in leads and parts.says(*DAY_FIELDS) and not (parts.repeats or phrase.otherwise):
        parts = parts.without(*DAY_FIELDS) | Parts(start=parts.only(*DAY_FIELDS))
    return replace(phrase, parts=parts, needs=needs)


def _runs(pieces: Sequence[Piece], tokens: Sequence[TimeToken]) -> Iterator[list[Piece]]:
    run: list[Piece] = []
    for piece in pieces:
        if run and not _joins(tokens[run[-1].end : piece.start]):
            yield run
            run = []
        run.append(piece)
    if run:
        yield run


def _joins(between: Sequence[TimeToken]) -> bool:
    return len(between) <= 2 and all(token.has("and", "or", "filler") for token in between)


def _supported(run: Sequence[Piece], tokens: Sequence[TimeToken], brief: bool) -> list[Piece]:
    """Return the pieces of a run whose `Needs` are met."""
    firm = [index for index, piece in enumerate(run) if piece.phrase.needs is Needs.NOTHING]
    opens = token_before(tokens, run[0].start).has("addressee", "edge") or "to" in run[0].leads
    closes = tokens[run[-1].end].has("stop", "topic", "addressee", "filler", "comma", "timer")
    # A lone "do" or "8" is a time only as an answer, while "Fr" and "9.10" support each other.
    is_lone = len(tokens) == 3 and not brief and not run[0].phrase.parts.month
    if len(run) > 1 and run[0].phrase.parts.weekdays and run[1].phrase.parts.clock:
        # "Mi 10-12" and "Do 4" are times wherever they stand.
        firm += [0, 1] if closes or run[1].phrase.needs is not Needs.FRAME else []
    if not firm and (is_lone or not (opens and (closes or len(run) > 1))):
        return []
    kept = list(run)
    last = run[-1].phrase
    # "alle 2 Wochen Di" and "nächste Woche Mi" need their weekday.
    is_needed = last.parts.weekdays and any(
        piece.phrase.parts.says("every", "weeks_ahead", "weekdays") for piece in run[:-1]
    )
    stands = len(run) - 1 in firm or last.needs in (Needs.NEIGHBOUR, Needs.DAY) or is_needed
    if not (closes or stands):
        kept.pop()
    if not opens and run[0].phrase.needs is Needs.FRAME:
        kept = kept[1:]
    return kept
