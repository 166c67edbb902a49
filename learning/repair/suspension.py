"""Suspending an alias that only senders have confirmed, once its answer is disputed."""

from dataclasses import replace

from learning.repair import patches
from learning.repair.changes import AddAlias
from learning.repair.patches import PatchState
from skills.core.storage import Writer
from skills.language.words import words_of
from skills.workflows.traces import Trace

SUSPENDED = "suspended"
"""The `Patch.why` of a suspended alias."""


async def suspend_aliases(writer: Writer, disputed: Trace) -> None:
    """Makes the aliases behind the run's answer wait, unless an admin has confirmed them."""
    if not any(finding.by_alias for step in disputed.steps for finding in step.findings):
        return
    said = [words_of(text) for text in (disputed.question, *disputed.replies)]
    for patch in await patches.in_states(writer, disputed.workflow, [PatchState.LIVE]):
        change = patch.change
        is_used = isinstance(change, AddAlias) and any(map(change.alias.among, said))
        if is_used and not patch.evidence.by_admin:
            # With `was_live`, an edit of the folder could put it live again.
            waiting = replace(patch, state=PatchState.WAITING, why=SUSPENDED, was_live=False)
            await patches.save(writer, waiting, is_news=True)
