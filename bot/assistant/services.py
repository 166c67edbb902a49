"""The long-lived objects that all turns share, and the router for each sender."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache, partial
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from bot.assistant.downloads import Downloads
from bot.assistant.response import Notice
from bot.assistant.stop import StopRequests
from bot.assistant.traffic import ForegroundModel, Traffic
from bot.calendars.feeds import Feeds
from bot.config.schema import Settings
from bot.people import profiles
from bot.people.access import Access
from bot.people.groups import Membership
from bot.people.links import Links
from bot.speech.transcriber import Transcriber
from bot.storage.database import Database
from learning.base.model import BaseModel
from learning.guest_intents import IntentClassifier
from learning.lessons import Lessons
from learning.repair.incidents import disputed_request
from learning.routing.base_model import BaseStage
from learning.routing.classifier import Classifier, Fallbacks
from learning.routing.guess import Guesser
from learning.routing.lesson_stage import LessonStage, Names
from learning.routing.phrase_match import PhraseMatcher
from learning.routing.router import Router
from learning.routing.splitter import Splitter
from learning.similarity.learner import Learner
from skills.core.encoder import Encoder
from skills.core.llm import LanguageModel
from skills.core.message import Message, channel_of
from skills.core.registry import SkillRegistry
from skills.core.skill import Skill
from skills.core.storage import Table
from skills.help import HELP, help_skill
from skills.language.locale import Locale, guest_locale, load_locale
from skills.workflows.graph import Workflow
from skills.workflows.skills import ASK, TASK

if TYPE_CHECKING:
    from skills.knowledge.folder import Folder


@dataclass(frozen=True, slots=True)
class Routing:
    """A router and its classifier, limited to the skills in `registry`."""

    registry: SkillRegistry
    classifier: Classifier
    router: Router


class Services:
    """The database, settings, access rules, skills, learner and model that all turns share."""

    def __init__(
        self,
        database: Database,
        settings: Settings,
        access: Access,
        skills: Sequence[Skill],
        *,
        names: Names,
        model: LanguageModel | None,
        with_help: bool,
        built_in: frozenset[str],
        knowledge: "Folder | None",
        links: Links,
        feeds: Feeds,
        workflows: Mapping[str, Workflow],
        problems: Callable[[], Sequence[str]],
        tables: Sequence[Table],
    ) -> None:
        self.database = database
        self.settings = settings
        self.access = access
        self.links = links
        self.groups = Membership(database, access, self.links)
        self.downloads = Downloads(access)
        self.transcriber: Transcriber | None = None
        self.stops = StopRequests()
        self.tables = tables
        self.built_in = built_in
        """The keys of the skills that reach nothing but the database."""
        self.problems = problems
        """Returns the problems with the operator's skills and files, for admins to see."""
        self.knowledge = knowledge
        self.feeds = feeds
        self.workflows = workflows
        """The workflows as the operator wrote them, without patches."""
        self.messages, self.model_calls = Traffic(), Traffic()
        self._skills = skills
        self.names = names
        self.model = ForegroundModel(model, self.model_calls) if model else None
        self._with_help = with_help
        self.all_skills = self._registry_without(frozenset())
        self.lessons = Lessons(database, self.all_skills)
        self.learner = Learner(database, self.all_skills, weak=settings.learning.weak_examples)
        self.base_model = BaseModel()
        self.guest_intents = IntentClassifier(self.base_model)
        self.encoder: Encoder | None = None
        """None until it is loaded, which can take minutes on the first start."""
        self._routing = lru_cache(maxsize=64)(self._routing_without)

    async def load_people(self) -> None:
        """Read who has access and who is linked. Call it after any change to either."""
        await self.access.load(self.database)
        await self.links.load(self.database)

    def routing_for(self, sender: str, *, with_model: bool = True, guest: bool = False) -> Routing:
        """Return a routing that knows only the skills that the sender may use."""
        with_model = with_model and not guest
        limited = ((s.key, s.only_for) for s in self._skills if s.only_for is not None)
        hidden = (key for key, only_for in limited if not self.access.is_among(sender, only_for))
        idle = (skill.key for skill in self._skills if skill.needs_model and not with_model)
        for_guests = {ASK, *self.settings.access.guest_skills} - {HELP}
        closed = (skill.key for skill in self.all_skills if guest and skill.key not in for_guests)
        shared = self._shared_by_link(sender) if guest else ()
        return self._routing(frozenset((*hidden, *idle, *closed, *shared)), with_model)

    def tools_for(self, sender: str) -> SkillRegistry:
        """Return the skills that a guest's workflow may name: those of a member without a model."""
        usable = self.routing_for(sender, with_model=False).registry
        shared = self._shared_by_link(sender)
        return SkillRegistry(s for s in usable if s.key not in shared) if shared else usable

    def _shared_by_link(self, account: str) -> frozenset[str]:
        """Return the skills that would show a linked guest what their other account has stored."""
        return self.built_in if self.links.is_linked(account) else frozenset()

    def day_of(self, message: Message) -> date:
        return message.arrived.astimezone(ZoneInfo(self.settings.timezone)).date()

    async def language_of(self, sender: str, chat: str | None = None) -> Locale:
        person = await profiles.load(self.database, self.links.person_of(sender))
        return self.language_for(person, guest=not self.links.is_member(sender, chat or sender))

    def language_for(self, person: profiles.Person, *, guest: bool = False) -> Locale:
        return self.locale(
            person.language or person.written_language or self.settings.language, guest=guest
        )

    def locale(self, code: str, *, guest: bool) -> Locale:
        """Return the language's texts: for a guest, in the business's voice."""
        business = self.settings.business
        if not guest:
            return load_locale(code)
        return guest_locale(code, formal=business.formal, with_sources=business.show_sources)

    def zone_for(self, person: profiles.Person) -> ZoneInfo:
        return ZoneInfo(person.zone or self.settings.timezone)

    async def notices_for(
        self, senders: Iterable[str], key: str, /, **values: object
    ) -> tuple[Notice, ...]:
        """Return a notice for each person's private chat, in their language.

        A linked person gets one, on an account that is among `senders`.
        """
        notices, accounts = [], list(senders)
        for sender in dict.fromkeys(map(self.links.person_of, accounts)):
            person = await profiles.load(self.database, sender)
            chat = person.private_chat
            # On Matrix, a private chat exists only once the person has opened one.
            if chat or channel_of(sender) != "matrix":
                text = self.language_for(person).say(key, **values)
                to = self.links.address(sender, chat or sender, accounts)
                notices.append(Notice(to.chat, text, to.sender))
        return tuple(notices)

    def _routing_without(self, hidden: frozenset[str], with_model: bool) -> Routing:
        model = self.model if with_model else None
        registry = self._registry_without(hidden) if hidden else self.all_skills
        phrase_matcher = PhraseMatcher(registry)
        guesser = Guesser(
            registry, phrase_matcher, self.learner, self.settings.learning.error_budget
        )
        base = BaseStage(self.base_model, registry, self.settings.learning.error_budget)
        splitter = Splitter(registry, phrase_matcher, base)
        fallbacks = Fallbacks(knowledge=registry.get(ASK), task=registry.get(TASK))
        classifier = Classifier(
            registry,
            LessonStage(registry, self.lessons, self.names, base),
            base,
            guesser,
            splitter,
            fallbacks,
            model,
        )
        disputed = partial(disputed_request, self.database)
        return Routing(
            registry, classifier, Router(self.database, registry, self.names, classifier, disputed)
        )

    def _registry_without(self, hidden: frozenset[str]) -> SkillRegistry:
        registry = SkillRegistry(skill for skill in self._skills if skill.key not in hidden)
        if self._with_help and HELP not in hidden:
            registry.add(help_skill(registry))
        return registry
