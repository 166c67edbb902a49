"""Stages 6 and 7: one guess for each request, and whether the error budget allows acting on it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from learning.recogniser import CLOSE, Candidate, Recogniser, is_sure, mood_of
from learning.requests import Ground, Reason, Request, Via
from learning.similarity.evidence import Evidence, Guess
from learning.similarity.examples import Example, Origin
from learning.similarity.features import LONGEST_TEXT
from learning.similarity.learner import NO_ENCODER, Advice, Learner
from learning.similarity.opinion import Opinion
from skills.core.call import Value
from skills.core.catalogue import Catalogue
from skills.core.skill import Risk, Skill
from skills.core.text import words_of

_UNSURE = Reason(Via.LOCAL, Ground.UNSURE)
_CHECK = Reason(Via.LOCAL, Ground.CHECK)
_CLOSE_SCORE = 0.35
# Any two sentences of a language share letters.
_CLOSE_SCORE_BY_LETTERS = 0.55
_DOUBTFUL_FRAME_SCORE = 0.6
_RULE_HINT_SCORE = 0.7


@dataclass(frozen=True, slots=True, kw_only=True)
class Assessment:
    ranking: list[Skill]
    """Every skill, the likeliest first."""
    close: list[Skill]
    """Those of them that are worth offering."""
    lessons: Sequence[Example]
    """The sender's lessons that are most like the request."""
    doubted: frozenset[str | None]
    guess: Guess | None = None
    reason: Reason = _UNSURE
    args: dict[str, Value] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _Proposal:
    skill: Skill
    evidence: Evidence
    reason: Reason
    args: dict[str, Value] = field(default_factory=dict)
    safe: bool = True
    """False if the bot must ask, however good the numbers are."""


class Guesser:
    def __init__(
        self, catalogue: Catalogue, recogniser: Recogniser, learner: Learner, error_budget: float
    ) -> None:
        """The learner may know more skills than the catalogue, which holds the permitted ones."""
        self._catalogue = catalogue
        self._learner = learner
        self._budget = error_budget
        self._recogniser = recogniser

    async def assess(
        self, request: Request, *, holds_name: bool, hinted: Sequence[Skill] = ()
    ) -> Assessment:
        advice = await self._learner.advise(request.sender, request.text)
        candidates = self._recogniser.rank(request.text, holds_name=holds_name)
        assessment = _ranked(advice, candidates, hinted, holds_name=holds_name)
        proposals = self._proposals(request.text, advice.opinion, candidates)
        if not proposals:
            return assessment
        allowed = next((p for p in proposals if self._allows(advice, p)), None)
        # A guess that the bot does not act on is recorded too: those are the ones it learns from.
        proposal = allowed or max(proposals, key=lambda p: p.evidence.fits_form)
        risk = advice.calibration.risk(proposal.evidence)
        checked = _lot(request.text, advice.opinion) < advice.calibration.check_rate(risk)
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
        opinion, calibration, skill = advice.opinion, advice.calibration, proposal.skill
        overruled = opinion.overruling is not None and opinion.overruling.skill != skill.key
        if overruled or skill.key in opinion.doubted or not proposal.safe:
            return False
        risk = calibration.risk(proposal.evidence)
        return calibration.allows(risk, self._budget, writes=skill.risk > Risk.READS)

    def _proposals(
        self, text: str, opinion: Opinion, candidates: Sequence[Candidate]
    ) -> list[_Proposal]:
        """In the order of the stages: what the sender taught before what the skills say."""
        by_form = Evidence(0, 0, opinion.examples, len(words_of(text[:LONGEST_TEXT])), True)
        proposals = []
        framed = opinion.framed
        if framed and framed.filling.certain and self._catalogue.get(framed.example.skill):
            skill = self._catalogue[str(framed.example.skill)]
            [argument] = (a for a in skill.arguments if a.name == framed.argument)
            args = {argument.name: argument.parse(framed.filling.value) or framed.filling.value}
            reason = _because_of(framed.example, Ground.FRAME)
            safe = _is_safe(text, skill, framed.example)
            proposals.append(_Proposal(skill, by_form, reason, args, safe))
        if self._catalogue.get(opinion.best) and opinion.support:
            proposals.append(self._by_score(text, opinion, opinion.support, by_form.words))
        if is_sure(text, candidates):
            best = candidates[0]
            reason = Reason(Via.LOCAL, Ground.RECOGNISED, best.example, best.score)
            proposals.append(_Proposal(best.skill, by_form, reason))
        return sorted(
            proposals, key=lambda p: (p.reason.via is Via.LOCAL, not p.evidence.fits_form)
        )

    def _by_score(self, text: str, opinion: Opinion, support: Example, words: int) -> _Proposal:
        skill = self._catalogue[str(opinion.best)]
        score = opinion.scores[skill.key]
        rival = max(value for key, value in opinion.scores.items() if key != skill.key)
        evidence = Evidence(score - max(rival, 0), score, opinion.examples, words)
        if support.origin is Origin.SKILL:
            reason = Reason(Via.LOCAL, Ground.RECOGNISED, support.text, opinion.likeness)
        else:
            reason = replace(_because_of(support, Ground.SIMILAR), score=opinion.likeness)
        return _Proposal(skill, evidence, reason, safe=_is_safe(text, skill, support))


def _is_safe(text: str, skill: Skill, example: Example) -> bool:
    return skill.risk is Risk.READS or mood_of(text) <= mood_of(example.text)


def _because_of(example: Example, ground: Ground) -> Reason:
    return Reason(Via.SIMILAR, ground, lesson=example.lesson, example=example.id)


def _ranked(
    advice: Advice, candidates: Sequence[Candidate], by_rule: Sequence[Skill], *, holds_name: bool
) -> Assessment:
    opinion = advice.opinion
    hinted: dict[str | None, float] = {c.skill.key: c.score for c in candidates if c.score >= CLOSE}
    for skill in by_rule:
        hinted[skill.key] = max(hinted.get(skill.key, 0), _RULE_HINT_SCORE)
    if opinion.framed:
        hinted[opinion.framed.example.skill] = _DOUBTFUL_FRAME_SCORE
    if opinion.overruling:
        hinted[opinion.overruling.skill] = 1
    scores = {key: max(score, hinted.get(key, score)) for key, score in opinion.scores.items()}
    # A name from the notes says more than a skill's phrase that shares not one word of weight.
    named = holds_name and (opinion.support is None or opinion.support.origin is Origin.SKILL)
    ranking = sorted(
        (c.skill for c in candidates),
        key=lambda skill: (named and skill.key not in hinted, -scores[skill.key]),
    )
    enough = _CLOSE_SCORE_BY_LETTERS if advice.encoder == NO_ENCODER else _CLOSE_SCORE
    close = [skill for skill in ranking if skill.key in hinted or scores[skill.key] >= enough]
    return Assessment(
        ranking=ranking, close=close, lessons=opinion.lessons, doubted=opinion.doubted
    )


def _lot(text: str, opinion: Opinion) -> float:
    """From 0 to 1. As good as random, but the same after a restart."""
    return zlib.crc32(f"{opinion.examples} {text}".encode()) / 2**32
