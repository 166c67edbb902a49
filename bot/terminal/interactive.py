"""`gemerkt chat` for a person."""

import sys
from collections.abc import AsyncIterator
from datetime import UTC, datetime

import regex
from prompt_toolkit import PromptSession, print_formatted_text
from prompt_toolkit.formatted_text import FormattedText
from prompt_toolkit.patch_stdout import patch_stdout

from bot.assistant import Assistant
from bot.storage.database import StorageUnavailableError
from bot.terminal.scripted import OWN_USER
from bot.terminal.streams import input_lines
from skills.core.message import Message
from skills.core.reply import Span, Text

# A stored note must not steer the terminal.
_CONTROL = regex.compile(r"[^\P{Cc}\n\t]")


async def converse(assistant: Assistant) -> None:
    show((await assistant.language_of(OWN_USER)).say("terminal.banner"))
    async for text in _prompted() if _on_terminal() else _piped():
        message = Message(sender=OWN_USER, chat=OWN_USER, text=text, at=datetime.now(UTC))
        try:
            response = await assistant.handle(message)
        except StorageUnavailableError as error:
            show(Text.of(f"Nothing was saved: {error}"))
            continue
        for said in (response.text, *(notice.text for notice in response.notices)):
            show(said)


def show(text: Text) -> None:
    pieces = [(_style(span), _CONTROL.sub("\ufffd", span.text)) for span in text.spans]
    if _on_terminal():
        print_formatted_text(FormattedText(pieces), end="\n\n")
    else:
        plain = "".join(piece for _, piece in pieces) + "\n\n"
        sys.stdout.buffer.write(plain.encode())
        sys.stdout.buffer.flush()


async def _prompted() -> AsyncIterator[str]:
    session: PromptSession[str] = PromptSession(FormattedText([("bold ansigreen", "> ")]))
    while True:
        try:
            with patch_stdout():
                text = await session.prompt_async()
        except (EOFError, KeyboardInterrupt):
            return
        yield text


async def _piped() -> AsyncIterator[str]:
    async for line in input_lines():
        yield line.decode(errors="replace")


def _on_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()


def _style(span: Span) -> str:
    styles = {"bold": span.bold, "italic": span.italic, "ansicyan": span.code}
    return " ".join(style for style, on in styles.items() if on)
