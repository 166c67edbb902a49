"""Finds names of time zones. Each becomes one token, tagged `zone`, so that the sender is asked."""

from collections.abc import Sequence
from dataclasses import replace

from skills.language.times.lexicon import lexicon
from skills.language.times.tokens import TimeToken

_MOST_NAME_WORDS = 3
_CLOCK_ENDS = ("oclock", "am", "pm", "hour", "digital", "dotted", "military", "midnight")
_TIME_ENDS = (*_CLOCK_ENDS, "daypart", "daypart_adverb", "relative", "weekday")


def with_zones(tokens: Sequence[TimeToken]) -> list[TimeToken]:
    result: list[TimeToken] = []
    for token in tokens:
        result.append(token)
        if length := _name_length(result):
            name = replace(result[-length], end=token.end, tags={"zone": True})
            result[-length:] = [name]
    return result


def _name_length(tokens: Sequence[TimeToken]) -> int:
    """Return how many of the last tokens form the name of a zone."""
    last = len(tokens) - 1
    token = tokens[last]
    if not token.has("zone_noun"):
        _, hyphen, tail = token.word.rpartition("-")
        is_compound = hyphen and "zone_noun" in lexicon().tags.get(tail, {})
        is_name = is_compound or token.has("short_zone")
        return int(bool(is_name) and tokens[last - 1].has(*_TIME_ENDS))
    first = last
    while last - first < _MOST_NAME_WORDS and tokens[first - 1].is_plain:
        first -= 1
    before = first - 1 - tokens[first - 1].has("in", "past")
    # Right after a time, any name will do. Elsewhere "freie Zeit" is no zone.
    if tokens[before].has(*_TIME_ENDS, "zone") and (first < last or tokens[before].has("zone")):
        return last - first + 1
    return 2 if tokens[last - 1].has("region", "short_zone") else 0
