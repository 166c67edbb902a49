"""Finding incidents in the stored traces. This runs in the background, so no reply waits for it."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from learning.repair import incidents
from learning.repair.cases import claim_in
from learning.repair.incidents import Cause, Incident
from learning.repair.judge import judge
from learning.repair.rephrasing import is_near
from skills.core.encoder import Encoder
from skills.core.jobs import End
from skills.core.storage import Store
from skills.knowledge import oracle
from skills.knowledge.search.query import query_of
from skills.knowledge.types import SearchOutcome
from skills.language.vocabulary import any_listed
from skills.language.words import words_of
from skills.workflows import traces
from skills.workflows.graph import Role, Workflow
from skills.workflows.traces import StoredRun, Trace

REPHRASED_WITHIN = 300
"""Seconds."""

_MARK = "trace"
_BATCH_SIZE = 50


@dataclass(frozen=True, slots=True)
class IncidentDetector:
    """Files an incident for each run that failed, or whose miss the sender then resolved."""

    database: Store
    workflows: Mapping[str, Workflow]
    is_admin: Callable[[str], bool]
    give_way: Callable[[], Awaitable[None]]
    encoder: Callable[[], Encoder | None]
    """Returns the encoder once it is loaded."""

    async def catch_up(self) -> None:
        """Reads the traces that were stored since the last call."""
        read = await incidents.read_mark(self.database, _MARK)
        last = await traces.last_id(self.database)
        while read < last:
            await self.give_way()
            runs = await traces.following(self.database, read, _BATCH_SIZE)
            found = [incident for run in runs for incident in await self._incidents_in(run)]
            read = runs[-1].id if runs else last
            async with self.database.transaction() as writer:
                for incident in found:
                    await incidents.file(writer, incident)
                await incidents.write_mark(writer, _MARK, read)

    async def _incidents_in(self, run: StoredRun) -> list[Incident]:
        workflow, by_admin = self.workflows.get(run.trace.workflow), self.is_admin(run.sender)
        if workflow is None or run.trace.escalated_by:
            return []
        found = []
        if _has_failed(run.trace, workflow):
            found.append(Incident(run=run, cause=Cause.VERDICT, vouched=by_admin))
        claim = claim_in(run.trace.finding) if run.trace.sources else None
        if claim and (resolved := _resolved_within(run) or await self._resolved_before(run)):
            missed, cause = resolved
            if cause is Cause.FOLLOWED and not await self._is_near(missed, run):
                return found
            # The next question may as well be a new one, and the model may err.
            vouched = by_admin and cause not in (Cause.FOLLOWED, Cause.INFERRED)
            found.append(Incident(run=missed, cause=cause, claim=claim, vouched=vouched))
        return found

    async def _is_near(self, missed: StoredRun, run: StoredRun) -> bool:
        """Whether what the sender wrote next is near in meaning to the missed question."""
        then = " ".join(run.trace.replies) if run is missed else run.trace.question
        if run is missed and _names_the_item(then, missed.trace.question):
            return True
        return await asyncio.to_thread(is_near, missed.trace.question, then, self.encoder())

    async def _resolved_before(self, run: StoredRun) -> tuple[StoredRun, Cause] | None:
        """Return the sender's previous run, if it found no answer and this run may have."""
        trace, earlier = run.trace, await traces.before(self.database, run)
        if not earlier or earlier.trace.workflow != trace.workflow or earlier.trace.escalated_by:
            return None
        is_correction = earlier.request == run.request
        if not (is_correction or _may_rephrase(earlier, run)):
            return None
        if earlier.trace.sources:
            # A row is picked by its name, so "nein, ich meinte hinten" is a change of mind.
            was_prose = not any(match.passage.cells for match in earlier.trace.told)
            is_disputed = await incidents.is_disputed(self.database, earlier)
            before, now = ([m.content for m in one.told] for one in (earlier.trace, trace))
            if before == now or not (is_disputed or (is_correction and was_prose)):
                return None
        return earlier, Cause.REPHRASED if is_correction else Cause.FOLLOWED


def _resolved_within(run: StoredRun) -> tuple[StoredRun, Cause] | None:
    """The run, if the model resolved its miss, or the sender by replying to the bot's question.

    A pick among rows that all fit the question was no miss.
    """
    first, last = run.trace.first_finding, run.trace.finding
    if first and first.by_model:
        return run, Cause.INFERRED
    if not (run.trace.replies and first and last):
        return None
    if run.trace.is_corrected:
        return run, Cause.REPHRASED
    if first.suggested:
        return run, Cause.CHOSEN if run.trace.is_picked else Cause.FOLLOWED
    return None if first.outcome is SearchOutcome.SEVERAL else (run, Cause.REPHRASED)


def _names_the_item(reply: str, question: str) -> bool:
    """Whether someone who asked in a sentence replies to the suggestions with a bare name."""
    said, asked = query_of(reply), query_of(question)
    return said.is_bare and not (said.asks or said.aspects or asked.is_bare)


def _may_rephrase(earlier: StoredRun, run: StoredRun) -> bool:
    """Whether the run may ask the earlier run's question again in other words."""
    old, new = query_of(earlier.trace.question), query_of(run.trace.question)
    return (
        abs(run.at - earlier.at) <= REPHRASED_WITHIN
        # If the earlier run did not search, its wording was not the problem.
        and earlier.trace.finding is not None
        and {term.stem for term in old.terms} != {term.stem for term in new.terms}
        and not any_listed(words_of(new.text)[:2], "repair_new_question")
        and not (old.aspects and new.aspects and old.aspects.isdisjoint(new.aspects))
    )


def _has_failed(trace: Trace, workflow: Workflow) -> bool:
    if any(step.worked and step.worked.end in (End.FAILED, End.STOPPED) for step in trace.steps):
        return False
    if judge(trace, workflow, None).fault:
        return not _was_prompted(trace)
    # Either the run did not search, or the answer was found and not given.
    at_hand = trace.finding is None or trace.finding.outcome is SearchOutcome.FOUND
    return at_hand and not trace.sources and workflow.has(Role.ANSWER)


def _was_prompted(trace: Trace) -> bool:
    """Whether the model's wrong figure stood in the sender's own message.

    Such a figure is no sign of a fault in the workflow.
    """
    said = [trace.request, trace.as_asked, trace.after]
    stated = [step.verdict.stated for step in trace.steps if step.verdict and step.verdict.stated]
    return any(oracle.unbacked(one, []) and not oracle.unbacked(one, said) for one in stated)
