"""How long delivery waits, in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Pauses:
    first_retry: float = 1
    longest_retry: float = 60
    before_typing: float = 0.25
    between_typing: float = 4
    grace: float = 10
