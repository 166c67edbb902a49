"""What one round of the loop works with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

from learning.repair import patches, regression_cases
from learning.repair.gate import Limits
from learning.repair.patches import Patch, PatchState, with_patches
from learning.repair.promotion import Policy
from learning.repair.regression_cases import RegressionCases
from learning.repair.replay import ReplayEnvironment
from skills.core.storage import Store
from skills.workflows.graph import Workflow


def version_of(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


@dataclass(frozen=True, slots=True, kw_only=True)
class RepairContext:
    database: Store
    workflows: Mapping[str, Workflow]
    """As the operator wrote them."""
    stage: ReplayEnvironment
    limits: Limits
    policy: Policy
    folder_version: str
    answered: Sequence[str]
    """The questions to which an admin has replied."""
    is_blocked: Callable[[str], bool]
    _pools: dict[str, RegressionCases] = field(default_factory=dict)

    async def live(self, key: str, without: Patch | None = None) -> Workflow:
        live = await patches.in_states(self.database, key, [PatchState.LIVE])
        others = (patch for patch in live if not without or patch.change != without.change)
        return with_patches(self.workflows[key], others)

    async def pool(self, key: str) -> RegressionCases:
        if key not in self._pools:
            workflow = self.workflows[key]
            self._pools[key] = await regression_cases.gather(
                self.database, self.stage, workflow, self.is_blocked
            )
        return self._pools[key]
