"""Sends requests to an endpoint through the OpenAI SDK.

The SDK's own retries, time limits and environment variables are not used.
"""

import asyncio
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import openai

from bot.config.schema import LlmSettings
from bot.llm import errors
from bot.llm.dialect import Dialect
from bot.llm.errors import EndpointError, ErrorKind
from bot.llm.parser import ModelAnswer, read_answer
from skills.external.response_limit import ResponseTooLargeError, response_limit

MOST_BYTES = 1_000_000
_OLLAMA_CONTEXT = 4096


@dataclass(slots=True)
class Exchange:
    """The state that all requests for one answer share."""

    request: Callable[[Dialect], dict[str, Any]]
    dialect: Dialect
    requests: int = 0


class _Sdk(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        # The SDK's own would carry OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS,
        # which are meant for another service than the one configured here.
        return {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": self.user_agent,
        }


class Endpoint:
    """One OpenAI-compatible chat completions endpoint."""

    def __init__(self, settings: LlmSettings) -> None:
        key = settings.api_key.get_secret_value() if settings.api_key else None
        self._settings = settings
        self._options: openai.RequestOptions = {
            "headers": {"Authorization": f"Bearer {key}" if key else openai.omit}
        }
        # Given no keys, the SDK would take them from the environment.
        self._sdk = _Sdk(
            base_url=settings.base_url,
            api_key=key or "unused",
            admin_api_key="",
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAsyncHttpxClient(
                event_hooks={"response": [response_limit(MOST_BYTES)]}
            ),
        )

    async def ask(self, exchange: Exchange) -> ModelAnswer:
        """Send the request, and again in an adapted dialect whenever the error says how.

        Raises `EndpointError`. The caller sets the deadline.
        """
        while True:
            request = exchange.request(exchange.dialect)
            exchange.requests += 1
            try:
                return await self._send(request)
            except EndpointError as fault:
                adapted = exchange.dialect.adapted(fault.complaint, request)
                if adapted is None:
                    raise
                exchange.dialect = adapted

    async def ollama_context(self, seconds: float) -> int | None:
        """Return the context length with which Ollama has loaded the model, or None elsewhere."""
        model, url = self._settings.model, self._settings.base_url.removesuffix("/v1") + "/api/ps"
        # Another server may answer anything here.
        with suppress(Exception):
            async with asyncio.timeout(seconds):
                body = await self._sdk.get(url, cast_to=bytes, options=self._options)
            for loaded in json.loads(body)["models"]:
                if loaded["name"].lower() in (model.lower(), f"{model.lower()}:latest"):
                    # Older versions do not report it.
                    return int(loaded.get("context_length", _OLLAMA_CONTEXT))
        return None

    async def close(self) -> None:
        await self._sdk.close()

    async def _send(self, request: Mapping[str, Any]) -> ModelAnswer:
        try:
            body = await self._sdk.post(
                "/chat/completions", cast_to=bytes, body=request, options=self._options
            )
        except ResponseTooLargeError as error:
            raise EndpointError(ErrorKind.BROKEN, str(error)) from None
        except openai.APIStatusError as error:
            retry_after = error.response.headers.get("Retry-After")
            raise errors.from_status(error.status_code, error.body, retry_after) from None
        except openai.APIConnectionError as error:
            cause = type(error.__cause__ or error).__name__
            raise EndpointError(ErrorKind.TRANSIENT, f"no connection ({cause})") from None
        return read_answer(body)
