"""The `telegram.Bot`, on an HTTP layer that keeps statuses apart and survives odd answers."""

import json
import logging
import ssl
from http import HTTPStatus
from typing import Any

import httpx
from telegram import Bot, Update
from telegram.error import TelegramError
from telegram.request import HTTPXRequest

from bot.channels.telegram.timings import Timings
from bot.settings import TelegramSettings

log = logging.getLogger(__name__)

_TOLD_APART_BY_THE_LIBRARY = frozenset({400, 401, 403, 404, 409})


class StatusError(TelegramError):
    """An HTTP status that the library would report as a mere `NetworkError`, or a 429.

    The library's own `RetryAfter` cannot be raised without a deprecation warning.
    """

    def __init__(self, status: int, retry_after: float | None) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status
        self.retry_after = retry_after


def make_bot(settings: TelegramSettings, timings: Timings) -> Bot:
    # Loading the certificates is the slowest part of the start, so both clients share them.
    tls = httpx.create_ssl_context()
    return Bot(
        settings.token.get_secret_value(),
        base_url=f"{settings.base_url}/bot",
        request=_Request(timings, tls),
        get_updates_request=_PollRequest(timings, tls),
    )


class _Request(HTTPXRequest):
    def __init__(self, timings: Timings, tls: ssl.SSLContext) -> None:
        # Connecting gives up before the request's deadline: only so is it known that nothing left.
        super().__init__(
            pool_timeout=timings.request / 3,
            connect_timeout=timings.request / 2,
            write_timeout=timings.request,
            read_timeout=timings.request,
            httpx_kwargs={"verify": tls},
        )

    async def do_request(self, *args: Any, **kwargs: Any) -> tuple[int, bytes]:
        status, payload = await super().do_request(*args, **kwargs)
        if status != HTTPStatus.OK and status not in _TOLD_APART_BY_THE_LIBRARY:
            raise StatusError(status, _retry_after(payload))
        if status == HTTPStatus.OK and "result" not in _json_object(payload):
            raise TelegramError("the answer is not the Bot API's")
        return status, payload

    @staticmethod
    def parse_json_payload(payload: bytes) -> dict[str, Any]:
        # The library would log a cut-off payload, with the messages in it.
        return _json_object(payload)


class _PollRequest(_Request):
    @staticmethod
    def parse_json_payload(payload: bytes) -> dict[str, Any]:
        # The library would fail the whole batch for one update, at every poll, and log it all.
        answer = _json_object(payload)
        if "result" in answer:
            answer["result"] = [_readable(u) for u in answer["result"] if _is_numbered(u)]
        return answer


def _is_numbered(update: object) -> bool:
    return isinstance(update, dict) and isinstance(update.get("update_id"), int)


def _readable(update: dict[str, Any]) -> dict[str, Any]:
    """The update, or only its number, so that it is confirmed with the others."""
    try:
        Update.de_json(update)
    except Exception as error:
        log.warning("Skipped unreadable update %d (%s)", update["update_id"], type(error).__name__)
        return {"update_id": update["update_id"]}
    return update


def _json_object(payload: bytes) -> dict[str, Any]:
    try:
        value = json.loads(payload.decode(errors="replace"))
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _retry_after(payload: bytes) -> float | None:
    match _json_object(payload):
        case {"parameters": {"retry_after": int(seconds)}}:
            return seconds
    return None
