"""What one round of the loop works with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

from learning.repair import memory, pool
from learning.repair.limits import Limits
from learning.repair.memory import Patch, State
from learning.repair.overlay import with_patches
from learning.repair.pool import Pool
from learning.repair.promotion import Policy
from learning.repair.replay import Stage
from skills.core.storage import Store
from skills.workflows.graph import Workflow


def version_of(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


@dataclass(frozen=True, slots=True, kw_only=True)
class Workshop:
    database: Store
    workflows: Mapping[str, Workflow]
    """As the operator wrote them."""
    stage: Stage
    limits: Limits
    policy: Policy
    folder_version: str
    answered: Sequence[str]
    """The questions to which an admin has replied."""
    is_blocked: Callable[[str], bool]
    _pools: dict[str, Pool] = field(default_factory=dict)

    async def live(self, key: str, without: Patch | None = None) -> Workflow:
        patches = await memory.in_states(self.database, key, [State.LIVE])
        others = (patch for patch in patches if not without or patch.change != without.change)
        return with_patches(self.workflows[key], others)

    async def pool(self, key: str) -> Pool:
        if key not in self._pools:
            workflow = self.workflows[key]
            self._pools[key] = await pool.gather(
                self.database, self.stage, workflow, self.is_blocked
            )
        return self._pools[key]
