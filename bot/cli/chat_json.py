"""`gemerkt chat --json`: reads one JSON object per line and answers each with one."""

import json
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, BinaryIO
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bot.app import App
from bot.assistant.response import Response, Status
from bot.cli import local_files
from bot.cli.stdin import LONGEST_LINE, input_lines
from bot.delivery.reminders import ReminderQueue
from bot.repair.messages import take_notices
from bot.storage.database import StorageDamagedError, StorageUnavailableError
from skills.core.message import Message
from skills.language.reply import Text
from skills.language.words import storable

OWN_USER = "terminal"
_YEARS = range(1971, 9000)


class _Line(BaseModel):
    # A misspelt "sender" must not make the line an admin's.
    model_config = ConfigDict(extra="forbid", strict=True)

    text: str
    sender: str | None = Field(default=None, pattern=r"^[^#]", max_length=200)
    chat: str | None = Field(default=None, min_length=1, max_length=200)
    group: bool | None = None
    at: str | None = None
    addressed: bool = True
    forwarded: bool = False
    quoted: str | None = None
    file: str | None = None


class Script:
    """A JSON session. It keeps the clock that the lines' `at` fields set."""

    def __init__(self, app: App) -> None:
        self._assistant = app.assistant
        self._services = app.services
        self._reminder_queue = ReminderQueue(app.services)
        self._housekeeper = app.housekeeper
        self._zone = ZoneInfo(app.services.settings.timezone)
        self._clock_offset = timedelta()
        app.services.downloads.messengers[OWN_USER] = local_files.download

    async def run(self, out: BinaryIO) -> None:
        async for line in input_lines():
            output = json.dumps(_fields(*await self.answer(line)), ensure_ascii=False)
            # Some readers split lines at these too.
            for separator in "\x85\u2028\u2029":
                output = output.replace(separator, f"\\u{ord(separator):04x}")
            out.write(storable(output).encode() + b"\n")
            out.flush()

    async def answer(self, line: bytes) -> tuple[Response, list[Text]]:
        """Return the response to a line, and the reminders and notices that were due before it."""
        due: list[Text] = []
        try:
            message = self._message(_parse(line))
        except ValueError as error:
            return _error(f"Malformed line: {error}"), due
        # Uses the script's clock, or a conversation replayed in the past would expire at once.
        await self._housekeeper.tidy_if_due(message.at)
        await self._services.feeds.refresh(message.at)
        try:
            due = [
                reply.text for reply in await self._reminder_queue.take_all(OWN_USER, message.at)
            ]
            notices = await take_notices(self._services, OWN_USER, message.at)
            due += (notice.text for notice in notices)
            response = await self._assistant.answer(message)
            # The next line's clock may be past a new sender's first lead time.
            await self._services.feeds.subscribe(message.at)
            return response, due
        except (StorageUnavailableError, StorageDamagedError) as error:
            return _error(f"Nothing was saved: {error}"), due

    def _message(self, line: _Line) -> Message:
        file = None if line.file is None else local_files.file_at(Path(line.file))
        if line.at is not None:
            self._clock_offset = self._moment(line.at) - datetime.now(UTC)
        sender = f"{OWN_USER}:{storable(line.sender)}" if line.sender else OWN_USER
        # No name that a line gives its chat may reach someone else's private one.
        private = line.chat in (None, line.sender) and not line.group
        return Message(
            sender=sender,
            chat=sender if private else f"{OWN_USER}:#{storable(line.chat or sender)}",
            text=line.text,
            at=datetime.now(UTC) + self._clock_offset,
            group=bool(line.group),
            title=line.chat or "",
            name=(line.sender or "").title(),
            addressed=line.addressed or not line.group,
            attachment=file.kind if file else None,
            file=file,
            forwarded=line.forwarded,
            quoted=line.quoted,
        )

    def _moment(self, text: str) -> datetime:
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            raise ValueError("at: must be a time like 2027-03-27T18:00:00+01:00") from None
        if moment.year not in _YEARS:
            raise ValueError(f"at: the year must be from {_YEARS[0]} to {_YEARS[-1]}")
        return moment if moment.tzinfo else moment.replace(tzinfo=self._zone)


def _parse(line: bytes) -> _Line:
    if len(line) > LONGEST_LINE:
        raise ValueError(f"over {LONGEST_LINE:,} bytes; a text may have 16,000 characters")
    try:
        data = json.loads(line.decode())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not JSON in UTF-8 ({error})") from None
    if not isinstance(data, dict):
        raise ValueError('must be an object like {"text": "hilfe"}')
    try:
        return _Line.model_validate({"text": ""} | data if data.get("file") else data)
    except ValidationError as error:
        problem = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None


def _error(text: str) -> Response:
    return Response(Text.of(text), Status.ERROR)


def _fields(response: Response, due: list[Text]) -> dict[str, Any]:
    return {
        "text": response.text.plain,
        "status": response.status,
        "skill": response.skill,
        "via": response.via,
        "args": dict(response.args),
        "choices": [
            {"skill": key, "label": label, "action": response.actions[key]}
            for key, label in response.choices.items()
        ],
        "llm_calls": response.llm_calls,
        "sources": list(response.sources),
        "file": asdict(response.file) if response.file else None,
        "transcript": response.transcript,
        "due": [text.plain for text in (*due, *(notice.text for notice in response.notices))],
    }
