"""What the loop needs from its tools."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from skills.core.model import ToolSpec
from skills.workflows.loop.progress import Progress, Shown

_ILLEGAL = re.compile(r"[^A-Za-z0-9_-]")
# OpenAI takes 64 characters, and a clash needs room for its number.
_LONGEST_NAME = 60


@dataclass(frozen=True, slots=True, kw_only=True)
class Tool:
    key: str
    title: str
    """For the sender."""
    description: str
    parameters: Mapping[str, Any]
    writes: bool = False


class Toolbox(Protocol):
    @property
    def tools(self) -> Sequence[Tool]: ...

    async def use(self, progress: Progress) -> Progress | Shown:
        """Makes the next pending call and commits its write, or has it confirmed first."""


def specs_of(tools: Iterable[Tool]) -> dict[str, ToolSpec]:
    """By key, under names that are distinct and that every endpoint takes."""
    specs: dict[str, ToolSpec] = {}
    for number, tool in enumerate(tools):
        name = _ILLEGAL.sub("_", tool.key)[:_LONGEST_NAME]
        if any(spec.name == name for spec in specs.values()):
            name = f"{name}_{number}"
        specs[tool.key] = ToolSpec(name, tool.description, tool.parameters)
    return specs
