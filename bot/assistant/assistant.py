"""The `Assistant`, which turns one message into one response and one commit.

It also adds what surrounds the reply: the rest of a message with several requests, the incident for
a disputed answer, and the apology after an error.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import assert_never

from bot.assistant import documents, feedback, guests, questions, run_skill, teaching
from bot.assistant.admission import Admission, Refusal
from bot.assistant.commit import Deliver, commit, follow_up, is_unplaced
from bot.assistant.handoff.notify import as_answer_command, hand_off
from bot.assistant.response import Notice, Response, Status
from bot.assistant.services import Services
from bot.assistant.tasks.worker import TurnWorker
from bot.assistant.turn import Turn
from bot.assistant.voice_messages import Hearing
from bot.people import limits, profiles
from bot.people.links import LinkChangedError
from bot.storage.database import StorageUnavailableError
from learning import dialogue
from learning.decisions import (
    Command,
    Decision,
    Decline,
    NotLearned,
    Offer,
    Remark,
    Run,
    Silence,
    Teach,
)
from learning.dialogue import CONFIRMATIONS, Confirmation, Conversation, Suggestion
from learning.repair import incidents
from learning.repair.incidents import Cause, Incident
from learning.repair.suspension import suspend_aliases
from learning.requests import Request, Via, request_from
from learning.routing.router import RoutingResult
from skills.core.message import Message
from skills.language.reply import Text
from skills.language.words import shorten, words_of
from skills.workflows import traces
from skills.workflows.traces import THEN

_WORDS_OF_A_LANGUAGE = 3

log = logging.getLogger(__name__)

MOST_PARTS = 5

CommandRunner = Callable[[Turn, Command], Awaitable[Response]]


class Assistant:
    """The entry point for messages: admits, routes, performs and commits each one."""

    def __init__(self, services: Services, run_command: CommandRunner) -> None:
        self._run_command = run_command
        self.services = services
        self._database = services.database
        self._admission = Admission(services)
        self._hearing = Hearing(services)
        self.language_of = services.language_of

    async def answer(self, message: Message) -> Response:
        """Handle all requests in the message and return one response.

        For callers without an inbox.
        """
        response = await self.handle(message)
        while response.rest:
            response = response.followed_by(await self.handle(response.rest))
        return response

    async def handle(
        self, message: Message, deliver: Deliver | None = None, *, limited: bool = False
    ) -> Response:
        """Handle the message's first request. With `limited`, it counts against the rate limit.

        `deliver` runs inside the commit, so that nothing is said that was not also saved. Raises
        only `StorageUnavailableError`, and then has changed nothing but a task's steps.
        """
        with self.services.messages.active():
            try:
                return await self._handle(message, deliver, limited=limited)
            except LinkChangedError:
                # Its writes were for an id that is no longer the sender's.
                await self.services.load_people()
                return await self._handle(message, deliver, limited=False)

    async def _handle(
        self, message: Message, deliver: Deliver | None, *, limited: bool
    ) -> Response:
        ended_work = self.services.stops.settle(message)
        if refusal := await self._admission.refusal_for(message, limited=limited):
            return await self._refuse(refusal, message, deliver)
        turn = await self.begin(message)
        if ended_work:
            turn.ask(None)
            return await commit(turn, Remark.CANCELLED, turn.answer("tasks.stop_heard"), deliver)
        before, routed = turn.conversation, None
        try:
            if unheard := await self._hearing.hear(turn, limited=limited):
                unheard = await guests.with_privacy_notice(turn, unheard)
                return await commit(turn, Remark.ATTACHMENT, unheard, deliver)
            message = as_answer_command(turn.message) if turn.may_answer else turn.message
            turn.message = message
            call = turn.call(request_from(message))
            routed = await turn.routing.router.route(message, before, call, turn.completions.append)
            routed = guests.restricted(routed) if turn.guest else routed
            routed = documents.redirected(turn, routed)
            response = await guests.intercept(turn, routed) or await self._carry_out(turn, routed)
            response = documents.with_note(turn, routed.decision, response)
            response = await guests.with_privacy_notice(turn, response)
            response = await commit(turn, routed.decision, response, deliver)
        except (StorageUnavailableError, LinkChangedError):
            raise
        except Exception:
            log.exception("Could not handle a message in %s", message.chat)
            decision = routed.decision if routed else None
            apology = _apology(turn, before, decision)
            response = _with_rest(turn, routed, apology) if routed else apology
            response = await commit(turn, decision, response, deliver)
        await follow_up(turn, response)
        return response

    async def _carry_out(self, turn: Turn, routed: RoutingResult) -> Response:
        before = turn.conversation
        response = await _perform(turn, routed.decision, self._run_command)
        if routed.misheard and not turn.guest:
            response = response.framed(after=await teaching.learn_to_hear(turn, *routed.misheard))
        response = await _with_dispute(turn, routed, response)
        response = await _after_open_confirmation(turn, routed, response)
        response = _with_rest(turn, routed, _with_budget_note(turn, routed.decision, response))
        if turn.guest:
            return response
        return await teaching.with_suggestion(turn, before, routed.decision, response)

    def refusal(self, sender: str) -> Text:
        """Return the text that tells a sender that they have no access."""
        locale = self.services.locale(self.services.settings.language, guest=True)
        return locale.say("access.stranger", sender=sender)

    async def notices_for_admins(self, key: str, /, **values: object) -> tuple[Notice, ...]:
        return await self.services.notices_for(self.services.access.admins, key, **values)

    async def begin(self, message: Message) -> Turn:
        """Return a new turn for the message, with the sender's settings and conversation loaded."""
        services, settings = self.services, self.services.settings
        origin, message = message.origin, services.links.resolved(message)
        person = await profiles.load(self._database, message.sender)
        guest = services.access.is_guest(origin.sender, origin.chat)
        over_budget = settings.llm is not None and settings.llm.daily_tokens <= (
            await limits.spent_on(self._database, services.day_of(message))
        )
        written = await self._newly_written_language(person, message)
        person = replace(person, written_language=written or person.written_language)
        turn = Turn(
            services=services,
            worker_for=TurnWorker,
            routing=services.routing_for(origin.sender, with_model=not over_budget, guest=guest),
            guest=guest,
            zone=services.zone_for(person),
            message=message,
            language=services.language_for(person, guest=guest),
            keeps_examples=settings.learning.weak_examples and person.keeps_examples and not guest,
            may_administer=services.access.may_administer(message),
            over_budget=over_budget,
            wants_speech=person.wants_speech and not guest,
            known_chat=person.private_chat,
            conversation=await dialogue.load(self._database, message),
        )
        if written:
            update = partial(profiles.update, sender=message.sender, column="written_language")
            turn.writes.append(partial(update, value=written))
        return turn

    async def _newly_written_language(
        self, person: profiles.Person, message: Message
    ) -> str | None:
        """Return the language that the sender clearly writes, if they are answered in another."""
        if person.language or message.pressed or message.forwarded or message.anonymous:
            return None
        # What follows "notiz:" or "Einkaufsliste:" may be in any language, and so may a command.
        own_words = "" if message.text.startswith(("/", "!")) else message.text.partition(": ")[0]
        if not message.addressed or len(words_of(own_words[:200])) < _WORDS_OF_A_LANGUAGE:
            return None
        written = await asyncio.to_thread(self.services.base_model.language_of, own_words)
        return None if written == self.services.language_for(person).code else written

    async def _refuse(
        self, refusal: Refusal, message: Message, deliver: Deliver | None
    ) -> Response:
        async with self._database.transaction() as writer:
            response = await refusal(writer, message)
            if deliver:
                await deliver(writer, response)
        if refusal == self._admission.redeem:
            await self.services.access.load(self._database)
        return response


