"""A download's progress as lines of output, for a parent process to read."""

from typing import Any

from tqdm import tqdm


class PercentLines(tqdm):  # type: ignore[type-arg]
    """A progress bar that prints each new percentage as a line."""

    when_done = 100

    def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
        super().__init__(total=total, initial=initial, disable=True)
        self._percent = 0

    def update(self, n: float | None = 1) -> None:
        self.n += n or 0
        percent = int(self.when_done * self.n / self.total) if self.total else 0
        if percent > self._percent:
            self._percent = percent
            print(percent, flush=True)
