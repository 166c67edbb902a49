"""One sync at a time. Its token is committed with its messages, so a crash loses none."""

import asyncio
import logging
import math

import nio

from bot.channels.matrix.client import Client, body_of
from bot.channels.matrix.encryption import Encryption
from bot.channels.matrix.events import Event, Json, object_at
from bot.channels.matrix.failures import HomeserverError, OutageError, RefusedError
from bot.channels.matrix.history import History
from bot.channels.matrix.incoming import Reader
from bot.channels.matrix.invites import inviter_of
from bot.channels.matrix.progress import INVITED, JOINED, SINCE, Changes, Progress
from bot.channels.matrix.sealed import SealedEvents
from bot.channels.matrix.timing import Timing
from skills.core.message import Message

log = logging.getLogger(__name__)

# While syncs succeed, one event that the homeserver fails on must not hold up all rooms for good.
MOST_TRIES_FOR_HISTORY = 8

_NOTHING = {"not_types": ["*"]}
_FILTER = {
    "presence": _NOTHING,
    "account_data": _NOTHING,
    "room": {"ephemeral": _NOTHING, "account_data": _NOTHING},
}


class Syncer:
    def __init__(
        self, client: Client, encryption: Encryption, progress: Progress, timing: Timing
    ) -> None:
        self._client = client
        self._encryption = encryption
        self._progress = progress
        self._poll = timing.poll
        self._sealed = SealedEvents(progress, timing.key_patience)
        self._knows_rooms = False
        self._in_touch = False
        self._tries = 0
        self.invited = asyncio.Event()
        self.own_keys_changed = asyncio.Event()

    async def sync(self) -> None:
        since = self._progress.get(SINCE)
        # At the start and after a failure, a sync returns at once, to show that syncing works.
        may_wait, self._in_touch = self._in_touch, False
        body = await self._fetch(since, may_wait=may_wait)
        self._tries += 1
        history = History(self._client, insist=self._tries < MOST_TRIES_FOR_HISTORY)
        rooms = object_at(body, "rooms")

        changes = self._follow_memberships(rooms) | {SINCE: body["next_batch"]}
        events = self._sealed.waiting()
        # Without a token there is no telling what was answered before, so all of it is history.
        if since:
            events += await self._new_events(object_at(rooms, "join"), since, history)
        messages = await self._read(events, history, changes)
        await self._progress.commit(messages, changes)
        self._knows_rooms, self._in_touch, self._tries = True, True, 0
        if rooms.get("invite"):
            self.invited.set()
        if self._client.user_id in (object_at(body, "device_lists").get("changed") or ()):
            self.own_keys_changed.set()

        try:
            await self._encryption.keep_up(body)
        except (OutageError, RefusedError) as error:
            log.warning("Will exchange Matrix keys after the next sync (%s)", error)

    async def _fetch(self, since: str | None, *, may_wait: bool) -> Json:
        until_deadline = self._sealed.seconds_left()
        wait = self._poll if until_deadline is None else min(self._poll, until_deadline)
        # nio's own token runs ahead of the committed one.
        self._client.next_batch = ""
        response = await self._client.sync(
            timeout=math.ceil(wait * 1000) if may_wait else 0,
            sync_filter=_FILTER,
            since=since,
            full_state=not self._knows_rooms,
        )
        if not isinstance(response, nio.SyncResponse):
            raise OutageError("the answer was no sync")
        return await body_of(response.transport_response)

    def _follow_memberships(self, rooms: Json) -> Changes:
        changes: Changes = {}
        joined, invites = object_at(rooms, "join"), object_at(rooms, "invite")
        for room in {*object_at(rooms, "leave"), *invites} - joined.keys():
            self._client.rooms.pop(room, None)
            self._client.invalidate_outbound_session(room)
            inviter = inviter_of(room, object_at(invites, room), self._client.user_id)
            changes |= {JOINED + room: None, INVITED + room: inviter}
        for room in joined:
            changes |= {JOINED + room: "yes", INVITED + room: None}
        return changes

    async def _new_events(self, joined: Json, since: str, history: History) -> list[Event]:
        events = []
        for room in joined:
            timeline = object_at(joined, room, "timeline")
            if self._progress.get(JOINED + room):
                events += await history.since_sync(room, timeline, since)
            else:
                events += await history.since_invite(room, timeline)
        return [event for event in events if event.sender != self._client.user_id]

    async def _read(self, events: list[Event], history: History, changes: Changes) -> list[Message]:
        reader = Reader(self._client, self._encryption, history)
        messages = []
        for event in map(self._encryption.decrypt, events):
            if event.is_encrypted and self._sealed.keep(event, changes):
                continue
            self._sealed.release(event, changes)
            if event.room not in self._client.rooms:
                continue
            try:
                if message := await reader.read(event):
                    messages.append(message)
            except HomeserverError:
                raise
            except Exception as error:
                log.warning("Skipped the malformed event %s (%s)", event.id, type(error).__name__)
        return messages
