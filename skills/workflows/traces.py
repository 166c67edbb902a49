"""Traces, the step-by-step records of workflow runs, and their storage.

A paused run is resumed from its trace so far.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from pydantic import TypeAdapter, ValidationError

from skills.core.call import Call
from skills.core.copies import COPYING_REQUESTS
from skills.core.jobs import JobResult, ToolUse
from skills.core.storage import OWN, Reader, Table, Writer
from skills.knowledge.types import Finding, Match, Verdict
from skills.language.reply import Text

TABLES = (
    Table(
        "traces",
        moves_with_chat=True,
        personal=OWN,
        # `question` is the bot's rewording.
        exported="id, workflow, sender, chat, thread, request, at, data",
        # A tool's result may hold what others wrote.
        erasure=(f"DELETE FROM traces WHERE {OWN} OR request IN {COPYING_REQUESTS}",),
        expired="at < ?1",
    ),
)

THEN = " → "
"""Separates the messages of a sender when they are joined into one text."""

_FOLLOWED_UP_FOR = 600
_MOST_SEARCHED = 200
_MOST_FOLLOW_UPS = 3


@dataclass(slots=True, kw_only=True)
class TraceStep:
    """One visit to a node."""

    node: str
    findings: list[Finding] = field(default_factory=list)
    """The result of each search, in order."""
    worked: JobResult | None = None
    """The tool calls with their results, and the draft."""
    verdict: Verdict | None = None
    reply: str | None = None
    """The sender's reply to the node's question."""
    values: list[str] = field(default_factory=list)
    """The sender's replies to a tool's questions for its arguments."""
    corrects: bool = False
    """Whether the reply was worded as a correction, and so is no new question."""
    outcome: str = ""
    transition: str = ""


@dataclass(slots=True, kw_only=True)
class Trace:
    """What one run of a workflow was asked, found, did and said."""

    workflow: str
    version: int
    request: str
    """The sender's text as typed."""
    question: str
    """The request without a prefix or the words of a rule."""
    after: str = ""
    """The question that this one may follow up, as it was searched for."""
    after_as_asked: str = ""
    """That question in the sender's own words."""
    within: str = ""
    today: date | None = None
    """The sender's date, so that a replay reads "morgen" as the run did."""
    steps: list[TraceStep] = field(default_factory=list)
    finding: Finding | None = None
    """The result of the latest search."""
    said: list[Text] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    escalated_by: str = ""
    handed_off: bool = False
    failed: bool = False

    @property
    def whole_question(self) -> str:
        """The question as last searched, with what follow-ups and replies have added."""
        return self.finding.question if self.finding else self.question

    @property
    def as_asked(self) -> str:
        """The sender's own words: the question followed up, this question, and the replies."""
        first = self.first_finding
        follows_up = first is not None and first.question != self.question and not first.by_alias
        # The number with which a suggestion was declined would mean nothing to a reader.
        replies = (r for r in self.replies if not (first and first.suggested and r.isdecimal()))
        values = (value for step in self.steps for value in step.values)
        earlier = self.after_as_asked * follows_up
        return THEN.join(filter(None, (earlier, self.question, *replies, *values)))

    @property
    def first_finding(self) -> Finding | None:
        return next((finding for step in self.steps for finding in step.findings), None)

    @property
    def is_picked(self) -> bool:
        """Whether the sender's only reply picked one of the suggestions."""
        return bool(self.finding and self.finding.suggested) and len(self.replies) == 1

    @property
    def is_corrected(self) -> bool:
        return any(step.corrects for step in self.steps)

    @property
    def replies(self) -> tuple[str, ...]:
        return tuple(step.reply for step in self.steps if step.reply is not None)

    @property
    def uses(self) -> list[ToolUse]:
        return [use for step in self.steps if step.worked for use in step.worked.uses]

    @property
    def told(self) -> tuple[Match, ...]:
        """The matches from the folder that the sender was given."""
        by_model = (finding for step in self.steps if step.worked for finding in step.findings)
        findings = filter(None, (*by_model, self.finding))
        matches = (match for finding in findings for match in finding.matches)
        return tuple(dict.fromkeys(m for m in matches if m.passage.source in self.sources))

    def as_json(self) -> Any:
        return _JSON.dump_python(self, mode="json", exclude_defaults=True)


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredRun:
    """A saved trace, with who started the run, where and when."""

    id: int
    sender: str
    chat: str
    thread: str
    request: str
    """The request's id. The run of a correction has the same one."""
    at: float
    trace: Trace


