"""The outcome of a check."""

from dataclasses import dataclass
from enum import StrEnum

NETWORK_SECONDS = 10.0


class CheckStatus(StrEnum):
    OK = "ok"
    OFF = "off"
    WARNING = "warn"
    FAULT = "FAULT"


@dataclass(frozen=True, slots=True)
class CheckResult:
    verdict: CheckStatus
    text: str
    """For a warning or a fault: the cause, and after a semicolon how to mend it."""

    @property
    def is_fault(self) -> bool:
        return self.verdict is CheckStatus.FAULT


def ok(text: str) -> CheckResult:
    return CheckResult(CheckStatus.OK, text)


def off(text: str) -> CheckResult:
    return CheckResult(CheckStatus.OFF, text)


def warning(text: str) -> CheckResult:
    return CheckResult(CheckStatus.WARNING, text)


def fault(text: str) -> CheckResult:
    return CheckResult(CheckStatus.FAULT, text)
