"""The action that makes an HTTP call: once, to one host, within limits of time and size."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from http import HTTPStatus

import aiohttp
from yarl import URL

from skills.core.call import Call
from skills.external.action import Action, FailedError, Values
from skills.external.dates import spell_date
from skills.external.declaration import in_language
from skills.external.http_reply import reply_from
from skills.external.http_request import HttpEndpoint, HttpRequest, Secrets
from skills.external.parameters import Parameter
from skills.language.reply import Text

MOST_BYTES = 1_000_000


@dataclass(kw_only=True)
class HttpCall(Action):
    """An action that sends one HTTP request and builds the reply from its response."""

    endpoint: HttpEndpoint
    secrets: Secrets
    reply: Mapping[str, str]
    seconds: float
    parameters: Sequence[Parameter] = ()

    def __post_init__(self) -> None:
        """Raise `ValueError` if an environment variable is missing or unusable."""
        self.secrets.require(self.endpoint.templates)
        try:
            self.check({parameter.name: "x" for parameter in self.parameters})
        except FailedError:
            raise ValueError("a variable holds a line break or a path with '..'") from None
        except ValueError as error:
            raise ValueError(f"with its variables filled in, the url {error}") from None

    def check(self, values: Values) -> None:
        self.endpoint.request(values, self.secrets)

    async def perform(self, values: Values, call: Call) -> Text:
        request = self.endpoint.request(values, self.secrets)
        try:
            async with asyncio.timeout(self.seconds):
                body = await _send(request)
        except TimeoutError:
            raise FailedError("timeout", may_have_acted=True) from None
        except (aiohttp.ClientError, ValueError) as error:
            raise _connection_failure(error) from None
        default = "{response}" if request.method == "GET" else ""
        template = in_language(self.reply, call.language.code, default)
        days = {
            p.name: spell_date(values[p.name], call.language) for p in self.parameters if p.is_date
        }
        return reply_from(template, body, replace(call, args={**call.args, **days}), self.secrets)


async def _send(request: HttpRequest) -> str:
    url = URL(str(URL(request.origin)).rstrip("/") + request.target, encoded=True)
    # Each call has its own session, so that no cookie or stale connection carries over.
    async with (
        aiohttp.ClientSession(middlewares=[_only_once]) as session,
        session.request(
            request.method, url, headers=request.headers, data=request.body, allow_redirects=False
        ) as response,
    ):
        _check_status(response.status)
        body = bytearray()
        async for chunk in response.content.iter_chunked(2**16):
            body += chunk
            if len(body) > MOST_BYTES:
                raise FailedError("too_large")
        try:
            return body.decode(response.charset or "utf-8", "replace").removeprefix("\ufeff")
        except LookupError:
            return body.decode(errors="replace")


async def _only_once(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """Middleware that keeps aiohttp from repeating a GET, PUT or DELETE on a broken connection."""
    try:
        return await send(request)
    except aiohttp.ClientError as error:
        raise _connection_failure(error) from None


def _connection_failure(error: Exception) -> FailedError:
    # Only the type is logged, since the message quotes the address.
    detail = type(error).__name__
    if isinstance(error, aiohttp.ClientConnectorError | aiohttp.InvalidURL):
        return FailedError("unreachable", detail=detail)
    return FailedError("broke_off", may_have_acted=True, detail=detail)


def _check_status(status: int) -> None:
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        reason = "denied"
    elif status >= HTTPStatus.BAD_REQUEST:
        reason = "status"
    elif status >= HTTPStatus.MULTIPLE_CHOICES:
        reason = "redirect"
    else:
        return
    unknown = reason == "redirect" or status >= HTTPStatus.INTERNAL_SERVER_ERROR
    raise FailedError(reason, may_have_acted=unknown, detail=f"HTTP {status}", status=status)
