"""Checkpoints: the steps that a task has committed so far, so that a crash repeats none."""

import json
from dataclasses import dataclass, field, replace

from learning.requests import Request
from skills.core.message import Message
from skills.core.storage import OWN, Reader, Table, Writer
from skills.language.reply import Text
from skills.workflows.tool_loop.state import Progress, from_json

TABLES = (
    Table("checkpoints", moves_with_chat=True, personal=OWN, expired="at < ?1", by_account=True),
)


@dataclass(slots=True)
class CommittedSteps:
    """The latest checkpoint of each job in one turn."""

    jobs: dict[str, Progress] = field(default_factory=dict)

    @property
    def signatures(self) -> set[str]:
        return {signature for progress in self.jobs.values() for signature in progress.written}

    @property
    def results(self) -> list[Text]:
        return [use.result for progress in self.jobs.values() for use in progress.uses if use.wrote]

    def noted_in(self, request: Request) -> Request:
        """Return the request with the signatures of these steps' writes added."""
        return replace(request, written=tuple(sorted({*request.written, *self.signatures})))


async def load(database: Reader, message: Message, job: str) -> Progress | None:
    row = await database.row(
        "SELECT progress FROM checkpoints WHERE chat = ? AND message_id = ? AND job = ?",
        *(message.origin.chat, message.id, job),
    )
    return from_json(json.loads(row["progress"])) if row else None


async def save(writer: Writer, message: Message, job: str, progress: Progress) -> None:
    # Only messages from the inbox are retried after a crash, and those have an id.
    if message.id:
        await writer.execute(
            "INSERT OR REPLACE INTO checkpoints (chat, sender, message_id, job, at, progress)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            *(message.origin.chat, message.origin.sender, message.id, job, message.at.timestamp()),
            json.dumps(progress.as_json(), ensure_ascii=False),
        )


async def end(writer: Writer, message: Message) -> None:
    await writer.execute(
        "DELETE FROM checkpoints WHERE chat = ? AND message_id = ?", message.origin.chat, message.id
    )
