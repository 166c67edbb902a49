"""The `Classifier`, which decides which skill a new request means."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from learning import requests
from learning.base.features import times_in
from learning.decisions import Decline, Offer, Refusal, Remark, Run
from learning.patterns import pattern_of
from learning.requests import OUTRIGHT, Ground, Reason, Request, Via
from learning.routing.base_model import BaseStage, Label, Reading, Situation, worth_offering
from learning.routing.guess import Assessment, Guesser
from learning.routing.lesson_stage import LessonStage
from learning.routing.llm import CONFIDENT, ModelStage
from learning.routing.rules import RuleHit, outright, ruling_on
from learning.routing.splitter import Splitter
from learning.routing.teaching_stage import TeachingStage
from learning.utterances import Answer, Definition, Utterance
from skills.core.call import Call, PreviousRequest, Value
from skills.core.llm import Completion, LanguageModel
from skills.core.registry import SkillRegistry
from skills.core.scheduling import give_way
from skills.core.skill import Risk, Skill, Support
from skills.language.templates import SLOT
from skills.language.vocabulary import any_listed, content_words, reads_as_enquiry, word_list
from skills.language.words import is_question, phrase_of, shorten, words_of

MOST_CHOICES = 3
_SURER_THAN_THE_FOLDER = 0.95
_WORDS_OF_A_SENTENCE = 3
_A_REQUEST_ALREADY = 0.25
_LONGEST_TOPIC = 300

Classification = Run | Offer | Decline
Meter = Callable[[Completion], None]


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
        lessons: LessonStage,
        base: BaseStage,
        guesser: Guesser,
        splitter: Splitter,
        fallbacks: Fallbacks,
        model: LanguageModel | None,
    ) -> None:
        self._registry = registry
        self._lessons = lessons
        self._base = base
        self._teaching = TeachingStage(base)
        self._guesser = guesser
        self._splitter = splitter
        self.fallbacks = fallbacks
        self._model = ModelStage(model, registry) if model else None

    async def classify(
        self,
        request: Request,
        call: Call,
        meter: Meter | None,
        recent: str | None = None,
        *,
        explained: bool = False,
    ) -> tuple[Classification | Utterance, str]:
        """Classify the text's first request, and return the result and the remaining text.

        `recent` is the id of the sender's previous request. An `Utterance` is no request, but a
        correction, an undo or small talk in words that only the base model knows. Without a
        `meter`, no language model is asked. An `explained` text is known to be a request.
        """
        if prefixed := self._by_prefix(request):
            return prefixed, ""
        await give_way(call.text)
        near = await self._lessons.near(call)
        if taught := await self._lessons.decide(request, call, near):
            return taught, ""
        ordinary, word_lesson = self._lessons.with_words_replaced(call, near)
        last = await requests.own(call.database, call, recent) if recent else None
        situation = Situation(has_request=recent is not None, is_request=explained)
        # What starts with the words of a rule means its skill. "Merk dir" may define, though.
        ruled = self._registry.by_rule(request.text)
        opened = ruled.skill if ruled and not ruled.form.startswith(SLOT) else None
        # A definition holds requests, which must be neither split off nor carried out.
        if request.own_words and not explained and (opened is None or opened.proposers):
            now = replace(
                situation,
                repeated=self._repeated(call.text, last),
                was_outright=last is not None and last.reason.ground in OUTRIGHT,
                has_personal_word=word_lesson is not None,
            )
            teaching = await self._teaching.read(call, now)
            if teaching and (opened is None or isinstance(teaching, Definition)):
                return teaching, ""
        call = replace(call, previous=_previous(last, call))
        if word_lesson is not None and (
            meant := await self._with_personal_words(
                request, call, ordinary, word_lesson, situation
            )
        ):
            return meant
        return await self._untaught(request, call, meter, situation)

    async def by_lesson(self, request: Request, call: Call) -> Run | Decline | None:
        call = replace(call, text=request.text)
        return await self._lessons.decide(request, call, await self._lessons.near(call))

    async def in_ordinary_words(self, call: Call) -> str:
        """Return the text with what the sender's personal words in it stand for."""
        return self._lessons.with_words_replaced(call, await self._lessons.near(call))[0]

    def names_a_skill(self, text: str) -> bool:
        return self._base.names_a_skill(text)

    def could_be_value(self, text: str) -> bool:
        """Whether the text could be a time or a list, for which a personal word may stand."""
        return self._base.names_a_skill(text) or bool(times_in(text).spans)

    async def _with_personal_words(
        self, request: Request, call: Call, text: str, lesson: int, situation: Situation
    ) -> tuple[Run, str] | None:
        """Return the request that `text` says in ordinary words, if the message reads as one."""
        plain = replace(request, text=text)
        found, rest = await self._untaught(plain, replace(call, text=text), None, situation)
        if not isinstance(found, Run):
            return None
        writes = self._registry[str(found.request.skill)].risk > Risk.READS
        if writes and found.request.reason.ground in (Ground.BASE, Ground.EXPLICIT):
            # "Ich bin übern Berg" is no request, even for someone who calls a list so.
            readings = await self._base.read(call, situation)
            if sum(r.prior for r in readings if r.skill) < _A_REQUEST_ALREADY:
                return None
        said = found.request.text if rest else request.text
        reason = Reason(Via.LEARNED, Ground.WORD, lesson=lesson)
        meant = replace(
            found.request, text=said, meant=found.request.text, reason=reason, guess=None
        )
        return Run(meant, Via.LEARNED), rest

    async def _untaught(
        self, request: Request, call: Call, meter: Meter | None, situation: Situation
    ) -> tuple[Classification | Utterance, str]:
        taught, rest = partial(self._taught, request, call), ""
        task = self.fallbacks.task
        if task and request.own_words and await self._splitter.has_dependent_step(call, taught):
            return _run(request, task, Reason(Via.RULE, Ground.STEPS)), ""
        if request.own_words and (seam := await self._splitter.split(call, taught)):
            request, rest = replace(request, text=seam.head), seam.tail
            if settled := self._by_prefix(request) or await self.by_lesson(request, call):
                return settled, rest
        call = replace(call, text=request.text)
        ruling = await ruling_on(request.text, call, self._registry)
        # A list that the chat lacks may be a file in the knowledge folder.
        if ruling.ruled and not (ruling.ruled.unanswered and self.fallbacks.knowledge):
            return _outright(request, ruling.ruled, Ground.RULE), rest
        readings = await self._base.read(call, situation)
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
        situation = Situation(has_request=True)
        if await self._teaching.read(call, situation):
            return True
        sure = self._base.sure(call.text, await self._base.read(call, situation))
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

    def _repeated(self, text: str, last: Request | None) -> frozenset[str]:
        if last is None or not self._base.names_a_skill(text):
            return frozenset()
        shared = content_words(text[:_LONGEST_TOPIC]) & content_words(last.text[:_LONGEST_TOPIC])
        return frozenset(word for word in shared if not self._base.names_a_skill(word))

    def _by_prefix(self, request: Request) -> Run | None:
        prefixed = self._registry.by_prefix(request.text)
        if prefixed is None:
            return None
        return _outright(request, outright(prefixed, verbatim=True), Ground.PREFIX)

    async def _taught(self, request: Request, call: Call, text: str) -> str | None:
        part = replace(request, text=text)
        placed = self._by_prefix(part) or await self.by_lesson(part, call)
        return placed.request.skill if placed else None

    async def _guess(
        self,
        request: Request,
        call: Call,
        readings: Sequence[Reading],
        hinted: Sequence[Skill],
        meter: Meter | None,
    ) -> Classification | Utterance:
        """Weigh the base model against the sender's examples, own skills and the folder."""
        sure = self._base.sure(call.text, readings)
        if sure and self.fallbacks.knowledge and _may_be_for_folder(call.text, sure):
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
        if self._model and meter:
            classified = await self._by_model(self._model, request, assessment, close, meter)
        if not isinstance(classified, Run) and (folder := self._folder_for(call, assessment)):
            return _run(replace(request, guess=None), folder, Reason(Via.LOCAL, Ground.QUESTION))
        in_vain = None if close else self._base.in_vain(call.text, readings)
        return _unless_in_vain(request, classified, in_vain)

    def _folder_for(self, call: Call, assessment: Assessment) -> Skill | None:
        """Return the folder's skill for a question that no other skill has surely taken.

        Not if it resembles an operator's skill or the sender's own lesson, which is then offered.
        """
        folder = self.fallbacks.knowledge
        if folder is None or folder.key in assessment.doubted:
            return None
        likeliest = next(iter(assessment.close), folder)
        if likeliest is not folder and (assessment.guess or not likeliest.proposers):
            return None
        return folder if call.guest or reads_as_enquiry(call.text) else None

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


