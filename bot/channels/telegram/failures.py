"""What a failed request means: for the operator, for the next attempt and for the outbox."""

import asyncio
import logging
from http import HTTPStatus

import httpx
from telegram.error import (
    BadRequest,
    ChatMigrated,
    Conflict,
    Forbidden,
    InvalidToken,
    TelegramError,
    TimedOut,
)

from bot.channels.base import ChatMovedError, RetryLaterError, UndeliverableError
from bot.channels.telegram.ids import id_of
from bot.channels.telegram.timings import Timings
from bot.channels.telegram.transport import StatusError

log = logging.getLogger(__name__)

REQUEST_FAILURES = (TelegramError, TimeoutError)

_NEVER_LEFT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


def describe(error: Exception, token: str) -> str:
    """The cause in one line that is safe to log."""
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
    """The cause in a few fixed words, for whoever can reach the health port."""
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


def send_failure(error: Exception, token: str) -> Exception:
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
    return RetryLaterError(cause, uncertain=not isinstance(error.__cause__, _NEVER_LEFT))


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
