"""The sender's model: guesses a request's skill and checks the error budget before acting."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from learning.patterns import NUMBER, tokens_of
from learning.requests import Ground, Reason, Request, Via
from learning.routing.phrase_match import CLOSE, PhraseMatch, PhraseMatcher, is_sure, mood_of
from learning.signals import Guess, Signals
from learning.similarity.examples import Example, Origin
from learning.similarity.features import LONGEST_TEXT
from learning.similarity.learner import NO_ENCODER, Advice, Learner
from learning.similarity.prediction import Prediction
from skills.core.call import Value
from skills.core.registry import SkillRegistry
from skills.core.skill import Risk, Skill
from skills.language.words import words_of

_UNSURE = Reason(Via.LOCAL, Ground.UNSURE)
_CHECK = Reason(Via.LOCAL, Ground.CHECK)
_CLOSE_SCORE = 0.35
# Any two sentences of a language share letters.
_CLOSE_SCORE_BY_LETTERS = 0.55
_DOUBTFUL_FRAME_SCORE = 0.6
_RULE_HINT_SCORE = 0.7


@dataclass(frozen=True, slots=True, kw_only=True)
class Assessment:
    """The skills ranked for a request, with the guess, if any, and its reason and arguments."""

    ranking: list[Skill]
    """Every skill, the likeliest first."""
    close: list[Skill]
    """Those of them that are worth offering."""
    lessons: Sequence[Example]
    """The sender's lessons that are most like the request."""
    rivals: list[Skill]
    """The likeliest skill, if it is an operator's."""
    overruling: Example | None
    doubted: frozenset[str | None]
    guess: Guess | None = None
    reason: Reason = _UNSURE
    args: dict[str, Value] = field(default_factory=dict)

    def bars(self, skill: Skill | None) -> bool:
        """Whether the base model must not act by itself. `skill` is None for small talk."""
        key = skill.key if skill else None
        is_overruled = self.overruling is not None and self.overruling.skill != key
        is_doubted = skill is not None and key in self.doubted
        return is_overruled or is_doubted or any(rival is not skill for rival in self.rivals)


@dataclass(frozen=True, slots=True)
class _Proposal:
    skill: Skill
    evidence: Signals
    reason: Reason
    args: dict[str, Value] = field(default_factory=dict)
    safe: bool = True
    """False if the bot must ask, however good the numbers are."""


class Guesser:
    """Guesses a request's skill from learned examples and the skills' own phrases."""

    def __init__(
        self,
        registry: SkillRegistry,
        phrase_matcher: PhraseMatcher,
        learner: Learner,
        error_budget: float,
    ) -> None:
        """`registry` holds only the permitted skills; the learner may know more."""
        self._registry = registry
        self._learner = learner
        self._budget = error_budget
        self._phrase_matcher = phrase_matcher

    async def assess(self, request: Request, *, hinted: Sequence[Skill] = ()) -> Assessment:
        advice = await self._learner.advise(request.sender, request.text)
        candidates = self._phrase_matcher.rank(request.text)
        assessment = _ranked(advice, candidates, hinted)
        proposals = self._proposals(request.text, advice.prediction, candidates)
        if not proposals:
            return assessment
        allowed = next((p for p in proposals if self._allows(advice, p)), None)
        # A guess that the bot does not act on is recorded too: those are the ones it learns from.
        proposal = allowed or max(proposals, key=lambda p: p.evidence.fits_form)
        risk = advice.calibration.risk(proposal.evidence)
        checked = _lot(request.text, advice.prediction) < advice.calibration.check_rate(risk)
        guess = Guess(
            skill=proposal.skill.key,
            evidence=proposal.evidence,
            encoder=advice.encoder,
            writes=proposal.skill.risk > Risk.READS,
            acted=allowed is not None and not checked,
        )
        if allowed is None:
            return replace(assessment, guess=guess)
        others = [skill for skill in assessment.ranking if skill is not proposal.skill]
        return replace(
            assessment,
            ranking=[proposal.skill, *others],
            close=[proposal.skill, *(skill for skill in others if skill in assessment.close)],
            guess=guess,
            reason=_CHECK if checked else replace(proposal.reason, risk=risk),
            args=proposal.args,
        )

    def _allows(self, advice: Advice, proposal: _Proposal) -> bool:
        prediction, calibration, skill = advice.prediction, advice.calibration, proposal.skill
        overruled = prediction.overruling is not None and prediction.overruling.skill != skill.key
        if overruled or skill.key in prediction.doubted or not proposal.safe:
            return False
        risk = calibration.risk(proposal.evidence)
        return calibration.allows(risk, self._budget, writes=skill.risk > Risk.READS)

    def _proposals(
        self, text: str, prediction: Prediction, candidates: Sequence[PhraseMatch]
    ) -> list[_Proposal]:
        """Return the possible guesses in stage order: taught examples before skills' phrases."""
        by_form = Signals(0, 0, prediction.examples, len(words_of(text[:LONGEST_TEXT])), True)
        proposals = []
        framed = prediction.framed
        if framed and framed.filling.certain and self._registry.get(framed.example.skill):
            skill = self._registry[str(framed.example.skill)]
            [argument] = (a for a in skill.arguments if a.name == framed.argument)
            args = {argument.name: argument.parse(framed.filling.value) or framed.filling.value}
            reason = _because_of(framed.example, Ground.FRAME)
            safe = _is_safe(text, skill, framed.example)
            proposals.append(_Proposal(skill, by_form, reason, args, safe))
        if self._registry.get(prediction.best) and prediction.support:
            proposals.append(self._by_score(text, prediction, prediction.support, by_form.words))
        if is_sure(text, candidates):
            best = candidates[0]
            reason = Reason(Via.LOCAL, Ground.RECOGNISED, best.example, best.score)
            proposals.append(
                _Proposal(
                    best.skill, by_form, reason, safe=_heeds_values(text, best.skill, best.example)
                )
            )
        return sorted(
            (p for p in proposals if p.reason.via is Via.SIMILAR or not p.skill.proposers),
            key=lambda p: (p.reason.via is Via.LOCAL, not p.evidence.fits_form),
        )

    def _by_score(
        self, text: str, prediction: Prediction, support: Example, words: int
    ) -> _Proposal:
        skill = self._registry[str(prediction.best)]
        score = prediction.scores[skill.key]
        rival = max(value for key, value in prediction.scores.items() if key != skill.key)
        evidence = Signals(score - max(rival, 0), score, prediction.examples, words)
        if support.origin is Origin.SKILL:
            reason = Reason(Via.LOCAL, Ground.RECOGNISED, support.text, prediction.likeness)
        else:
            reason = replace(_because_of(support, Ground.SIMILAR), score=prediction.likeness)
        return _Proposal(skill, evidence, reason, safe=_is_safe(text, skill, support))


