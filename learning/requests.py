"""Storing what a sender asked for and how it was routed, so that a correction can refer to it."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from pydantic import TypeAdapter

from learning.actions import Action
from learning.signals import Guess
from skills.core.call import Call, Value
from skills.core.copies import COPYING_REQUESTS
from skills.core.message import Message
from skills.core.storage import OWN, Reader, Table, Writer
from skills.core.values import PlainValue, plain

TABLES = (
    Table(
        "requests",
        moves_with_chat=True,
        personal=OWN,
        erasure=(
            f"DELETE FROM requests WHERE {OWN}",
            # Ticking off by a button, or "alles außer ...", copies the items into the request, and
            # a workflow that asks back copies its trace.
            "UPDATE requests SET data = json_remove(data, '$.args.items', '$.args._trace')"
            f" WHERE id IN {COPYING_REQUESTS}",
        ),
        expired="at < ?1",
        merging=("UPDATE requests SET data = json_set(data, '$.sender', ?2) WHERE sender = ?1",),
    ),
)


class Via(StrEnum):
    """The routing stage that decided."""

    RULE = "rule"
    CHOICE = "choice"
    CORRECTION = "correction"
    LEARNED = "learned"
    SIMILAR = "similar"
    LOCAL = "local"
    LLM = "llm"


class Ground(StrEnum):
    """Why a request was routed as it was. "warum?" has a sentence for each."""

    PREFIX = "prefix"
    RULE = "rule"
    LESSON = "lesson"
    SIMILAR = "similar"
    FRAME = "frame"
    RECOGNISED = "recognised"
    BASE = "base"
    EXPLICIT = "explicit"
    WORD = "word"
    DEFINED = "defined"
    EXPLAINED = "explained"
    QUESTION = "question"
    KNOWN = "known"
    STEPS = "steps"
    MODEL = "model"
    PICKED = "picked"
    PRESSED = "pressed"
    CORRECTED = "corrected"
    AMENDED = "amended"
    TEACHING = "teaching"
    UNSURE = "unsure"
    CHECK = "check"
    MODEL_UNSURE = "model_unsure"
    MODEL_UNKNOWN = "model_unknown"
    MODEL_DOUBTED = "model_doubted"
    MODEL_FAILED = "model_failed"
    NOTHING_CLOSE = "nothing_close"


OUTRIGHT = (Ground.PREFIX, Ground.RULE, Ground.EXPLICIT, Ground.WORD)
"""The grounds of a request that says plainly what it wants."""


@dataclass(frozen=True, slots=True)
class Reason:
    """The stage and the ground of a routing decision, with the details that explain it."""

    via: Via
    ground: Ground
    detail: str = ""
    """The prefix, the rule, the nearest example or the model's summary."""
    score: float | None = None
    lesson: int | None = None
    example: int | None = None
    risk: float | None = None
    """The estimated chance that a guess is wrong."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """A sender's text, and the skill and arguments that it was routed to."""

    id: str
    sender: str
    text: str
    at: datetime
    quoted: str | None = None
    own_words: bool = True
    """False if it was forwarded or has no person behind it. It then teaches nothing."""
    spoken: bool = False
    reason: Reason = Reason(Via.RULE, Ground.TEACHING)
    skill: str | None = None
    args: dict[str, Value] = field(default_factory=dict)
    guess: Guess | None = None
    ran: str | None = None
    """The last skill that really ran for it."""
    unplaced_as: str | None = None
    """The text's pattern, if the bot had to ask or decline."""
    written: tuple[str, ...] = ()
    """The signatures of the writes that its workflow's tools have committed."""
    meant: str = ""
    """What the skill reads in place of `text`: an explanation, or the text in ordinary words."""
    then: tuple[Action, ...] = ()
    """The actions of a routine that follow this one."""
    first_guess: str | None = None
    """The skill that a rule or the base model ran for it, before any correction."""

    def doing(self, actions: Sequence[Action]) -> "Request":
        """Return it as a request for the first of these actions, with the others to follow."""
        first, *then = actions
        return replace(self, skill=first.skill, args=first.args, meant=first.text, then=tuple(then))

    @property
    def shown_args(self) -> dict[str, PlainValue]:
        return plain({name: value for name, value in self.args.items() if not name.startswith("_")})


_JSON = TypeAdapter(Request)


def new_id() -> str:
    """A random id. It is made before the commit, so that a reply can carry it."""
    return secrets.token_hex(8)


def request_from(message: Message) -> Request:
    return Request(
        id=new_id(),
        sender=message.sender,
        text=message.text.strip(),
        at=message.at,
        quoted=message.quoted,
        own_words=not (message.forwarded or message.anonymous),
        spoken=message.transcript is not None,
    )


async def save(writer: Writer, chat: str, request: Request) -> None:
    await writer.execute(
        "INSERT OR REPLACE INTO requests (id, sender, chat, at, unplaced_as, data)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        *(request.id, request.sender, chat, request.at.timestamp(), request.unplaced_as),
        _JSON.dump_json(request, exclude_defaults=True).decode(),
    )


async def own(database: Reader, where: Message | Call, request_id: str | None) -> Request | None:
    """The request, if this sender made it in this chat."""
    row = await database.row(
        "SELECT data FROM requests WHERE id = ? AND sender = ? AND chat = ?",
        *(request_id, where.sender, where.chat),
    )
    return _JSON.validate_json(row["data"]) if row else None


async def most_often_unplaced(database: Reader, limit: int) -> list[tuple[str, int]]:
    """The patterns for which the bot most often had to ask or decline, with their counts."""
    rows = await database.rows(
        "SELECT unplaced_as, count(*) AS times FROM requests WHERE unplaced_as IS NOT NULL"
        " GROUP BY unplaced_as ORDER BY times DESC, max(at) DESC LIMIT ?",
        limit,
    )
    return [(pattern, times) for pattern, times in rows]
