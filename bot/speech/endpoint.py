"""The `Transcriber` for an OpenAI-compatible transcription endpoint."""

import asyncio
from collections.abc import Sequence

import httpx2

from bot.config.schema import SpeechSettings
from bot.speech.transcriber import Problem, SpeechError, prompt_of
from skills.external.response_limit import ResponseTooLargeError, response_limit
from skills.language.words import phrase_of, words_of

SECONDS = 120
_MOST_BYTES = 1_000_000
# Endpoints go by the file's name, and some refuse Telegram's ".oga".
_SUFFIXES = {"mpeg": "mp3", "mp3": "mp3", "mp4": "mp4", "m4a": "m4a", "wav": "wav"}
_SUFFIXES |= {"flac": "flac", "webm": "webm"}
_REFUSED_AUDIO = {400: Problem.BROKEN, 413: Problem.TOO_LONG, 415: Problem.BROKEN}


class TranscriptionEndpoint:
    """Sends each voice message to `speech.base_url`."""

    is_installed = True

    def __init__(self, settings: SpeechSettings) -> None:
        key = settings.api_key.get_secret_value() if settings.api_key else None
        self._settings = settings
        self._client = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            event_hooks={"response": [response_limit(_MOST_BYTES)]},
            timeout=None,
        )

    async def transcribe(
        self, audio: bytes, media_type: str, language: str, words: Sequence[str]
    ) -> str:
        subtype = media_type.partition(";")[0].partition("/")[2].removeprefix("x-")
        try:
            async with asyncio.timeout(SECONDS):
                response = await self._client.post(
                    f"{self._settings.base_url}/audio/transcriptions",
                    data=self._fields(language, words),
                    files={"file": (f"voice.{_SUFFIXES.get(subtype, 'ogg')}", audio)},
                )
        except (httpx2.HTTPError, ResponseTooLargeError, TimeoutError) as error:
            raise SpeechError(Problem.UNAVAILABLE, f"no answer ({type(error).__name__})") from None
        text = _text_of(response)
        # Given silence, a model without a voice detector repeats its prompt.
        said, prompted = (phrase_of(words_of(one)) for one in (text, prompt_of(words)))
        return "" if len(words) > 1 and said == prompted else text

    async def aclose(self) -> None:
        await self._client.aclose()

    def _fields(self, language: str, words: Sequence[str]) -> dict[str, str | list[str]]:
        model = self._settings.model
        if model.startswith("gpt-transcribe"):
            return {"model": model, "languages[]": [language], "keywords[]": list(words)}
        return {"model": model, "language": language, "prompt": prompt_of(words)}


def _text_of(response: httpx2.Response) -> str:
    if not response.is_success:
        problem = _REFUSED_AUDIO.get(response.status_code, Problem.UNAVAILABLE)
        raise SpeechError(problem, f"HTTP {response.status_code}")
    try:
        return str.strip(response.json()["text"])
    except (ValueError, LookupError, TypeError):
        raise SpeechError(Problem.UNAVAILABLE, "the answer is no transcription") from None
