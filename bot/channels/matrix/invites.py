"""Answering invites, beside the sync: joining a room on another server can take minutes."""

import asyncio
import contextlib
import logging
from collections.abc import Callable

from bot.channels.base import Intake
from bot.channels.matrix.client import Client
from bot.channels.matrix.events import PREFIX, Event, Json, object_at, objects_at
from bot.channels.matrix.failures import HomeserverError, RefusedError, growing_pauses
from bot.channels.matrix.progress import INVITED, Progress
from bot.channels.matrix.timing import Timing

log = logging.getLogger(__name__)


def inviter_of(room: str, invite: Json, user: str) -> str | None:
    """The invite comes with other members' events. The homeserver puts the real one last."""
    sources = objects_at(object_at(invite, "invite_state"), "events")
    events = (Event(room, source) for source in reversed(sources))
    return next((event.sender for event in events if event.membership_of(user) == "invite"), None)


class Invites:
    def __init__(
        self, client: Client, progress: Progress, intake: Intake, refusal: Callable[[str], str]
    ) -> None:
        self._client = client
        self._progress = progress
        self._intake = intake
        self._refusal = refusal

    async def answer_all(self, arrived: asyncio.Event, timing: Timing) -> None:
        """Until cancelled. `arrived` is set whenever a new one has been committed."""
        pauses = growing_pauses(timing.first_pause, timing.longest_pause)
        while True:
            arrived.clear()
            for room, inviter in self._progress.under(INVITED).items():
                try:
                    await self._answer(room, PREFIX + inviter)
                    # Somebody else may have invited the bot to the same room meanwhile.
                    if self._progress.get(INVITED + room) == inviter:
                        await self._progress.commit([], {INVITED + room: None})
                except HomeserverError as error:
                    log.warning("Will answer the invite to %s later (%s)", room, error)
                except Exception:
                    log.exception("Will answer the invite to %s later", room)
            if self._progress.under(INVITED):
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(next(pauses)):
                        await arrived.wait()
            else:
                pauses = growing_pauses(timing.first_pause, timing.longest_pause)
                await arrived.wait()

    async def _answer(self, room: str, inviter: str) -> None:
        try:
            if self._intake.allows(inviter, PREFIX + room):
                await self._client.request("POST", "join", room, body={})
                log.info("Joined %s, invited by %s", PREFIX + room, inviter)
            else:
                reason = {"reason": self._refusal(inviter)}
                await self._client.request("POST", "rooms", room, "leave", body=reason)
                log.info("Rejected the invite to %s: %s is not allowed", PREFIX + room, inviter)
        except RefusedError as error:
            log.warning("Gave up on the invite to %s (%s)", room, error)
