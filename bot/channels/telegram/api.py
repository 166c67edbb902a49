"""Access to the Bot API: the HTTP layer, error handling, timings, and chat and message ids.

The HTTP layer tells statuses apart that the library does not, and survives malformed answers.
"""

import asyncio
import json
import logging
import re
import ssl
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from typing import Any

import httpx
from telegram import Bot, Update
from telegram.error import (
    BadRequest,
    ChatMigrated,
    Conflict,
    Forbidden,
    InvalidToken,
    TelegramError,
    TimedOut,
)
from telegram.request import HTTPXRequest

from bot.channels.base import ChatMovedError, RetryLaterError, UndeliverableError
from bot.config.schema import TelegramSettings

log = logging.getLogger(__name__)

NAME = "telegram"
REQUEST_FAILURES = (TelegramError, TimeoutError)
_TOLD_APART_BY_THE_LIBRARY = frozenset({400, 401, 403, 404, 409})
_TOPIC_GONE = re.compile("thread not found|topic_(closed|deleted|id_invalid)", re.IGNORECASE)
_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


@dataclass(frozen=True, slots=True, kw_only=True)
class Timings:
    """How long the channel waits, in seconds."""

    poll: int = 25
    """How long Telegram holds a poll open when it has nothing to hand over."""
    request: float = 15
    """The limit for one request from start to end. A poll gets it on top of `poll`."""
    upload: float = 120
    """The limit for a request that carries or fetches a file."""
    first_pause: float = 0.5
    longest_pause: float = 30

    def pause_after(self, failures: int) -> float:
        return min(self.first_pause * 2.0 ** min(failures - 1, 32), self.longest_pause)


class StatusError(TelegramError):
    """An HTTP status that the library would report as a mere `NetworkError`, or a 429.

    The library's own `RetryAfter` cannot be raised without a deprecation warning.
    """

    def __init__(self, status: int, retry_after: float | None) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status
        self.retry_after = retry_after


@cache
def tls_context() -> ssl.SSLContext:
    # Loading the certificates is the slowest part of the start, so all clients share them.
    return httpx.create_ssl_context()


def make_bot(settings: TelegramSettings, timings: Timings) -> Bot:
    return Bot(
        settings.token.get_secret_value(),
        base_url=f"{settings.base_url}/bot",
        base_file_url=f"{settings.base_url}/file/bot",
        request=_Request(timings),
        get_updates_request=_PollRequest(timings),
    )


class _Request(HTTPXRequest):
    def __init__(self, timings: Timings) -> None:
        # Connecting times out before the request does, which shows that nothing was sent.
        super().__init__(
            pool_timeout=timings.request / 3,
            connect_timeout=timings.request / 2,
            write_timeout=timings.request,
            read_timeout=timings.request,
            httpx_kwargs={"verify": tls_context()},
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
    """Return the update, or only its id if it cannot be parsed, so that it is still confirmed."""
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


def describe(error: Exception, token: str) -> str:
    """Return the cause in one line that is safe to log."""
    match error:
        case InvalidToken():
            return (
                "Telegram refused the token; copy it from @BotFather into telegram.token "
                "(and check telegram.base_url, if that is set)"
            )
        case Conflict() if "webhook" in error.message:
            return "a webhook is set for this bot; remove it with the Bot API's deleteWebhook"
        case Conflict():
            return "another program is polling with the same token; stop one of the two"
        case TimedOut() | TimeoutError():
            return "no answer in time"
        case TelegramError():
            return error.message.replace(token, "<token>")
    return f"{type(error).__name__}: {error}".replace(token, "<token>")


def in_brief(error: Exception) -> str:
    """Return the cause in a few fixed words that are safe to show on the health port."""
    match error:
        case InvalidToken():
            return "refused the token"
        case Conflict():
            return "another poller or a webhook"
        case TimedOut() | TimeoutError():
            return "no answer in time"
        case StatusError():
            return f"HTTP {error.status}"
        case TelegramError():
            return "out of reach"
    return "cannot store messages"


def is_topic_gone(error: Exception) -> bool:
    """Whether a send failed because its forum topic is deleted or closed."""
    return isinstance(error, BadRequest) and bool(_TOPIC_GONE.search(error.message))


def send_failure(error: Exception, token: str) -> Exception:
    """Return the error that `Channel.send` raises for a failed request."""
    cause = describe(error, token)
    match error:
        case ChatMigrated():
            return ChatMovedError(id_of(error.new_chat_id))
        case BadRequest() | Forbidden() | StatusError(status=HTTPStatus.REQUEST_ENTITY_TOO_LARGE):
            return UndeliverableError(cause)
        case StatusError():
            uncertain = error.status == HTTPStatus.GATEWAY_TIMEOUT
            return RetryLaterError(cause, after=error.retry_after, uncertain=uncertain)
        case InvalidToken() | Conflict():
            # The operator can mend these, and the reply should still be there then.
            return RetryLaterError(cause)
    return RetryLaterError(cause, uncertain=not isinstance(error.__cause__, _NOT_SENT))


class Backoff:
    """Logs the failures of one activity, and pauses longer with each in a row."""

    def __init__(self, activity: str, timings: Timings, token: str) -> None:
        self._activity = activity
        self._timings = timings
        self._token = token
        self._failures = 0

    async def pause(self, error: Exception) -> None:
        self._failures += 1
        asked = error.retry_after if isinstance(error, StatusError) else None
        seconds = asked or self._timings.pause_after(self._failures)
        cause = describe(error, self._token)
        log.warning("%s failed, next attempt in %g s: %s", self._activity, seconds, cause)
        await asyncio.sleep(seconds)

    def succeeded(self) -> None:
        if self._failures:
            log.info("%s works again", self._activity)
        self._failures = 0


def id_of(user_or_chat: int) -> str:
    return f"{NAME}:{user_or_chat}"


def number_of(chat: str) -> int:
    return int(chat.removeprefix(f"{NAME}:"))


def message_id(bot: int, chat: int, message: int) -> str:
    """Return an id for a message that is unique across bots and chats.

    Telegram numbers messages anew for another bot, and in a group that became a supergroup. By
    their bare numbers, the inbox would then drop new messages as already known.
    """
    return f"{bot}/{chat}/{message}"


def press_id(pressed_message: str, query: str) -> str:
    return f"{pressed_message}/{query}"


def album_id(bot: int, chat: int, album: str) -> str:
    """Return the id that an album's messages share. It uses the number 0, which no message has."""
    return f"{message_id(bot, chat, 0)}/{album}"


def message_number(message_or_press: str, bot: int, chat: int) -> int | None:
    """Return the message's number in Telegram, or None if this bot has no such message here."""
    parts = message_or_press.split("/")
    if parts[:2] != [str(bot), str(chat)]:
        return None
    return int(parts[2]) or None
