"""What a turn works with. Each sender gets a router that knows only the skills they may use."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from zoneinfo import ZoneInfo

from bot import people
from bot.access import Access
from bot.groups import Membership
from bot.repairing.traffic import Foreground, Traffic
from bot.settings import Settings
from bot.storage.database import Database
from bot.tasks.stopping import Stops
from bot.turns.response import Notice
from learning.guessing import Guesser
from learning.lessons import Lessons
from learning.placement import Names, Placement
from learning.recogniser import Recogniser
from learning.router import Router
from learning.similarity.learner import Learner
from learning.splitting import Splitter
from skills.core.catalogue import Catalogue
from skills.core.language import Language, language
from skills.core.message import Message, channel_of
from skills.core.model import LanguageModel
from skills.core.skill import Skill
from skills.help import HELP, help_skill
from skills.knowledge.findings import Knowledge
from skills.workflows.graph import Workflow
from skills.workflows.skills import ASK


@dataclass(frozen=True, slots=True)
class Routing:
    catalogue: Catalogue
    placement: Placement
    router: Router


class Services:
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
    ) -> None:
        self.database = database
        self.settings = settings
        self.access = access
        self.groups = Membership(database)
        self.stops = Stops()
        self.problems: Callable[[], Sequence[str]] = tuple
        """With the operator's own skills and files, for admins to see."""
        self.knowledge: Knowledge | None = None
        self.workflows: Mapping[str, Workflow] = {}
        """As the operator wrote them."""
        self.messages, self.model_calls = Traffic(), Traffic()
        self._skills = skills
        self._names = names
        self.model = Foreground(model, self.model_calls) if model else None
        self._with_help = with_help
        self.all_skills = self._catalogue_without(frozenset())
        self.lessons = Lessons(database, self.all_skills)
        self.learner = Learner(database, self.all_skills, weak=settings.learning.weak_examples)
        self._routing = lru_cache(maxsize=64)(self._routing_without)

    def routing_for(self, sender: str, *, with_model: bool = True, guest: bool = False) -> Routing:
        if guest:
            return self._routing(frozenset(s.key for s in self.all_skills if s.key != ASK), False)
        limited = ((s.key, s.only_for) for s in self._skills if s.only_for is not None)
        hidden = (key for key, only_for in limited if not self.access.is_among(sender, only_for))
        idle = (skill.key for skill in self._skills if skill.needs_model and not with_model)
        return self._routing(frozenset((*hidden, *idle)), with_model)

    def day_of(self, message: Message) -> date:
        return message.arrived.astimezone(ZoneInfo(self.settings.timezone)).date()

    async def language_of(self, sender: str) -> Language:
        return self.language_for(await people.load(self.database, sender))

    def language_for(self, person: people.Person) -> Language:
        return language(person.language or self.settings.language)

    def zone_for(self, person: people.Person) -> ZoneInfo:
        return ZoneInfo(person.zone or self.settings.timezone)

    async def notices_for(
        self, senders: Iterable[str], key: str, /, **values: object
    ) -> tuple[Notice, ...]:
        """To each one's private chat, in their language."""
        notices = []
        for sender in senders:
            person = await people.load(self.database, sender)
            chat = person.private_chat
            # Only Matrix has no private chat with someone until they open one.
            if chat or channel_of(sender) != "matrix":
                text = self.language_for(person).say(key, **values)
                notices.append(Notice(chat or sender, text, sender))
        return tuple(notices)

    def _routing_without(self, hidden: frozenset[str], with_model: bool) -> Routing:
        model = self.model if with_model else None
        catalogue = self._catalogue_without(hidden) if hidden else self.all_skills
        recogniser = Recogniser(catalogue)
        guesser = Guesser(catalogue, recogniser, self.learner, self.settings.learning.error_budget)
        splitter = Splitter(catalogue, recogniser)
        placement = Placement(catalogue, self.lessons, self._names, guesser, splitter, model)
        return Routing(
            catalogue, placement, Router(self.database, catalogue, self._names, placement)
        )

    def _catalogue_without(self, hidden: frozenset[str]) -> Catalogue:
        catalogue = Catalogue(skill for skill in self._skills if skill.key not in hidden)
        if self._with_help and HELP not in hidden:
            catalogue.add(help_skill(catalogue))
        return catalogue
