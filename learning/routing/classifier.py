"""Routing stages 3 to 9: the `Classifier`, which decides which skill a new request means."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from learning import requests
from learning.decisions import Decline, Offer, Refusal, Run
from learning.lessons import Lesson, Lessons
from learning.patterns import NAME, Pattern, pattern_of, readings
from learning.requests import Ground, Reason, Request, Via
from learning.routing.guess import Assessment, Guesser
from learning.routing.llm import CONFIDENT, ModelStage
from learning.routing.rules import RuleHit, outright, ruling_on
from learning.routing.splitter import Splitter
from skills.core.call import Call, PreviousRequest, Value
from skills.core.llm import Completion, LanguageModel
from skills.core.registry import SkillRegistry
from skills.core.skill import Skill
from skills.language.words import Word, is_question, shorten, words_of

MOST_CHOICES = 3

Classification = Run | Offer | Decline
Meter = Callable[[Completion], None]


class Names(Protocol):
    """A lookup of the words that count as names in a chat."""

    async def among(self, words: Iterable[Word], chat: str) -> set[str]:
        """Return the folded words that `<name>` stands for in this chat."""


@dataclass(frozen=True, slots=True)
class Fallbacks:
    """The skills for requests that no single skill handles, if the sender may use them."""

    knowledge: Skill | None
    """Answers questions from the operator's files."""
    task: Skill | None
    """Carries out a request whose steps depend on each other."""


class Classifier:
    """Finds a request's skill by prefix, lesson, rule, guess or language model, in that order."""

    def __init__(
        self,
        registry: SkillRegistry,
        lessons: Lessons,
        names: Names,
        guesser: Guesser,
        splitter: Splitter,
        fallbacks: Fallbacks,
        model: LanguageModel | None,
    ) -> None:
        self._registry = registry
        self._lessons = lessons
        self._names = names
        self._guesser = guesser
        self._splitter = splitter
        self.fallbacks = fallbacks
        self._model = ModelStage(model, registry) if model else None

    async def classify(
        self, request: Request, call: Call, meter: Meter, recent: str | None = None
    ) -> tuple[Classification, str]:
        """Classify the text's first request, and return the result and the remaining text.

        `recent` is the id of the sender's previous request.
        """
        if settled := await self._by_prefix_or_lesson(request, call.chat):
            return settled, ""
        call, rest = replace(call, previous=await _previous(call, recent)), ""
        taught = partial(self._taught, request, call.chat)
        task = self.fallbacks.task
        if task and request.own_words and await self._splitter.has_dependent_step(call, taught):
            return _run(request, task, Reason(Via.RULE, Ground.STEPS)), ""
        if request.own_words and (seam := await self._splitter.split(call, taught)):
            request, rest = replace(request, text=seam.head), seam.tail
            if settled := await self._by_prefix_or_lesson(request, call.chat):
                return settled, rest
        ruling = await ruling_on(request.text, call, self._registry)
        if (ruled := ruling.ruled) is None:
            return await self._guess(
                request, replace(call, text=request.text), ruling.hinted, meter
            ), rest
        if ruled.rest:
            request = replace(request, text=_without(request.text, ruled.rest))
            rest = "; ".join(filter(None, (await self._splitter.leftover(ruled, call), rest)))
        # Not in the ruling: the splitter must see a request, whose list the one before may start.
        if ruled.unanswered and (ask := self.fallbacks.knowledge):
            call = replace(call, text=request.text)
            return await self._guess(request, call, [ask, ruled.skill], meter, ruled.skill), rest
        return _outright(request, ruled, Ground.RULE), rest

    async def ranked(self, request: Request, chat: str, beside: str | None = None) -> list[Skill]:
        """Return every skill, the likeliest first.

        Among those that are not close matches, skills in the family of `beside` come first.
        """
        names = await self._names.among(words_of(request.text), chat)
        assessment = await self._guesser.assess(request, holds_name=bool(names))
        family = beside.partition(".")[0] + "." if beside else None
        leading = {skill.key for skill in assessment.close}
        kin = {s.key for s in assessment.ranking if family and s.key.startswith(family)}
        if not kin:
            return assessment.ranking
        return sorted(
            assessment.ranking, key=lambda s: (s.key not in leading, s.key not in kin | leading)
        )

    async def _by_prefix_or_lesson(self, request: Request, chat: str) -> Run | Decline | None:
        if prefixed := self._registry.by_prefix(request.text):
            return _outright(request, outright(prefixed, verbatim=True), Ground.PREFIX)
        return await self._by_lesson(request, await self._names.among(words_of(request.text), chat))

    async def _taught(self, request: Request, chat: str, text: str) -> str | None:
        placed = await self._by_prefix_or_lesson(replace(request, text=text), chat)
        return placed.request.skill if placed else None

    async def _guess(
        self,
        request: Request,
        call: Call,
        hinted: Sequence[Skill],
        meter: Meter,
        unanswering: Skill | None = None,
    ) -> Classification:
        names = await self._names.among(words_of(request.text), call.chat)
        fits = [(s, await s.recognise(call)) for s in self._registry if s.recognise]
        hinted = [*hinted, *(skill for skill, fit in fits if fit is not None)]
        assessment = await self._guesser.assess(request, holds_name=bool(names), hinted=hinted)
        # That the text is like the skill's own examples says no more than its rule did.
        by_examples = assessment.reason.ground is Ground.RECOGNISED
        if by_examples and assessment.ranking[0] is unanswering:
            assessment = replace(assessment, guess=None, reason=Reason(Via.LOCAL, Ground.UNSURE))
        request = replace(request, guess=assessment.guess)
        if assessment.guess and assessment.guess.acted:
            skill = self._registry[assessment.guess.skill]
            return _run(request, skill, assessment.reason, assessment.args)
        for skill, fit in fits:
            if fit and skill.key not in assessment.doubted:
                return _run(replace(request, guess=None), skill, Reason(Via.LOCAL, Ground.KNOWN))
        if self._model:
            return await self._by_model(self._model, request, assessment, meter)
        return _unsure(request, assessment.ranking if assessment.close else [], assessment.reason)

    async def _by_lesson(self, request: Request, names: set[str]) -> Run | Decline | None:
        literal = pattern_of(request.text).literal
        if not literal:
            return None
        patterns = {pattern.key: pattern for pattern in readings(request.text, names)}
        asks = is_question(request.text)
        fitting = [
            lesson
            for lesson in await self._lessons.matching(request.sender, patterns, literal)
            if (lesson.skill is None or self._registry.get(lesson.skill))
            and not (asks and not is_question(lesson.text) and self._lessons.writes(lesson))
        ]
        if not fitting:
            return None
        lesson = max(
            fitting,
            key=lambda lesson: (
                lesson.literal == literal,
                is_question(lesson.text) == asks,
                -lesson.key.count(NAME),
                lesson.id,
            ),
        )
        reason = Reason(Via.LEARNED, Ground.LESSON, lesson=lesson.id)
        if lesson.skill is None:
            return Decline(replace(request, reason=reason), Refusal.TAUGHT_NONE)
        skill = self._registry[lesson.skill]
        pattern = None if lesson.literal == literal else patterns[lesson.key]
        return _run(request, skill, reason, _taught_args(skill, lesson, pattern))

    async def _by_model(
        self, model: ModelStage, request: Request, assessment: Assessment, meter: Meter
    ) -> Classification:
        verdict, completion = await model.ask(request.text, assessment.lessons)
        meter(completion)
        if verdict is None:
            return _unsure(request, assessment.ranking, Reason(Via.LOCAL, Ground.MODEL_FAILED))
        reason = Reason(Via.LLM, Ground.MODEL, verdict.summary, verdict.confidence)
        if verdict.skill is None:
            ground = Ground.MODEL_UNKNOWN
        elif verdict.confidence < CONFIDENT:
            ground = Ground.MODEL_UNSURE
        elif verdict.skill.key in assessment.doubted:
            ground = Ground.MODEL_DOUBTED
        else:
            return _run(request, verdict.skill, reason, verdict.args)
        skills = [*filter(None, [verdict.skill]), *verdict.alternatives, *assessment.close]
        return _unsure(request, skills, replace(reason, ground=ground))