async def _perform(turn: Turn, decision: Decision, run_command: CommandRunner) -> Response:
    feedback.record_decision(turn, decision)
    match decision:
        case Run():
            _count_hit(turn, decision.via, decision.request.reason.lesson)
            return await run_skill.run(turn, decision)
        case Teach():
            return await teaching.teach(turn, decision)
        case NotLearned():
            return teaching.not_learned(turn, decision)
        case Offer():
            return await questions.offer(turn, decision)
        case Decline():
            _count_hit(turn, decision.request.reason.via, decision.request.reason.lesson)
            return questions.decline(turn, decision)
        case Remark():
            return await questions.remark(turn, decision)
        case Command():
            return await run_command(turn, decision)
        case Silence():
            return Response()
    assert_never(decision)


def _count_hit(turn: Turn, via: Via, lesson: int | None) -> None:
    if via is Via.LEARNED and lesson is not None:
        turn.writes.append(lambda writer: turn.services.lessons.count_hit(writer, lesson))


async def _after_open_confirmation(
    turn: Turn, routed: RoutingResult, response: Response
) -> Response:
    """Close a confirmation that the message did not answer, so that a later "ja" does nothing."""
    passed_over = routed.passes_over
    if isinstance(passed_over, Suggestion) and turn.conversation.question == passed_over:
        turn.ask(None)
    if not isinstance(passed_over, CONFIRMATIONS):
        return response
    if turn.conversation.question == passed_over:
        turn.ask(None)
    wrote = isinstance(passed_over, Confirmation) and await turn.has_written(passed_over.request)
    closed = turn.say("tasks.confirmation_closed" if wrote else "run.confirmation_closed")
    return response.framed(before=closed)


