"""Events that wait for their key, which can come with a later sync."""

import json
import time

from bot.channels.matrix.events import Event
from bot.channels.matrix.progress import SEALED, Changes, Progress


class SealedEvents:
    def __init__(self, progress: Progress, patience: float) -> None:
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
