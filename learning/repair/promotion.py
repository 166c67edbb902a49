"""Choosing the winner among the candidates that passed, and whether it must wait for an admin."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from learning.repair import suspension
from learning.repair.changes import AddAlias, AddToolRequirement, PatchChange, free_text_of, size_of
from learning.repair.diagnosis import Diagnosis
from learning.repair.patches import Patch
from learning.repair.reports import Candidate, GateResult
from skills.knowledge.aliases import Alias
from skills.language.words import words_of


@dataclass(frozen=True, slots=True)
class Policy:
    """The operator's settings for putting patches live."""

    by_itself: Literal["none", "typed", "all"]
    """Which patches go live without an admin."""
    witnesses: float
    """By how many the senders for a patch must outnumber those against it."""


class Wait(StrEnum):
    """Why a patch waits for an admin."""

    SETTING = "setting"
    FREE_TEXT = "free_text"
    FEW_WITNESSES = "few_witnesses"
    REPLACES_ANSWER = "replaces_answer"
    LIKE_A_REFUSED = "like_a_refused"
    SUSPENDED = suspension.SUSPENDED


def winner_of(candidates: Sequence[Candidate]) -> Candidate | None:
    """The passed candidate with the strongest evidence, then the smallest, then the earliest."""
    survivors = (one for one in candidates if one.trial.ruling is GateResult.PASSED)
    return min(survivors, key=_rank, default=None)


def _rank(candidate: Candidate) -> tuple[int, ...]:
    evidence = candidate.trial.evidence
    return evidence.dissenters - evidence.fixed, *size_of(candidate.change)


def why_wait(
    policy: Policy,
    winner: Candidate,
    diagnosis: Diagnosis,
    refused: Sequence[Patch],
    waiting: Sequence[Patch],
    answered: Sequence[str],
) -> Wait | None:
    """Why the winner must wait for an admin, or None if it goes live.

    `answered` are the questions to which an admin has replied.
    """
    change, evidence = winner.change, winner.trial.evidence
    suspended = (patch.change for patch in waiting if patch.why == Wait.SUSPENDED)
    if not evidence.by_admin and any(_overlap(change, other) for other in suspended):
        return Wait.SUSPENDED
    if policy.by_itself == "none":
        return Wait.SETTING
    if free_text_of(change) and policy.by_itself != "all":
        return Wait.FREE_TEXT
    # Otherwise the second-best candidate would go live after a rollback.
    if any(_overlap(change, patch.change) for patch in refused):
        return Wait.LIKE_A_REFUSED
    # A required look-up removes no answer, and the oracle has shown that it was missing.
    if isinstance(change, AddToolRequirement) and not diagnosis.case.claimed:
        return None
    # No number of senders can replace an answer that others get, or that an admin gave.
    if _replaces_an_answer(change, answered) and not evidence.by_admin:
        return Wait.REPLACES_ANSWER
    has_witnesses = evidence.senders - evidence.dissenters >= policy.witnesses
    return None if evidence.by_folder or evidence.by_admin or has_witnesses else Wait.FEW_WITNESSES


def was_refused(change: PatchChange, refused: Sequence[Patch]) -> bool:
    """Whether an admin has refused the change.

    An alias counts in another spelling too, so that no admin is asked twice.
    """
    return any(change == patch.change or _says_the_same(change, patch.change) for patch in refused)


def _replaces_an_answer(change: PatchChange, answered: Sequence[str]) -> bool:
    return isinstance(change, AddAlias) and (
        change.alias.overrides or any(change.alias.among(words_of(one)) for one in answered)
    )


def _overlap(change: PatchChange, other: PatchChange) -> bool:
    """Whether both are aliases for the same words, or neither is an alias."""
    if isinstance(change, AddAlias) and isinstance(other, AddAlias):
        ours, theirs = change.alias, other.alias
        # An erased alias has no words left, so the rows are compared.
        return _includes(ours.words, theirs.words) if theirs.words else change.row == other.row
    return not (isinstance(change, AddAlias) or isinstance(other, AddAlias))


def _says_the_same(change: PatchChange, other: PatchChange) -> bool:
    if not (isinstance(change, AddAlias) and isinstance(other, AddAlias)):
        return False
    ours, theirs = change.alias, other.alias
    return _includes(ours.words, theirs.words) and _includes(ours.means, theirs.means)


def _includes(one: str, other: str) -> bool:
    """Whether either text has all of the other's words."""
    return any(Alias(a, "").among(words_of(b)) for a, b in ((one, other), (other, one)))
