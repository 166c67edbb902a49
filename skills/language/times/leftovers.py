"""Finds words that look like part of a time but that no rule understood, so that the bot asks."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from skills.language.times.expressions import Piece
from skills.language.times.grammar import Needs
from skills.language.times.lexicon import lexicon
from skills.language.times.parts import Parts
from skills.language.times.result import Problem
from skills.language.times.tokens import TimeToken

# How many tokens the time's slot in the sentence may extend on either side of the parsed time.
_REACH = 4
_REACH_IN_REQUEST = 8
_LONGEST_ABBREVIATION = 6
_DAYS = ("weekday", "relative", "tonight")
_HOUR_LEADS = ("at", "near", "before", "past", "condition", "zone_noun")
_TIME_WORDS = (
    *("unit", "length", "frequency", "every", "next", "after_next", "from_now", "ago", "year"),
    *("quarter", "half_to", "month", "weekly", "feast", "half", "start", "end"),
)


def has_leftovers(
    parts: Parts,
    head: Sequence[Piece],
    used: Sequence[Sequence[Piece]],
    pieces: Sequence[Piece],
    tokens: Sequence[TimeToken],
    text: str,
) -> bool:
    """Whether the text has words that look like part of the time but that no rule understood."""
    start, end = head[0].start, head[-1].end
    taken = {index for run in used for index in range(run[0].start, run[-1].end)}
    strays = [index for index in _time_slot(tokens, start, end) if index not in taken]
    if any(_is_stray(tokens[index], tokens[index + 1]) for index in strays):
        return True
    if _has_unread_words(parts, head, taken, tokens, text):
        return True
    if parts.repeats and any(_restricts(tokens, n) for n in range(len(tokens)) if n not in taken):
        return True
    loose = (n for n in range(1, len(tokens) - 1) if n not in taken or tokens[n + 1].has("weekday"))
    if any(_names_other_period(tokens, n) for n in loose):
        return True
    beside = {start - 1, end, *strays} - taken
    if _has_doubtful_count(parts, used, tokens) or _has_typo(tokens, beside, ("daypart",)):
        return True
    if any(_continues_time(parts, run[-1].end, tokens, taken) for run in used):
        return True
    if not parts.repeats and any(
        token.has("always") for token in tokens[max(start - 3, 0) : start]
    ):
        return True
    if parts.has_day or parts.shift:
        return False
    # An hour alone means the next such hour, so any hint of a day matters more.
    # Words after an article or a title are skipped: "an die Montage" is no typo for Monday.
    bare = (n for n in range(1, len(tokens)) if not tokens[n - 1].has("the", "a", "title"))
    return (
        any(_hints_at_day(tokens[index]) for index in strays)
        or any(_is_unused_day(piece) for piece in pieces if piece.start not in taken)
        or any(token.has("maybe_day") for token in tokens)
        or _has_typo(tokens, {max(start - 2, 0), *beside}, ("month", *_DAYS))
        or _has_typo(tokens, bare, _DAYS)
        or _has_typo(tokens, strays, _DAYS, loosely=True)
        or tokens[start - 1].has("year")
    )


def _has_unread_words(
    parts: Parts, head: Sequence[Piece], taken: set[int], tokens: Sequence[TimeToken], text: str
) -> bool:
    """Whether more than the time stands between "Erinnere mich" and "an", and may belong to it.

    After the time, other words may be the subject: "Erinnere mich morgen Mail an Tom".
    """
    start = head[0].start
    slot = _time_slot(tokens, start, head[-1].end, _REACH_IN_REQUEST)
    if not slot or not tokens[slot.start - 2].has("remind"):
        return False
    unread = [n for n in slot if n not in taken and not tokens[n].has("filler", "aside", "approx")]
    if any(tokens[n].has("topic") for n in unread):
        return False
    subject = [n for n in unread if n > start]
    if len(subject) > 1 and tokens[subject[0]].is_plain and len(tokens[subject[0]].word) > 1:
        unread = [n for n in unread if n < start]
    # Beside a full date and hour, an unknown word is more likely a place or a name.
    has_date = bool(parts.month and parts.day)
    if has_date and parts.clock:
        return any(tokens[n].has(*_TIME_WORDS) or _is_compound(tokens[n]) for n in unread)
    lacks_hour = not (parts.clock or parts.is_elapsed)
    return any(
        _resembles_time(tokens[n], text)
        or (n < start and not has_date and not tokens[n].has("little"))
        or (lacks_hour and tokens[n].has(*_HOUR_LEADS))
        or (lacks_hour and tokens[n].has("event") and n - 1 in unread)
        or (not parts.has_day and not parts.is_elapsed and tokens[n].has("on"))
        for n in unread
    )


def _resembles_time(token: TimeToken, text: str) -> bool:
    """Whether this is a time word, a compound of one, an abbreviation, or a word with digits."""
    typed = text[token.start : token.end]
    is_short = typed.isalpha() and len(typed) <= _LONGEST_ABBREVIATION
    is_shortened = text.startswith(".", token.end) or (typed[1:].isupper() and not text.isupper())
    has_digits = not token.tags and any(map(str.isdigit, token.word))
    is_abbreviation = is_short and is_shortened
    return token.has(*_TIME_WORDS) or _is_compound(token) or is_abbreviation or has_digits


def _is_compound(token: TimeToken) -> bool:
    return not token.tags and any(stem in token.word for stem in lexicon().stems)


def _names_other_period(tokens: Sequence[TimeToken], index: int) -> bool:
    """Whether "nächste Wohce" or "nicht diesen, sondern nächsten" has its adjective here."""
    if not tokens[index].has("next", "after_next"):
        return False
    nearest = pairwise(tokens[max(index - _REACH_IN_REQUEST, 0) : index])
    is_contrast = any(one.has("except") and other.has("this") for one, other in nearest)
    return is_contrast or _has_typo(tokens, {index + 1}, ("weeks", "months"))


def _restricts(tokens: Sequence[TimeToken], index: int) -> bool:
    """Whether a condition or an end begins here: "solange ich krank bin", "bis sie leer ist"."""
    token = tokens[index]
    is_end = token.has("until") and token.has("through") and not tokens[index + 1].has("numeral")
    return is_end or token.has("proviso")


def _continues_time(parts: Parts, end: int, tokens: Sequence[TimeToken], taken: set[int]) -> bool:
    """Whether the words after an expression look like more of it: "at nine and half"."""
    following = [tokens[n] for n in range(end, min(end + 2, len(tokens))) if n not in taken]
    first, second = (*following, tokens[-1], tokens[-1])[:2]
    is_further_day = parts.day and first.has("and", "or") and second.has("ordinal")
    if is_further_day or (first.has("of") and second.has("months")):
        return True
    # "in 1 hr, 20 min" and "täglich um 8, 10 Tage"
    if (length := first.tags.get("length")) and second.has("edge"):
        return parts.is_elapsed if length.seconds else bool(parts.repeats)
    # "Freitag über acht Tage"
    if parts.weekdays and first.has("minutes_past") and second.has("length"):
        return True
    # "Freitag in der Osterwoche"
    if tokens[end - 1].has("weekday") and first.has("in") and second.has("the"):
        return any(map(_is_compound, tokens[end + 2 : end + 4]))
    if parts.clock:
        return any(token.has("half", "quarter") for token in following)
    if parts.day and not parts.month and _has_typo(tokens, {end}, ("month",), loosely=True):
        return True
    # "Freitag um zehnn" has an hour, though none that is known.
    return first.has("at") and not second.tags and bool(lexicon().misspelt(second.word, ("hour",)))


def _has_doubtful_count(
    parts: Parts, used: Sequence[Sequence[Piece]], tokens: Sequence[TimeToken]
) -> bool:
    """Whether a number could be a quantity, but also the minutes or the missing hour."""
    if parts.clock or parts.is_elapsed:
        return any(tokens[run[-1].end].has("maybe_count") for run in used)
    return any(token.has("maybe_count") for token in tokens)


def _has_typo(
    tokens: Sequence[TimeToken],
    places: Iterable[int],
    kinds: Sequence[str],
    *,
    loosely: bool = False,
) -> bool:
    unknown = {tokens[index].word for index in places if not tokens[index].tags}
    return any(lexicon().misspelt(word, kinds, loosely=loosely) for word in unknown)


def _time_slot(tokens: Sequence[TimeToken], start: int, end: int, reach: int = _REACH) -> range:
    """Return the token range between "mich" and "an", where only the time belongs. May be empty."""
    before = range(start - 1, max(start - 2 - reach, -1), -1)
    after = range(end, min(end + reach + 1, len(tokens)))
    first = next((index for index in before if tokens[index].has("addressee", "edge")), None)
    last = next((index for index in after if tokens[index].has("topic")), None)
    if first is None or last is None:
        return range(0)
    return range(first + 1, last)


def _is_stray(token: TimeToken, following: TimeToken) -> bool:
    is_last_number = token.has("numeral", "spoken") and following.has("topic")
    return is_last_number or token.has("daypart", "days", "weeks", "months", "garbled")


def _hints_at_day(token: TimeToken) -> bool:
    return token.has("event", "month") or (token.word[:1].isdigit() and not token.has("text"))


def _is_unused_day(piece: Piece) -> bool:
    parts = piece.phrase.parts
    is_day = parts.problem is Problem.PARTIAL or parts.says("weekend", "start", "holiday")
    is_weekday = bool(parts.weekdays) and "about" not in piece.leads
    return is_weekday or (is_day and piece.phrase.needs is Needs.NEIGHBOUR)