def _apology(turn: Turn, before: Conversation, decision: Decision | None) -> Response:
    """Discard the turn's writes and return an error response. The request stays correctable."""
    turn.writes.clear()
    turn.announcements.clear()
    turn.erases = ()
    turn.conversation = before.asking(None)
    response = Response(turn.say("run.failed"), Status.ERROR)
    if not isinstance(decision, Run):
        return response
    request = turn.committed.noted_in(decision.request)
    if request.written:
        done = Text.join((*turn.committed.results, turn.say("tasks.failed")), "\n\n")
        response = replace(response, text=done)
    if turn.began_effect:
        unknown = turn.say("run.outcome_unknown", skill=turn.skill_name(request.skill))
        response = replace(response, text=unknown)
    turn.take_up(request)
    return replace(response, via=decision.via, skill=request.skill, request=request.id)


def _with_budget_note(turn: Turn, decision: Decision, response: Response) -> Response:
    """Add a note if the model would have been asked but today's token budget is spent."""
    if turn.over_budget and is_unplaced(decision, response):
        return response.framed(after=turn.say("limits.budget_spent").italic())
    return response


def _with_rest(turn: Turn, routed: RoutingResult, response: Response) -> Response:
    """Attach the message's next request to the response, or say which part was left undone."""
    message, decision = turn.message.as_written, routed.decision
    if message.part and isinstance(decision, Offer | Decline):
        undone = turn.say("parts.undone", text=shorten(decision.request.text))
        response = response.framed(before=undone)
    if isinstance(decision, Run) and decision.request.then:
        return _with_next_action(turn, routed, decision.request, response)
    if not routed.rest:
        return response
    # The next request would close the question that this one has just asked.
    if response.status is not Status.DONE or message.part + 1 >= MOST_PARTS:
        return response.framed(after=turn.say("parts.send_again", text=shorten(routed.rest, 300)))
    return replace(response, rest=replace(message, text=routed.rest, part=message.part + 1))


def _with_next_action(
    turn: Turn, routed: RoutingResult, request: Request, response: Response
) -> Response:
    """Go on with a routine once its action is done, which may be after a question."""
    if routed.rest:
        response = response.framed(
            after=turn.say("parts.send_again", text=shorten(routed.rest, 300))
        )
    if response.status is Status.ERROR:
        return response.framed(after=turn.say("parts.routine_stopped"))
    if response.status is not Status.DONE:
        return response
    message = turn.message.as_written
    rest = replace(
        message, continues=request.id, part=message.part + 1, pressed=False, addressed=True
    )
    return replace(response, rest=replace(rest, question=None, request=None, reply_to=None))


async def _with_dispute(turn: Turn, routed: RoutingResult, response: Response) -> Response:
    """File an incident if the message disputes an earlier answer, as "das stimmt nicht" does.

    A plain dispute also goes to the admins, with whatever the sender says is right.
    """
    message, decision = turn.message, routed.decision
    run = None
    if routed.disputes:
        run = await traces.of_request(
            turn.services.database, message.sender, message.chat, routed.disputes
        )
    if run:
        turn.writes.append(lambda writer: suspend_aliases(writer, run.trace))
    if run is None or (isinstance(decision, Run) and decision.via is Via.CORRECTION):
        return response
    already_reported = run.trace.handed_off or await incidents.is_disputed(
        turn.services.database, run
    )
    turn.writes.append(
        lambda writer: incidents.file(writer, Incident(run=run, cause=Cause.DISPUTED))
    )
    if decision not in (Remark.DISPUTED, Remark.NO_OTHERS):
        # The message may have been meant for another skill, and then is nothing for the admins.
        return response.framed(before=turn.say("repair.noted"))
    says_more = decision is Remark.DISPUTED
    question = f"{run.trace.as_asked}{THEN}{turn.message.text}" if says_more else run.trace.as_asked
    is_new = says_more or not already_reported
    passed_on = await hand_off(turn, question, disputed=bool(run.trace.sources)) if is_new else ""
    return Response(Text.join((turn.say("remark.disputed"), passed_on)), via=Via.CORRECTION)
