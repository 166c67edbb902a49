"""The Matrix client, with its errors, its timing and the filter on what nio gets to parse.

nio needs to know who is in which room, which rooms are encrypted, and the keys. It raises on some
malformed events and overlooks others, such as a member who leaves with an odd display name. So it
gets just those facts, in a known shape, and the channel reads the timelines itself.
"""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import aiohttp
import nio
from nio.store import SqliteStore

from bot.channels.base import read_capped
from bot.channels.matrix.events import Json, object_at, objects_at, text_at
from bot.errors import SetupError

log = logging.getLogger(__name__)

REQUEST_SECONDS = 60
UPLOAD_SECONDS = 300
_PASSED_ON = ("next_batch", "device_lists", "device_one_time_keys_count")


@dataclass(frozen=True, slots=True, kw_only=True)
class Timing:
    """How long the channel waits, in seconds."""

    poll: float = 30
    """How long one sync waits for new events."""
    first_pause: float = 1
    """The pause after a first failure. It doubles with each further one."""
    longest_pause: float = 60
    signing: float = 10
    """The limit for one attempt to cross-sign the device. Start-up waits for the first."""
    key_patience: float = 30
    """How long an event waits for its key before its sender is told."""


def growing_pauses(first: float, longest: float) -> Iterator[float]:
    pause = first
    while True:
        yield pause
        pause = min(2 * pause, longest)


class HomeserverError(Exception):
    """A failed request.

    Its message has a status and error code, never a secret or a user's text.
    """


class OutageError(HomeserverError):
    """A temporary failure: the same request may succeed later."""

    def __init__(self, cause: str, *, after: float | None = None) -> None:
        super().__init__(cause)
        self.after = after


class RefusedError(HomeserverError):
    """A permanent failure: the same request will never succeed."""

    def __init__(self, status: int, code: str) -> None:
        super().__init__(f"HTTP {status} {code}".strip())
        self.status = status


class PasswordNeededError(RefusedError):
    """The request must be repeated with authentication that includes `session`."""

    def __init__(self, code: str, session: str) -> None:
        super().__init__(HTTPStatus.UNAUTHORIZED, code)
        self.session = {"session": session} if session else {}


class LoggedOutError(HomeserverError):
    """The access token is no longer valid. After a soft logout, its device still exists."""

    def __init__(self, code: str, *, soft: bool) -> None:
        super().__init__(f"HTTP 401 {code}")
        self.soft = soft


def in_brief(error: Exception) -> str:
    """Return the cause in a few words that are safe to show on the health port."""
    match error:
        case LoggedOutError():
            return "refused the token"
        case SetupError():
            return "cannot log in"
        case HomeserverError():
            return str(error)
    return "cannot store messages"


class Client(nio.AsyncClient):  # type: ignore[misc]
    """A nio client that raises its errors. nio itself returns them, or retries without end."""

    def __init__(self, homeserver: str) -> None:
        super().__init__(homeserver)
        # nio logs the whole of an event that it dislikes, and peewee the keys that it stores.
        logging.getLogger("nio").setLevel(logging.CRITICAL)
        logging.getLogger("peewee").setLevel(logging.INFO)

    async def adopt(self, token: str) -> None:
        """Act as the user and the device that the token belongs to."""
        self.access_token = token
        owner = await self.request("GET", "account", "whoami")
        self.user_id = text_at(owner, "user_id")
        self.device_id = text_at(owner, "device_id")

    def open_key_store(self, path: Path) -> None:
        path.touch(mode=0o600)
        self.store_path = str(path.parent)
        self.config = nio.AsyncClientConfig(store=SqliteStore, store_name=path.name)
        self.load_store()

    async def request(
        self, method: str, *path: str, query: dict[str, str] | None = None, body: Json | None = None
    ) -> Json:
        """Call the client-server API and return the JSON answer, which nio does not parse."""
        address = "/_matrix/client/v3/" + "/".join(quote(part, safe="") for part in path)
        if query:
            address += "?" + urlencode(query)
        data = None if body is None else json.dumps(body)
        headers = self._headers("application/json")
        return await body_of(await self.send(method, address, data, headers))

    async def store_media(self, content: bytes, media_type: str) -> str:
        """Upload the content and return its `mxc://` address."""
        path, headers = "/_matrix/media/v3/upload", self._headers(media_type)
        response = await self.send("POST", path, BytesIO(content), headers, timeout=UPLOAD_SECONDS)
        if address := text_at(await body_of(response), "content_uri"):
            return address
        raise _not_matrix(response)

    async def load_media(self, server: str, media_id: str, most_bytes: int) -> bytes:
        """Download an upload. Raises `FileTooLargeError` as soon as it passes `most_bytes`."""
        path = f"/_matrix/client/v1/media/download/{quote(server)}/{quote(media_id)}"
        headers = self._headers("application/json") | {"Accept-Encoding": "identity"}
        limit = aiohttp.ClientTimeout(total=UPLOAD_SECONDS, sock_read=REQUEST_SECONDS)
        with _as_outage():
            async with await super().send("GET", path, None, headers, None, limit) as response:
                if response.status != HTTPStatus.OK:
                    raise await _failure_of(response)
                return await read_capped(response.content.iter_any(), most_bytes)

    def _headers(self, media_type: str) -> dict[str, str]:
        login = {"Authorization": f"Bearer {self.access_token}"} if self.access_token else {}
        return {"Content-Type": media_type} | login

    async def send(
        self,
        method: str,
        path: str,
        data: str | BytesIO | None = None,
        headers: dict[str, str] | None = None,
        trace_context: object = None,
        timeout: float | None = None,  # noqa: ASYNC109
    ) -> aiohttp.ClientResponse:
        """Send any request, nio's own too, with a time limit. nio sets none for some of them."""
        limit = aiohttp.ClientTimeout(total=timeout or REQUEST_SECONDS)
        with _as_outage():
            response: aiohttp.ClientResponse = await super().send(
                method, path, data, headers, trace_context, limit
            )
            await response.read()
        if response.status != HTTPStatus.OK:
            raise await _failure_of(response)
        return response

    async def parse_body(self, transport_response: aiohttp.ClientResponse) -> Json:
        body = await body_of(transport_response)
        return screen_sync(body) if transport_response.url.path.endswith("/v3/sync") else body

    def _handle_decrypt_to_device(self, to_device_event: object) -> Any:
        # Anybody can send one, and an error here would fail the same sync again and again.
        try:
            return super()._handle_decrypt_to_device(to_device_event)
        except (AttributeError, LookupError, TypeError, ValueError, nio.EncryptionError) as error:
            log.warning("Skipped a malformed key message (%s)", type(error).__name__)
            return None

    async def close(self) -> None:
        await super().close()
        if self.store:
            self.store.database.close()

    aclose = close


