"""Splits a message that holds several requests, and detects steps that depend on earlier ones."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import islice, pairwise

from learning.routing.phrase_match import PhraseMatcher, is_sure
from learning.routing.rules import RuleHit, ruling_on
from skills.core.call import Call, PreviousRequest
from skills.core.registry import SkillRegistry
from skills.core.skill import SLOT
from skills.language.sentences import is_full_stop
from skills.language.vocabulary import is_content, word_list
from skills.language.words import Word, words_of

# Each seam costs a routing. Longer texts are notes and lists, not chains of requests.
_LONGEST_TEXT = 1000
_MOST_SEAMS = 24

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

    async def split(self, call: Call, taught: Taught) -> Seam | None:
        """Return the first seam with a request on both sides, or None."""
        for seam in islice(_seams(call.text), _MOST_SEAMS):
            previous, end = await self._opening(seam.head, call, taught) or (None, None)
            if end is None or seam.joint not in _JOINTS[end]:
                continue
            if _stands_apart(seam, end):
                return seam
            # The "und" in "montags und donnerstags an ..." continues no request.
            following = replace(call, previous=None if end is _End.INCOMPLETE else previous)
            if await self._is_request(seam, following, taught):
                return seam
        return None

    async def has_dependent_step(self, call: Call, taught: Taught) -> bool:
        """Whether a later request needs an earlier one's result: "... und erinnere mich daran"."""
        for seam in islice(_seams(call.text), _MOST_SEAMS):
            if seam.joint is Joint.AND and _points_back(seam.tail):
                return await self._is_request(seam, replace(call, previous=None), taught)
        return False

    async def leftover(self, ruled: RuleHit, call: Call) -> str:
        """Return the text that a rule left over.

        A leading "und" is removed, unless the text continues the request that the rule matched.
        """
        following = replace(call, previous=PreviousRequest(ruled.skill.key, ruled.args))
        if (await ruling_on(ruled.rest, following, self.registry)).ruled:
            return ruled.rest.strip()
        words = words_of(ruled.rest)
        first = next((word for word in words if word.folded not in word_list("joining")), None)
        return ruled.rest[first.start :].strip() if first else ""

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
        ranking = self.phrase_matcher.rank(head, holds_name=False)
        if not is_sure(head, ranking):
            return None
        closed = ranking[0].score == 1 and SLOT not in ranking[0].example
        return PreviousRequest(ranking[0].skill.key, {}), _End.CLOSED if closed else _End.FREE_TEXT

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
        if seam.joint is not Joint.AND:
            return False
        ranking = self.phrase_matcher.rank(tail, holds_name=False)
        # "... und Termin notieren" is more likely the end of the first request's text.
        recognised = is_sure(tail, ranking) and not ranking[0].example.startswith(SLOT)
        return recognised or await taught(tail) is not None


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


def _seams(text: str) -> Iterator[Seam]:
    words = words_of(text) if len(text) <= _LONGEST_TEXT else []
    joining = word_list("joining")
    for index, (last, following) in enumerate(pairwise(words), 1):
        joint = _joint(text, last, following)
        if joint is None or last.folded in joining:
            continue
        if first := next((word for word in words[index:] if word.folded not in joining), None):
            yield Seam(text[: following.start].rstrip(" ,;\n"), text[first.start :], joint)


def _joint(text: str, last: Word, following: Word) -> Joint | None:
    if following.folded in word_list("and"):
        return Joint.AND
    gap = text[last.end : following.start]
    # A doubtful stop is worth trying, since a seam counts only with a request on either side.
    shortens = gap.strip() == "." and (
        following.is_number or not is_full_stop(text, text.index(".", last.end), in_doubt=True)
    )
    if shortens or not gap[-1:].isspace():
        return None
    if any(mark in gap for mark in ";.!?\n"):
        return Joint.STOP
    return Joint.COMMA if "," in gap else None
