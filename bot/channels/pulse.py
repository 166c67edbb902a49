"""Whether a channel hears from its messenger, for the health port."""

import time
from collections.abc import Callable


class Pulse:
    def __init__(self, patience: float, clock: Callable[[], float] = time.monotonic) -> None:
        """A success counts for `patience` seconds, so that a loop that is stuck shows too."""
        self._patience = patience
        self._clock = clock
        self._cause: str | None = "starting"
        self._last_success = clock()

    @property
    def fault(self) -> str | None:
        stuck = self._clock() - self._last_success > self._patience
        return self._cause or ("stalled" if stuck else None)

    def succeeded(self) -> None:
        self._cause, self._last_success = None, self._clock()

    def failed(self, cause: str) -> None:
        self._cause = cause
