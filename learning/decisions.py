"""What the router can decide. It words nothing and changes nothing."""

from dataclasses import dataclass
from enum import StrEnum

from learning.dialogue import Confirmation
from learning.requests import Request, Via
from skills.core.call import Value
from skills.core.skill import Skill


@dataclass(frozen=True, slots=True)
class Run:
    """Run `request.skill`, after asking for what is missing and, at risk 2, for a yes."""

    request: Request
    via: Via
    teaches: bool = False
    wrong_skill: str | None = None
    amends: dict[str, Value] | None = None
    """The arguments before a new value. The write that was made with them gives way."""
    confirmed: Confirmation | None = None


@dataclass(frozen=True, slots=True)
class Teach:
    """Learn `request.skill`, which may be none, and run nothing."""

    request: Request
    wrong_skill: str | None = None


class Occasion(StrEnum):
    UNSURE = "unsure"
    CORRECTION = "correction"
    OTHERS = "others"
    TEACHING = "teaching"


@dataclass(frozen=True, slots=True)
class Offer:
    request: Request
    via: Via
    skills: tuple[Skill, ...]
    occasion: Occasion = Occasion.UNSURE
    seen: tuple[str, ...] = ()
    teach_only: bool = False


class Refusal(StrEnum):
    NOTHING_CLOSE = "nothing_close"
    GAVE_UP = "gave_up"
    TAUGHT_NONE = "taught_none"


@dataclass(frozen=True, slots=True)
class Decline:
    request: Request
    refusal: Refusal


class Remark(StrEnum):
    """A short answer that runs nothing and teaches nothing."""

    GREETING = "greeting"
    THANKS = "thanks"
    OK = "ok"
    EMPTY = "empty"
    TOO_LONG = "too_long"
    ATTACHMENT = "attachment"
    DISPUTED = "disputed"
    CANCELLED = "cancelled"
    QUALIFIED = "qualified"
    NOT_OFFERED = "not_offered"
    NO_OTHERS = "no_others"
    VALUE_NEEDED = "value_needed"
    NO_QUESTION = "no_question"
    TOO_EARLY = "too_early"
    OLD_QUESTION = "old_question"
    NOT_YOURS = "not_yours"
    NO_REQUEST = "no_request"
    UNKNOWN_COMMAND = "unknown_command"


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    argument: str = ""
    slash: bool = False
    confirmed: bool = False


@dataclass(frozen=True, slots=True)
class Silence:
    """Not meant for the bot."""


Decision = Run | Teach | Offer | Decline | Remark | Command | Silence
