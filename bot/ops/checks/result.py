"""The result of a check, and a constructor for each status."""

from dataclasses import dataclass
from enum import StrEnum

NETWORK_SECONDS = 10.0


class CheckStatus(StrEnum):
    """The first word of a line of `gemerkt doctor`. Only a fault makes the command fail."""

    OK = "ok"
    OFF = "off"
    WARNING = "warn"
    FAULT = "FAULT"


@dataclass(frozen=True, slots=True)
class CheckResult:
    """One line of `gemerkt doctor`."""

    verdict: CheckStatus
    text: str
    """For a warning or a fault: the cause, and after a semicolon how to fix it."""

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
