"""The live patches, laid over the operator's workflows. No file is ever edited."""

from collections.abc import Iterable
from contextlib import suppress

from learning.repair import memory
from learning.repair.changes import MisfitError
from learning.repair.memory import Patch, State
from skills.core.storage import Reader
from skills.workflows.graph import Workflow


class Overlay:
    """A cache that checks itself at each use, since another process may approve or roll back."""

    def __init__(self, database: Reader) -> None:
        self._database = database
        self._patched: dict[str, tuple[str, Workflow]] = {}

    async def patched(self, workflow: Workflow) -> Workflow:
        if not (numbers := await memory.live_numbers(self._database, workflow.key)):
            return workflow
        known, patched = self._patched.get(workflow.key, ("", workflow))
        if known != numbers:
            live = await memory.in_states(self._database, workflow.key, [State.LIVE])
            patched = with_patches(workflow, live)
            self._patched[workflow.key] = (numbers, patched)
        return patched


def with_patches(workflow: Workflow, patches: Iterable[Patch]) -> Workflow:
    """One that no longer fits has no effect, from the start, and the loop then retires it."""
    for patch in patches:
        with suppress(MisfitError):
            workflow = patch.change.applied_to(workflow)
    return workflow
