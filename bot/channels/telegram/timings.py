"""How long the channel waits, in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Timings:
    poll: int = 25
    """How long Telegram holds a poll open when it has nothing to hand over."""
    request: float = 15
    """For one request from start to end; a poll gets it on top of `poll`."""
    upload: float = 120
    """For a request that carries a file."""
    first_pause: float = 0.5
    longest_pause: float = 30

    def pause_after(self, failures: int) -> float:
        return min(self.first_pause * 2.0 ** min(failures - 1, 32), self.longest_pause)
