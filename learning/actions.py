"""An action: a skill with its arguments, as a lesson keeps it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from skills.core.call import Value

MOST_ACTIONS = 5
"""In one routine."""


@dataclass(frozen=True, slots=True)
class Action:
    """In a stored lesson its strings are format strings, with a field for each slot."""

    skill: str
    args: dict[str, Value] = field(default_factory=dict)
    """Words, not ids or instants: a time is read anew at each use."""
    text: str = ""
    """The request as it was explained. If empty, the skill reads the message itself."""

    def filled(self, values: Mapping[str, str]) -> "Action":
        args = {k: v.format_map(values) if isinstance(v, str) else v for k, v in self.args.items()}
        return replace(self, args=args, text=self.text.format_map(values))
