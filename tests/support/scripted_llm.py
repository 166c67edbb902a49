"""A scripted OpenAI-compatible endpoint on loopback. It says what a test queued, in order.

    async with ScriptedLlm() as llm:
        llm.fail(503)
        llm.answer({"skill": "notes.search"})
        ...  # point the bot at llm.base_url, then look at llm.requests

With nothing queued, it answers with `llm.default`, which at first is prose without JSON. That
may be a function of the request. `llm.provider` makes it as strict as a real service: see
`providers.py`.
"""

import asyncio
import contextlib
import copy
import itertools
import json
from collections import deque
from dataclasses import dataclass

from aiohttp import web

from tests.support.providers import Provider


@dataclass(frozen=True)
class Request:
    body: dict
    headers: dict
    """By lower-case name."""

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.body["messages"])

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", ())]


class ScriptedLlm:
    def __init__(self):
        self.base_url = None
        self.requests = []
        self.default = "I have no idea."
        self.provider = Provider()
        self.loaded = None
        """What Ollama lists at /api/ps."""
        self.hanging = asyncio.Event()
        """Set once a request has run into `hang`."""
        self._script = deque()
        self._ids = itertools.count(1)
        self._closing = asyncio.Event()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/v1/chat/completions", self._handle)
        app.router.add_get("/api/ps", self._list_loaded)
        self._runner = web.AppRunner(app, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.base_url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        self._closing.set()
        await self._runner.cleanup()

    def answer(self, content, *, finish_reason="stop", times=1):
        """A dict is sent as JSON text, anything else as it is. Uses 100 + 10 tokens."""
        self.respond(_completion(content, finish_reason), times=times)

    def call(self, tool, /, **args):
        self.calls((tool, args))

    def calls(self, *calls, content=None, finish_reason="tool_calls", ids=True):
        """One answer with these calls, each a name and its arguments: a dict, or raw text."""
        body = _completion(content, finish_reason)
        body["choices"][0]["message"]["tool_calls"] = [
            ({"id": f"call_{next(self._ids)}"} if ids else {})
            | {"type": "function", "function": {"name": name, "arguments": _text(args)}}
            for name, args in calls
        ]
        self.respond(body)

    def fail(self, status, message="Scripted fault", *, headers=None, times=1, **fields):
        """An error as OpenAI words it; `fields` are such as `code` and `param`."""
        body = {"error": {"message": message, **fields}}
        self.respond(body, status=status, headers=headers, times=times)

    def respond(self, body, *, status=200, headers=None, times=1):
        """Any body: a string as HTML, anything else as JSON."""

        async def step(_):
            if isinstance(body, str):
                return web.Response(
                    text=body, content_type="text/html", status=status, headers=headers
                )
            return self._json(body, status=status, headers=headers)

        self._script.extend([step] * times)

    def flood(self, *, status=200, compressed=False, headers=None):
        """A body that goes on until the client hangs up."""

        async def step(request):
            response = web.StreamResponse(status=status, headers=headers)
            if compressed:
                response.enable_compression(web.ContentCoding.gzip)
            await response.prepare(request)
            with contextlib.suppress(ConnectionError):
                while not self._closing.is_set():
                    await response.write(b" " * 2**20)
                    await asyncio.sleep(0)
            return response

        self._script.append(step)

    def hang(self, *, times=1):
        """No response for as long as the endpoint runs."""

        async def step(_):
            self.hanging.set()
            await self._closing.wait()
            return web.Response(status=503)

        self._script.extend([step] * times)

    def disconnect(self, *, times=1):
        async def step(request):
            request.transport.close()
            return web.Response()

        self._script.extend([step] * times)

    async def _handle(self, request):
        headers = {name.lower(): value for name, value in request.headers.items()}
        self.requests.append(Request(await request.json(), headers))
        if error := self.provider.refusal(self.requests[-1].body):
            return web.json_response(error, status=400)
        if self._script:
            return await self._script.popleft()(request)
        default = self.default(self.requests[-1]) if callable(self.default) else self.default
        return self._json(_completion(default, "stop"))

    async def _list_loaded(self, _):
        return web.json_response({"models": self.loaded}, status=200 if self.loaded else 404)

    def _json(self, body, **options):
        if isinstance(body, dict) and body.get("id") == "scripted":
            body = copy.deepcopy(body)
            self.provider.amend(body["choices"][0], self.requests[-1].body)
        response = web.json_response(body, **options)
        response.enable_compression()
        return response


def _text(content):
    return json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else content


def _completion(content, finish_reason):
    message = {"role": "assistant", "content": _text(content)}
    return {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }
