"""Follows a reply that has been sent with a voice message that reads it out.

This bypasses the outbox, so that no text ever waits for speech. A failure or a restart costs only
the voice message.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_exponential

from bot.assistant.services import Services
from bot.channels.base import Channel, RetryLaterError, UndeliverableError
from bot.channels.media import Media
from bot.delivery import outbox
from bot.delivery.outbox import OutboxEntry
from skills.core.message import channel_of
from skills.language.reply import Reply, Text

if TYPE_CHECKING:
    from bot.speech.synthesis import SpeechEndpoint

log = logging.getLogger(__name__)

MOST_CHARACTERS = 1000
MOST_IN_A_CHAT, MOST_WAITING = 3, 20
_ATTEMPTS = 4


def opening(text: str) -> str:
    """Return as much of a reply's text as is read out."""
    reply = Reply(Text.of(text[: MOST_CHARACTERS + 1]))
    return reply.split(lambda part: len(part.plain) <= MOST_CHARACTERS)[0].text.plain


class Speaker:
    """Speaks in the background, in order within a chat."""

    def __init__(self, services: Services, channels: Mapping[str, Channel]) -> None:
        self._database = services.database
        self._settings = services.settings.speech
        self._channels = channels
        self._endpoint: SpeechEndpoint | None = None
        self._tasks: defaultdict[str, list[asyncio.Task[None]]] = defaultdict(list)

    def follow(self, sent: OutboxEntry) -> None:
        if not (sent.outgoing.spoken and self._settings.reply_url):
            return
        chat, tasks = sent.outgoing.chat, self._tasks[sent.outgoing.chat]
        if len(tasks) >= MOST_IN_A_CHAT or sum(map(len, self._tasks.values())) >= MOST_WAITING:
            log.warning("A reply to %s is not spoken: too many are waiting", chat)
            return
        tasks.append(asyncio.create_task(self._speak_after(tasks[-1:], sent)))
        tasks[-1].add_done_callback(tasks.remove)

    async def close(self) -> None:
        tasks = [task for of_chat in self._tasks.values() for task in of_chat]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._endpoint:
            await self._endpoint.aclose()

    async def _speak_after(self, earlier: list[asyncio.Task[None]], sent: OutboxEntry) -> None:
        # Imported here, so that a bot that never speaks does not load the HTTP client.
        from bot.speech.synthesis import SpeechEndpoint, SynthesisError

        if earlier:
            await asyncio.wait(earlier)
        try:
            self._endpoint = self._endpoint or SpeechEndpoint(self._settings)
            voice = Media.of(await self._endpoint.speak(sent.outgoing.spoken))
            if not voice.is_voice:
                raise SynthesisError("the answer is not Ogg/Opus")
            await self._send(sent, voice)
        except (SynthesisError, RetryLaterError, UndeliverableError) as error:
            log.warning("A reply to %s is not spoken: %s", sent.outgoing.chat, error)
        except Exception:
            log.exception("A reply to %s is not spoken", sent.outgoing.chat)

    async def _send(self, sent: OutboxEntry, voice: Media) -> None:
        text = sent.outgoing
        reply = Reply(Text(), question=text.reply.question)
        outgoing = replace(text, key=f"{text.key}.voice", reply=reply, media=voice)
        retrying = AsyncRetrying(
            retry=retry_if_exception(lambda e: isinstance(e, RetryLaterError) and not e.uncertain),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=wait_exponential(),
            reraise=True,
        )
        message_id: str = await retrying(self._channels[channel_of(text.chat)].send, outgoing)
        # A reply to the voice message then means the same as one to the text.
        async with self._database.transaction() as writer:
            await outbox.record_sent(writer, outgoing, message_id, sent.request)
