"""What carries out one of the operator's skills: an HTTP call, a function or an MCP tool."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from skills.core.call import Call
from skills.external.parameters import Parameter, Scalar
from skills.language.reply import Text
from skills.language.words import storable

Values = Mapping[str, Scalar]

MOST_SECONDS = 45
"""Less than the bot grants a skill, so that the action can say itself what went wrong."""
LONGEST_REPLY = 3500


class FailedError(Exception):
    """`reason` names a sentence under `say.failure`, and `values` fill it."""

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
    """Its methods raise `FailedError`."""

    parameters: Sequence[Parameter] = ()

    async def prepare(self) -> None:
        """Brings `parameters` up to date."""
        return

    def check(self, values: Values) -> None:
        """Refuses, before the sender is asked to confirm, what could never be sent."""
        return

    @abstractmethod
    async def perform(self, values: Values, call: Call) -> Text:
        """An empty text stands for a plain "done"."""


def bounded(text: str, limit: int = LONGEST_REPLY) -> str:
    text = storable(text.strip())
    return text if len(text) <= limit else text[: limit - 1] + "…"
