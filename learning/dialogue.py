"""The state of one sender's conversation in a chat and thread: open question and last request."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from learning.requests import new_id
from skills.core.copies import COPYING_REQUESTS
from skills.core.message import Message
from skills.core.storage import OWN, Reader, Table, Writer

TABLES = (
    Table(
        "conversations",
        moves_with_chat=True,
        personal=OWN,
        by_account=True,
        # An open question was asked about other data than the answer would now meet.
        merging=("DELETE FROM conversations WHERE sender IN (?1, ?2)",),
        unlinking=("DELETE FROM conversations WHERE sender IN (?1, ?2)",),
        exported="chat, thread, json_remove(data, '$.question.wording') AS data",
        erasure=(
            # A task that waits for an answer keeps its tools' results in the question.
            f"DELETE FROM conversations WHERE {OWN}"
            f" OR json_extract(data, '$.question.request') IN {COPYING_REQUESTS}",
            # A question to another member may list this sender's entries. It stays open, and is
            # repeated in general words.
            "UPDATE conversations SET data = json_replace(data, '$.question.wording', '')"
            " WHERE sender IN (SELECT sender FROM members"
            f" WHERE chat IN (SELECT chat FROM members WHERE {OWN}))",
        ),
        expired="0 + strftime('%s', coalesce(json_extract(data, '$.question.at'),"
        " json_extract(data, '$.request_at'), '1970-01-01')) < ?1",
    ),
)

QUESTION_LIFETIME = timedelta(minutes=30)
CORRECTION_WINDOW = timedelta(minutes=10)
BARE_ANSWER_WINDOW = timedelta(minutes=2)
# Telegram's times are whole seconds.
_ROUNDING = timedelta(seconds=2)
# The messenger's clock is not this machine's.
_CLOCK_SKEW = timedelta(minutes=2)
# A question that is dated so long after a message was asked by a wrong clock.
_CLOCK_JUMP = timedelta(hours=1)


@dataclass(frozen=True, slots=True, kw_only=True)
class LessonQuery:
    """Selects a page of lessons, newest first."""

    sender: str | None = None
    chat: str | None = None
    with_inactive: bool = False
    search: str = ""
    skills: tuple[str, ...] = ()
    """The skills whose name contains the search text."""
    before: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class _Asked:
    at: datetime
    id: str = field(default_factory=new_id)


@dataclass(frozen=True, slots=True, kw_only=True)
class Choice(_Asked):
    """The bot has asked which of these skills the request means."""

    request: str
    skills: tuple[str, ...]
    seen: tuple[str, ...] = ()
    """The skills that were offered before, or are known to be wrong."""
    teach_only: bool = False
    kind: Literal["choice"] = "choice"


@dataclass(frozen=True, slots=True, kw_only=True)
class MissingValue(_Asked):
    """The bot has asked for the value of an argument."""

    request: str
    argument: str
    wording: str = ""
    """The text of the question, if the skill worded it itself."""
    shorthands: dict[str, str] = field(default_factory=dict)
    kind: Literal["value"] = "value"


@dataclass(frozen=True, slots=True, kw_only=True)
class Confirmation(_Asked):
    """The bot has asked for a yes before a skill goes on from `state`."""

    request: str
    state: Any
    kind: Literal["confirmation"] = "confirmation"


@dataclass(frozen=True, slots=True, kw_only=True)
class CommandConfirmation(_Asked):
    """The bot has asked for a yes before it runs a chat command."""

    command: str
    argument: str
    kind: Literal["command"] = "command"


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion(_Asked):
    """An offer to learn that a missed request means the one that followed. It may be ignored."""

    request: str
    meant: str
    kind: Literal["suggestion"] = "suggestion"


Question = Annotated[
    Suggestion | Choice | MissingValue | Confirmation | CommandConfirmation,
    Field(discriminator="kind"),
]
CONFIRMATIONS = (Confirmation, CommandConfirmation)


@dataclass(frozen=True, slots=True, kw_only=True)
class Conversation:
    """What the bot remembers between two messages of one sender."""

    question: Question | None = None
    question_sent_at: datetime | None = None
    interrupted: bool = False
    """Whether somebody else has spoken in the group since the question."""
    request: str | None = None
    request_at: datetime | None = None
    """When the last request was made, or last taken up again."""
    request_is_last: bool = False
    """Whether no list of lessons has been shown since the request."""
    next_page: LessonQuery | None = None

    def asking(self, question: Question | None) -> "Conversation":
        return replace(self, question=question, question_sent_at=None, interrupted=False)

    def open_question(self, message: Message) -> Question | None:
        return self.question if self._age(message) <= QUESTION_LIFETIME else None

    def takes_bare_answer(self, message: Message) -> bool:
        """Whether a group message that does not address the bot may answer the question."""
        return (
            isinstance(self.question, Choice | MissingValue)
            and not self.interrupted
            and self._age(message) <= BARE_ANSWER_WINDOW
        )

    def was_seen_by(self, message: Message) -> bool:
        """Whether the question had been sent when the message was written."""
        if self.question is None:
            return False
        if message.question == self.question.id:
            return True
        if message.at < self.question.at - _ROUNDING:
            return False
        if message.received is None:
            return True
        sent = self.question_sent_at
        return sent is not None and message.received >= sent and message.at >= sent - _CLOCK_SKEW

    def recent_request(self, message: Message) -> str | None:
        """The id of the last request, if the message comes soon enough to correct it."""
        if self.request_at and -_ROUNDING <= message.at - self.request_at <= CORRECTION_WINDOW:
            return self.request
        return None

    def _age(self, message: Message) -> timedelta:
        if self.question is None or self.question.at - message.at > _CLOCK_JUMP:
            return timedelta.max
        return message.at - max(self.question.at, self.question_sent_at or self.question.at)


_JSON = TypeAdapter(Conversation)
# These have columns of their own, since they change between two of the sender's messages.
_COLUMNS = {"question_sent_at", "interrupted"}


async def load(database: Reader, message: Message) -> Conversation:
    row = await database.row(
        "SELECT * FROM conversations WHERE chat = ? AND thread = ? AND sender = ?",
        *_key(message),
    )
    if row is None:
        return Conversation()
    sent = row["question_sent_at"]
    return replace(
        _JSON.validate_json(row["data"]),
        question_sent_at=None if sent is None else datetime.fromtimestamp(sent, UTC),
        interrupted=bool(row["interrupted"]),
    )


async def has_begun(database: Reader, sender: str) -> bool:
    """Whether the bot remembers a conversation with the sender, in any chat."""
    return await database.row("SELECT 1 FROM conversations WHERE sender = ?", sender) is not None


async def save(writer: Writer, message: Message, conversation: Conversation) -> None:
    sent = conversation.question_sent_at
    await writer.execute(
        "INSERT OR REPLACE INTO conversations"
        " (chat, thread, sender, question, question_sent_at, interrupted, data)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        *_key(message),
        conversation.question.id if conversation.question else None,
        sent.timestamp() if sent else None,
        conversation.interrupted,
        _JSON.dump_json(conversation, exclude=_COLUMNS).decode(),
    )


async def close_question(writer: Writer, sender: str, chat: str, thread: str) -> None:
    await writer.execute(
        "UPDATE conversations SET question = NULL, data = json_remove(data, '$.question')"
        " WHERE chat = ? AND thread = ? AND sender = ?",
        *(chat, thread, sender),
    )


async def interrupt_others(writer: Writer, message: Message) -> None:
    await writer.execute(
        "UPDATE conversations SET interrupted = 1"
        " WHERE chat = ? AND thread = ? AND sender <> ? AND question IS NOT NULL",
        *_key(message),
    )


async def mark_sent(writer: Writer, chat: str, question: str, at: datetime) -> None:
    await writer.execute(
        "UPDATE conversations SET question_sent_at = coalesce(question_sent_at, ?)"
        " WHERE chat = ? AND question = ?",
        *(at.timestamp(), chat, question),
    )


async def is_for_someone_else(database: Reader, message: Message) -> bool:
    """Whether the message refers to a question that waits for another sender."""
    row = await database.row(
        "SELECT 1 FROM conversations WHERE chat = ? AND question = ? AND sender <> ?",
        *(message.origin.chat, message.question, message.origin.sender),
    )
    return row is not None


def _key(message: Message) -> tuple[str, str, str]:
    # A question is answered where it was asked, even by a person with two accounts.
    return message.origin.chat, message.origin.thread, message.origin.sender
