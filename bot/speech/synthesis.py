"""Has a text spoken by an OpenAI-compatible speech endpoint."""

import asyncio

import httpx2

from bot.config.schema import SpeechSettings
from skills.external.response_limit import ResponseTooLargeError, response_limit

SECONDS = 60
MOST_BYTES = 5_000_000


class SynthesisError(Exception):
    """The message is our own, as an endpoint's may quote the key or a user."""


class SpeechEndpoint:
    """Sends each text to `speech.reply_url`."""

    def __init__(self, settings: SpeechSettings) -> None:
        key = settings.reply_api_key.get_secret_value() if settings.reply_api_key else None
        self._settings = settings
        self._client = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            event_hooks={"response": [response_limit(MOST_BYTES)]},
            timeout=None,
        )

    async def speak(self, text: str) -> bytes:
        """Return the audio, for which Opus is asked. Raises `SynthesisError`."""
        settings = self._settings
        request = {"model": settings.reply_model, "voice": settings.reply_voice, "input": text}
        try:
            async with asyncio.timeout(SECONDS):
                response = await self._client.post(
                    f"{settings.reply_url}/audio/speech", json=request | {"response_format": "opus"}
                )
        except (httpx2.HTTPError, ResponseTooLargeError, TimeoutError) as error:
            raise SynthesisError(f"no answer ({type(error).__name__})") from None
        if not response.is_success:
            raise SynthesisError(f"HTTP {response.status_code}")
        return response.content

    async def aclose(self) -> None:
        await self._client.aclose()
