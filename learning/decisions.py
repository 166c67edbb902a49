"""The decisions that the router returns. They are plain data, and others carry them out."""

from dataclasses import dataclass
from enum import StrEnum

from learning.dialogue import Confirmation
from learning.requests import Request, Via
from skills.core.call import Value
from skills.core.message import Message
from skills.core.skill import Skill


@dataclass(frozen=True, slots=True)
class Run:
    """Run `request.skill`, after asking for what is missing and, at risk 2, for a yes."""

    request: Request
    via: Via
    teaches: bool = False
    wrong_skill: str | None = None
    amends: dict[str, Value] | None = None
    """The arguments before a correction changed one. The write made with them is replaced."""
    confirmed: Confirmation | None = None
    answered: str | None = None
    """The argument that the sender has just been asked for."""


@dataclass(frozen=True, slots=True)
class Teach:
    """Learn that the text means `request.skill`, or no skill if that is None, and run nothing."""

    request: Request
    wrong_skill: str | None = None
    stands_for: str = ""
    """What the request's text stands for in other requests, if it is a personal word."""
    with_text_slot: bool = True
    """False for a defined phrase, which means only itself unless it is written with a slot."""


class Obstacle(StrEnum):
    """Why an explanation teaches nothing."""

    NOT_UNDERSTOOD = "not_understood"
    INCOMPLETE = "incomplete"
    FIXED = "fixed"
    TOO_LONG = "too_long"
    TOO_MANY = "too_many"


@dataclass(frozen=True, slots=True)
class NotLearned:
    obstacle: Obstacle
    part: str = ""
    """The words that it is about."""


class Occasion(StrEnum):
    """Why skills are offered."""

    UNSURE = "unsure"
    CORRECTION = "correction"
    OTHERS = "others"
    TEACHING = "teaching"


@dataclass(frozen=True, slots=True)
class Offer:
    """Ask the sender which of these skills the request means."""

    request: Request
    via: Via
    skills: tuple[Skill, ...]
    occasion: Occasion = Occasion.UNSURE
    seen: tuple[str, ...] = ()
    teach_only: bool = False
    unclear: str = ""
    """The part of an explanation that was not understood."""


class Refusal(StrEnum):
    """Why a request is declined."""

    NOTHING_CLOSE = "nothing_close"
    GAVE_UP = "gave_up"
    SKILL_GONE = "skill_gone"
    TAUGHT_NONE = "taught_none"


@dataclass(frozen=True, slots=True)
class Decline:
    """Tell the sender that no skill takes the request."""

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
    SPOKEN_YES = "spoken_yes"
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
    """Run a chat command."""

    name: str
    argument: str = ""
    slash: bool = False
    confirmed: bool = False
    request: str | None = None
    """The request that a button stands under."""


@dataclass(frozen=True, slots=True)
class Silence:
    """Send nothing, because the message was not meant for the bot."""


class Objection(StrEnum):
    """The buttons under a guessed write."""

    UNDO = "undo"
    WRONG = "wrong"


GUESSED = "guessed "
"""With a request's id behind it, what those buttons carry in place of a question's id."""


def guessed_request(message: Message) -> str | None:
    question = message.question or ""
    return question.removeprefix(GUESSED) if question.startswith(GUESSED) else None


Decision = Run | Teach | NotLearned | Offer | Decline | Remark | Command | Silence
