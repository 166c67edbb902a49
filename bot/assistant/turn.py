"""The `Turn`: the state of one message from routing to its commit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo

from bot.assistant.checkpoints import CommittedSteps
from bot.assistant.response import Announcement, Notice, Response
from bot.assistant.services import Routing, Services
from bot.people import profiles
from learning import requests
from learning.dialogue import Conversation, Question
from learning.requests import Request, new_id
from skills.core import displays
from skills.core.call import Call
from skills.core.displays import Display
from skills.core.jobs import Worker
from skills.core.llm import Completion
from skills.core.message import Message
from skills.core.skill import Notification
from skills.core.storage import Reader, Write, Writer
from skills.language.locale import Locale
from skills.language.reply import Text
from skills.workflows.tool_loop.deadline import Deadline


@dataclass(slots=True, kw_only=True)
class Turn:
    """One message's context and pending writes. Nothing is written until the turn is committed."""

    services: Services
    worker_for: Callable[["Turn", Request], Worker]
    routing: Routing
    message: Message
    language: Locale
    zone: tzinfo
    may_administer: bool
    """Whether the sender is an admin and the chat is private."""
    guest: bool
    keeps_examples: bool
    """Whether requests that nobody corrects become weak examples."""
    over_budget: bool
    """Whether today's tokens are spent, so that routing does without the model."""
    known_chat: str | None
    """The sender's stored private chat, where they get notices."""
    conversation: Conversation
    reader: Reader | None = None
    """What skills read through, if not the database itself."""
    writes: list[Write] = field(default_factory=list)
    completions: list[Completion] = field(default_factory=list)
    announcements: list[Announcement] = field(default_factory=list)
    committed: CommittedSteps = field(default_factory=CommittedSteps)
    """The steps of a task. Unlike everything else here, each was committed on its own."""
    deadline: Deadline = field(default_factory=Deadline)
    began_effect: bool = False
    changes_access: bool = False
    """Whether it changes a grant, a code or a link."""
    erases: Sequence[str] = ()
    """The accounts whose data is erased with the commit."""

    @property
    def may_answer(self) -> bool:
        """Whether the sender is an admin or of the staff, and the chat is private."""
        return self.services.access.may_answer(self.message)

    def say(self, key: str, /, **values: object) -> Text:
        return self.language.say(key, **values)

    def answer(self, key: str, /, **values: object) -> Response:
        return Response(self.say(key, **values))

    def skill_name(self, key: str | None) -> str:
        if key is None:
            return self.say("lesson.no_skill").plain
        skill = self.services.all_skills.get(key)
        if skill is None:
            return self.say("lesson.missing_skill", key=key).plain
        return skill.name(self.language.code)

    def call(self, request: Request, state: object = None) -> Call:
        """Return the `Call` that a skill gets for this request."""
        return Call(
            request=request.id,
            text=request.meant or request.text,
            quoted=request.quoted,
            chat=self.message.chat,
            sender=self.message.sender,
            now=self.message.at.astimezone(self.zone),
            language=self.language,
            database=self.reader or self.services.database,
            groups=self.services.groups.seen_by(self.message.origin.sender),
            address=self.message.origin,
            worker=self.worker_for(self, request),
            tagger=self.services.base_model,
            encoder=self.services.encoder,
            group=self.message.group,
            feeds=self.services.feeds.visible_to(self.message.origin, group=self.message.group),
            guest=self.guest,
            thread=self.message.thread,
            refers_to=self.message.question,
            args=request.args,
            state=state,
        )

    def show(self, display: Display | None, response: Response) -> Response:
        """Queue saving the display, under an id that its buttons and any reply to it will carry."""
        if display is None:
            return response
        key = response.question or new_id()
        self.writes.append(lambda writer: self.keep_display(writer, key, display))
        return replace(response, buttons=display.buttons or response.buttons, question=key)

    async def keep_display(self, writer: Writer, key: str, display: Display) -> None:
        message = self.message
        await displays.save(
            writer,
            key,
            display,
            chat=message.chat,
            thread=message.thread,
            sender=message.sender,
            at=message.at.timestamp(),
        )

    def notify(self, notifications: Sequence[Notification]) -> None:
        """Queue a skill's messages to other people. Nobody gets one where they have no access."""

        async def announce(_: Writer) -> list[Notice]:
            notices = []
            for one in notifications:
                person = await profiles.load(self.services.database, one.person)
                chat = one.chat or person.private_chat
                if chat and self.services.links.allows(one.person, chat):
                    to = self.services.links.address(one.person, chat)
                    text = self.services.language_for(person).say(one.key, **one.values)
                    notices.append(Notice(to.chat, text, to.sender))
            return notices

        if notifications:
            self.announcements.append(announce)

    def take_up(self, request: Request) -> None:
        """Save the request as the one that a correction refers to, and close any open question."""
        self.writes.append(lambda writer: requests.save(writer, self.message.chat, request))
        self.conversation = replace(
            self.conversation.asking(None),
            request=request.id,
            request_at=self.message.at,
            request_is_last=True,
        )

    def ask(self, question: Question | None) -> None:
        """Set the conversation's open question. None closes it."""
        self.conversation = self.conversation.asking(question)

    async def has_written(self, request_id: str) -> bool:
        """Whether the request has committed steps, which stay whatever becomes of its question."""
        request = await self.own_request(request_id)
        return bool(request and request.written)

    async def own_request(self, request_id: str | None) -> Request | None:
        """Return the stored request with this id, if the sender made it in this chat."""
        return await requests.own(self.services.database, self.message, request_id)
