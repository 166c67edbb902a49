"""The lessons' stage: what a sender taught, or was given by others, is done without a question."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import time
from itertools import pairwise
from typing import Protocol

from learning.decisions import Decline, Refusal, Run
from learning.generalisation import Kind
from learning.lesson_match import LONGEST_MESSAGE, Fit, fit
from learning.lessons import Lesson, LessonKind, Lessons
from learning.requests import Ground, Reason, Request, Via
from learning.routing.base_model import BaseStage, Situation
from skills.core.call import Call
from skills.core.registry import SkillRegistry
from skills.core.skill import Skill
from skills.language.templates import is_same, words_and_symbols
from skills.language.times.parse import complete
from skills.language.vocabulary import any_listed, is_content, reads_as_question, word_list
from skills.language.words import Word, fold, is_question, words_of

_SURELY_ANOTHER_REQUEST = 0.9


class Names(Protocol):
    """A lookup of the words that count as names in a chat."""

    async def among(self, words: Iterable[Word], chat: str) -> set[str]:
        """Return the folded words that are names in this chat."""


class LessonStage:
    def __init__(
        self, registry: SkillRegistry, lessons: Lessons, names: Names, base: BaseStage
    ) -> None:
        self._registry = registry
        self._lessons = lessons
        self._names = names
        self._base = base

    async def near(self, call: Call) -> list[Lesson]:
        """Return the lessons that the text may fit, for `decide` and `with_words_replaced`."""
        shared = not call.guest
        return await self._lessons.near(call.sender, call.chat if shared else None, call.text)

    async def decide(
        self, request: Request, call: Call, lessons: Sequence[Lesson]
    ) -> Run | Decline | None:
        """Return what the best lesson says. One's own beats a group's, and that everyone's."""
        fitting = []
        for lesson in lessons:
            is_own, is_exact = lesson.sender == request.sender, lesson.is_taught_text(request.text)
            if lesson.kind is LessonKind.WORD or not (
                is_own or lesson.has_skills_in(self._registry)
            ):
                continue
            if found := await self._fit(lesson, call, is_exact=is_exact):
                same_mood = is_question(lesson.text) == is_question(request.text)
                closeness = (is_exact, same_mood, -found.strays, len(lesson.meaning.parsed.words))
                fitting.append(
                    ((lesson.rank_for(request.sender), *closeness, lesson.id), lesson, found)
                )
        if not fitting:
            return None
        _, lesson, found = max(fitting, key=lambda entry: entry[0])
        request = replace(request, reason=Reason(Via.LEARNED, Ground.LESSON, lesson=lesson.id))
        if not lesson.meaning.actions:
            return Decline(request, Refusal.TAUGHT_NONE)
        if not lesson.has_skills_in(self._registry):
            return Decline(request, Refusal.SKILL_GONE)
        actions = [action.filled(found.values) for action in lesson.meaning.actions]
        return Run(request.doing(actions), Via.LEARNED)

    def with_words_replaced(self, call: Call, lessons: Sequence[Lesson]) -> tuple[str, int | None]:
        """Return the text with what its personal words stand for, and the first one's lesson."""
        text, used = call.text, None
        words = (lesson for lesson in lessons if lesson.kind is LessonKind.WORD)
        for lesson in sorted(words, key=lambda one: (-one.rank_for(call.sender), -len(one.text))):
            if span := _span_of(lesson, text, call):
                text, used = text[: span[0]] + lesson.says + text[span[1] :], used or lesson.id
        return text, used

    async def _fit(self, lesson: Lesson, call: Call, *, is_exact: bool) -> Fit | None:
        meaning, skill = lesson.meaning, self._registry.get(lesson.skill)
        asks = is_question(call.text) or (not is_exact and _asks(call.text))
        if asks and not _asks(lesson.text) and self._lessons.writes(lesson):
            return None
        if is_exact:
            return Fit({name: slot.taught for name, slot in meaning.slots.items()})
        found = fit(meaning, call.text, call.now) if len(call.text) <= LONGEST_MESSAGE else None
        if found is None or (skill and not _takes_values(skill, lesson, found)):
            return None
        if skill and meaning.free_slot and not await self._fits_slot(lesson, skill, found, call):
            return None
        if not found.strays:
            return found
        return found if await self._may_stray(lesson, skill, found, call) else None

    async def _may_stray(self, lesson: Lesson, skill: Skill | None, found: Fit, call: Call) -> bool:
        """Whether the lesson still applies with the message's words that are not its own."""
        meaning = lesson.meaning
        # A picked skill reads the message itself, for which one more word may change everything.
        has_values = lesson.kind is LessonKind.ACTION or meaning.free_slot
        if found.strays > 1 or not (has_values and meaning.is_distinctive):
            return False
        if self._lessons.writes(lesson) and (found.trails or (skill and skill.acts_outside)):
            return False
        return not await self._is_another_request(lesson, call)

    async def _fits_slot(self, lesson: Lesson, skill: Skill, found: Fit, call: Call) -> bool:
        name, meaning = str(lesson.meaning.free_slot), lesson.meaning
        value = found.values[name]
        argument = next((one for one in skill.arguments if one.name == name), None)
        if argument is None or argument.parse(value) is None:
            return False
        if self._base.names_a_skill(value) and not self._base.names_a_skill(
            meaning.slots[name].taught
        ):
            return False
        if argument.fits:
            return await argument.fits(call, value)
        if meaning.is_distinctive:
            return True
        if not argument.is_name:
            return found.in_order
        words = words_of(value)
        known = await self._names.among(words, call.chat)
        return found.in_order and all(word.folded in known for word in words)

    async def _is_another_request(self, lesson: Lesson, call: Call) -> bool:
        """Whether the text is plainly a request of its own, as "Tee kaufen" is beside "Tee"."""
        best = next(iter(await self._base.read(call, Situation())), None)
        if best is None or best.skill is None:
            return False
        is_sure = best.chance >= _SURELY_ANOTHER_REQUEST
        return best.explicit or (
            is_sure and len(lesson.meaning.parsed.words) == 1 and not lesson.meaning.free_slot
        )