def _may_be_for_folder(text: str, reading: Reading) -> bool:
    """Whether the skill lacks what is asked for, or a customer could ask the question as well."""
    if reading.proposal and reading.proposal.unanswered:
        return True
    if reading.skill is None or reading.support is Support.MATCH or not is_question(text):
        return False
    words = words_of(text)
    if any_listed(words, "enquiry_own"):
        return False
    is_guessed_write = reading.skill.risk is not Risk.READS and not reading.explicit
    return is_guessed_write or phrase_of(words[:2]) in word_list("enquiry_addressing")


def _is_actionable(reading: Reading, *, in_folder: bool) -> bool:
    if reading.skill is None or reading.support is Support.NONE:
        return False
    is_surer = reading.support is Support.MATCH or reading.chance >= _SURER_THAN_THE_FOLDER
    return is_surer or not in_folder


def _unless_in_vain(
    request: Request, classified: Classification, in_vain: Reading | None
) -> Classification | Remark:
    if in_vain and in_vain.skill and isinstance(classified, Decline):
        # The skill says that it has nothing. An answer to no reminder needs no such word.
        return _by_base(request, in_vain) if in_vain.label == in_vain.skill.key else Remark.OK
    return classified


def _by_base(request: Request, reading: Reading) -> Run:
    if reading.skill is None:
        raise ValueError(f"{reading.label} is no skill's label")
    ground = Ground.EXPLICIT if reading.explicit else Ground.BASE
    reason = Reason(Via.LOCAL, ground, score=reading.chance)
    args = dict(reading.proposal.args) if reading.proposal else {}
    return _run(
        replace(request, guess=None, first_guess=reading.skill.key), reading.skill, reason, args
    )


def _outright(request: Request, ruled: RuleHit, ground: Ground) -> Run:
    request = replace(request, first_guess=ruled.skill.key)
    return _run(request, ruled.skill, Reason(Via.RULE, ground, ruled.form), ruled.args)


def _previous(request: Request | None, call: Call) -> PreviousRequest | None:
    if request is None or request.ran is None or request.ran != request.skill:
        return None
    return PreviousRequest(request.ran, request.args, call.now - request.at)


def _unsure(request: Request, skills: Sequence[Skill], reason: Reason) -> Offer | Decline:
    request = replace(request, unplaced_as=shorten(pattern_of(request.text).text) or None)
    if not skills:
        reason = replace(reason, ground=Ground.NOTHING_CLOSE)
        return Decline(replace(request, reason=reason), Refusal.NOTHING_CLOSE)
    distinct = tuple({skill.key: skill for skill in skills}.values())
    return Offer(replace(request, reason=reason), reason.via, distinct[:MOST_CHOICES])
