"""The database, workflows, settings and replay environment for one round of the repair loop."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

from learning.repair import patches
from learning.repair.gate import Limits
from learning.repair.patches import Patch, PatchState, with_patches
from learning.repair.promotion import Policy
from learning.repair.regression_cases import RegressionCases, gather_cases
from learning.repair.replay import ReplayEnvironment
from skills.core.storage import Store
from skills.workflows.graph import Workflow


def version_of(*parts: object) -> str:
    """A short hash of the parts, to notice when a workflow or the folder has changed."""
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


@dataclass(frozen=True, slots=True, kw_only=True)
class RepairContext:
    """What the repairs of one round share. It gathers each workflow's regression cases once."""

    database: Store
    workflows: Mapping[str, Workflow]
    """As the operator wrote them, without patches."""
    environment: ReplayEnvironment
    limits: Limits
    policy: Policy
    folder_version: str
    answered: Sequence[str]
    """The questions to which an admin has replied."""
    is_blocked: Callable[[str], bool]
    _gathered: dict[str, RegressionCases] = field(default_factory=dict)

    async def live(self, key: str, without: Patch | None = None) -> Workflow:
        """The workflow with its live patches applied, except for `without`."""
        live = await patches.in_states(self.database, key, [PatchState.LIVE])
        others = (patch for patch in live if not without or patch.change != without.change)
        return with_patches(self.workflows[key], others)

    async def regression_cases(self, key: str) -> RegressionCases:
        if key not in self._gathered:
            workflow = self.workflows[key]
            self._gathered[key] = await gather_cases(
                self.database, self.environment, workflow, self.is_blocked
            )
        return self._gathered[key]
