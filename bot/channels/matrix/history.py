"""Events that a sync leaves out: gaps in a timeline, and what a reply or a reaction refers to."""

import logging

from bot.channels.matrix.client import Client, OutageError, RefusedError
from bot.channels.matrix.events import Event, Json, objects_at, text_at

log = logging.getLogger(__name__)

PAGE_SIZE = 50
MOST_EVENTS_BACK_TO_AN_INVITE = 1000


class RoomHistory:
    def __init__(self, client: Client, *, insist: bool) -> None:
        """With `insist` an outage is raised; without it, what it withholds counts as missing."""
        self._client = client
        self._insist = insist

    async def event(self, room: str, event_id: str) -> Event | None:
        source = await self._get(room, "event", event_id)
        return Event(room, source) if source else None

    async def since_sync(self, room: str, timeline: Json, since: str) -> list[Event]:
        """All that is new in a room that the bot was already in, oldest first."""
        events = Event.all_of(room, objects_at(timeline, "events"))
        start = text_at(timeline, "prev_batch") if timeline.get("limited") else ""
        while start and self._after_invite(events) is None:
            page, start = await self._page_back(room, {"from": start, "to": since})
            events = page + events
        return events[self._after_invite(events) :]

    async def since_invite(self, room: str, timeline: Json) -> list[Event]:
        """All that was written since the invite to a room that the bot has just joined."""
        events = Event.all_of(room, objects_at(timeline, "events"))
        start = text_at(timeline, "prev_batch")
        while (first := self._after_invite(events)) is None:
            if not start or len(events) >= MOST_EVENTS_BACK_TO_AN_INVITE:
                return events[self._after_join(events) :]
            page, start = await self._page_back(room, {"from": start})
            events = page + events
        return events[first:]

    def _after_invite(self, events: list[Event]) -> int | None:
        """The position after the bot's latest invite, or after a join that needed none."""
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
        """One page, oldest first, and where the one before it starts."""
        query = bounds | {"dir": "b", "limit": str(PAGE_SIZE)}
        page = await self._get(room, "messages", query=query)
        end = text_at(page, "end")
        events = Event.all_of(room, reversed(objects_at(page, "chunk")))
        return events, "" if end == bounds["from"] else end

    async def _get(self, room: str, *path: str, query: dict[str, str] | None = None) -> Json:
        try:
            return await self._client.request("GET", "rooms", room, *path, query=query)
        except (OutageError, RefusedError) as error:
            if isinstance(error, OutageError) and (self._insist or error.after is not None):
                raise
            log.warning("Going on without earlier events of %s (%s)", room, error)
            return {}
