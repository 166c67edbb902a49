"""One message in, one response out, one commit."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import assert_never
from zoneinfo import ZoneInfo

from bot import counters, effects, groups, people
from bot.access import should_tell_stranger
from bot.commands.dispatch import obey
from bot.services import Services
from bot.storage.database import StorageUnavailableError
from bot.turns import asking, feedback, remarks, running
from bot.turns.parts import with_rest
from bot.turns.response import Notice, Response, Status
from bot.turns.turn import Turn
from learning import dialogue
from learning.decisions import Command, Decision, Decline, Offer, Remark, Run, Silence, Teach
from learning.dialogue import CONFIRMATIONS, Conversation
from learning.requests import Via, request_from
from learning.router import Routed, calls_bot
from skills.core.language import Language, language
from skills.core.message import Message, channel_of
from skills.core.reply import Text
from skills.core.storage import Writer

log = logging.getLogger(__name__)

Deliver = Callable[[Writer, Response], Awaitable[None]]


class Assistant:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._database = services.database
        self._access = services.access
        self._default_language = services.settings.language

    async def answer(self, message: Message) -> Response:
        """Every request of the message, in one response. For callers without an inbox."""
        response = await self.handle(message)
        while response.rest:
            response = response.followed_by(await self.handle(response.rest))
        return response

    async def handle(self, message: Message, deliver: Deliver | None = None) -> Response:
        """The message's first request.

        `deliver` joins the commit, so that nothing is said that was not also saved.

        Raises only `StorageUnavailableError`, and then has changed nothing.
        """
        if not self._access.allows(message.sender, message.chat):
            return await self._turn_away(message, deliver)
        turn = await self.begin(message)
        before, routed = turn.conversation, None
        try:
            call = turn.call(request_from(message))
            routed = await turn.routing.router.route(message, before, call, turn.completions.append)
            response = _after_open_confirmation(turn, routed, await _perform(turn, routed.decision))
            response = with_rest(turn, routed, response)
            return await self._commit(turn, routed.decision, response, deliver)
        except StorageUnavailableError:
            raise
        except Exception:
            log.exception("Could not handle a message in %s", message.chat)
        decision = routed.decision if routed else None
        apology = _apology(turn, before, decision)
        response = with_rest(turn, routed, apology) if routed else apology
        return await self._commit(turn, decision, response, deliver)

    async def language_of(self, sender: str) -> Language:
        person = await people.load(self._database, sender)
        return language(person.language or self._default_language)

    def refusal(self, sender: str) -> Text:
        return language(self._default_language).say("access.stranger", sender=sender)

    async def begin(self, message: Message) -> Turn:
        person = await people.load(self._database, message.sender)
        settings = self._services.settings
        return Turn(
            services=self._services,
            routing=self._services.routing_for(message.sender),
            zone=ZoneInfo(person.zone or settings.timezone),
            message=message,
            language=language(person.language or self._default_language),
            keeps_examples=settings.learning.weak_examples and person.keeps_examples,
            may_administer=self._access.may_administer(message),
            conversation=await dialogue.load(self._database, message),
        )

    async def _commit(
        self, turn: Turn, decision: Decision | None, response: Response, deliver: Deliver | None
    ) -> Response:
        message = turn.message
        response = replace(
            response,
            llm_calls=sum(completion.usage.calls for completion in turn.completions),
            notices=await self._alerts(turn),
        )
        async with self._database.transaction() as writer:
            for write in turn.writes:
                await write(writer)
            if turn.began_effect:
                await effects.end(writer, message)
            if message.group:
                await groups.note_member(writer, message)
            if message.group and not message.pressed:
                await dialogue.interrupt_others(writer, message)
            if turn.may_administer:
                await people.update(writer, message.sender, "private_chat", message.chat)
            if not isinstance(decision, Silence):
                await dialogue.save(writer, message, turn.conversation)
                await counters.count_message(writer, _stage(decision, response), turn.completions)
            if deliver:
                await deliver(writer, response)
        # A hit by pattern changes no example.
        if turn.writes and response.via is not Via.LEARNED:
            self._services.learner.catch_up_soon(message.sender)
        return response

    async def _turn_away(self, message: Message, deliver: Deliver | None) -> Response:
        response = Response()
        async with self._database.transaction() as writer:
            if message.group:
                await dialogue.interrupt_others(writer, message)
            if calls_bot(message) and await should_tell_stranger(writer, message):
                log.info("Turned away %s in %s", message.sender, message.chat)
                chat = language(self._default_language).say(
                    "access.stranger_chat", chat=message.chat
                )
                response = Response(
                    Text.join((self.refusal(message.sender), chat if message.group else ""))
                )
            if deliver:
                await deliver(writer, response)
        return response

    async def _alerts(self, turn: Turn) -> tuple[Notice, ...]:
        notices = []
        for cause in filter(None, (completion.alert for completion in turn.completions)):
            for admin in self._access.admins:
                chat = (await people.load(self._database, admin)).private_chat
                # Only Matrix has no private chat with someone until they open one.
                if chat or channel_of(admin) != "matrix":
                    text = (await self.language_of(admin)).say("access.model_alert", cause=cause)
                    notices.append(Notice(chat or admin, text, admin))
        return tuple(notices)


async def _perform(turn: Turn, decision: Decision) -> Response:
    feedback.take_from(turn, decision)
    match decision:
        case Run():
            _count_hit(turn, decision.via, decision.request.reason.lesson)
            return await running.run(turn, decision)
        case Teach():
            return await running.teach(turn, decision)
        case Offer():
            return asking.offer(turn, decision)
        case Decline():
            _count_hit(turn, decision.request.reason.via, decision.request.reason.lesson)
            return remarks.decline(turn, decision)
        case Remark():
            return await remarks.remark(turn, decision)
        case Command():
            return await obey(turn, decision)
        case Silence():
            return Response()
    assert_never(decision)


def _count_hit(turn: Turn, via: Via, lesson: int | None) -> None:
    if via is Via.LEARNED and lesson is not None:
        turn.writes.append(lambda writer: turn.services.lessons.count_hit(writer, lesson))


def _after_open_confirmation(turn: Turn, routed: Routed, response: Response) -> Response:
    """Any message but an answer closes a confirmation, so that a later "ja" does nothing."""
    passed_over = routed.passes_over
    if not isinstance(passed_over, CONFIRMATIONS):
        return response
    if turn.conversation.question == passed_over:
        turn.ask(None)
    return response.framed(before=turn.say("run.confirmation_closed"))


def _apology(turn: Turn, before: Conversation, decision: Decision | None) -> Response:
    """Starts the turn afresh. The request is kept, so that it can still be corrected."""
    turn.writes.clear()
    turn.conversation = before.asking(None)
    response = Response(turn.say("run.failed"), Status.ERROR)
    if not isinstance(decision, Run):
        return response
    request = decision.request
    if turn.began_effect:
        unknown = turn.say("run.outcome_unknown", skill=turn.skill_name(request.skill))
        response = replace(response, text=unknown)
    turn.take_up(request)
    return replace(response, via=decision.via, skill=request.skill, request=request.id)


def _stage(decision: Decision | None, response: Response) -> str:
    unplaced = (
        isinstance(decision, Offer | Decline)
        and decision.request.unplaced_as is not None
        and response.via not in (Via.CHOICE, Via.CORRECTION)
    )
    return counters.UNPLACED if unplaced else response.via
