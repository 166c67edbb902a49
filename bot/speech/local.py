"""The `Transcriber` on this machine: starts Whisper's process on need, and ends it when idle."""

import asyncio
import json
import logging
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec

from bot.speech.transcriber import Problem, SpeechError, prompt_of
from skills.language.words import shorten

log = logging.getLogger(__name__)

IDLE_SECONDS = 300
_LONGEST_SILENCE = 600
_LOGGED_PERCENT_STEP = 10


def is_installed() -> bool:
    return find_spec("faster_whisper") is not None


class LocalWhisper:
    """Hears one message at a time, in the order of arrival."""

    def __init__(self, model: str, idle_seconds: float = IDLE_SECONDS) -> None:
        self.is_installed = is_installed()
        self.process: Process | None = None
        self._model = model
        self._idle_seconds = idle_seconds
        self._lock = asyncio.Lock()
        self._unloading: asyncio.Task[None] | None = None

    async def transcribe(
        self, audio: bytes, media_type: str, language: str, words: Sequence[str]
    ) -> str:
        header = {"size": len(audio), "language": language, "prompt": prompt_of(words)}
        job = json.dumps(header).encode() + b"\n" + audio
        async with self._lock:
            if self._unloading:
                self._unloading.cancel()
            try:
                # The process may have been killed meanwhile, such as for lack of memory.
                answer = await self._ask(job) or await self._ask(job)
            except TimeoutError:
                raise SpeechError(Problem.UNAVAILABLE, "no answer in time") from None
            finally:
                self._unloading = asyncio.create_task(self._unload_when_idle())
        if answer is None:
            raise SpeechError(Problem.UNAVAILABLE, "Whisper's process ended; is memory short?")
        if "problem" in answer:
            raise SpeechError(Problem(answer["problem"]), shorten(answer.get("cause", ""), 300))
        return answer["text"]

    async def aclose(self) -> None:
        if self._unloading:
            self._unloading.cancel()
        await self._unload()

    async def _ask(self, job: bytes) -> dict[str, str] | None:
        """Return the answer, or None if the process ended."""
        answer = None
        try:
            with suppress(OSError):
                self.process = self.process or await self._start()
                answer = await self._exchange(self.process, job)
        finally:
            # A late answer would otherwise be taken for the next message's.
            if answer is None:
                await self._unload()
        return answer

    async def _start(self) -> Process:
        # -P: a bot.py in the working folder must not be taken for this package.
        command = (sys.executable, "-P", "-m", "bot.speech.worker", self._model)
        return await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )

    async def _exchange(self, process: Process, job: bytes) -> dict[str, str] | None:
        assert process.stdin
        assert process.stdout
        process.stdin.write(job)
        logged = -1
        while line := await asyncio.wait_for(process.stdout.readline(), _LONGEST_SILENCE):
            if not line.strip().isdigit():
                return dict(json.loads(line))
            if (step := int(line) // _LOGGED_PERCENT_STEP) > logged:
                log.info("Fetching the speech model %s, once: %d %%", self._model, int(line))
                logged = step
        return None

    async def _unload_when_idle(self) -> None:
        await asyncio.sleep(self._idle_seconds)
        async with self._lock:
            await self._unload()

    async def _unload(self) -> None:
        process, self.process = self.process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate(b"")
