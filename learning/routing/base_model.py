"""The base model's stage: its chances for a text, weighed against the chat's data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from learning.base.features import CLASSIFIED_LENGTH
from learning.base.model import BaseModel, family_of
from learning.decisions import Command, Remark
from learning.utterances import Answer, Correction, Utterance
from skills.core.call import Call
from skills.core.registry import SkillRegistry
from skills.core.scheduling import give_way
from skills.core.skill import Proposal, Risk, Skill, Support
from skills.language.vocabulary import (
    any_listed,
    is_content,
    is_negated,
    reads_as_question,
    word_list,
)
from skills.language.words import LONGEST_SENTENCE, fold, is_overlong, is_question, words_of


class Label(StrEnum):
    """The labels that belong to no skill."""

    NONE = "none"
    CORRECTION = "correction"
    WRONG = "wrong"
    UNDO = "undo"
    THANKS = "thanks"
    GREETING = "greeting"
    YES = "yes"
    NO = "no"
    CANCEL = "cancel"
    EXPLANATION = "teach.explanation"
    SHORTCUT = "teach.shortcut"
    WORD = "teach.word"


_UTTERANCES: Mapping[str, Utterance] = {
    Label.WRONG: Correction(),
    Label.UNDO: Command("undo"),
    Label.THANKS: Remark.THANKS,
    Label.GREETING: Remark.GREETING,
    Label.YES: Answer.YES,
    Label.NO: Answer.NO,
    Label.CANCEL: Answer.CANCEL,
}
# Labels that come to much the same, so that doubt between them is no reason to ask.
_ALIKE = (
    {Label.CORRECTION, "reminders.move"},
    {"reminders.snooze", "reminders.move"},
    {"reminders.done", "reminders.cancel"},
    {Label.CORRECTION, "reminders.repeat"},
    {Label.CORRECTION, "reminders.rename"},
    {Label.CORRECTION, "lists.change"},
    {"reminders.repeat", "reminders.move"},
    {"reminders.check", "reminders.list"},
    {Label.CORRECTION, Label.EXPLANATION},
    {Label.SHORTCUT, Label.WORD},
    {Label.THANKS, Label.GREETING},
    {Label.NO, Label.CANCEL},
)
_WEIGHTS = {Support.NONE: 0.1, Support.OPEN: 1, Support.MATCH: 10}
# Whoever asks outright means it, whether or not the thing is there.
_WEIGHTS_IF_EXPLICIT = {Support.NONE: 0.5, Support.OPEN: 1, Support.MATCH: 2}
TEACHING = (Label.EXPLANATION, Label.SHORTCUT, Label.WORD)
# The words for what a label does to something stored. The model hardly sees a "nicht" beside them.
_REMOVING = {
    "lists.remove": "list_ticking",
    "reminders.cancel": "reminder_cancel_verbs",
    "reminders.done": "reminder_done",
}
_REMOVALS = {"lists.remove", "reminders.cancel", "notes.delete"}
_MOST_WEIGHED = 4
_LEAST_WEIGHED = 0.005
# Any question may be about something stored, which only the chat's data can tell.
_LOOK_UPS = {"notes.search", "reminders.list"}
_LEAST_FOR_A_LOOK_UP = 0.03
# How much doubt the bot acts on, as a multiple of the error budget. Most guesses are far surer.
_DOUBT_TO_READ, _DOUBT_TO_WRITE = 10, 6
_MOST_DOUBT = 0.5
_SURE_IF_EXPLICIT = 0.9
_SURE_TO_UNDO = 0.8
_SURE_CUT = 0.55
_WORTH_OFFERING = 0.15


@dataclass(frozen=True, slots=True)
class Situation:
    """What the sender could be answering or correcting."""

    has_request: bool = False
    has_question: bool = False
    may_teach: bool = False
    """It may be an explanation or a definition, which is settled before anything else."""
    repeated: frozenset[str] = frozenset()
    """The words of weight that it shares with the sender's last request."""
    was_outright: bool = False
    """That request was no guess and no miss, and so is less likely to be explained."""
    has_personal_word: bool = False
    """It has a word that the sender has defined, and so more likely uses than defines."""
    is_request: bool = False
    """The text is part of an explanation, and so known to be a request."""


