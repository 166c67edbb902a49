"""Splits a message that holds several requests, and detects steps that depend on earlier ones."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import islice, pairwise

from learning.base.model import family_of
from learning.routing.base_model import BaseStage, Label, Reading, Situation
from learning.routing.phrase_match import PhraseMatcher
from learning.routing.rules import ruling_on
from skills.core.call import Call, PreviousRequest
from skills.core.registry import SkillRegistry
from skills.language.sentences import is_full_stop
from skills.language.templates import SLOT
from skills.language.vocabulary import any_listed, is_content, word_list
from skills.language.words import Word, words_of

# Each seam costs a routing. Longer texts are notes and lists, not chains of requests.
_LONGEST_TEXT = 1000
_MOST_SEAMS = 24
_MOST_GUESSED_SEAMS = 4
_WORDS_OF_A_REQUEST = 3
_CLEAR, _CLEAR_IF_EXPLICIT = 0.85, 0.6
_FREE_TEXT_SKILL = "notes.add"

Taught = Callable[[str], Awaitable[str | None]]
"""The key of the skill that the sender taught for a text."""


class Joint(Enum):
    """What separates two parts of a message: "und", a stop or a comma."""

    AND = auto()
    STOP = auto()
    """The end of a sentence or a line, or a semicolon."""
    COMMA = auto()


@dataclass(frozen=True, slots=True)
class Seam:
    """A possible split of a text: the part before, the part after and what separates them."""

    head: str
    tail: str
    joint: Joint


class _End(Enum):
    """How the first request ends, which decides how much evidence a split needs."""

    CLOSED = auto()
    """The request has no open part that the tail could belong to."""
    COMPLETE = auto()
    INCOMPLETE = auto()
    FREE_TEXT = auto()


_JOINTS = {
    _End.CLOSED: tuple(Joint),
    _End.COMPLETE: tuple(Joint),
    _End.INCOMPLETE: (Joint.AND,),
    _End.FREE_TEXT: (Joint.AND, Joint.STOP),
}


@dataclass(frozen=True, slots=True)
class Splitter:
    """Finds where the first request of a message ends."""

    registry: SkillRegistry
    phrase_matcher: PhraseMatcher
    base: BaseStage

    async def split(self, call: Call, taught: Taught) -> Seam | None:
        """Return the first seam with a request on both sides, or None."""
        found_seams = list(islice(seams(call.text), _MOST_SEAMS))
        # A comma mostly parts items, and the base model's verdict takes milliseconds.
        likely = [s for s in found_seams if s.joint is Joint.AND or self._may_be_explicit(s)]
        for seam in found_seams:
            opening = await self._opening(seam.head, call, taught)
            if opening and _stands_apart(seam, opening[1]):
                return seam
            if opening and await self._is_followed(seam, *opening, call, taught):
                return seam
            is_guessed = not opening and seam in likely[:_MOST_GUESSED_SEAMS]
            if is_guessed and (found := await self._by_base_model(seam, call, taught)):
                return found
        return None

    async def has_dependent_step(self, call: Call, taught: Taught) -> bool:
        """Whether a later request needs an earlier one's result: "... und erinnere mich daran"."""
        for seam in islice(seams(call.text), _MOST_SEAMS):
            if seam.joint is Joint.AND and _points_back(seam.tail):
                return await self._is_request(seam, replace(call, previous=None), taught)
        return False

    def _may_be_explicit(self, seam: Seam) -> bool:
        if not self.base.names_a_skill(seam.head):
            return False
        opens_with_time = any_listed(words_of(seam.tail)[:1], "time_openers")
        return seam.joint is Joint.STOP or opens_with_time or self.base.names_a_skill(seam.tail)

    async def _is_followed(
        self, seam: Seam, previous: PreviousRequest, end: _End, call: Call, taught: Taught
    ) -> bool:
        # The "und" in "montags und donnerstags an ..." continues no request.
        following = replace(call, previous=None if end is _End.INCOMPLETE else previous)
        return seam.joint in _JOINTS[end] and await self._is_request(seam, following, taught)

    async def _by_base_model(self, seam: Seam, call: Call, taught: Taught) -> Seam | None:
        """Return the seam if the base model finds two requests, the one that it can do first."""
        if len(words_of(seam.head)) < _WORDS_OF_A_REQUEST:
            return None
        head = await self._clear_reading(seam.head, call)
        if head and head.skill and head.proposal and head.explicit:
            end = _End.COMPLETE if head.proposal.complete else _End.INCOMPLETE
            end = _End.FREE_TEXT if head.skill.key == _FREE_TEXT_SKILL else end
            previous = PreviousRequest(head.skill.key, {})
            if await self._is_followed(seam, previous, end, call, taught):
                return seam
        if head is None or seam.joint is Joint.COMMA or _points_back(seam.tail):
            return None
        is_long = len(words_of(seam.tail)) >= _WORDS_OF_A_REQUEST
        tail = await self._clear_reading(seam.tail, call) if is_long else None
        return _as_two(seam, head, tail) if tail else None

    async def _clear_reading(self, text: str, call: Call) -> Reading | None:
        readings = await self.base.read(replace(call, text=text, args={}), Situation())
        best = next(iter(readings), None)
        needed = _CLEAR_IF_EXPLICIT if best and best.explicit else _CLEAR
        return best if best and best.chance >= needed else None

    async def _opening(
        self, head: str, call: Call, taught: Taught
    ) -> tuple[PreviousRequest, _End] | None:
        if key := await taught(head):
            return PreviousRequest(key, {}), _End.FREE_TEXT if self.registry[
                key
            ].arguments else _End.CLOSED
        if ruled := (await ruling_on(head, call, self.registry)).ruled:
            if ruled.skill.claim:
                end = _End.COMPLETE if ruled.complete else _End.INCOMPLETE
            else:
                end = _End.FREE_TEXT if ruled.form.endswith(SLOT) else _End.CLOSED
            return PreviousRequest(ruled.skill.key, ruled.args), end
        if not (sure := self.phrase_matcher.sure_of(head)):
            return None
        closed = sure.score == 1 and SLOT not in sure.example
        return PreviousRequest(sure.skill.key, {}), _End.CLOSED if closed else _End.FREE_TEXT

    async def _is_request(self, seam: Seam, call: Call, taught: Taught) -> bool:
        tail = seam.tail
        # "... und zeig ihm die Preisliste" is something to do, not something for the bot to do.
        if any(word.folded in word_list("third_person") for word in words_of(tail)[1:2]):
            return False
        if (
            self.registry.by_prefix(tail)
            or (await ruling_on(tail, call, self.registry)).is_sentence
        ):
            return True
        if self.base.names_a_skill(tail) and (reading := await self._clear_reading(tail, call)):
            # Behind a comma, "Erinnerung an Rechnung schicken" may be part of a note.
            is_whole = reading.proposal is not None and reading.proposal.complete
            if reading.explicit and (is_whole or seam.joint is not Joint.COMMA):
                return True
        if seam.joint is not Joint.AND:
            return False
        sure = self.phrase_matcher.sure_of(tail)
        # "... und Termin notieren" is more likely the end of the first request's text.
        recognised = sure is not None and not sure.example.startswith(SLOT)
        return recognised or await taught(tail) is not None


