"""Finding the end of the first request in a message that holds two."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from learning.recogniser import Recogniser, is_sure
from learning.rules import Ruled, ruling_on
from skills.core.call import Call, Previous
from skills.core.catalogue import Catalogue
from skills.core.skill import SLOT
from skills.core.text import words_of
from skills.core.vocabulary import heard

# Each seam costs a routing. Longer texts are notes and lists, not chains of requests.
_LONGEST_TEXT = 1000
_MOST_SEAMS = 24
_MARKS = ",;.!?\n"

Taught = Callable[[str], Awaitable[str | None]]
"""The key of the skill that the sender taught for a text."""


@dataclass(frozen=True, slots=True)
class Seam:
    head: str
    tail: str
    joined: bool
    """By a word such as "und", and not by punctuation alone."""


@dataclass(frozen=True, slots=True)
class _Opening:
    previous: Previous
    closed: bool
    """It ends in no free text that the tail could be part of."""


@dataclass(frozen=True, slots=True)
class Splitter:
    catalogue: Catalogue
    recogniser: Recogniser

    async def split(self, call: Call, taught: Taught) -> Seam | None:
        """The first seam with a request on either side."""
        for seam in islice(_seams(call.text), _MOST_SEAMS):
            opening = await self._opening(seam.head, call, taught)
            if opening is None:
                continue
            if opening.closed and seam.joined and len(words_of(seam.tail)) > 1:
                return seam
            # The comma in "Freitag, 3. April an ..." continues no request.
            previous = opening.previous if seam.joined else None
            if await self._is_request(seam, replace(call, previous=previous), taught):
                return seam
        return None

    async def leftover(self, ruled: Ruled, call: Call) -> str:
        """What a rule left over. Its "und" goes, unless it continues what the rule took."""
        following = replace(call, previous=Previous(ruled.skill.key, ruled.args))
        if (await ruling_on(ruled.rest, following, self.catalogue)).ruled:
            return ruled.rest.strip()
        words = words_of(ruled.rest)
        first = next((word for word in words if word.folded not in heard("joining")), None)
        return ruled.rest[first.start :].strip() if first else ""

    async def _opening(self, head: str, call: Call, taught: Taught) -> _Opening | None:
        if key := await taught(head):
            return _Opening(Previous(key, {}), closed=not self.catalogue[key].arguments)
        if ruled := (await ruling_on(head, call, self.catalogue)).ruled:
            closed = ruled.skill.claim is None and not ruled.form.endswith(SLOT)
            return _Opening(Previous(ruled.skill.key, ruled.args), closed)
        ranking = self.recogniser.rank(head, holds_name=False)
        if not is_sure(head, ranking):
            return None
        best = ranking[0]
        return _Opening(Previous(best.skill.key, {}), best.score == 1 and SLOT not in best.example)

    async def _is_request(self, seam: Seam, call: Call, taught: Taught) -> bool:
        tail = seam.tail
        if (
            self.catalogue.by_prefix(tail)
            or (await ruling_on(tail, call, self.catalogue)).is_sentence
        ):
            return True
        if not seam.joined:
            return False
        ranking = self.recogniser.rank(tail, holds_name=False)
        # "... und Termin notieren" is more likely the end of the first request's text.
        recognised = is_sure(tail, ranking) and not ranking[0].example.startswith(SLOT)
        return recognised or await taught(tail) is not None


def _seams(text: str) -> Iterator[Seam]:
    words = words_of(text) if len(text) <= _LONGEST_TEXT else []
    joining = heard("joining")
    for index, (last, following) in enumerate(pairwise(words), 1):
        gap = text[last.end : following.start]
        joined = following.folded in heard("and")
        marked = any(mark in gap for mark in _MARKS) and gap[-1].isspace()
        if last.folded in joining or not (joined or marked):
            continue
        if first := next((word for word in words[index:] if word.folded not in joining), None):
            yield Seam(text[: following.start].rstrip(" ,;\n"), text[first.start :], joined)
