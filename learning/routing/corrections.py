"""Reads a correction as another skill, a whole request, or a new value for the last request."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from learning.actions import Action
from learning.base.model import family_of
from learning.decisions import (
    NotLearned,
    Obstacle,
    Occasion,
    Offer,
    Remark,
    Run,
)
from learning.generalisation import TIME_ARGUMENT
from learning.patterns import tokens_of
from learning.requests import OUTRIGHT, Ground, Reason, Request, Via
from learning.routing.classifier import Classifier, Meter
from learning.routing.explanations import (
    Explanation,
    ExplanationReader,
    is_teachable,
    only_names_a_skill,
)
from learning.routing.lesson_stage import Names
from learning.utterances import Correction
from skills.core.call import Args, Call, Value
from skills.core.registry import SkillRegistry
from skills.core.skill import Risk, Skill, Support
from skills.language.templates import is_same
from skills.language.vocabulary import content_words, is_content, is_negated
from skills.language.words import with_replaced, words_of

MOST_OTHERS = 4
_WORDS_OF_A_SENTENCE = 3


@dataclass(frozen=True, slots=True)
class CorrectionReader:
    """Turns a correction into another skill, a changed argument or an offer of choices."""

    registry: SkillRegistry
    classifier: Classifier
    names: Names
    explanations: ExplanationReader

    async def correct(
        self, request: Request, said: Correction, call: Call, meter: Meter | None = None
    ) -> Run | Offer | Remark | NotLearned:
        meant = said.meant
        is_name = self._names_skills(meant)
        # "nicht am Freitag" says only what was not meant.
        is_denial = is_negated(words_of(meant)[:1]) and not self.classifier.names_a_skill(meant)
        told = (
            None
            if is_name or is_denial or not meant
            else await self.explanations.read(meant, request, call, None)
        )
        if isinstance(told, Explanation) and told.is_outright:
            return await self._explained(request, told, call)
        named = self.registry.named(meant, exactly=not said.certain)
        # Naming the look-up that was only guessed confirms it.
        confirms = is_name and request.reason.ground is Ground.BASE
        if len(named) == 1 and (
            named[0].key != request.skill or (confirms and named[0].risk is Risk.READS)
        ):
            return run_instead(request, named[0], Via.CORRECTION, self.registry)
        if not named and (amended := await self._with_new_value(request, said, call)):
            return amended
        is_sentence = isinstance(told, NotLearned) and len(words_of(meant)) >= _WORDS_OF_A_SENTENCE
        if is_sentence and meter:
            told = await self.explanations.read(meant, request, call, meter)
        repeats = not content_words(meant).isdisjoint(content_words(request.text))
        if isinstance(told, Explanation) and (said.certain or repeats or told.is_sure):
            return await self._explained(request, told, call)
        if isinstance(told, NotLearned) and told.obstacle is not Obstacle.NOT_UNDERSTOOD:
            return told
        offer = await self._others(request, named, call)
        unclear = told.part if isinstance(told, NotLearned) and is_sentence else ""
        return replace(offer, unclear=unclear) if isinstance(offer, Offer) else offer

    def _names_skills(self, text: str) -> bool:
        """Whether it is a skill's name, or several: "speichern oder löschen"."""
        words = content_words(text)
        is_several = len(words) > 1 and all(self.registry.named(w, exactly=True) for w in words)
        return is_several or bool(self.registry.named(text, exactly=True))

    async def _explained(self, request: Request, told: Explanation, call: Call) -> Run:
        """Carry the explanation out. What it leaves unsaid is taken from the first message."""
        first, *then = told.actions
        if told.is_name:
            # "Das gehört auf die Baumarktliste": the first message says what to do there.
            kin = (s for s in await self.classifier.ranked(request, call) if _are_kin(s, first))
            first = Action(next(kin).key, first.args)
        skill = self.registry[first.skill]
        is_again = request.skill == skill.key
        as_made = replace(
            call, request=request.id, text=request.text, quoted=request.quoted, args={}
        )
        known = await skill.lasting_values(replace(as_made, args=request.args if is_again else {}))
        args = {**known, **first.args} if _lacks_a_value(skill, first) else first.args
        reason = Reason(Via.CORRECTION, Ground.EXPLAINED)
        explained = replace(request.doing([replace(first, args=args), *then]), reason=reason)
        # "Setz Nägel auf die Einkaufsliste" was a slip, and must keep meaning what it says.
        was_slip = is_again and (
            request.reason.ground in OUTRIGHT or _overrules(first, request, skill)
        )
        return Run(
            explained,
            Via.CORRECTION,
            teaches=not was_slip and is_teachable(request, self.registry),
            wrong_skill=None if is_again else request.skill,
            amends=request.args if is_again else None,
        )

    async def _with_new_value(self, request: Request, said: Correction, call: Call) -> Run | None:
        skill = self.registry.get(request.skill)
        if skill is None:
            return None
        args = with_replaced_value(request, skill, said) or await self._amended(
            request, skill, said.meant, call
        )
        if not args:
            return None
        # The list that the bot chose by itself was wrong, and would be wrong again.
        teaches = "_unnamed" in request.args and "_unnamed" not in args
        reason = Reason(Via.CORRECTION, Ground.AMENDED)
        return Run(
            replace(request, args=dict(args), reason=reason, then=()),
            Via.CORRECTION,
            teaches=teaches
            and request.reason.ground is Ground.BASE
            and is_teachable(request, self.registry),
            amends=request.args,
        )

    async def _others(self, request: Request, named: Sequence[Skill], call: Call) -> Offer | Remark:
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
                text=request.meant or request.text,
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