def _is_safe(text: str, skill: Skill, example: Example) -> bool:
    is_same_mood = skill.risk is Risk.READS or mood_of(text) <= mood_of(example.text)
    return is_same_mood and _heeds_values(text, skill, example.text)


def _heeds_values(text: str, skill: Skill, example: str) -> bool:
    """Whether the skill can take each day and number that the text has and the example lacks."""
    if skill.takes_days and skill.takes_numbers:
        return True
    known = {word.folded for word in words_of(example)}
    new = (t for t in tokens_of(text) if t.placeholder and not {w.folded for w in t.words} <= known)
    return all(skill.takes_numbers if t.placeholder == NUMBER else skill.takes_days for t in new)


def _because_of(example: Example, ground: Ground) -> Reason:
    return Reason(Via.SIMILAR, ground, lesson=example.lesson, example=example.id)


def _ranked(
    advice: Advice, candidates: Sequence[PhraseMatch], by_rule: Sequence[Skill]
) -> Assessment:
    prediction = advice.prediction
    hinted: dict[str | None, float] = {c.skill.key: c.score for c in candidates if c.score >= CLOSE}
    for skill in by_rule:
        hinted[skill.key] = max(hinted.get(skill.key, 0), _RULE_HINT_SCORE)
    if prediction.framed:
        hinted[prediction.framed.example.skill] = _DOUBTFUL_FRAME_SCORE
    if prediction.overruling:
        hinted[prediction.overruling.skill] = 1
    scores = {key: max(score, hinted.get(key, score)) for key, score in prediction.scores.items()}
    ranking = sorted((c.skill for c in candidates), key=lambda skill: -scores[skill.key])
    enough = _CLOSE_SCORE_BY_LETTERS if advice.encoder == NO_ENCODER else _CLOSE_SCORE
    examples = (
        prediction.support,
        prediction.overruling,
        prediction.framed and prediction.framed.example,
    )
    personal = {e.skill for e in examples if e and e.origin is not Origin.SKILL}
    close = [
        skill
        for skill in ranking
        if skill.key in hinted or scores[skill.key] >= enough
        # The base model knows its skills better than their few example phrases do.
        if skill.key in personal or skill in by_rule or not skill.proposers
    ]
    leads = (
        close[:1] == ranking[:1] and close and close[0] not in by_rule and not close[0].proposers
    )
    return Assessment(
        ranking=ranking,
        close=close,
        rivals=close[:1] if leads else [],
        lessons=prediction.lessons,
        doubted=prediction.doubted,
        overruling=prediction.overruling,
    )


def _lot(text: str, prediction: Prediction) -> float:
    """Return a pseudo-random number from 0 to 1 that is the same after a restart."""
    return zlib.crc32(f"{prediction.examples} {text}".encode()) / 2**32
