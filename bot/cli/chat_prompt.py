"""The interactive mode of `gemerkt chat`, with a prompt on a terminal and plain text in a pipe."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from prompt_toolkit import PromptSession, print_formatted_text
from prompt_toolkit.formatted_text import FormattedText
from prompt_toolkit.patch_stdout import patch_stdout

from bot.app import App
from bot.assistant.assistant import Assistant
from bot.cli.chat_json import OWN_USER
from bot.cli.stdin import input_lines, without_control_characters
from bot.commands.general import problem_report
from bot.delivery.reminders import ReminderQueue
from bot.encoder.loader import in_background
from bot.repair.job import repair_job
from bot.repair.messages import direct_delivery
from bot.storage.database import StorageDamagedError, StorageUnavailableError
from bot.storage.files import private_file, unused
from skills.core.message import Message
from skills.language.locale import Locale
from skills.language.reply import File, Span, Text


class _PromptListener:
    """Shows the encoder's download progress under the prompt, and its outcome as a message."""

    def __init__(self, language: Locale) -> None:
        self._language = language
        self._fetched = False
        self.session: PromptSession[str] | None = None

    def progress(self, percent: int) -> None:
        text = self._language.say("encoder.progress", percent=percent)
        if self.session:
            self._set_toolbar(text.plain)
        elif not self._fetched:
            _print_status(text)
        self._fetched = True

    def ready(self) -> None:
        self._set_toolbar(None)
        if self._fetched:
            _print_status(self._language.say("encoder.ready"))

    def failed(self, cause: str) -> None:
        self._set_toolbar(None)
        _print_status(self._language.say("encoder.failed", cause=cause))

    def _set_toolbar(self, text: str | None) -> None:
        if self.session:
            self.session.bottom_toolbar = text
            self.session.app.invalidate()


async def converse(app: App, encoder: str) -> None:
    """Answer the user's lines, and show reminders and notices, until the input ends."""
    language = await app.assistant.language_of(OWN_USER)
    _print_text(language.say("terminal.banner"))
    if problems := problem_report(language, app.services.problems()):
        _print_text(problems)
    listener = _PromptListener(language)
    if _on_terminal():
        listener.session = PromptSession(FormattedText([("bold ansigreen", "> ")]))
    deliver = direct_delivery(app.services, OWN_USER, lambda notice: _print_text(notice.text))
    async with in_background(app, encoder, listener), repair_job(app.assistant, deliver):
        reminder_task = asyncio.create_task(_show_reminders(ReminderQueue(app.services)))
        try:
            await _answer_all(
                app.assistant,
                _prompted_lines(listener.session) if listener.session else _piped_lines(),
            )
        finally:
            reminder_task.cancel()
            await asyncio.wait([reminder_task])


async def _show_reminders(reminder_queue: ReminderQueue) -> None:
    async for chats in reminder_queue.poll(OWN_USER):
        # A reminder that could not be marked stays due, and is found again by a later poll.
        with suppress(StorageUnavailableError, StorageDamagedError):
            while OWN_USER in chats and (
                due := await reminder_queue.next_in(OWN_USER, datetime.now(UTC))
            ):
                await reminder_queue.delivered(due)
                _print_text(due.outgoing.reply.text)


async def _answer_all(assistant: Assistant, texts: AsyncIterator[str]) -> None:
    async for text in texts:
        message = Message(sender=OWN_USER, chat=OWN_USER, text=text, at=datetime.now(UTC))
        try:
            response = await assistant.answer(message)
        except (StorageUnavailableError, StorageDamagedError) as error:
            _print_text(Text.of(f"Nothing was saved: {error}"))
            continue
        for said in (response.text, *(notice.text for notice in response.notices)):
            _print_text(said)
        if response.file:
            _print_text(_save_file(response.file, await assistant.language_of(OWN_USER)))


def _save_file(file: File, language: Locale) -> Text:
    """Save the file in the working folder, and return the text that says where.

    It gets an unused name, and only its owner can read it.
    """
    path = unused(Path.cwd() / file.name)
    try:
        with private_file(path) as out:
            out.write(file.content.encode())
    except OSError as error:
        return Text.of(f"Cannot write to the working folder: {error.strerror}")
    return language.say("privacy.saved", path=path)


def _print_text(text: Text) -> None:
    pieces = [(_style(span), without_control_characters(span.text)) for span in text.spans]
    if _on_terminal():
        print_formatted_text(FormattedText(pieces), end="\n\n")
    else:
        plain = "".join(piece for _, piece in pieces) + "\n\n"
        sys.stdout.buffer.write(plain.encode())
        sys.stdout.buffer.flush()


def _print_status(text: Text) -> None:
    print(without_control_characters(text.plain), file=sys.stderr, flush=True)


async def _prompted_lines(session: PromptSession[str]) -> AsyncIterator[str]:
    while True:
        try:
            with patch_stdout():
                text = await session.prompt_async()
        except (EOFError, KeyboardInterrupt):
            return
        yield text


async def _piped_lines() -> AsyncIterator[str]:
    async for line in input_lines():
        yield line.decode(errors="replace")


def _on_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()


def _style(span: Span) -> str:
    styles = {"bold": span.bold, "italic": span.italic, "ansicyan": span.code}
    return " ".join(style for style, on in styles.items() if on)
