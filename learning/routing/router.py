"""The `Router`, which turns a message into a decision. The first stage that applies wins."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from learning import dialogue, requests
from learning.decisions import (
    Command,
    Decision,
    Decline,
    Objection,
    Occasion,
    Offer,
    Refusal,
    Remark,
    Run,
    Silence,
    guessed_request,
)
from learning.dialogue import (
    CONFIRMATIONS,
    Choice,
    CommandConfirmation,
    Conversation,
    MissingValue,
    Question,
    Suggestion,
)
from learning.patterns import pattern_of
from learning.requests import Ground, Reason, Request, Via, request_from
from learning.routing.classifier import MOST_CHOICES, Classification, Classifier, Meter
from learning.routing.corrections import CorrectionReader
from learning.routing.explanations import ExplanationReader, is_teachable
from learning.routing.lesson_stage import Names
from learning.routing.mishearings import is_mishearing, mend
from learning.routing.replies import MOST_LISTED, AnswerReader
from learning.utterances import (
    Answer,
    Correction,
    Definition,
    Utterance,
    is_small_talk,
    opens_with,
    parse_utterance,
    swap_in,
)
from skills.core import displays
from skills.core.call import Call
from skills.core.displays import Display
from skills.core.message import MAX_TEXT_LENGTH, Message
from skills.core.registry import SkillRegistry
from skills.core.skill import Skill
from skills.core.storage import Reader
from skills.language.vocabulary import any_listed, is_negated
from skills.language.words import is_question, words_of

DisputeLookUp = Callable[[Message, str | None], Awaitable[str | None]]
"""Takes a message and the sender's recent request; returns the request it disputes, if any."""


@dataclass(frozen=True, slots=True)
class RoutingResult:
    """The router's decision, with any skipped question, further request or disputed answer."""

    decision: Decision
    passes_over: Question | None = None
    """The open question, if the message was for the bot but did not deal with it."""
    rest: str = ""
    """A further request in the same message."""
    disputes: str | None = None
    """The request whose answer the message calls wrong."""
    misheard: tuple[str, Correction] | None = None
    """A spoken request, and the word in it that is to be heard differently from now on."""


def calls_bot(message: Message) -> bool:
    """Whether the message is for the bot. In a group, a command needs no mention."""
    heard = None if message.addressed or message.forwarded else parse_utterance(message.text[:200])
    return (
        message.addressed
        or isinstance(heard, Definition)
        or (isinstance(heard, Command) and heard.slash)
    )


