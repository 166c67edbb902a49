"""Finding a skill's arguments in a sentence. What is in doubt is left to a question."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from skills.core.call import Value
from skills.core.text import words_of
from skills.core.vocabulary import heard, is_content, without_fillers
from skills.external.numbers import is_one
from skills.external.parameters import Mention, Parameter, apart, negates
from skills.external.phrases import Phrase, Placing

_LEAST_FIT = 0.5
_LOOSE_WORD = 0.1
_QUOTED = re.compile(r"[\"„“»]([^\"„“”»«]+)[\"“”«]")
_AFTER_COLON = re.compile(r":\s+(\S.*)", re.DOTALL)
_NO_PLACING = Placing({}, (), 0, 0, 0)


@dataclass(frozen=True, slots=True)
class Found:
    values: Mapping[str, Value]
    doubts: Mapping[str, Sequence[Value | None]]
    """For the other arguments, what the text mentions that may be meant for them."""


def extract(text: str, parameters: Sequence[Parameter], phrases: Sequence[Phrase]) -> Found:
    readings = [_read(text, parameters, placing) for placing in _best(text, parameters, phrases)]
    values: dict[str, Value] = {}
    doubts = {name: said for reading in readings for name, said in reading.doubts.items()}
    for name in (parameter.name for parameter in parameters):
        said = list(dict.fromkeys(r.values[name] for r in readings if name in r.values))
        if len(said) == 1:
            values[name] = said[0]
            doubts.pop(name, None)
        elif said:
            doubts[name] = said
    return Found(values, doubts)


def fits_exactly(text: str, parameters: Sequence[Parameter], rule: Phrase) -> bool:
    """With all of the rule's words, no others, and something of the right type in each slot."""
    typed = {p.name: p for p in parameters if not p.is_free_text}

    def is_filled(name: str, placing: Placing) -> bool:
        gap = placing.gaps[name]
        if name not in typed:
            return bool(words_of(text[gap.start : gap.stop]))
        return any(m.start in gap for m in _mentions(text, typed[name], placing))

    return any(
        placing.is_exact and all(is_filled(name, placing) for name in placing.gaps)
        for placing in rule.placings(text, [parameter.name for parameter in parameters])
    )


def _best(text: str, parameters: Sequence[Parameter], phrases: Sequence[Phrase]) -> list[Placing]:
    names = [parameter.name for parameter in parameters]
    free = {parameter.name for parameter in parameters if parameter.is_free_text}

    def rank(placing: Placing) -> tuple[float, float]:
        # A number or a choice fills its slot with about one word; more are a worse fit.
        typed = (gap for name, gap in placing.gaps.items() if name not in free)
        loose = sum(len(words_of(text[gap.start : gap.stop])[1:]) for gap in typed)
        errors = placing.missing + placing.stray + loose * _LOOSE_WORD
        return placing.shared / (placing.shared + errors / 2), placing.shared

    placings = (p for phrase in phrases if phrase.slots for p in phrase.placings(text, names))
    ranked = [(rank(placing), placing) for placing in placings if placing.gaps and placing.shared]
    top = max((score for score, _ in ranked), default=(0, 0))
    return [p for score, p in ranked if score == top] if top[0] >= _LEAST_FIT else [_NO_PLACING]


