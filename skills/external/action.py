"""`Action`, the base class of HTTP calls, plug-in functions and MCP tools, and its error."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from skills.core.call import Call
from skills.external.parameters import Parameter, Scalar
from skills.language.reply import Text
from skills.language.words import storable

Values = Mapping[str, Scalar]

MOST_SECONDS = 45
"""An action's time limit. It is below the bot's, so that the action reports its own timeout."""
LONGEST_REPLY = 3500


class FailedError(Exception):
    """An action's failure. `reason` names a sentence under `say.failure`, and `values` fill it."""

    def __init__(
        self, reason: str, *, may_have_acted: bool = False, detail: str = "", **values: object
    ) -> None:
        """`detail` is for the log."""
        super().__init__(reason)
        self.reason = reason
        self.may_have_acted = may_have_acted
        self.detail = detail
        self.values = values


class Action(ABC):
    """The part of an operator's skill that does the work. Its methods raise `FailedError`."""

    parameters: Sequence[Parameter] = ()

    async def prepare(self) -> None:
        """Bring `parameters` up to date."""
        return

    def check(self, values: Values) -> None:
        """Refuse values that could never be sent. It runs before the sender is asked to confirm."""
        return

    @abstractmethod
    async def perform(self, values: Values, call: Call) -> Text:
        """Carry out the action and return its reply. An empty text stands for a plain "done"."""


def bounded(text: str, limit: int = LONGEST_REPLY) -> str:
    text = storable(text.strip())
    return text if len(text) <= limit else text[: limit - 1] + "…"
