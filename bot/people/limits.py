"""The rate limit on each sender's messages, and the daily count of model tokens."""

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
    """Whether a message is within its sender's rate limit."""

    FINE = auto()
    TOO_FAST = auto()
    STILL_TOO_FAST = auto()
    """Over the limit, and the sender was told so within the last minute."""


@dataclass(slots=True)
class _Bucket:
    left: float
    at: float
    told_at: float = float("-inf")


class RateLimit:
    """A token bucket for each sender. It uses the time of writing, so a backlog is no flood."""

    def __init__(self, per_minute: float) -> None:
        self.per_minute = per_minute
        self._buckets: dict[str, _Bucket] = {}

    def take(self, message: Message) -> RateStatus:
        now = message.at.timestamp()
        if len(self._buckets) >= _SWEPT_FROM:
            self._buckets = {s: b for s, b in self._buckets.items() if now - b.at < _MINUTE}
        bucket = self._buckets.setdefault(message.sender, _Bucket(self.per_minute, now))
        # abs(), since one chat's backlog may be handled after another chat's new message.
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
    """Add tokens to the day's total, and return the new total."""
    [(total,)] = await writer.rows(
        "INSERT INTO spending (day, tokens) VALUES (?1, ?2)"
        " ON CONFLICT DO UPDATE SET tokens = tokens + ?2 RETURNING tokens",
        *(day.isoformat(), tokens),
    )
    return int(total)
