"""How long the channel waits, in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Timing:
    poll: float = 30
    """For news, in one sync."""
    first_pause: float = 1
    """After a failure. It doubles with each further one."""
    longest_pause: float = 60
    signing: float = 10
    """For one attempt to cross-sign the device. The start waits for the first."""
    key_patience: float = 30
    """For the key to an event, before its sender is told."""