def _run(
    request: Request, skill: Skill, reason: Reason, args: dict[str, Value] | None = None
) -> Run:
    return Run(replace(request, skill=skill.key, reason=reason, args=args or {}), reason.via)


def _outright(request: Request, ruled: RuleHit, ground: Ground) -> Run:
    return _run(request, ruled.skill, Reason(Via.RULE, ground, ruled.form), ruled.args)


def _without(text: str, end: str) -> str:
    """Return the text without `end`, which is its suffix or its prefix."""
    return (text.removesuffix(end) if text.endswith(end) else text.removeprefix(end)).strip()


async def _previous(call: Call, recent: str | None) -> PreviousRequest | None:
    request = await requests.own(call.database, call, recent) if recent else None
    if request is None or request.ran is None or request.ran != request.skill:
        return None
    return PreviousRequest(request.ran, request.args)


def _taught_args(skill: Skill, lesson: Lesson, pattern: Pattern | None) -> dict[str, Value]:
    """Return the name argument, taken from the positions of the term in the taught text."""
    if skill.name_argument is None or lesson.term is None:
        return {}
    term = pattern.words_at(json.loads(lesson.term_places)) if pattern else lesson.term
    return {skill.name_argument.name: term}


def _unsure(request: Request, skills: Sequence[Skill], reason: Reason) -> Offer | Decline:
    request = replace(request, unplaced_as=shorten(pattern_of(request.text).text) or None)
    if not skills:
        reason = replace(reason, ground=Ground.NOTHING_CLOSE)
        return Decline(replace(request, reason=reason), Refusal.NOTHING_CLOSE)
    distinct = tuple({skill.key: skill for skill in skills}.values())
    return Offer(replace(request, reason=reason), reason.via, distinct[:MOST_CHOICES])
