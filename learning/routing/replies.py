"""Reads answers to the sender's open question (routing stage 1) and corrections of a request.

Also builds the decisions that follow from them: running another skill, or teaching a phrase.
"""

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
)
from learning.patterns import pattern_of, tokens_of
from learning.requests import Ground, Reason, Request, Via
from learning.routing.classifier import Classifier, Names
from learning.utterances import Answer, Correction, Utterance, opens_with, parse_utterance
from skills.core.call import Args, Call, Value
from skills.core.message import Message
from skills.core.registry import SkillRegistry
from skills.core.skill import Argument, Skill, Support
from skills.core.storage import Reader
from skills.help import HELP
from skills.language.vocabulary import is_content, is_negated
from skills.language.words import words_of

MOST_LISTED = 15
MOST_OTHERS = 4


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
            named, via = (
                self.registry.named(heard.meant, exactly=not heard.certain),
                Via.CORRECTION,
            )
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
        if not (heard is None or isinstance(heard, int)):
            return None
        text = call.text
        declared = (argument for argument in skill.arguments if argument.name == asked.argument)
        argument = next(declared, Argument(name=asked.argument))
        value = argument.parse(text)
        fits = value is not None and (argument.accepts is None or argument.accepts(text))
        if heard is None and await self.classifier.is_other_request(call, could_answer=fits):
            return None
        if value is None or not fits:
            return Remark.VALUE_NEEDED
        return Run(replace(request, args=request.args | {argument.name: value}), Via.CHOICE)


@dataclass(frozen=True, slots=True)
class CorrectionReader:
    """Turns a correction into another skill, a changed argument or an offer of choices."""

    registry: SkillRegistry
    classifier: Classifier
    names: Names

    async def correct(self, request: Request, said: Correction, call: Call) -> Run | Offer | Remark:
        meant = said.meant
        named = self.registry.named(meant)
        if len(named) == 1 and named[0].key != request.skill:
            return run_instead(request, named[0], Via.CORRECTION, self.registry)
        skill = self.registry.get(request.skill)
        args = None
        if skill and not named:
            args = _replaced(request, skill, said) or await self._amended(
                request, skill, meant, call
            )
        if args:
            reason = Reason(Via.CORRECTION, Ground.AMENDED)
            amended = replace(request, args=dict(args), reason=reason)
            return Run(amended, Via.CORRECTION, amends=request.args)
        made = replace(call, request=request.id, text=request.text, quoted=request.quoted, args={})
        likely = [
            s for s in await self.classifier.ranked(request, call) if await _can_apply(s, made)
        ]
        ranked = {s.key: s for s in (*named, *likely)}
        others = tuple(skill for key, skill in ranked.items() if key != request.skill)
        if not others:
            return Remark.NO_OTHERS
        seen = (request.skill,) if request.skill else ()
        return Offer(request, Via.CORRECTION, others[:MOST_OTHERS], Occasion.CORRECTION, seen)

    async def _amended(self, request: Request, skill: Skill, meant: str, call: Call) -> Args | None:
        """Return the arguments with `meant` as a new value, or None if it is not a value."""
        if not meant or is_negated(words_of(meant)):
            return None
        if skill.amend:
            as_made = replace(
                call,
                request=request.id,
                text=request.text,
                quoted=request.quoted,
                args=request.args,
            )
            return await skill.amend(as_made, meant)
        content = list(filter(is_content, words_of(meant)))
        if skill.name_argument and content:
            known = await self.names.among(content, call.chat)
            # A frame takes unknown names, so its correction does too.
            framed = request.reason.ground is Ground.FRAME
            if all(w.folded in known or (framed and w.text[0].isupper()) for w in content):
                return request.args | {skill.name_argument.name: " ".join(w.text for w in content)}
        for argument in skill.arguments:
            swapped = _swap(str(request.args.get(argument.name, "")), meant)
            if (value := argument.parse(swapped)) is not None:
                return request.args | {argument.name: value}
        return None


async def _can_apply(skill: Skill, call: Call) -> bool:
    propose = skill.proposers.get(skill.key)
    return propose is None or (await propose(call)).support is not Support.NONE


def _replaced(request: Request, skill: Skill, said: Correction) -> Args | None:
    """Return the arguments of a write with the named wrong words replaced, if a text has them."""
    wrong = [word.folded for word in words_of(said.replaces)]
    if not (wrong and said.meant and skill.key.endswith(".add")):
        return None
    name = skill.arguments[0].name
    text = str(request.args.get(name, ""))
    words = words_of(text)
    for start in range(len(words)):
        found = words[start : start + len(wrong)]
        if [word.folded for word in found] == wrong:
            return request.args | {
                name: text[: found[0].start] + said.meant + text[found[-1].end :]
            }
    return None


def _swap(old: str, meant: str) -> str | None:
    """Return `old` with its only day, month, period or number replaced by the one in `meant`."""
    old_tokens = tokens_of(old)
    present = {token.words[0].folded for token in old_tokens}
    new = [
        token
        for token in tokens_of(meant)
        if token.placeholder
        or (is_content(token.words[0]) and token.words[0].folded not in present)
    ]
    if len(new) != 1 or new[0].placeholder is None:
        return None
    same_kind = [token for token in old_tokens if token.placeholder == new[0].placeholder]
    if len(same_kind) != 1:
        return None
    words = same_kind[0].words
    return old[: words[0].start] + new[0].text + old[words[-1].end :]


def is_teachable(request: Request, registry: SkillRegistry) -> bool:
    """Whether a lesson would really decide where this text goes from now on."""
    heard = parse_utterance(request.text)
    if isinstance(heard, Correction) and not heard.certain:
        heard = heard if registry.named(heard.meant, exactly=True) else None
    return (
        request.own_words
        and heard is None
        and registry.by_prefix(request.text) is None
        and not _only_names_a_skill(request, registry)
        and bool(pattern_of(request.text))
    )


def run_instead(request: Request, skill: Skill, via: Via, registry: SkillRegistry) -> Run:
    args: dict[str, Value] = {}
    # "notiz: Kaiser", corrected to a search, looks for Kaiser.
    if registry.by_prefix(request.text) or _only_names_a_skill(request, registry):
        for first, given in zip(skill.arguments[:1], request.args.values(), strict=False):
            if (value := first.parse(given)) is not None:
                args[first.name] = value
    reason = Reason(via, Ground.PICKED if via is Via.CHOICE else Ground.CORRECTED)
    return Run(
        replace(request, skill=skill.key, args=args, reason=reason),
        via,
        teaches=is_teachable(request, registry),
        wrong_skill=request.skill if request.skill != skill.key else None,
    )


def teach_only(request: Request, skill: Skill | None) -> Teach:
    key = skill.key if skill else None
    return Teach(
        replace(request, skill=key, args={}, reason=Reason(Via.CHOICE, Ground.PICKED)),
        wrong_skill=request.skill if request.skill != key else None,
    )


def _only_names_a_skill(request: Request, registry: SkillRegistry) -> bool:
    """Whether the text only names a skill, as "Notiz merken" does.

    The value of such a request came in a separate message.
    """
    return bool(registry.by_rule(request.text) and registry.named(request.text, exactly=True))
