"""Reads what a sender says that a phrase means: one request or several, or a personal word."""

from dataclasses import dataclass, replace
from datetime import time
from itertools import islice

from learning.actions import MOST_ACTIONS, Action
from learning.decisions import NotLearned, Obstacle, Offer, Run, Teach
from learning.requests import OUTRIGHT, Ground, Reason, Request, Via
from learning.routing.classifier import Classifier, Meter
from learning.routing.splitter import Joint, seams
from learning.utterances import Correction, Definition, is_small_talk, parse_utterance
from skills.core.call import Call
from skills.core.registry import SkillRegistry
from skills.core.skill import Skill
from skills.language.templates import SLOT, Template, words_and_symbols
from skills.language.times.parse import complete
from skills.language.vocabulary import content_words
from skills.language.words import words_of

LONGEST_EXPLANATION = 1000
_WORDS_OF_A_REQUEST = 3
_MOST_WORDS_OF_A_THING = 5
_MOST_SEAMS = 6
_QUOTES = " \n\"'„“”‚‘’«»"


@dataclass(frozen=True, slots=True)
class Explanation:
    actions: tuple[Action, ...]
    is_outright: bool
    """It is plainly a request, and could not as well be a new value for the last one."""
    is_sure: bool
    """Sent by itself, it would have been carried out without a question."""
    is_name: bool
    """It only names a value, such as a list, and does not say what to do with it."""


@dataclass(frozen=True, slots=True)
class _Part:
    actions: tuple[Action, ...]
    is_outright: bool
    is_own: bool
    """It is a skill of the operator's or a lesson, which the base model does not know."""
    is_name: bool
    is_sure: bool
    is_whole: bool
    """It lacks nothing that the words after it could give."""


