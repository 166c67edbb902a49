"""Running a stored trace's question again, with no write and no call to the outside."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from skills.core.work import End, Job, Worked
from skills.workflows.executor import Executor
from skills.workflows.graph import SEARCH
from skills.workflows.traces import Step, Trace


class NotRecordedError(Exception):
    """The run took a turn for which the trace has nothing, so it shows nothing either way."""


@dataclass(frozen=True, slots=True)
class _Recordings:
    """Stands in for the model and the skills. The folder is really searched."""

    steps: Sequence[Step]

    @property
    def has_model(self) -> bool:
        return any(step.worked for step in self.steps)

    async def work(self, job: Job, confirmed: Any = None) -> Worked:
        node = job.key.partition(" ")[2]
        worked = next((step.worked for step in self.steps if step.node == node), None)
        if worked is None or worked.end is End.PAUSED:
            raise NotRecordedError(f"no recording for the node {node}")
        for use in worked.uses:
            if use.tool == SEARCH and SEARCH in job.local_tools:
                await job.local_tools[SEARCH].use(str(use.args.get("query", "")))
        return worked


async def replay(executor: Executor, recorded: Trace) -> Trace:
    """The executor's workflow and folder may differ from those of the recording."""
    executor = replace(executor, worker=_Recordings(recorded.steps))
    trace = Trace(
        workflow=executor.workflow.key,
        version=executor.workflow.version,
        request=recorded.request,
        question=recorded.question,
        after=recorded.after,
        within=recorded.within,
    )
    replies = [step.reply for step in recorded.steps if step.reply is not None]
    pause = await executor.start(trace)
    while pause:
        if not replies:
            raise NotRecordedError(f"no reply for the node {trace.steps[-1].node}")
        pause = await executor.resume(trace, replies.pop(0))
    return trace