@dataclass(frozen=True, slots=True)
class Reading:
    """One thing that a text may mean."""

    label: str
    chance: float
    prior: float
    """The chance by its words alone."""
    skill: Skill | None = None
    proposal: Proposal | None = None
    explicit: bool = False
    """The text names what the skill is about, as "Liste" and "erinnere" do."""

    @property
    def support(self) -> Support:
        return self.proposal.support if self.proposal else Support.OPEN


class BaseStage:
    def __init__(self, model: BaseModel, registry: SkillRegistry, error_budget: float) -> None:
        self.model = model
        self._budget = error_budget
        self._skills = {label: skill for skill in registry for label in skill.proposers}
        self.labels = self._skills.keys()
        """Those of the skills that the sender has."""

    async def read(self, call: Call, situation: Situation) -> list[Reading]:
        """The likeliest readings first. None for a sender without the skills that it knows."""
        if not self._skills:
            return []
        if is_overlong(call.text):
            opening = await self.read(replace(call, text=call.text[:CLASSIFIED_LENGTH]), situation)
            # Arguments that were read from the beginning alone would lose the rest.
            return [
                replace(r, proposal=r.proposal and replace(r.proposal, args={})) for r in opening
            ]
        chances = await self.model.classify(call.text)
        ranked = sorted(chances, key=chances.__getitem__, reverse=True)
        likely = [one for one in ranked if one in self._skills and chances[one] >= _LEAST_WEIGHED]
        asks = reads_as_question(call.text, words := words_of(call.text)) or len(words) == 1
        weighed = {*likely[:_MOST_WEIGHED], *(self._skills.keys() & _LOOK_UPS if asks else ())}
        readings = [
            await self._weighed(label, prior, call, asks=asks)
            if label in weighed
            else Reading(label, prior * weight_in(situation, label), prior, self._skills.get(label))
            for label, prior in chances.items()
        ]
        readings = await self._with_other_removals(readings, call)
        if situation.is_request:
            readings = [replace(r, chance=r.chance * _weight_as_meaning(r)) for r in readings]
        total = sum(reading.chance for reading in readings)
        # Not `replace`, which is slow for some fifty labels a message.
        readings = [
            Reading(r.label, r.chance / total, r.prior, r.skill, r.proposal, r.explicit)
            for r in readings
        ]
        return sorted(readings, key=lambda reading: -reading.chance)

    def sure(self, text: str, readings: Sequence[Reading]) -> Reading | None:
        """The best reading, if the error budget allows acting on it."""
        if not readings or _is_bare_follow_up(text):
            return None
        best = readings[0]
        if best.proposal and best.proposal.confidence < _SURE_CUT:
            return None
        if _is_ruled_out(best.label, text):
            return None
        alike = {best.label}.union(*(labels for labels in _ALIKE if best.label in labels))
        chance = sum(reading.chance for reading in readings if reading.label in alike)
        return best if chance >= self._needed(best) else None

    def in_vain(self, text: str, readings: Sequence[Reading]) -> Reading | None:
        """The reading that is sure by the words alone, if its skill has nothing to act on."""
        by_words = sorted((replace(r, chance=r.prior) for r in readings), key=lambda r: -r.chance)
        sure = self.sure(text, by_words)
        return sure if sure and sure.support is Support.NONE else None

    async def utterance(self, reading: Reading, text: str) -> Utterance | None:
        """What the reading says about the conversation itself, if it is no request."""
        if reading.label != Label.CORRECTION:
            return _UTTERANCES.get(reading.label)
        tagged = await self.model.tag(reading.label, text)
        meant, old = tagged.stretch("new"), tagged.stretch("old")
        if not old and self.names_a_skill(meant):
            # The new value may be only the end of a whole request.
            whole = (await self.model.tag(Label.EXPLANATION, text)).stretch("meant", "meaning")
            meant = whole if meant in whole and whole != text.strip() else meant
        return Correction(meant, replaces=old)

    def names_a_skill(self, text: str) -> bool:
        """Whether the text could be an explicit request. It needs no model."""
        return any(_is_explicit(family, text) for family in set(map(family_of, self._skills)))

    async def _weighed(self, label: str, prior: float, call: Call, *, asks: bool) -> Reading:
        skill = self._skills[label]
        await give_way(call.text)
        proposal = await skill.proposers[label](call)
        if proposal.instead in self._skills:
            return await self._weighed(proposal.instead, prior, call, asks=asks)
        await give_way(call.text)
        explicit = _is_explicit(family_of(label), call.text)
        weight = (_WEIGHTS_IF_EXPLICIT if explicit else _WEIGHTS)[proposal.support]
        if skill.risk is not Risk.READS and reads_as_question(call.text, words_of(call.text)):
            # "Hast du Milch gekauft" names an open item just because it asks about it.
            weight = min(weight, 1)
        is_look_up = asks and label in _LOOK_UPS and proposal.action and weight >= 1
        chance = weight * (max(prior, _LEAST_FOR_A_LOOK_UP) if is_look_up else prior)
        return Reading(label, chance, prior, skill, proposal, explicit)

    async def _with_other_removals(self, readings: list[Reading], call: Call) -> list[Reading]:
        """ "Das Paket hat sich erledigt" means whatever holds a Paket: list, reminder or note."""
        best = max(readings, key=lambda reading: reading.prior)
        if best.label not in _REMOVALS or best.support is not Support.NONE or best.explicit:
            return readings
        others = {
            label: await self._weighed(label, best.prior / 4, call, asks=False)
            for label in self.labels & _REMOVALS - {best.label}
        }
        matching = {label: one for label, one in others.items() if one.support is Support.MATCH}
        return [
            replace(matching[r.label], prior=r.prior) if r.label in matching else r
            for r in readings
        ]

    def _needed(self, reading: Reading) -> float:
        writes = reading.skill is not None and reading.skill.risk is Risk.WRITES
        is_write = writes or reading.label == Label.CORRECTION
        needed = 1 - min(
            self._budget * (_DOUBT_TO_WRITE if is_write else _DOUBT_TO_READ), _MOST_DOUBT
        )
        if reading.label == Label.UNDO:
            return max(needed, _SURE_TO_UNDO)
        return min(needed, _SURE_IF_EXPLICIT) if reading.explicit else needed


