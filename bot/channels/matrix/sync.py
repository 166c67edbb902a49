"""Syncing: reads new events, keeps those that await their key, and answers invites.

Each sync's token is committed with its messages, so a crash loses none.
"""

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
from bot.channels.matrix.rooms import Rooms
from bot.channels.matrix.state import (
    INVITED,
    JOINED,
    MOVED,
    REPLACED,
    SINCE,
    UNDECRYPTED,
    Changes,
    SyncState,
)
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
    """Runs one sync at a time, and commits its messages to the inbox."""

    def __init__(
        self, client: Client, encryption: Encryption, rooms: Rooms, state: SyncState, timing: Timing
    ) -> None:
        self._client = client
        self._encryption = encryption
        self._rooms = rooms
        self._state = state
        self._poll = timing.poll
        self._undecrypted = UndecryptedEvents(state, timing.key_patience)
        self._knows_rooms = False
        self._last_sync_worked = False
        self._tries = 0
        self.invited = asyncio.Event()
        self.own_keys_changed = asyncio.Event()

    async def sync(self) -> None:
        since = stored = self._state.get(SINCE)
        # At the start and after a failure, a sync returns at once, to show that syncing works.
        may_wait, self._last_sync_worked = self._last_sync_worked, False
        try:
            body = await self._fetch(since, may_wait=may_wait)
        except RefusedError as error:
            if not since:
                raise
            since, body = None, await self._fetch(None, may_wait=False)
            log.warning("The homeserver refused the sync token (%s); synced anew", error)
            self._encryption.distrust_device_lists()
        self._tries += 1
        history = RoomHistory(self._client, raise_outages=self._tries < MOST_TRIES_FOR_HISTORY)
        rooms = object_at(body, "rooms")
        joined = object_at(rooms, "join")
        self._rooms.update(joined)

        changes = self._follow_memberships(rooms, complete=not since) | {SINCE: body["next_batch"]}
        changes |= await self._follow_upgrades(joined)
        events = self._undecrypted.waiting()
        # On a first start it is unknown what was answered before, so all events are skipped.
        if stored:
            events += await self._new_events(joined, since, history)
        messages = await self._read(events, history, changes)
        await self._state.commit(messages, changes)
        self._knows_rooms, self._last_sync_worked, self._tries = True, True, 0
        if rooms.get("invite") or self._state.under(REPLACED):
            self.invited.set()
        if self._client.user_id in (object_at(body, "device_lists").get("changed") or ()):
            self.own_keys_changed.set()

        try:
            await self._encryption.exchange_keys(body)
        except (OutageError, RefusedError) as error:
            log.warning("Will exchange Matrix keys after the next sync (%s)", error)

    async def _fetch(self, since: str | None, *, may_wait: bool) -> Json:
        until_deadline = self._undecrypted.seconds_left()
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

    def _follow_memberships(self, rooms: Json, *, complete: bool) -> Changes:
        """A `complete` sync, one without a token, shows that the bot left a room by omitting it."""
        changes: Changes = {}
        joined, invites = object_at(rooms, "join"), object_at(rooms, "invite")
        left = self._state.under(JOINED) if complete else object_at(rooms, "leave")
        for room in {*left, *invites} - joined.keys():
            self._client.rooms.pop(room, None)
            self._client.invalidate_outbound_session(room)
            inviter = inviter_of(room, object_at(invites, room), self._client.user_id)
            changes |= {JOINED + room: None, INVITED + room: inviter}
        for room in joined:
            events = Event.all_of(room, objects_at(object_at(joined, room, "timeline"), "events"))
            last_read = events[-1].id if events else self._state.get(JOINED + room) or "yes"
            changes |= {JOINED + room: last_read, INVITED + room: None}
        return changes

    async def _follow_upgrades(self, joined: Json) -> Changes:
        """Move each upgraded room's data, or have the bot join the new room first."""
        changes: Changes = {}
        for old in self._rooms.replaced():
            if self._state.get(MOVED + old):
                continue
            if (new := self._rooms.latest(old)) != old:
                await self._state.move_room(old, new)
                log.info("Moved %s to its upgrade %s", PREFIX + old, PREFIX + new)
                changes[MOVED + old] = new
            elif old in joined and self._rooms.replacement(old) not in self._client.rooms:
                changes[REPLACED + old] = self._rooms.replacement(old)
        return changes

    async def _new_events(
        self, joined: Json, since: str | None, history: RoomHistory
    ) -> list[Event]:
        events = []
        for room in joined:
            timeline = object_at(joined, room, "timeline")
            # Whoever stayed behind in an upgraded room must not reach the new one's data.
            if self._state.get(MOVED + room):
                continue
            if not (last_read := self._state.get(JOINED + room)):
                events += await history.since_invite(room, timeline)
            elif since:
                events += await history.since_sync(room, timeline, since)
            else:
                events += await history.since_event(room, timeline, last_read)
        return [event for event in events if event.sender != self._client.user_id]

    async def _read(
        self, events: list[Event], history: RoomHistory, changes: Changes
    ) -> list[Message]:
        reader = EventReader(self._client, self._encryption, history, self._rooms)
        messages = []
        for event in map(self._encryption.decrypt, events):
            if event.is_encrypted and self._undecrypted.keep(event, changes):
                continue
            self._undecrypted.release(event, changes)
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
    """The stored events that wait for their key, which may come with a later sync."""

    def __init__(self, state: SyncState, patience: float) -> None:
        self._state = state
        self._patience = patience
        # Not stored: keys may have piled up while the bot was down, so a restart waits anew.
        self._deadlines: dict[str, float] = {}

    def waiting(self) -> list[Event]:
        stored = self._state.under(UNDECRYPTED).values()
        entries = sorted(map(json.loads, stored), key=lambda entry: entry["seen"])
        return [Event(entry["room"], entry["event"]) for entry in entries]

    def keep(self, event: Event, changes: Changes) -> bool:
        """Keep the event for another try. Return False if it has waited long enough."""
        key, now = _state_key(event), time.monotonic()
        if now >= self._deadlines.setdefault(key, now + self._patience):
            return False
        entry = {"room": event.room, "event": event.source, "seen": time.time_ns()}
        changes[key] = self._state.get(key) or json.dumps(entry)
        return True

    def release(self, event: Event, changes: Changes) -> None:
        changes[_state_key(event)] = None

    def seconds_left(self) -> float | None:
        """Return the seconds until the first event has waited long enough, if any waits."""
        self._deadlines = {k: v for k, v in self._deadlines.items() if self._state.get(k)}
        if not self._deadlines:
            return None
        return max(min(self._deadlines.values()) - time.monotonic(), 0)