class Router:
    """Decides what to do with a message: a button press, answer, correction, command or request."""

    def __init__(
        self,
        database: Reader,
        registry: SkillRegistry,
        names: Names,
        classifier: Classifier,
        disputed: DisputeLookUp,
    ) -> None:
        self._disputed = disputed
        self._database = database
        self._registry = registry
        self._names = names
        self._classifier = classifier
        self._answers = AnswerReader(database, registry, self._classifier)
        self._explanations = ExplanationReader(registry, classifier)
        self._corrections = CorrectionReader(registry, classifier, names, self._explanations)

    async def route(
        self, message: Message, conversation: Conversation, call: Call, meter: Meter
    ) -> RoutingResult:
        """Return the decision for a message. `call` is the message as skills' rules see it."""
        if message.continues:
            return RoutingResult(await self._next_action(message))
        mended = await self._mend_mishearing(message, conversation, call, meter)
        return mended or await self._route(message, conversation, call, meter)

    async def _route(
        self, message: Message, conversation: Conversation, call: Call, meter: Meter
    ) -> RoutingResult:
        question = conversation.open_question(message)
        if unusable := _unusable(message):
            return (
                RoutingResult(unusable, question) if message.addressed else RoutingResult(Silence())
            )
        heard = self._hear(message)
        if guessed := guessed_request(message):
            if message.pressed:
                return await self._object_to(guessed, message, call)
            message = replace(message, question=None)
        if display := await self._display_behind(message, question):
            if pressed := _pressed(message, heard, display, self._registry):
                return RoutingResult(pressed, question if isinstance(pressed, Run) else None)
        elif misdirected := await self._misdirected(message, question, heard):
            return RoutingResult(misdirected)
        if answer := await self._answer(message, conversation, heard, call):
            return RoutingResult(answer)
        if not calls_bot(message):
            return RoutingResult(Silence())
        disputed = await self._disputed(message, conversation.recent_request(message))
        # What follows a doubt about an answer is a new request, and explains nothing.
        before = replace(conversation, request=None) if disputed and heard is None else conversation
        routed = await self._afresh(message, before, heard, call, meter)
        knowledge = self._classifier.fallbacks.knowledge
        if disputed and heard is None and _only_objects(message, routed.decision, knowledge):
            routed = replace(routed, decision=Remark.DISPUTED)
        return replace(routed, disputes=disputed)

    async def offer_teaching(self, message: Message, phrase: str, call: Call) -> Offer | None:
        """Return the offer of skills for "/lerne PHRASE", or None if it cannot be taught."""
        request = request_from(replace(message, text=phrase, quoted=None))
        if not is_teachable(request, self._registry):
            return None
        skills = tuple(await self._classifier.ranked(request, call))
        return Offer(request, Via.RULE, skills[:MOST_LISTED], Occasion.TEACHING, teach_only=True)

    async def _afresh(
        self,
        message: Message,
        conversation: Conversation,
        heard: Utterance | None,
        call: Call,
        meter: Meter,
    ) -> RoutingResult:
        question = conversation.open_question(message)
        if is_small_talk(heard) and (
            taught := await self._classifier.by_lesson(request_from(message), call)
        ):
            return RoutingResult(taught, question)
        if heard is None:
            if isinstance(question, CONFIRMATIONS) and opens_with(message.text, Answer.YES):
                return RoutingResult(Remark.QUALIFIED, question)
            request, recent = request_from(message), conversation.recent_request(message)
            placed, rest = await self._classifier.classify(request, call, meter, recent)
            is_idle = not (recent or question or message.request)
            if isinstance(placed, Correction) and not placed.certain and is_idle:
                # With nothing to correct, what follows the objection is a new request.
                request, call = (
                    replace(request, text=placed.meant),
                    replace(call, text=placed.meant),
                )
                placed, rest = await self._classifier.classify(request, call, meter, explained=True)
            if not isinstance(placed, Run | Offer | Decline) and message.forwarded:
                placed = Decline(request, Refusal.NOTHING_CLOSE)
            if isinstance(placed, Run | Offer | Decline):
                decision = await self._reconsidered(placed, message, question, call)
                return RoutingResult(decision, question, rest)
            heard = placed
        return await self._on_utterance(message, conversation, heard, call, meter)

    async def _on_utterance(
        self,
        message: Message,
        conversation: Conversation,
        heard: Utterance,
        call: Call,
        meter: Meter,
    ) -> RoutingResult:
        question = conversation.open_question(message)
        early = question is not None and not conversation.was_seen_by(message)
        match heard:
            case Correction() | int() | Answer() if early:
                return RoutingResult(Remark.TOO_EARLY)
            case Correction():
                return await self._correct(message, conversation, heard, call, meter)
            case Definition():
                defined = await self._explanations.define(heard, request_from(message), call, meter)
                return RoutingResult(defined, question)
            case Command() | Remark():
                return RoutingResult(heard, question)
        return RoutingResult(Remark.NO_QUESTION, question)

    async def _answer(
        self, message: Message, conversation: Conversation, heard: Utterance | None, call: Call
    ) -> Decision | None:
        """Return the decision if the message answers its sender's open question."""
        question = conversation.open_question(message)
        if question is None or not _may_answer(message, conversation):
            return None
        if isinstance(question, MissingValue) and message.question not in (None, question.id):
            return None
        if heard is None and message.addressed and not isinstance(question, Suggestion):
            heard = await self._answer_in_own_words(question, call)
        if isinstance(question, CONFIRMATIONS) and heard is Answer.YES and message.transcript:
            return Remark.SPOKEN_YES
        answer = await self._answers.take(question, message, heard, call)
        # People say "nein" and "3" to each other too.
        return answer if answer and (message.addressed or _is_plain_answer(answer, heard)) else None

    async def _answer_in_own_words(self, question: Question, call: Call) -> Answer | None:
        answer = await self._classifier.answer_in(call)
        if answer is Answer.YES:
            # A yes may destroy something, so it must come without any reservation.
            words = words_of(call.text)
            hedged = (
                is_question(call.text) or is_negated(words) or any_listed(words, "reservations")
            )
            return answer if isinstance(question, CONFIRMATIONS) and not hedged else None
        # "nein, Milch" may well be the value that was asked for.
        return answer if answer is Answer.CANCEL or isinstance(question, CONFIRMATIONS) else None

    async def _next_action(self, message: Message) -> Decision:
        """Return the next action of a routine, as a request of its own."""
        done = await requests.own(self._database, message, message.continues)
        if done is None or not done.then:
            return Silence()
        request = replace(request_from(message), text=done.text, reason=done.reason).doing(
            done.then
        )
        if self._registry.get(request.skill) is None:
            return Decline(replace(request, skill=None), Refusal.SKILL_GONE)
        return Run(request, request.reason.via)

    async def _object_to(self, request_id: str, message: Message, call: Call) -> RoutingResult:
        """Handle a press on one of the buttons under a guessed write."""
        request = await requests.own(self._database, message, request_id)
        if request is None:
            return RoutingResult(Remark.NOT_YOURS if message.group else Remark.OLD_QUESTION)
        if message.text == Objection.UNDO:
            return RoutingResult(Command("undo", request=request.id))
        if message.text == Objection.WRONG:
            return RoutingResult(await self._corrections.correct(request, Correction(), call))
        return RoutingResult(Silence())

    def _hear(self, message: Message) -> Utterance | None:
        heard = parse_utterance(message.text)
        if message.forwarded and heard is not Remark.EMPTY:
            return None
        if isinstance(heard, Correction) and not heard.certain:
            return heard if self._registry.named(heard.meant, exactly=True) else None
        return heard

    async def _display_behind(self, message: Message, question: Question | None) -> Display | None:
        if message.question is None or (question and question.id == message.question):
            return None
        return await displays.named(self._database, message.chat, message.question)

    async def _misdirected(
        self, message: Message, question: Question | None, heard: Utterance | None
    ) -> Remark | Silence | None:
        """Return the response to an answer not meant for the sender's open question, or None."""
        if message.question is None:
            return Silence() if message.pressed else None
        if not isinstance(heard, int | Answer) or (question and question.id == message.question):
            return None
        foreign = await dialogue.is_for_someone_else(self._database, message)
        return Remark.NOT_YOURS if foreign else Remark.OLD_QUESTION

    async def _correct(
        self,
        message: Message,
        conversation: Conversation,
        correction: Correction,
        call: Call,
        meter: Meter,
    ) -> RoutingResult:
        question = conversation.open_question(message)
        asked_about = _request_of(question)
        wanted = message.request or asked_about or conversation.recent_request(message)
        request = await requests.own(self._database, message, wanted)
        if request is None:
            return RoutingResult(Remark.NO_REQUEST, question)
        decision = await self._corrections.correct(request, correction, call, meter)
        return RoutingResult(decision, None if request.id == asked_about else question)

    async def _mend_mishearing(
        self, message: Message, conversation: Conversation, call: Call, meter: Meter
    ) -> RoutingResult | None:
        is_own = message.addressed and not (message.forwarded or message.pressed)
        said = swap_in(message.text) if is_own else None
        if said is None:
            return None
        question = conversation.open_question(message)
        wanted = message.request or _request_of(question) or conversation.recent_request(message)
        request = await requests.own(self._database, message, wanted)
        mended = request and await mend(
            request, said, call, meter, self._classifier, self._registry
        )
        if not (request and mended):
            return None
        teaches = request.own_words and is_mishearing(said, call.language)
        return RoutingResult(
            mended,
            None if request.id == _request_of(question) else question,
            misheard=(request.id, said) if teaches else None,
        )

    async def _reconsidered(
        self, placed: Classification, message: Message, question: Question | None, call: Call
    ) -> Decision:
        request = placed.request
        is_guess = isinstance(placed, Run) and request.reason.ground is Ground.BASE
        if message.forwarded and (is_guess or isinstance(placed, Decline)):
            # Whoever forwards a text wants something done with it.
            skills = tuple(await self._classifier.ranked(request, call))
            return Offer(
                replace(request, skill=None, args={}), request.reason.via, skills[:MOST_CHOICES]
            )
        if isinstance(placed, Offer) and await self._rewords(message, request, question):
            return Decline(placed.request, Refusal.GAVE_UP)
        return placed

    async def _rewords(self, message: Message, request: Request, question: Question | None) -> bool:
        """Whether the message is a second try at a request that the bot was unsure about."""
        if not isinstance(question, Choice) or message.forwarded:
            return False
        first = await requests.own(self._database, message, question.request)
        if first is None or first.unplaced_as is None:
            return False
        old, new = [
            await self._names.among(words_of(r.text), message.chat) for r in (first, request)
        ]
        about_another = bool(old and new) and old.isdisjoint(new)
        repeats = pattern_of(first.text).literal == pattern_of(request.text).literal
        return not (about_another or repeats)


