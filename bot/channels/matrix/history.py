"""Fetches events that a sync leaves out: timeline gaps, and targets of replies and reactions."""

import logging

from bot.channels.matrix.client import Client, OutageError, RefusedError
from bot.channels.matrix.events import Event, Json, objects_at, text_at

log = logging.getLogger(__name__)

PAGE_SIZE = 50
MOST_EVENTS_BACK = 1000


class RoomHistory:
    """Reads a room's earlier events from the homeserver."""

    def __init__(self, client: Client, *, raise_outages: bool) -> None:
        """With `raise_outages`, an outage is raised. Otherwise its events count as missing."""
        self._client = client
        self._raise_outages = raise_outages

    async def event(self, room: str, event_id: str) -> Event | None:
        source = await self._get(room, "event", event_id)
        return Event(room, source) if source else None

    async def since_sync(self, room: str, timeline: Json, since: str) -> list[Event]:
        """Return the new events of a room that the bot was already in, oldest first."""
        events = Event.all_of(room, objects_at(timeline, "events"))
        start = text_at(timeline, "prev_batch") if timeline.get("limited") else ""
        while start and self._after_invite(events) is None:
            page, start = await self._page_back(room, {"from": start, "to": since})
            events = page + events
        return events[self._after_invite(events) :]

    async def since_invite(self, room: str, timeline: Json) -> list[Event]:
        """Return the events since the bot's invite, for a room that it has just joined."""
        events = Event.all_of(room, objects_at(timeline, "events"))
        start = text_at(timeline, "prev_batch")
        while (first := self._after_invite(events)) is None:
            if not start or len(events) >= MOST_EVENTS_BACK:
                return events[self._after_join(events) :]
            page, start = await self._page_back(room, {"from": start})
            events = page + events
        return events[first:]

    async def since_event(self, room: str, timeline: Json, last_read: str) -> list[Event]:
        """Return the events after the last one read, where no sync token says what is new."""
        events = Event.all_of(room, objects_at(timeline, "events"))
        start = text_at(timeline, "prev_batch")
        while last_read not in (ids := [event.id for event in events]):
            if not start or len(events) >= MOST_EVENTS_BACK:
                log.warning("Going on without earlier events of %s (lost the place)", room)
                return []
            page, start = await self._page_back(room, {"from": start})
            events = page + events
        unread = events[ids.index(last_read) + 1 :]
        return unread[self._after_invite(unread) :]

    def _after_invite(self, events: list[Event]) -> int | None:
        """Return the position after the bot's latest invite, or after a join that needed none."""
        for position in reversed(range(len(events))):
            event = events[position]
            membership = event.membership_of(self._client.user_id)
            uninvited = membership == "join" and event.previous_membership not in ("invite", "join")
            if membership == "invite" or uninvited:
                return position + 1
        return None

    def _after_join(self, events: list[Event]) -> int:
        user = self._client.user_id
        return next((i + 1 for i, e in enumerate(events) if e.membership_of(user) == "join"), 0)

    async def _page_back(self, room: str, bounds: dict[str, str]) -> tuple[list[Event], str]:
        """Return one page of events, oldest first, and the token for the page before it."""
        query = bounds | {"dir": "b", "limit": str(PAGE_SIZE)}
        page = await self._get(room, "messages", query=query)
        end = text_at(page, "end")
        events = Event.all_of(room, reversed(objects_at(page, "chunk")))
        return events, "" if end == bounds["from"] else end

    async def _get(self, room: str, *path: str, query: dict[str, str] | None = None) -> Json:
        try:
            return await self._client.request("GET", "rooms", room, *path, query=query)
        except (OutageError, RefusedError) as error:
            if isinstance(error, OutageError) and (self._raise_outages or error.after is not None):
                raise
            log.warning("Going on without earlier events of %s (%s)", room, error)
            return {}
