"""One message in, one response out, one commit."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import assert_never

from bot import counters, people
from bot.access import Access, should_tell_stranger
from bot.commands.dispatch import obey
from bot.storage.database import Database, StorageUnavailableError
from bot.turns import asking, feedback, remarks, running
from bot.turns.response import Notice, Response, Status
from bot.turns.turn import Services, Turn
from learning import dialogue
from learning.decisions import Command, Decision, Decline, Offer, Remark, Run, Silence, Teach
from learning.dialogue import CONFIRMATIONS, Conversation
from learning.requests import Via
from learning.router import Routed, calls_bot
from skills.core.language import Language, language
from skills.core.message import Message, channel_of
from skills.core.reply import Text
from skills.core.storage import Writer

log = logging.getLogger(__name__)

Deliver = Callable[[Writer, Response], Awaitable[None]]


class Assistant:
    def __init__(
        self, database: Database, services: Services, access: Access, default_language: str
    ) -> None:
        self._database = database
        self._services = services
        self._access = access
        self._default_language = default_language

    async def handle(self, message: Message, deliver: Deliver | None = None) -> Response:
        """`deliver` joins the commit, so that nothing is said that was not also saved.

        Raises only `StorageUnavailableError`, and then has changed nothing.
        """
        if not self._access.allows(message.sender, message.chat):
            return await self._turn_away(message, deliver)
        turn = await self._begin(message)
        before, routed = turn.conversation, None
        try:
            routed = await self._services.router.route(message, before, turn.completions.append)
            response = _after_open_confirmation(turn, routed, await _perform(turn, routed.decision))
            return await self._commit(turn, routed.decision, response, deliver)
        except StorageUnavailableError:
            raise
        except Exception:
            log.exception("Could not handle a message in %s", message.chat)
        decision = routed.decision if routed else None
        return await self._commit(turn, decision, _apology(turn, before, decision), deliver)

    async def language_of(self, sender: str) -> Language:
        person = await people.load(self._database, sender)
        return language(person.language or self._default_language)

    def refusal(self, sender: str) -> Text:
        return language(self._default_language).say("access.stranger", sender=sender)

    async def _begin(self, message: Message) -> Turn:
        person = await people.load(self._database, message.sender)
        return Turn(
            services=self._services,
            message=message,
            language=language(person.language or self._default_language),
            keeps_examples=self._services.keeps_examples and person.keeps_examples,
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
                    notices.append(Notice(chat or admin, text))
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
    turn.take_up(request)
    return replace(response, via=decision.via, skill=request.skill, request=request.id)


def _stage(decision: Decision | None, response: Response) -> str:
    unplaced = (
        isinstance(decision, Offer | Decline)
        and decision.request.unplaced_as is not None
        and response.via not in (Via.CHOICE, Via.CORRECTION)
    )
    return counters.UNPLACED if unplaced else response.via
