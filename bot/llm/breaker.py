"""Keeps messages from waiting for an endpoint that is known to be down."""

from collections.abc import Callable

FAILURES_BEFORE_PAUSE = 3
FIRST_PAUSE = 60.0
LONGEST_PAUSE = 900.0


class Breaker:
    """Pauses calls after failures in a row. After each pause, one call tries again."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._failures = 0
        self._pause = FIRST_PAUSE
        self._paused_until: float | None = None

    @property
    def paused(self) -> bool:
        return self._paused_until is not None

    def admit(self) -> bool:
        if self._paused_until is None:
            return True
        if self._clock() < self._paused_until:
            return False
        # The next pause starts now: others stay out, and a cancelled trial leaves nothing stuck.
        self._pause = min(self._pause * 2, LONGEST_PAUSE)
        self.pause()
        return True

    def record_success(self) -> None:
        self._failures = 0
        self._pause = FIRST_PAUSE
        self._paused_until = None

    def record_failure(self) -> None:
        self._failures += 1
        if self.paused or self._failures >= FAILURES_BEFORE_PAUSE:
            self.pause()

    def pause(self) -> None:
        self._paused_until = self._clock() + self._pause
