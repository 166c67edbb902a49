"""The `Classifier`, which decides which skill a new request means."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from learning import requests
from learning.decisions import Decline, Offer, Refusal, Remark, Run
from learning.lessons import Lesson, Lessons
from learning.patterns import NAME, Pattern, pattern_of, readings
from learning.requests import Ground, Reason, Request, Via
from learning.routing.base_model import BaseStage, Label, Reading, Situation, worth_offering
from learning.routing.guess import Assessment, Guesser
from learning.routing.llm import CONFIDENT, ModelStage
from learning.routing.rules import RuleHit, outright, ruling_on
from learning.routing.splitter import Splitter
from learning.utterances import Answer, Utterance
from skills.core.call import Call, PreviousRequest, Value
from skills.core.llm import Completion, LanguageModel
from skills.core.registry import SkillRegistry
from skills.core.skill import Risk, Skill, Support
from skills.language.words import Word, is_question, shorten, words_of

MOST_CHOICES = 3
_SURER_THAN_THE_FOLDER = 0.95
_WORDS_OF_A_SENTENCE = 3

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
    """Finds a request's skill by prefix, lesson, exact form, guess or language model."""

    def __init__(
        self,
        registry: SkillRegistry,
        lessons: Lessons,
        names: Names,
        base: BaseStage,
        guesser: Guesser,
        splitter: Splitter,
        fallbacks: Fallbacks,
        model: LanguageModel | None,
    ) -> None:
        self._registry = registry
        self._lessons = lessons
        self._names = names
        self._base = base
        self._guesser = guesser
        self._splitter = splitter
        self.fallbacks = fallbacks
        self._model = ModelStage(model, registry) if model else None

    async def classify(
        self, request: Request, call: Call, meter: Meter, recent: str | None = None
    ) -> tuple[Classification | Utterance, str]:
        """Classify the text's first request, and return the result and the remaining text.

        `recent` is the id of the sender's previous request. An `Utterance` is no request, but a
        correction, an undo or small talk in words that only the base model knows.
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
        call = replace(call, text=request.text)
        ruling = await ruling_on(request.text, call, self._registry)
        # A list that the chat lacks may be a file in the knowledge folder.
        if ruling.ruled and not (ruling.ruled.unanswered and self.fallbacks.knowledge):
            return _outright(request, ruling.ruled, Ground.RULE), rest
        readings = await self._base.read(call, Situation(has_request=recent is not None))
        return await self._guess(request, call, readings, ruling.hinted, meter), rest

    async def answer_in(self, call: Call) -> Answer | None:
        """Return the yes, no or cancel that the text says to an open question in its own words."""
        readings = await self._base.read(call, Situation(has_request=True, has_question=True))
        sure = self._base.sure(call.text, readings)
        said = await self._base.utterance(sure, call.text) if sure else None
        return said if isinstance(said, Answer) else None

    async def is_other_request(self, call: Call, *, could_answer: bool) -> bool:
        """Whether a text that came while the bot asked for a value is about something else."""
        if self._registry.by_prefix(call.text):
            return True
        ruling = await ruling_on(call.text, call, self._registry)
        if ruling.is_sentence or (ruling.ruled and not could_answer):
            return True
        sure = self._base.sure(call.text, await self._base.read(call, Situation(has_request=True)))
        if not could_answer:
            words = words_of(call.text)
            is_sentence = len(words) >= _WORDS_OF_A_SENTENCE or is_question(call.text)
            is_request = sure and sure.label != Label.NONE and (sure.explicit or len(words) > 1)
            return is_sentence or bool(is_request)
        if sure is None or sure.skill is None or len(words_of(call.text)) < _WORDS_OF_A_SENTENCE:
            return False
        asks = sure.skill.risk is Risk.READS and is_question(call.text)
        return asks or sure.explicit

    async def ranked(self, request: Request, call: Call) -> list[Skill]:
        """Return every skill, the likeliest for the request first."""
        call = replace(call, text=request.text, quoted=request.quoted, request=request.id)
        readings = await self._base.read(call, Situation())
        chances = {reading.label: reading.chance for reading in readings}
        assessment = await self._guesser.assess(request)
        return sorted(
            assessment.ranking, key=lambda s: (s not in assessment.close, -chances.get(s.key, 0))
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
        readings: Sequence[Reading],
        hinted: Sequence[Skill],
        meter: Meter,
    ) -> Classification | Utterance:
        """Weigh the base model against the sender's examples, own skills and the folder."""
        sure = self._base.sure(call.text, readings)
        if sure and sure.proposal and sure.proposal.unanswered and self.fallbacks.knowledge:
            sure, hinted = None, [self.fallbacks.knowledge, *hinted]
        if sure and sure.explicit:
            return _by_base(request, sure)
        fits = [(s, await s.recognise(call)) for s in self._registry if s.recognise]
        hinted = [*hinted, *(skill for skill, fit in fits if fit is not None)]
        assessment = await self._guesser.assess(request, hinted=hinted)
        request = replace(request, guess=assessment.guess)
        if assessment.guess and assessment.guess.acted:
            skill = self._registry[assessment.guess.skill]
            return _run(request, skill, assessment.reason, assessment.args)
        known = next((s for s, fit in fits if fit and s.key not in assessment.doubted), None)
        if sure and assessment.bars(sure.skill):
            sure = None
        if sure and _is_actionable(sure, in_folder=known is not None):
            return _by_base(request, sure)
        if sure and not known and (said := await self._base.utterance(sure, call.text)):
            return said
        if known:
            return _run(replace(request, guess=None), known, Reason(Via.LOCAL, Ground.KNOWN))
        close = [*assessment.rivals, *worth_offering(readings), *assessment.close]
        classified: Classification = _unsure(request, close, assessment.reason)
        if self._model:
            classified = await self._by_model(self._model, request, assessment, close, meter)
        in_vain = self._base.in_vain(call.text, readings)
        if in_vain and in_vain.skill and not close and isinstance(classified, Decline):
            # The skill says that it has nothing. An answer to no reminder needs no such word.
            return _by_base(request, in_vain) if in_vain.label == in_vain.skill.key else Remark.OK
        return classified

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
        self,
        model: ModelStage,
        request: Request,
        assessment: Assessment,
        close: Sequence[Skill],
        meter: Meter,
    ) -> Classification:
        verdict, completion = await model.ask(request.text, assessment.lessons)
        meter(completion)
        if verdict is None:
            return _unsure(request, close, Reason(Via.LOCAL, Ground.MODEL_FAILED))
        reason = Reason(Via.LLM, Ground.MODEL, verdict.summary, verdict.confidence)
        if verdict.skill is None:
            ground = Ground.MODEL_UNKNOWN
        elif verdict.confidence < CONFIDENT:
            ground = Ground.MODEL_UNSURE
        elif verdict.skill.key in assessment.doubted:
            ground = Ground.MODEL_DOUBTED
        else:
            return _run(request, verdict.skill, reason, verdict.args)
        skills = [*filter(None, [verdict.skill]), *verdict.alternatives, *close]
        return _unsure(request, skills, replace(reason, ground=ground))


def _run(
    request: Request, skill: Skill, reason: Reason, args: dict[str, Value] | None = None
) -> Run:
    return Run(replace(request, skill=skill.key, reason=reason, args=args or {}), reason.via)


def _is_actionable(reading: Reading, *, in_folder: bool) -> bool:
    if reading.skill is None or reading.support is Support.NONE:
        return False
    is_surer = reading.support is Support.MATCH or reading.chance >= _SURER_THAN_THE_FOLDER
    return is_surer or not in_folder


def _by_base(request: Request, reading: Reading) -> Run:
    if reading.skill is None:
        raise ValueError(f"{reading.label} is no skill's label")
    ground = Ground.EXPLICIT if reading.explicit else Ground.BASE
    reason = Reason(Via.LOCAL, ground, score=reading.chance)
    args = dict(reading.proposal.args) if reading.proposal else {}
    return _run(replace(request, guess=None), reading.skill, reason, args)


def _outright(request: Request, ruled: RuleHit, ground: Ground) -> Run:
    return _run(request, ruled.skill, Reason(Via.RULE, ground, ruled.form), ruled.args)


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