def _read(text: str, parameters: Sequence[Parameter], placing: Placing) -> Found:
    typed = {p.name: p for p in parameters if not p.is_free_text}
    mentions = {name: _mentions(text, parameter, placing) for name, parameter in typed.items()}
    slotted = {
        name: inside[0]
        for name, gap in placing.gaps.items()
        if len(inside := [m for m in mentions.get(name, ()) if m.start in gap]) == 1
    }
    texts = _free_texts(text, [p.name for p in parameters if p.is_free_text], placing, slotted)
    own = [Mention.of(word) for word in placing.matched]
    choices = [m for name, found in mentions.items() if typed[name].choices for m in found]
    pools = {}
    for name, parameter in typed.items():
        taken = [*texts.values(), *(m for other, m in slotted.items() if other != name)]
        taken += (own if name in slotted else []) + ([] if parameter.choices else choices)
        # "an" and "aus" stand in too many sentences to set an option that nobody asked about.
        if name in slotted or parameter.required or not parameter.is_switch:
            pools[name] = apart(mentions[name], taken)
    negated = negates(text, [*own, *choices, *texts.values()])
    values = {name: found.value for name, found in texts.items() if found.value}
    doubts = {}
    for name, pool in pools.items():
        rivals = [m for other, theirs in pools.items() if other != name for m in theirs]
        contested = name not in slotted and apart(pool, rivals) != pool
        if (value := typed[name].sole(pool)) is not None and not (negated or contested):
            values[name] = value
        else:
            doubts[name] = [mention.value for mention in pool]
    unread = {name: [None] for name in typed if _is_unread(text, name, mentions, placing)}
    return Found(
        values, doubts | {name: said for name, said in unread.items() if name not in values}
    )


def _mentions(text: str, parameter: Parameter, placing: Placing) -> list[Mention]:
    """In a number's slot, "eine" is 1: alone, or before the value that shares the slot."""
    found, gap = parameter.mentions(text), placing.gaps.get(parameter.name)
    if parameter.choices or gap is None or any(m.start in gap for m in found):
        return found
    words = without_fillers(word for word in words_of(text) if word.start in gap)
    is_shared = list(placing.gaps.values()).count(gap) > 1
    if words and is_one(words[0]) and (is_shared or len(words) == 1):
        return [*found, Mention(words[0].start, words[0].end, 1)]
    return found


def _is_unread(
    text: str, name: str, mentions: Mapping[str, Sequence[Mention]], placing: Placing
) -> bool:
    """Whether its slot holds words that are no value, as in "für viele Minuten"."""
    gap = placing.gaps.get(name)
    if gap is None or list(placing.gaps.values()).count(gap) > 1:
        return False
    holds_value = any(m.start in gap for found in mentions.values() for m in found)
    return not holds_value and any(map(is_content, words_of(text[gap.start : gap.stop])))


def _free_texts(
    text: str, names: Sequence[str], placing: Placing, slotted: Mapping[str, Mention]
) -> dict[str, Mention]:
    gaps = {name: placing.gaps[name] for name in names if name in placing.gaps}
    if not gaps and len(names) == 1:
        marked = [*_AFTER_COLON.finditer(text)] or [*_QUOTED.finditer(text)]
        return {names[0]: Mention(*marked[0].span(1), marked[0][1])} if len(marked) == 1 else {}
    texts = {}
    for name, gap in gaps.items():
        # In "{amount} {item}", the text is what the number leaves.
        inside = sorted((m.start, m.end) for m in slotted.values() if m.start in gap)
        edges = [gap.start, *(edge for span in inside for edge in span), gap.stop]
        pieces = [
            Mention(start, end, value)
            for start, end in zip(edges[::2], edges[1::2], strict=True)
            if (value := _trimmed(text[start:end]))
        ]
        if len(pieces) == 1 and list(gaps.values()).count(gap) == 1:
            texts[name] = pieces[0]
    return texts


def _trimmed(part: str) -> str:
    """Without what belongs to the sentence around it. After a colon, every character counts."""
    colon = _AFTER_COLON.search(part)
    if colon and not any(map(is_content, words_of(part[: colon.start()]))):
        return colon[1].strip()
    words = words_of(part)
    fillers = list(takewhile(lambda word: word.folded in heard("fillers"), words))
    start = fillers[-1].end if fillers else 0
    end = words[-1].start if words and words[-1].folded in heard("please") else None
    part = part[start:end].lstrip(" \n,:").rstrip(" \n,.?!")
    return quoted[1] if (quoted := _QUOTED.fullmatch(part)) else part