@contextmanager
def _as_outage() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise OutageError("no answer in time") from None
    except (aiohttp.ClientError, OSError) as error:
        raise OutageError(f"out of reach, {type(error).__name__}") from None


async def body_of(response: aiohttp.ClientResponse) -> Json:
    try:
        body = await response.json(content_type=None)
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise _not_matrix(response)
    return body


def _not_matrix(response: aiohttp.ClientResponse) -> OutageError:
    # A proxy in front of a stopped homeserver answers with any status, 404 included.
    return OutageError(f"HTTP {response.status}, and not from a Matrix homeserver")


async def _failure_of(response: aiohttp.ClientResponse) -> HomeserverError:
    try:
        body = object_at(await response.json(content_type=None))
    except ValueError:
        body = {}
    status, code = response.status, text_at(body, "errcode")
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return OutageError("HTTP 429, too many requests", after=_retry_after(response, body))
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.REQUEST_TIMEOUT:
        return OutageError(f"HTTP {status}")
    if status == HTTPStatus.UNAUTHORIZED and "flows" in body:
        return PasswordNeededError(code, text_at(body, "session"))
    if not code and status != HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        return _not_matrix(response)
    if status == HTTPStatus.UNAUTHORIZED:
        return LoggedOutError(code, soft=body.get("soft_logout") is True)
    return RefusedError(status, code)


def _retry_after(response: aiohttp.ClientResponse, body: Json) -> float:
    if isinstance(milliseconds := body.get("retry_after_ms"), int):
        return max(milliseconds, 0) / 1000
    seconds = response.headers.get("Retry-After", "")
    return float(seconds) if seconds.isdecimal() else 5.0


def screen_sync(body: Json) -> Json:
    """Reduce a sync response to what nio needs: members, encryption and key messages."""
    joined = object_at(body, "rooms", "join")
    to_device = objects_at(object_at(body, "to_device"), "events")
    return {key: body[key] for key in _PASSED_ON if key in body} | {
        "rooms": {
            "join": {room: {"state": {"events": _state_events(joined[room])}} for room in joined}
        },
        "to_device": {"events": list(filter(_is_olm_message, to_device))},
    }


def _state_events(room: Json) -> list[Json]:
    return [
        {
            "type": event["type"],
            "state_key": event["state_key"],
            "event_id": text_at(event, "event_id"),
            "sender": text_at(event, "sender"),
            "origin_server_ts": 0,
            "content": content,
        }
        for section in ("state", "timeline")
        for event in objects_at(object_at(room, section), "events")
        if (content := _state_content(event))
    ]


def _state_content(event: Json) -> Json | None:
    kind, key, content = event.get("type"), event.get("state_key"), object_at(event, "content")
    if kind == "m.room.encryption" and key == "":
        return {"algorithm": "m.megolm.v1.aes-sha2"}
    if kind == "m.room.member" and isinstance(key, str):
        membership = text_at(content, "membership")
        return {
            "membership": membership if membership in ("invite", "join") else "leave",
            "displayname": text_at(content, "displayname") or None,
        }
    return None


def _is_olm_message(event: Json) -> bool:
    content = object_at(event, "content")
    return (
        event.get("type") == "m.room.encrypted"
        and content.get("algorithm") == "m.olm.v1.curve25519-aes-sha2"
        and bool(text_at(content, "sender_key") and object_at(content, "ciphertext"))
    )