@dataclass(frozen=True, slots=True)
class ExplanationReader:
    registry: SkillRegistry
    classifier: Classifier

    async def read(
        self, text: str, about: Request, call: Call, meter: Meter | None
    ) -> Explanation | NotLearned:
        """Return the text's actions. Without a `meter`, no language model is asked."""
        if len(text) > LONGEST_EXPLANATION:
            return NotLearned(Obstacle.TOO_LONG)

        parts: list[_Part] = []
        while text and len(parts) <= MOST_ACTIONS:
            parted = await self._before_another(text, about, call)
            part, rest = parted or await self._first(text, about, call, meter)
            if part is None:
                return NotLearned(Obstacle.NOT_UNDERSTOOD, text.removesuffix(rest).strip(" ,"))
            # "Das soll auf die Gartenliste, also setz Erde auf die Gartenliste"
            if parts and _only_announces(parts[-1], part):
                parts.pop()
            parts.append(part)
            text = rest
        actions = tuple(action for part in parts for action in part.actions)
        if len(actions) > MOST_ACTIONS:
            return NotLearned(Obstacle.TOO_MANY)
        first, is_one = parts[0], len(parts) == 1
        return Explanation(
            actions, first.is_outright or not is_one, first.is_sure, first.is_name and is_one
        )

    async def define(
        self, definition: Definition, request: Request, call: Call, meter: Meter
    ) -> Teach | NotLearned:
        """Return the lesson that a defining sentence gives. Nothing runs."""
        phrase, meaning = definition.phrase.strip(_QUOTES), definition.meaning.strip(_QUOTES)
        has_slot = bool(Template.of(phrase).slots and Template.of(meaning).slots)
        if has_slot:
            sample = call.language.say("action.sample").plain
            phrase, meaning = (
                Template.of(one).shown.replace(SLOT, sample) for one in (phrase, meaning)
            )
        request = replace(
            request, text=phrase, quoted=None, reason=Reason(Via.CHOICE, Ground.DEFINED)
        )
        if not (phrase and meaning):
            return NotLearned(Obstacle.INCOMPLETE)
        if not is_teachable(request, self.registry):
            return NotLearned(Obstacle.FIXED, phrase)
        is_short = len(words_of(meaning)) <= _MOST_WORDS_OF_A_THING
        as_word = is_short and definition.is_word is not False
        found = await self.read(meaning, request, call, None if as_word else meter)
        is_request = isinstance(found, Explanation) and (found.is_outright or not as_word)
        if isinstance(found, Explanation) and is_request:
            return Teach(request.doing(found.actions), with_text_slot=has_slot)
        if as_word or (is_short and self.classifier.could_be_value(meaning)):
            return Teach(request, stands_for=_without_strays(meaning, call))
        return (
            found if isinstance(found, NotLearned) else NotLearned(Obstacle.NOT_UNDERSTOOD, meaning)
        )

    async def _before_another(
        self, text: str, about: Request, call: Call
    ) -> tuple[_Part, str] | None:
        """Part the text between two requests. An explanation more often has two than a message."""
        for seam in islice((s for s in seams(text) if s.joint is Joint.AND), _MOST_SEAMS):
            head, left = await self._first(seam.head, about, call, None)
            if head is None or left or not head.is_outright:
                continue
            tail, _ = await self._first(seam.tail, about, call, None)
            is_named = self.classifier.names_a_skill(seam.tail) and head.is_whole
            if tail and (head.is_own or tail.is_own or is_named):
                return head, seam.tail
        return None

    async def _first(
        self, text: str, about: Request, call: Call, meter: Meter | None
    ) -> tuple[_Part | None, str]:
        asked = Request(id=about.id, sender=about.sender, text=text, at=about.at)
        call = replace(call, text=text, quoted=None, args={})
        found, rest = await self.classifier.classify(asked, call, meter, explained=True)
        skill = self._skill_of(found) if isinstance(found, Run | Offer) else None
        if skill is None or not isinstance(found, Run | Offer):
            return None, rest
        request, is_own = found.request, not (skill.proposers or skill.recognise)
        is_own = is_own or request.reason.ground is Ground.LESSON
        read = request.meant or request.text
        values = await skill.lasting_values(replace(call, text=read, args=request.args))
        # A bare name, such as "die Packliste", is more likely a value than a wish to see it.
        named = content_words(" ".join(map(str, values.values())))
        is_value = bool(skill.proposers) and len(values) == 1 and named >= content_words(read)
        is_value = is_value and request.reason.ground is not Ground.PREFIX
        is_name = is_value and any(a.fits and a.name in values for a in skill.arguments)
        is_sentence = len(words_of(read)) >= _WORDS_OF_A_REQUEST
        is_said = request.reason.ground in OUTRIGHT or (
            is_sentence and self.classifier.names_a_skill(read)
        )
        is_outright = is_own or (is_said and not is_value)
        if not (is_outright or is_name or is_sentence):
            return None, rest
        propose = skill.proposers.get(skill.key)
        is_whole = propose is None or (await propose(replace(call, text=read))).complete
        actions = (Action(skill.key, values, read), *request.then)
        return _Part(actions, is_outright, is_own, is_name, isinstance(found, Run), is_whole), rest

    def _skill_of(self, found: Run | Offer) -> Skill | None:
        """An explanation is known to be a request, so the first choice needs no question."""
        if isinstance(found, Run):
            return self.registry.get(found.request.skill)
        return None if found.skills[0].recognise else found.skills[0]


def _only_announces(part: _Part, following: _Part) -> bool:
    own, next_ones = (set(map(str, one.actions[0].args.values())) for one in (part, following))
    return part.is_name and own <= next_ones


def _without_strays(meaning: str, call: Call) -> str:
    """Return only the time, if nothing of weight stands beside it."""
    reading = complete("", meaning, call.now, time())
    if not reading.spans or content_words(reading.rest):
        return meaning
    return meaning[reading.spans[0][0] : reading.spans[-1][1]]


def is_teachable(request: Request, registry: SkillRegistry) -> bool:
    """Whether a lesson would really decide where this text goes from now on."""
    heard = parse_utterance(request.text)
    if isinstance(heard, Correction) and not heard.certain:
        heard = heard if registry.named(heard.meant, exactly=True) else None
    return (
        request.own_words
        and (heard is None or is_small_talk(heard))
        and registry.by_prefix(request.text) is None
        and not only_names_a_skill(request, registry)
        and any(word.text[0].isalnum() for word in words_and_symbols(request.text))
    )


def only_names_a_skill(request: Request, registry: SkillRegistry) -> bool:
    """Whether the text only names a skill, as "Notiz merken" does.

    The value of such a request came in a separate message.
    """
    return bool(registry.by_rule(request.text) and registry.named(request.text, exactly=True))
