"""How many messages a sender may write, and how many tokens the model may use."""

from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from skills.core.message import Message
from skills.core.storage import Reader, Table, Writer

TABLES = (
    Table("spending", moves_with_chat=False, personal=None, expired="day < date(?1, 'unixepoch')"),
)

_MINUTE = 60
_SWEPT_FROM = 10_000


class RateStatus(Enum):
    FINE = auto()
    TOO_FAST = auto()
    STILL_TOO_FAST = auto()
    """They have been told within the last minute."""


@dataclass(slots=True)
class _Bucket:
    left: float
    at: float
    told_at: float = float("-inf")


class RateLimit:
    """A token bucket for each sender. It goes by when they wrote, so a backlog is no flood."""

    def __init__(self, per_minute: float) -> None:
        self.per_minute = per_minute
        self._buckets: dict[str, _Bucket] = {}

    def take(self, message: Message) -> RateStatus:
        now = message.at.timestamp()
        if len(self._buckets) >= _SWEPT_FROM:
            self._buckets = {s: b for s, b in self._buckets.items() if now - b.at < _MINUTE}
        bucket = self._buckets.setdefault(message.sender, _Bucket(self.per_minute, now))
        # In both directions: one chat's backlog may be handled after another chat's new message.
        refill = abs(now - bucket.at) * self.per_minute / _MINUTE
        bucket.left, bucket.at = min(bucket.left + refill, self.per_minute), now
        if bucket.left >= 1:
            bucket.left -= 1
            return RateStatus.FINE
        if now - bucket.told_at < _MINUTE:
            return RateStatus.STILL_TOO_FAST
        bucket.told_at = now
        return RateStatus.TOO_FAST


async def spent_on(database: Reader, day: date) -> int:
    row = await database.row("SELECT tokens FROM spending WHERE day = ?", day.isoformat())
    return int(row["tokens"]) if row else 0


async def spend(writer: Writer, day: date, tokens: int) -> int:
    """Returns the day's new total."""
    [(total,)] = await writer.rows(
        "INSERT INTO spending (day, tokens) VALUES (?1, ?2)"
        " ON CONFLICT DO UPDATE SET tokens = tokens + ?2 RETURNING tokens",
        *(day.isoformat(), tokens),
    )
    return int(total)
