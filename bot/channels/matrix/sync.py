"""One sync at a time. Its token is committed with its messages, so a crash loses none."""

import asyncio
import contextlib
import json
import logging
import math
import time
from collections.abc import Callable

import nio

from bot.channels.base import Intake
from bot.channels.matrix.client import (
    Client,
    HomeserverError,
    OutageError,
    RefusedError,
    Timing,
    body_of,
    growing_pauses,
)
from bot.channels.matrix.encryption import Encryption
from bot.channels.matrix.events import PREFIX, Event, Json, object_at, objects_at
from bot.channels.matrix.history import RoomHistory
from bot.channels.matrix.inbound import EventReader
from bot.channels.matrix.state import INVITED, JOINED, SEALED, SINCE, Changes, SyncState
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


def inviter_of(room: str, invite: Json, user: str) -> str | None:
    """The invite comes with other members' events. The homeserver puts the real one last."""
    sources = objects_at(object_at(invite, "invite_state"), "events")
    events = (Event(room, source) for source in reversed(sources))
    return next((event.sender for event in events if event.membership_of(user) == "invite"), None)


class Invites:
    def __init__(
        self, client: Client, progress: SyncState, intake: Intake, refusal: Callable[[str], str]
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


class Syncer:
    def __init__(
        self, client: Client, encryption: Encryption, progress: SyncState, timing: Timing
    ) -> None:
        self._client = client
        self._encryption = encryption
        self._progress = progress
        self._poll = timing.poll
        self._sealed = UndecryptedEvents(progress, timing.key_patience)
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
        history = RoomHistory(self._client, insist=self._tries < MOST_TRIES_FOR_HISTORY)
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

    async def _new_events(self, joined: Json, since: str, history: RoomHistory) -> list[Event]:
        events = []
        for room in joined:
            timeline = object_at(joined, room, "timeline")
            if self._progress.get(JOINED + room):
                events += await history.since_sync(room, timeline, since)
            else:
                events += await history.since_invite(room, timeline)
        return [event for event in events if event.sender != self._client.user_id]

    async def _read(
        self, events: list[Event], history: RoomHistory, changes: Changes
    ) -> list[Message]:
        reader = EventReader(self._client, self._encryption, history)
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


class UndecryptedEvents:
    def __init__(self, progress: SyncState, patience: float) -> None:
        self._progress = progress
        self._patience = patience
        # Not stored: keys may have piled up while the bot was down, so a restart waits anew.
        self._deadlines: dict[str, float] = {}

    def waiting(self) -> list[Event]:
        stored = self._progress.under(SEALED).values()
        entries = sorted(map(json.loads, stored), key=lambda entry: entry["seen"])
        return [Event(entry["room"], entry["event"]) for entry in entries]

    def keep(self, event: Event, changes: Changes) -> bool:
        """Keep it for another try, unless it has waited long enough."""
        key, now = _key(event), time.monotonic()
        if now >= self._deadlines.setdefault(key, now + self._patience):
            return False
        entry = {"room": event.room, "event": event.source, "seen": time.time_ns()}
        changes[key] = self._progress.get(key) or json.dumps(entry)
        return True

    def release(self, event: Event, changes: Changes) -> None:
        changes[_key(event)] = None

    def seconds_left(self) -> float | None:
        """Until the first of them has waited long enough."""
        self._deadlines = {k: v for k, v in self._deadlines.items() if self._progress.get(k)}
        if not self._deadlines:
            return None
        return max(min(self._deadlines.values()) - time.monotonic(), 0)


def _key(event: Event) -> str:
    return f"{SEALED}{event.room} {event.id}"
