"""One message on its way to one commit."""

from dataclasses import dataclass, field, replace
from datetime import tzinfo

from bot.services import Routing, Services
from bot.tasks.checkpoints import Committed
from bot.tasks.worker import TurnWorker
from bot.turns.response import Announcement, Response
from learning import requests
from learning.dialogue import Conversation, Question
from learning.requests import Request, new_id
from skills.core import displays
from skills.core.call import Call
from skills.core.displays import Display
from skills.core.language import Language
from skills.core.message import Message
from skills.core.model import Completion
from skills.core.reply import Text
from skills.core.storage import Write, Writer
from skills.workflows.loop.watch import Watch


@dataclass(slots=True, kw_only=True)
class Turn:
    """Collects what is to be written. Nothing is, until the assistant commits it all."""

    services: Services
    routing: Routing
    message: Message
    language: Language
    zone: tzinfo
    may_administer: bool
    """An admin, in a private chat."""
    guest: bool
    keeps_examples: bool
    """Whether requests that nobody corrects become weak examples."""
    over_budget: bool
    """Today's tokens are spent, so the routing knows no model."""
    known_chat: str | None
    """Where an admin gets their alerts."""
    conversation: Conversation
    writes: list[Write] = field(default_factory=list)
    completions: list[Completion] = field(default_factory=list)
    announcements: list[Announcement] = field(default_factory=list)
    committed: Committed = field(default_factory=Committed)
    """The exception: each step of a task commits by itself."""
    watch: Watch = field(default_factory=Watch)
    began_effect: bool = False
    changes_access: bool = False
    erases_sender: bool = False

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
        return Call(
            request=request.id,
            text=request.text,
            quoted=request.quoted,
            chat=self.message.chat,
            sender=self.message.sender,
            now=self.message.at.astimezone(self.zone),
            language=self.language,
            database=self.services.database,
            groups=self.services.groups,
            worker=TurnWorker(self, request),
            group=self.message.group,
            guest=self.guest,
            thread=self.message.thread,
            refers_to=self.message.question,
            args=request.args,
            state=state,
        )

    def show(self, display: Display | None, response: Response) -> Response:
        """Keep the display, under an id that its buttons and any reply to it will carry."""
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

    def take_up(self, request: Request) -> None:
        """Make it the request that a correction refers to. That closes any open question."""
        self.writes.append(lambda writer: requests.save(writer, self.message.chat, request))
        self.conversation = replace(
            self.conversation.asking(None),
            request=request.id,
            request_at=self.message.at,
            request_is_last=True,
        )

    def ask(self, question: Question | None) -> None:
        self.conversation = self.conversation.asking(question)

    async def has_written(self, request_id: str) -> bool:
        """Whether steps of the request stand, whatever becomes of its open question."""
        request = await self.own_request(request_id)
        return bool(request and request.written)

    async def own_request(self, request_id: str | None) -> Request | None:
        return await requests.own(self.services.database, self.message, request_id)
