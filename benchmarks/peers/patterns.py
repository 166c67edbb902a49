"""Exact patterns: acts when a message's pattern has been seen, with the newest label it had."""

from benchmarks.peers.stream import NO_GUESS, Decision
from learning.patterns import pattern_of


class Patterns:
    def __init__(self) -> None:
        self._labels: dict[str, str] = {}

    def decide(self, text: str) -> Decision:
        label = self._labels.get(pattern_of(text).key)
        return NO_GUESS if label is None else Decision(True, label, (label,))

    def learn(self, text: str, label: str) -> None:
        # Texts without a word all have the empty key, and nothing else in common.
        if pattern := pattern_of(text):
            self._labels[pattern.key] = label
