"""Stage 1: a message as the answer to its sender's open question."""

from dataclasses import dataclass, replace

from learning import requests
from learning.decisions import Command, Decision, Occasion, Offer, Remark, Run
from learning.dialogue import (
    CONFIRMATIONS,
    Choice,
    CommandConfirmation,
    Confirmation,
    MissingValue,
    Question,
)
from learning.placement import Placement
from learning.requests import Request, Via
from learning.rules import ruling_on
from learning.teaching import is_teachable, run_instead, teach_only
from learning.utterances import Answer, Correction, Utterance, opens_with
from skills.core.call import Call
from skills.core.catalogue import Catalogue
from skills.core.message import Message
from skills.core.skill import Argument, Skill
from skills.core.storage import Reader
from skills.core.text import words_of
from skills.help import HELP

MOST_LISTED = 15


@dataclass(frozen=True, slots=True)
class Answers:
    database: Reader
    catalogue: Catalogue
    placement: Placement

    async def take(
        self, question: Question, message: Message, heard: Utterance | None, call: Call
    ) -> Decision | None:
        """None if the message is no answer."""
        if (
            isinstance(question, CONFIRMATIONS)
            and not heard
            and opens_with(message.text, Answer.NO)
        ):
            heard = Answer.NO
        if isinstance(question, MissingValue) and str(heard) in question.shorthands:
            heard, call = None, replace(call, text=question.shorthands[str(heard)])
        if heard is Answer.CANCEL or (heard is Answer.NO and not isinstance(question, Choice)):
            return Remark.CANCELLED
        if isinstance(question, CommandConfirmation):
            command = Command(question.command, question.argument, confirmed=True)
            return command if heard is Answer.YES else None
        request = await requests.own(self.database, message, question.request)
        if request is None:
            return None
        if isinstance(question, Choice):
            return await self._choose(question, request, message, heard, call)
        skill = self.catalogue.get(request.skill)
        if skill is None:
            return None
        if isinstance(question, Confirmation):
            return Run(request, Via.CHOICE, confirmed=question) if heard is Answer.YES else None
        return await self._fill(question, request, skill, call, heard)

    async def _choose(
        self,
        choice: Choice,
        request: Request,
        message: Message,
        heard: Utterance | None,
        call: Call,
    ) -> Decision | None:
        if heard is Answer.NONE:
            teachable = is_teachable(request, self.catalogue)
            return teach_only(request, None) if teachable else Remark.CANCELLED
        if heard is Answer.OTHERS or heard is Answer.NO:
            return await self._others(choice, request, message.chat)
        if heard is Answer.YES:
            heard = 1 if len(choice.skills) == 1 else 0
        if isinstance(heard, int):
            offered = 1 <= heard <= len(choice.skills)
            skill = self.catalogue.get(choice.skills[heard - 1]) if offered else None
            return self._pick(choice, request, skill, Via.CHOICE) if skill else Remark.NOT_OFFERED
        if isinstance(heard, Correction):
            named, via = (
                self.catalogue.named(heard.meant, exactly=not heard.certain),
                Via.CORRECTION,
            )
        else:
            # "Hilfe" is a command too, and a pick only where it was offered.
            naming = heard is None or (heard == Command(HELP) and HELP in choice.skills)
            named = self.catalogue.named(message.text, exactly=True) if naming else []
            via = Via.CHOICE
            # "Erinnerungen" is a request of its own, unless it names one of the choices.
            if named and len(words_of(message.text)) == 1 and await self._is_claimed(call):
                named = [skill for skill in named if skill.key in choice.skills]
        if len(named) == 1:
            return self._pick(choice, request, named[0], via)
        return Remark.NOT_OFFERED if choice.teach_only and isinstance(heard, Correction) else None

    async def _is_claimed(self, call: Call) -> bool:
        return (await ruling_on(call.text, call, self.catalogue)).ruled is not None

    def _pick(self, choice: Choice, request: Request, skill: Skill, via: Via) -> Decision:
        if choice.teach_only:
            return teach_only(request, skill)
        return run_instead(request, skill, via, self.catalogue)

    async def _others(self, choice: Choice, request: Request, chat: str) -> Offer | Remark:
        seen = (*choice.seen, *choice.skills)
        others = [s for s in await self.placement.ranked(request, chat) if s.key not in seen]
        if not others:
            return Remark.NO_OTHERS
        listed = tuple(others[:MOST_LISTED])
        return Offer(request, Via.CHOICE, listed, Occasion.OTHERS, seen, choice.teach_only)

    async def _fill(
        self,
        asked: MissingValue,
        request: Request,
        skill: Skill,
        call: Call,
        heard: Utterance | None,
    ) -> Decision | None:
        if isinstance(heard, Answer):
            return Remark.VALUE_NEEDED
        if not (heard is None or isinstance(heard, int)):
            return None
        text = call.text
        if (
            self.catalogue.by_prefix(text)
            or (await ruling_on(text, call, self.catalogue)).is_sentence
        ):
            return None
        declared = (argument for argument in skill.arguments if argument.name == asked.argument)
        argument = next(declared, Argument(name=asked.argument))
        value = argument.parse(text)
        if value is None or (argument.accepts and not argument.accepts(text)):
            return Remark.VALUE_NEEDED
        return Run(replace(request, args=request.args | {argument.name: value}), Via.CHOICE)
