"""Checks speech recognition, without downloading anything."""

import asyncio
import io
import wave
from contextlib import aclosing

from bot.config.schema import NO_SPEECH_MODEL, SpeechSettings
from bot.ops.checks.result import CheckResult, fault, off, ok, warning
from bot.speech import local
from bot.speech.transcriber import SpeechError, Transcriber


def check_speech(settings: SpeechSettings) -> CheckResult:
    if settings.model == NO_SPEECH_MODEL:
        return off("voice messages get a hint")
    if settings.base_url:
        from bot.speech.endpoint import TranscriptionEndpoint

        cure = "check speech.base_url, speech.model and speech.api_key"
        return asyncio.run(_probe(TranscriptionEndpoint(settings), settings.model, cure))
    if not local.is_installed():
        return off("voice messages need the extra gemerkt[voice]: `uv sync --extra voice`")
    from bot.speech.models import folder_of

    cure = 'set speech.model to a name such as "small", or to a faster-whisper model\'s folder'
    try:
        if folder_of(settings.model) is None:
            return warning("not fetched yet; the first voice message does it, or `gemerkt setup`")
    except ValueError as error:
        return fault(f"{error}; {cure}")
    return asyncio.run(_probe(local.LocalWhisper(settings.model), settings.model, cure))


async def _probe(transcriber: Transcriber, model: str, cure: str) -> CheckResult:
    try:
        async with aclosing(transcriber):
            await transcriber.transcribe(_silence(), "audio/wav", "en", ())
    except SpeechError as error:
        return fault(f"{error}; {cure}")
    return ok(model)


def _silence() -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 16_000, 0, "NONE", ""))
        sound.writeframes(bytes(32_000))
    return file.getvalue()
