"""The stream test: a peer decides on each row, and only then learns its label."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from benchmarks.peers.rows import Row

ERROR_BUDGET = 0.05


@dataclass(frozen=True, slots=True)
class Decision:
    """A line of the trace. A peer that defers still names its best guess, if it has one."""

    acted: bool
    predicted: str | None
    top3: tuple[str, ...]


NO_GUESS = Decision(acted=False, predicted=None, top3=())


class Peer(Protocol):
    def decide(self, text: str) -> Decision: ...

    def learn(self, text: str, label: str) -> None: ...


def replay(peer: Peer, rows: Iterable[Row]) -> Iterator[Decision]:
    for row in rows:
        yield peer.decide(row.text)
        peer.learn(row.text, row.label)
