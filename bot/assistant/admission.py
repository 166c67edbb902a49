"""Checks before routing: one-time codes, senders without access, and the rate limit."""

import logging
from collections.abc import Awaitable, Callable

from bot.assistant.questions import confirmation_buttons
from bot.assistant.response import Notice, Response, Status
from bot.assistant.services import Services
from bot.people import codes, profiles
from bot.people.access import AccessRole, grant, should_tell_stranger
from bot.people.limits import RateLimit, RateStatus
from bot.privacy import personal_data
from learning import dialogue
from learning.decisions import Command
from learning.dialogue import CommandConfirmation
from learning.routing.router import calls_bot
from learning.utterances import Answer, parse_utterance
from skills.core.message import Message
from skills.core.storage import Writer
from skills.language.reply import Text

log = logging.getLogger(__name__)

_LONGEST_WITH_CODE = 60

Refusal = Callable[[Writer, Message], Awaitable[Response]]
"""A function that answers a message in place of the router, inside the message's transaction."""


class Admission:
    """The checks that decide whether a message reaches the router."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._access = services.access
        self._rate = RateLimit(services.settings.access.messages_per_minute)

    async def refusal_for(self, message: Message, *, limited: bool) -> Refusal | None:
        """Return the function that answers the message instead, or None if it is to be routed."""
        allowed = self._access.allows(message.sender, message.chat)
        has_code = _code_in(message, bare=not allowed) or self._link_code_in(message)
        if has_code and not self._access.blocks(message.sender):
            return self.redeem
        if not (allowed or await self._is_about_own_data(message)):
            return self._turn_away
        if not limited or message.part or not calls_bot(message):
            return None
        refusals = {RateStatus.TOO_FAST: self._slow_down, RateStatus.STILL_TOO_FAST: _keep_silent}
        return refusals.get(self._rate.take(message))

    async def redeem(self, writer: Writer, message: Message) -> Response:
        """Redeem the message's one-time code, or count a wrong try."""
        sender, say = message.sender, (await self._services.language_of(message.sender)).say
        wrong = await codes.wrong_tries(writer, sender, message.arrived)
        if wrong >= codes.MOST_WRONG:
            return Response()
        link_code = self._link_code_in(message)
        code = link_code or _code_in(message, bare=True) or ""
        invitation = await codes.find(writer, code, message.arrived, to_link=bool(link_code))
        if invitation is None:
            await codes.count_wrong(writer, sender, message.arrived)
            last = wrong + 1 == codes.MOST_WRONG
            return Response(say("code.locked" if last else "code.wrong"), Status.ERROR)
        role = invitation.role
        if role is None:
            return await self._ask_issuer(writer, message, code, invitation.issuer)
        if self._has_role(message, role):
            return Response(say("code.not_needed"))
        await codes.use_up(writer, code)
        await grant(writer, sender, role)
        if not self._services.links.is_linked(sender):
            await profiles.update(writer, sender, "private_chat", message.chat)
        log.info("%s used a code and is now %s", sender, role)
        issuers = [invitation.issuer] if invitation.issuer else []
        notices = await self._services.notices_for(issuers, "code.used", sender=sender)
        return Response(say(f"code.{role}"), notices=notices)

    async def _ask_issuer(
        self, writer: Writer, message: Message, code: str, issuer: str
    ) -> Response:
        """Ask the account that issued a link code whether the sender's is its own too."""
        services, sender = self._services, message.sender
        say = (await services.language_of(sender)).say
        if issuer == sender:
            return Response(say("link.own_code"))
        await codes.use_up(writer, code)
        person = await profiles.load(writer, issuer)
        if person.private_chat is None or services.links.is_linked(issuer):
            return Response(say("code.wrong"), Status.ERROR)
        await profiles.update(writer, sender, "private_chat", message.chat)
        await dialogue.save(writer, message, (await dialogue.load(writer, message)).asking(None))
        there = Message(sender=issuer, chat=person.private_chat, text="", at=message.arrived)
        question = CommandConfirmation(at=there.at, command="link", argument=sender)
        await dialogue.save(writer, there, (await dialogue.load(writer, there)).asking(question))
        language = services.language_for(person)
        text = Text.join((language.say("link.confirm", other=sender), language.say("run.confirm")))
        buttons = confirmation_buttons(language)
        notice = Notice(there.chat, text, issuer, about=question.id, buttons=buttons)
        return Response(say("link.waiting"), notices=(notice,))

    def _link_code_in(self, message: Message) -> str | None:
        """Return the code of a /verbinden, if its sender may link. The command answers the rest."""
        text = message.text.strip()
        is_own = not (message.group or message.anonymous or message.forwarded)
        if not (is_own and text.startswith(("/", "!"))):
            return None
        is_member = self._access.is_member(message.sender, message.chat)
        if not is_member or self._services.links.is_linked(message.sender):
            return None
        command = parse_utterance(text[:_LONGEST_WITH_CODE])
        return command.argument if isinstance(command, Command) and command.name == "link" else None

    def _has_role(self, message: Message, role: AccessRole) -> bool:
        is_member = self._access.is_member(message.sender, message.chat)
        return message.sender in self._access.admins or (is_member and role is AccessRole.ALLOWED)

    async def _is_about_own_data(self, message: Message) -> bool:
        """Whether it asks to export or erase stored data, as a sender without access may too."""
        if message.group or message.forwarded or len(message.text) > _LONGEST_WITH_CODE:
            return False
        utterance, database = parse_utterance(message.text), self._services.database
        if utterance in (Answer.YES, Answer.NO):
            question = (await dialogue.load(database, message)).open_question(message)
            return isinstance(question, CommandConfirmation) and question.command == "erase"
        asks = isinstance(utterance, Command) and utterance.name in ("export", "erase")
        return asks and await personal_data.has_written(
            database, self._services.tables, message.sender
        )

    async def _turn_away(self, writer: Writer, message: Message) -> Response:
        if message.group:
            await dialogue.interrupt_others(writer, message)
        if not (calls_bot(message) and await should_tell_stranger(writer, message)):
            return Response()
        log.info("Turned away %s in %s", message.sender, message.chat)
        say = (await self._services.language_of(message.sender)).say
        key = "access.anonymous_stranger" if message.anonymous else "access.stranger"
        chat = say("access.stranger_chat", chat=message.chat) if message.group else ""
        return Response(Text.join((say(key, sender=message.sender), chat)))

    async def _slow_down(self, _: Writer, message: Message) -> Response:
        say = (await self._services.language_of(message.sender)).say
        return Response(say("limits.too_fast", most=f"{self._rate.per_minute:g}"), Status.ERROR)


async def _keep_silent(_: Writer, __: Message) -> Response:
    return Response()


def _code_in(message: Message, *, bare: bool) -> str | None:
    """Return the one-time code in a private message, if any.

    A code without a command counts only with `bare`: from a sender who has access, it could just as
    well be an order number.
    """
    text = message.text.strip()
    if message.group or message.anonymous or len(text) > _LONGEST_WITH_CODE:
        return None
    if not text.startswith(("/", "!")):
        return text if bare and codes.SHAPE.fullmatch(text) else None
    command = parse_utterance(text)
    if not isinstance(command, Command):
        return None
    # A Telegram link with a code arrives as "/start CODE".
    by_link = command.name == "help" and codes.SHAPE.fullmatch(command.argument)
    return command.argument if command.name == "pair" or by_link else None
