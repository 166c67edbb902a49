"""What becomes of a search's guesses: suggestions for the sender, or the model's choice."""

from collections.abc import Sequence
from dataclasses import replace

from skills.core.jobs import End, FinishCheck, Job, Worker
from skills.knowledge.search.ranking import MOST_RANKED
from skills.knowledge.types import Finding, Guess, Match, SearchOutcome
from skills.language.words import shorten

MOST_SUGGESTED = 3
_WORTH_ASKING = 0.15
"""The least chance that one of the suggestions is right."""
_WORTH_A_LINE = 0.01
_LONGEST_SHOWN = 200
CHOOSE = (
    "Which of the numbered passages answers the question? Reply with its number and nothing else."
    " Reply 0 if none does, or if they are only about something similar."
)


def suggested(finding: Finding, guesses: Sequence[Guess]) -> Finding:
    """The finding with the likeliest guesses as suggestions, if they are worth asking about."""
    likely = [
        guess
        for guess in guesses[:MOST_SUGGESTED]
        if guess.chance >= (_WORTH_A_LINE if guess.is_near else guesses[0].chance / 3)
    ]
    if sum(g.chance for g in likely) < _WORTH_ASKING or not any(g.is_near for g in likely):
        return finding
    matches = tuple(guess.match for guess in likely)
    return replace(finding, outcome=SearchOutcome.SEVERAL, matches=matches, suggested=True)


def as_it_is_now(picked: Match, current: Sequence[Match]) -> Match | None:
    """The picked match, if its passage is unchanged. Else the one of its file with its label."""
    if any(match.passage == picked.passage for match in current):
        return picked
    place = (picked.passage.source, picked.label)
    return next((match for match in current if (match.passage.source, match.label) == place), None)


async def chosen_by_model(
    worker: Worker, key: str, finding: Finding, guesses: Sequence[Guess]
) -> Finding | None:
    """The finding with the guess that the model chooses, or unchanged if it chooses none.

    Returns None if its reply is no such choice.
    """
    matches = [guess.match for guess in guesses[:MOST_RANKED]]
    lines = (
        f"{number}. {match.label}: {shorten(' '.join(match.excerpt.split()), _LONGEST_SHOWN)}"
        for number, match in enumerate(matches, 1)
    )
    job = Job(
        key=key,
        request=finding.question,
        instruction=CHOOSE,
        context=("\n".join(lines),),
        finish_check=FinishCheck.OFF,
    )
    worked = await worker.work(job)
    reply = worked.answer.strip(" \n.*")
    if worked.end is not End.DONE or reply not in map(str, range(len(matches) + 1)):
        return None
    if reply == "0":
        return finding
    chosen = (matches[int(reply) - 1],)
    return replace(finding, outcome=SearchOutcome.FOUND, matches=chosen, by_model=True)
