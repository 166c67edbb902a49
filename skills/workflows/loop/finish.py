"""The finish check: whether an answer without a tool call ends the work."""

from collections.abc import Sequence
from dataclasses import replace

from skills.core.work import FinishCheck, Job
from skills.workflows.loop.evidence import Gap
from skills.workflows.loop.progress import Progress


def applies_to(job: Job) -> bool:
    return bool(job.skills) and job.finish_check is not FinishCheck.OFF


def nudged(job: Job, progress: Progress, gaps: Sequence[Gap]) -> Progress | None:
    """The progress with one more nudge counted, or None if none is due."""
    if not applies_to(job) or progress.nudges >= job.max_repeats:
        return None
    done = {(use.tool, str(use.args)) for use in progress.uses if use.ok}
    standing = f"{len(done)} {sorted({gap.key for gap in gaps})}"
    if job.finish_check is FinishCheck.EVIDENCE and (not gaps or standing == progress.nudged_at):
        return None
    return replace(progress, nudges=progress.nudges + 1, nudged_at=standing)