def worth_offering(readings: Sequence[Reading]) -> list[Skill]:
    """The skills that may be meant and can apply, if one of them is likely enough to ask."""
    fitting = [
        (reading, reading.skill)
        for reading in readings
        if reading.skill and reading.proposal
        if reading.label == reading.skill.key or reading.proposal.action
        if reading.support is not Support.NONE
    ]
    if not any(r.chance >= _WORTH_OFFERING or r.support is Support.MATCH for r, _ in fitting):
        return []
    return [s for r, s in fitting if r.chance >= _WORTH_OFFERING / 4 or r.support is Support.MATCH]


def weight_in(situation: Situation, label: str) -> float:
    if situation.is_request and label in tuple(Label):
        return 0.5 if label == Label.NONE else 0
    if label in TEACHING and not situation.may_teach:
        return 0
    if label in (Label.SHORTCUT, Label.WORD) and situation.has_personal_word:
        return 0.1
    if label == Label.EXPLANATION and situation.repeated:
        return 5 if situation.was_outright else 50
    if label == Label.EXPLANATION:
        return 2 if situation.has_request else 1
    if label in (Label.CORRECTION, Label.WRONG, Label.UNDO):
        return 2 if situation.has_request else 0.2
    if label in (Label.YES, Label.NO, Label.CANCEL):
        return 3 if situation.has_question else 0.3
    return 1


def _weight_as_meaning(reading: Reading) -> float:
    """Whoever explains a phrase says all that it is to do, and seldom means to destroy."""
    lacks = reading.proposal and not (reading.proposal.complete or reading.proposal.action)
    destroys = reading.skill and reading.skill.risk is Risk.DESTROYS
    return 0.2 if lacks or destroys else 1


def _is_explicit(family: str, text: str) -> bool:
    folded = fold(text[:LONGEST_SENTENCE])
    return any(keyword in folded for keyword in word_list(f"keywords_{family}"))


def _is_ruled_out(label: str, text: str) -> bool:
    """Whether a clause negates or puts off the thing to be done, as "Milch nicht gekauft" does."""
    clauses = (
        map(words_of, re.split(r"[,.;:!?\n]", text[:LONGEST_SENTENCE]))
        if label in _REMOVING
        else ()
    )
    return any(
        (is_negated(words) or any_listed(words, "list_not_yet"))
        and any_listed(words, _REMOVING[label])
        for words in clauses
    )


def _is_bare_follow_up(text: str) -> bool:
    """Whether it is like "Und Kaiser?", which says too little for anyone but its sender."""
    words = words_of(text)
    return is_question(text) and any_listed(words[:1], "and") and all(map(is_content, words[1:]))
