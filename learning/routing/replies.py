"""Reads a message as the answer to its sender's open question."""

from dataclasses import dataclass, replace

from learning import requests
from learning.decisions import Command, Decision, Occasion, Offer, Remark, Run, Teach
from learning.dialogue import (
    CONFIRMATIONS,
    Choice,
    CommandConfirmation,
    Confirmation,
    MissingValue,
    Question,
    Suggestion,
)
from learning.requests import Ground, Reason, Request, Via
from learning.routing.classifier import Classifier
from learning.routing.corrections import run_instead
from learning.routing.explanations import is_teachable
from learning.utterances import Answer, Correction, Utterance, opens_with
from skills.core.call import Call
from skills.core.message import Message
from skills.core.registry import SkillRegistry
from skills.core.skill import Argument, Skill
from skills.core.storage import Reader
from skills.help import HELP
from skills.language.words import phrase_of, words_of

MOST_LISTED = 15


@dataclass(frozen=True, slots=True)
class AnswerReader:
    """Reads a message as the answer to a choice, a confirmation or a question for a value."""

    database: Reader
    registry: SkillRegistry
    classifier: Classifier

    async def take(
        self, question: Question, message: Message, heard: Utterance | None, call: Call
    ) -> Decision | None:
        """Return the decision that the answer leads to, or None if the message is no answer."""
        return _variant(question, message.text) or await self._take(question, message, heard, call)

    async def _take(
        self, question: Question, message: Message, heard: Utterance | None, call: Call
    ) -> Decision | None:
        if (
            isinstance(question, CONFIRMATIONS)
            and not heard
            and opens_with(message.text, Answer.NO)
        ):
            heard = Answer.NO
        if isinstance(question, Suggestion):
            return _on_suggestion(question, heard)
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
        skill = self.registry.get(request.skill)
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
            teachable = is_teachable(request, self.registry)
            return teach_only(request, None) if teachable else Remark.CANCELLED
        if heard is Answer.OTHERS or heard is Answer.NO:
            return await self._others(choice, request, call)
        if heard is Answer.YES:
            heard = 1 if len(choice.skills) == 1 else 0
        if isinstance(heard, int):
            offered = 1 <= heard <= len(choice.skills)
            skill = self.registry.get(choice.skills[heard - 1]) if offered else None
            return self._pick(choice, request, skill, Via.CHOICE) if skill else Remark.NOT_OFFERED
        if isinstance(heard, Correction):
            # A whole request, in which a skill's name may stand too, is read as a correction.
            exactly = not (heard.certain and choice.teach_only)
            named, via = self.registry.named(heard.meant, exactly=exactly), Via.CORRECTION
        else:
            # "Hilfe" is a command too, and a pick only where it was offered.
            naming = heard is None or (heard == Command(HELP) and HELP in choice.skills)
            named = self.registry.named(message.text, exactly=True) if naming else []
            via = Via.CHOICE
            # "Erinnerungen" is a request of its own, unless it names one of the choices.
            is_word = named and len(words_of(message.text)) == 1
            if is_word and await self.classifier.is_other_request(call, could_answer=False):
                named = [skill for skill in named if skill.key in choice.skills]
        if len(named) == 1:
            return self._pick(choice, request, named[0], via)
        return Remark.NOT_OFFERED if choice.teach_only and isinstance(heard, Correction) else None

    def _pick(self, choice: Choice, request: Request, skill: Skill, via: Via) -> Decision:
        if choice.teach_only:
            return teach_only(request, skill)
        return run_instead(request, skill, via, self.registry)

    async def _others(self, choice: Choice, request: Request, call: Call) -> Offer | Remark:
        seen = (*choice.seen, *choice.skills)
        others = [s for s in await self.classifier.ranked(request, call) if s.key not in seen]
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
        if asked.shorthands and isinstance(heard, Correction) and heard.meant:
            return await self._in_place_of_options(asked, request, replace(call, text=heard.meant))
        if not (heard is None or isinstance(heard, int)):
            return None
        text = await self.classifier.in_ordinary_words(call)
        declared = (argument for argument in skill.arguments if argument.name == asked.argument)
        argument = next(declared, Argument(name=asked.argument))
        value = argument.parse(text)
        fits = value is not None and (argument.accepts is None or argument.accepts(text))
        if heard is None and await self.classifier.is_other_request(call, could_answer=fits):
            return None
        if value is None or not fits:
            return Remark.VALUE_NEEDED
        answered = replace(request, args=request.args | {argument.name: value})
        return Run(answered, Via.CHOICE, answered=argument.name)

    async def _in_place_of_options(
        self, asked: MissingValue, request: Request, meant: Call
    ) -> Run | None:
        """Take "nein, ich meinte ..." as the answer to suggestions, unless it asks for a skill."""
        if self.registry.named(meant.text, exactly=True) or await self.classifier.is_other_request(
            meant, could_answer=True
        ):
            return None
        args = {**request.args, asked.argument: meant.text}
        args["_meant"] = 1
        return Run(replace(request, args=args), Via.CHOICE, answered=asked.argument)


def teach_only(request: Request, skill: Skill | None) -> Teach:
    key = skill.key if skill else None
    return Teach(
        replace(
            request, skill=key, args={}, meant="", then=(), reason=Reason(Via.CHOICE, Ground.PICKED)
        ),
        wrong_skill=request.skill if request.skill != key else None,
    )


def _variant(question: Question, text: str) -> Command | None:
    if not (isinstance(question, CommandConfirmation) and question.variants):
        return None
    # "ja, öffentlich" and "nein, öffentlich" mean the same.
    skipped = any(opens_with(text, answer) for answer in (Answer.YES, Answer.NO))
    argument = question.variants.get(phrase_of(words_of(text)[skipped:]))
    return Command(question.command, argument) if argument else None


def _on_suggestion(question: Suggestion, heard: Utterance | None) -> Command | Remark | None:
    if heard is Answer.YES:
        return Command("remember", question.meant, confirmed=True, request=question.request)
    return Remark.OK if heard is Answer.NO else None