def _overrules(action: Action, request: Request, skill: Skill) -> bool:
    """Whether it replaces the time or the thing that the request had named and got."""
    if request.ran != skill.key or request.reason.ground is Ground.LESSON:
        return False
    said = words_of(request.text)

    def found(name: str) -> list[bool]:
        words = words_of(str(action.args.get(name, "")) if name in request.args else "")
        telling = (word for word in words if is_content(word) or word.is_number)
        return [any(is_same(word, one) for one in said) for word in telling]

    things = found(skill.arguments[0].name) if skill.arguments else []
    return not all(found(TIME_ARGUMENT)) or (bool(things) and not any(things))


def _are_kin(skill: Skill, action: Action) -> bool:
    return (
        family_of(skill.key) == family_of(action.skill) and skill.risk < Risk.DESTROYS
    ) or skill.key == action.skill


def _lacks_a_value(skill: Skill, action: Action) -> bool:
    """Whether it leaves out what it is about, as "das soll auf die Gartenliste" does."""
    needed = (
        a for n, a in enumerate(skill.arguments) if n == 0 or a.required or a.name == TIME_ARGUMENT
    )
    return any(argument.name not in action.args for argument in needed)


async def _can_apply(skill: Skill, call: Call) -> bool:
    proposal = await skill.proposal(call)
    return proposal is None or proposal.support is not Support.NONE


def with_replaced_value(request: Request, skill: Skill, said: Correction) -> Args | None:
    """Return the arguments of a write with the named wrong words replaced, if a text has them."""
    if not (said.replaces and said.meant and skill.key.endswith(".add")):
        return None
    name = skill.arguments[0].name
    text = str(request.args.get(name, ""))
    mended = with_replaced(text, {said.replaces: said.meant}, most=1)
    return None if mended == text else request.args | {name: mended}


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


def run_instead(request: Request, skill: Skill, via: Via, registry: SkillRegistry) -> Run:
    args: dict[str, Value] = {}
    # "notiz: Kaiser", corrected to a search, looks for Kaiser.
    if registry.by_prefix(request.text) or only_names_a_skill(request, registry):
        for first, given in zip(skill.arguments[:1], request.args.values(), strict=False):
            if (value := first.parse(given)) is not None:
                args[first.name] = value
    reason = Reason(via, Ground.PICKED if via is Via.CHOICE else Ground.CORRECTED)
    return Run(
        replace(request, skill=skill.key, args=args, meant="", then=(), reason=reason),
        via,
        teaches=is_teachable(request, registry),
        wrong_skill=request.skill if request.skill != skill.key else None,
    )