def _as_two(seam: Seam, head: Reading, tail: Reading) -> Seam | None:
    """Two requests for different skills' data, or one beside a wish that no skill serves."""
    is_whole = [bool(r.skill and r.proposal and r.proposal.complete) for r in (head, tail)]
    if all(is_whole):
        differ = family_of(head.label) != family_of(tail.label)
        return seam if differ and seam.joint is Joint.AND else None
    if is_whole[0] and head.explicit and tail.label == Label.NONE:
        asks = seam.tail.endswith("?") and not _is_polite(seam.tail)
        return seam if seam.joint is Joint.AND or asks else None
    if is_whole[1] and tail.explicit and head.label == Label.NONE and seam.joint is Joint.AND:
        return None if _is_polite(seam.head) else Seam(seam.tail, seam.head, seam.joint)
    return None


def _is_polite(text: str) -> bool:
    """Whether it may only soften the request beside it, as "sei so lieb" does."""
    return any_listed(words_of(text), "softeners")


def _points_back(tail: str) -> bool:
    # In "daran, Brot zu holen" it points ahead, and in "das Brot" it is an article.
    return any(
        word.folded in word_list("pointing_back")
        and tail[word.end : word.end + 1] not in (",", ":")
        and not (following and is_content(following) and following.text[0].isupper())
        for word, following in pairwise([*words_of(tail), None])
        if word
    )


def _stands_apart(seam: Seam, end: _End) -> bool:
    """Whether the tail is separate from the first request, even if no skill recognises it."""
    if end is _End.CLOSED and seam.joint is Joint.AND:
        return len(words_of(seam.tail)) > 1
    asks = seam.joint is Joint.STOP and seam.tail.endswith("?") and ": " not in seam.head
    return asks and end in (_End.CLOSED, _End.COMPLETE)


def seams(text: str) -> Iterator[Seam]:
    words = words_of(text) if len(text) <= _LONGEST_TEXT else []
    joining = word_list("joining")
    for index, (last, following) in enumerate(pairwise(words), 1):
        joint = _joint(text, last, following)
        if joint is None or last.folded in joining:
            continue
        if first := next((word for word in words[index:] if word.folded not in joining), None):
            yield Seam(text[: following.start].rstrip(" ,;+\n"), text[first.start :], joint)


def _joint(text: str, last: Word, following: Word) -> Joint | None:
    if following.folded in word_list("and"):
        return Joint.AND
    gap = text[last.end : following.start]
    if gap == " + ":
        return Joint.AND
    # A doubtful stop is worth trying, since a seam counts only with a request on either side.
    shortens = gap.strip() == "." and (
        following.is_number or not is_full_stop(text, text.index(".", last.end), in_doubt=True)
    )
    if shortens or not gap[-1:].isspace():
        return None
    if any(mark in gap for mark in ";.!?\n"):
        return Joint.STOP
    return Joint.COMMA if "," in gap else None