_JSON = TypeAdapter(Trace)
from_json = _JSON.validate_python


async def save(writer: Writer, call: Call, trace: Trace) -> None:
    await writer.execute(
        "INSERT INTO traces (workflow, sender, chat, thread, request, at, question, data)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(trace.workflow, call.sender, call.chat, call.thread, call.request, call.now.timestamp()),
        trace.whole_question if trace.sources else "",
        _JSON.dump_json(trace, exclude_defaults=True).decode(),
    )
    if trace.replies:
        # The same run, as it was saved while its suggestions waited.
        await writer.execute(
            "DELETE FROM traces WHERE sender = ? AND chat = ? AND request = ?"
            " AND id < last_insert_rowid() AND data ->> '$.finding.outcome' = 'several'",
            *(call.sender, call.chat, call.request),
        )


async def last_question(call: Call, workflow: str) -> str:
    """The question that this workflow has just answered for this sender, in this chat."""
    row = await call.database.row(
        "SELECT question, workflow FROM traces"
        " WHERE sender = ? AND chat = ? AND thread = ? AND at >= ? ORDER BY id DESC LIMIT 1",
        *(call.sender, call.chat, call.thread, call.now.timestamp() - _FOLLOWED_UP_FOR),
    )
    return row["question"] if row and row["workflow"] == workflow else ""


async def last_as_asked(call: Call) -> str:
    """The sender's own words in their last run in this chat: the first message and the latest."""
    where = "sender = ? AND chat = ? AND thread = ? ORDER BY id DESC LIMIT 1"
    runs = await _select(call.database, where, call.sender, call.chat, call.thread)
    first, *later = (runs[0].trace.as_asked if runs else "").split(THEN)
    return THEN.join((first, *later[-_MOST_FOLLOW_UPS:]))


async def newest(database: Reader, workflow: str, most: int) -> list[StoredRun]:
    return await _select(database, "workflow = ? ORDER BY id DESC LIMIT ?", workflow, most)


async def numbered(database: Reader, ids: Iterable[int]) -> list[StoredRun]:
    return await _select(database, "id IN (SELECT value FROM json_each(?))", json.dumps([*ids]))


async def following(database: Reader, number: int, most: int) -> list[StoredRun]:
    """The runs after the one with this id, oldest first."""
    return await _select(database, "id > ? ORDER BY id LIMIT ?", number, most)


async def last_id(database: Reader) -> int:
    [(last,)] = await database.rows("SELECT coalesce(max(id), 0) FROM traces")
    return int(last)


async def before(database: Reader, run: StoredRun) -> StoredRun | None:
    """The same sender's previous run, in the same chat."""
    where = "sender = ? AND chat = ? AND thread = ? AND id < ? ORDER BY id DESC LIMIT 1"
    found = await _select(database, where, run.sender, run.chat, run.thread, run.id)
    return next(iter(found), None)


async def of_request(database: Reader, sender: str, chat: str, request: str) -> StoredRun | None:
    where = "sender = ? AND chat = ? AND request = ? ORDER BY id DESC LIMIT 1"
    return next(iter(await _select(database, where, sender, chat, request)), None)


async def run_that_handed_off(
    database: Reader, sender: str, chat: str, question: str
) -> StoredRun | None:
    """The latest run whose question was passed on in these words, or with more after them."""
    where = "sender = ? AND chat = ? ORDER BY id DESC LIMIT ?"
    runs = await _select(database, where, sender, chat, _MOST_SEARCHED)
    fitting = (run for run in runs if f"{question}{THEN}".startswith(run.trace.as_asked + THEN))
    return next(fitting, None)


async def _select(database: Reader, where: str, *values: object) -> list[StoredRun]:
    """The runs that match. A damaged row is left out."""
    rows = await database.rows(
        f"SELECT id, sender, chat, thread, request, at, data FROM traces WHERE {where}", *values
    )
    runs = []
    for row in map(dict, rows):
        with suppress(ValidationError):
            runs.append(StoredRun(trace=_JSON.validate_json(row.pop("data")), **row))
    return runs
