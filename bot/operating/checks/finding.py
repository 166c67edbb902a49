"""The outcome of a check."""

from dataclasses import dataclass
from enum import StrEnum

NETWORK_SECONDS = 10.0


class Verdict(StrEnum):
    OK = "ok"
    OFF = "off"
    WARNING = "warn"
    FAULT = "FAULT"


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Verdict
    text: str
    """For a warning or a fault: the cause, and after a semicolon how to mend it."""

    @property
    def is_fault(self) -> bool:
        return self.verdict is Verdict.FAULT


def ok(text: str) -> Finding:
    return Finding(Verdict.OK, text)


def off(text: str) -> Finding:
    return Finding(Verdict.OFF, text)


def warning(text: str) -> Finding:
    return Finding(Verdict.WARNING, text)


def fault(text: str) -> Finding:
    return Finding(Verdict.FAULT, text)
