"""The `Transcriber` protocol, its errors, and the limits on a voice message."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Protocol

MOST_SECONDS = 120
MOST_MEGABYTES = 10
MOST_PER_MINUTE = 10
MOST_WAITING = 30


class Problem(StrEnum):
    """Why a voice message was not heard. The locales have a sentence for each."""

    NOT_INSTALLED = "not_installed"
    UNAVAILABLE = "unavailable"
    NOT_DOWNLOADED = "not_downloaded"
    TOO_LONG = "too_long"
    TOO_FAST = "too_fast"
    BUSY = "busy"
    BROKEN = "broken"
    NO_SPEECH = "no_speech"


class SpeechError(Exception):
    """There is no transcript. The cause is for the operator, and safe to log."""

    def __init__(self, problem: Problem, cause: str = "") -> None:
        super().__init__(cause)
        self.problem = problem


class Transcriber(Protocol):
    """Turns audio into text."""

    @property
    def is_installed(self) -> bool: ...

    async def transcribe(
        self, audio: bytes, media_type: str, language: str, words: Sequence[str]
    ) -> str:
        """Return what was said, preferring `words` in doubt. Raises `SpeechError`."""

    async def aclose(self) -> None: ...


def prompt_of(words: Sequence[str]) -> str:
    """Whisper takes its prompt for what was said before, and keeps to its spelling and style."""
    return f"{', '.join(words)}." if words else ""