def _only_objects(message: Message, decision: Decision, knowledge: Skill | None) -> bool:
    """Whether the message objects and asks for nothing, like "das stimmt nicht, es sind 50 €"."""
    is_for_folder = (
        isinstance(decision, Run)
        and knowledge is not None
        and decision.request.skill == knowledge.key
    )
    return (is_for_folder or isinstance(decision, Offer | Decline)) and not is_question(
        message.text
    )


def _unusable(message: Message) -> Remark | None:
    if len(message.text) > MAX_TEXT_LENGTH:
        return Remark.TOO_LONG
    return Remark.ATTACHMENT if message.attachment and not message.text.strip() else None


def _pressed(
    message: Message, heard: Utterance | None, display: Display, registry: SkillRegistry
) -> Run | Silence | None:
    """Return the decision for a press of a display's button, or for a reply with its number."""
    answer = message.text if message.pressed else str(heard)
    action = next((action for action in display.actions if action.answer == answer), None)
    if action is None or registry.get(action.skill) is None:
        return Silence() if message.pressed else None
    request = replace(
        request_from(replace(message, text="", quoted=None)),
        own_words=False,
        skill=action.skill,
        args=action.args,
        reason=Reason(Via.CHOICE, Ground.PRESSED),
    )
    return Run(request, Via.CHOICE)


def _may_answer(message: Message, conversation: Conversation) -> bool:
    return (
        not message.forwarded
        and conversation.was_seen_by(message)
        and (message.addressed or conversation.takes_bare_answer(message))
    )


def _is_plain_answer(answer: Decision, heard: Utterance | None) -> bool:
    return heard not in (Answer.YES, Answer.NO) and answer is not Remark.VALUE_NEEDED


def _request_of(question: Question | None) -> str | None:
    return (
        None
        if question is None or isinstance(question, CommandConfirmation | Suggestion)
        else question.request
    )
