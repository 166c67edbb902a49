"""One request through the OpenAI SDK, without its retries, time limits and environment."""

from collections.abc import Mapping
from typing import Any

import openai

from bot.llm import faults
from bot.llm.answers import Answer, read_answer
from bot.llm.faults import EndpointError, Kind
from bot.settings import LlmSettings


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
    def __init__(self, settings: LlmSettings) -> None:
        key = settings.api_key.get_secret_value() if settings.api_key else None
        self._model = settings.model
        self._authorization: str | openai.Omit = f"Bearer {key}" if key else openai.omit
        # Given no keys, the SDK would take them from the environment.
        self._sdk = _Sdk(
            base_url=settings.base_url,
            api_key=key or "unused",
            admin_api_key="",
            max_retries=0,
            timeout=None,
        )

    async def ask(self, request: Mapping[str, Any]) -> Answer:
        """Raises `EndpointError`. The caller sets the deadline."""
        try:
            body = await self._sdk.post(
                "/chat/completions",
                cast_to=bytes,
                body={"model": self._model, **request},
                options={"headers": {"Authorization": self._authorization}},
            )
        except openai.APIStatusError as error:
            retry_after = error.response.headers.get("Retry-After")
            raise faults.from_status(error.status_code, error.body, retry_after) from None
        except openai.APIConnectionError as error:
            cause = type(error.__cause__ or error).__name__
            raise EndpointError(Kind.TRANSIENT, f"no connection ({cause})") from None
        return read_answer(body)

    async def close(self) -> None:
        await self._sdk.close()