def _state_key(event: Event) -> str:
    return f"{UNDECRYPTED}{event.room} {event.id}"


class Invites:
    """Answers invites and follows upgrades, apart from the sync: a join can take minutes."""

    def __init__(
        self,
        client: Client,
        rooms: Rooms,
        state: SyncState,
        intake: Intake,
        refusal: Callable[[str], str],
    ) -> None:
        self._client = client
        self._state = state
        self._rooms = rooms
        self._intake = intake
        self._refusal = refusal

    async def answer_all(self, arrived: asyncio.Event, timing: Timing) -> None:
        """Answer invites until cancelled. `arrived` is set whenever a new one is committed."""
        pauses = growing_pauses(timing.first_pause, timing.longest_pause)
        while True:
            arrived.clear()
            for prefix, answer in ((REPLACED, self._follow), (INVITED, self._answer)):
                for room, value in self._state.under(prefix).items():
                    try:
                        await answer(room, value)
                        # Somebody else may have invited the bot to the same room meanwhile.
                        if self._state.get(prefix + room) == value:
                            await self._state.commit([], {prefix + room: None})
                    except HomeserverError as error:
                        log.warning("Will answer the invite to %s later (%s)", room, error)
                    except Exception:
                        log.exception("Will answer the invite to %s later", room)
            if self._state.under(INVITED) or self._state.under(REPLACED):
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(next(pauses)):
                        await arrived.wait()
            else:
                pauses = growing_pauses(timing.first_pause, timing.longest_pause)
                await arrived.wait()

    async def _follow(self, old: str, new: str) -> None:
        """Join an upgraded room's replacement, which works unless that takes an invite."""
        if self._rooms.replacement(old) != new:
            return
        upgrader = self._rooms.upgrader(old)
        if self._intake.allows(PREFIX + upgrader, PREFIX + old):
            via = dict.fromkeys(("via", "server_name"), upgrader.partition(":")[2])
            try:
                await self._client.request("POST", "join", new, query=via, body={})
            except RefusedError as error:
                log.warning("%s was upgraded; invite the bot to %s (%s)", old, new, error)

    async def _answer(self, room: str, user: str) -> None:
        inviter = PREFIX + user
        former = (old for old in self._rooms.replaced() if self._rooms.replacement(old) == room)
        try:
            if any(self._intake.allows(inviter, PREFIX + each) for each in (room, *former)):
                await self._client.request("POST", "join", room, body={})
                log.info("Joined %s, invited by %s", PREFIX + room, inviter)
            else:
                reason = {"reason": self._refusal(inviter)}
                await self._client.request("POST", "rooms", room, "leave", body=reason)
                log.info("Rejected the invite to %s: %s is not allowed", PREFIX + room, inviter)
        except RefusedError as error:
            log.warning("Gave up on the invite to %s (%s)", room, error)


def inviter_of(room: str, invite: Json, user: str) -> str | None:
    """Return who invited the user.

    Other members' events come along; the real invite is the last.
    """
    sources = objects_at(object_at(invite, "invite_state"), "events")
    events = (Event(room, source) for source in reversed(sources))
    return next((event.sender for event in events if event.membership_of(user) == "invite"), None)