def _asks(text: str) -> bool:
    return reads_as_question(text, words_of(text[:LONGEST_MESSAGE]))


def _takes_values(skill: Skill, lesson: Lesson, found: Fit) -> bool:
    """Whether the skill can heed each day or number that differs from the taught one."""
    return all(
        fold(found.values[name]) == fold(slot.taught)
        or (skill.takes_numbers if slot.kind is Kind.NUMBER else skill.takes_days)
        for name, slot in lesson.meaning.slots.items()
        if slot.kind not in (Kind.TEXT, Kind.TIME)
    )


def _belongs_to_a_noun(words: Sequence[Word], at: int, text: str) -> bool:
    """Whether it is in lower case beside a noun, as in "kleine Schrauben" or "Handy laden"."""
    beside = pairwise(words[max(at - 1, 1) : at + 2])
    joined = (pair for pair in beside if text[pair[0].end : pair[1].start] == " ")
    is_beside = any(word.text[0].isupper() for pair in joined for word in pair)
    return words[at].text.islower() and is_beside


def _span_of(lesson: Lesson, text: str, call: Call) -> tuple[int, int] | None:
    """Return where the personal word stands; for a time, with the "zum" or "at" before it."""
    own, words = lesson.meaning.parsed.words, words_and_symbols(text[:LONGEST_MESSAGE])
    own = own[next((n for n, word in enumerate(own) if is_content(word)), 0) :]
    for at in range(len(words) - len(own) + 1):
        if own and all(map(is_same, own, words[at:])):
            start, is_time = at, complete("", lesson.says, call.now, time()).spans
            if own[0].text[0].isupper() and _belongs_to_a_noun(words, at, text):
                continue
            if is_time and any_listed(words[:at][-1:], "lesson_articles"):
                continue
            while (
                is_time and start and words[start - 1].folded in word_list("lesson_before_a_time")
            ):
                start -= 1
            return words[start].start, words[at + len(own) - 1].end
    return None
