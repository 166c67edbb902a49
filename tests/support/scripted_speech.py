"""A scripted speech endpoint on loopback."""

import asyncio
import contextlib
from collections import deque
from pathlib import Path

from aiohttp import web

TONE = Path(__file__).with_name("tone.ogg").read_bytes()
"""1.5 seconds at 440 Hz, as libopus and FFmpeg write Ogg/Opus."""


class ScriptedSpeech:
    """Answers with `answers`, and then with `TONE`, while `open` is set."""

    def __init__(self):
        self.url = ""
        self.requests = []
        self.keys = set()
        self.answers = deque()
        self.open = asyncio.Event()
        self.open.set()

    async def speak(self, request):
        self.requests.append(await request.json())
        self.keys.add(request.headers.get("Authorization"))
        await self.open.wait()
        return self.answers.popleft() if self.answers else web.Response(body=TONE)


@contextlib.asynccontextmanager
async def scripted_speech():
    speech, app = ScriptedSpeech(), web.Application()
    app.router.add_post("/v1/audio/speech", speech.speak)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    speech.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    try:
        yield speech
    finally:
        await runner.cleanup()
