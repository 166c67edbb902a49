"""The ways in which a request to the homeserver fails, and how long to wait afterwards."""

from collections.abc import Iterator
from http import HTTPStatus

from bot.errors import SetupError


class HomeserverError(Exception):
    """The message holds a status and an error code, never a secret or what somebody wrote."""


class OutageError(HomeserverError):
    """The same request may succeed later."""

    def __init__(self, cause: str, *, after: float | None = None) -> None:
        super().__init__(cause)
        self.after = after


class RefusedError(HomeserverError):
    """The same request will never succeed."""

    def __init__(self, status: int, code: str) -> None:
        super().__init__(f"HTTP {status} {code}".strip())
        self.status = status


class PasswordNeededError(RefusedError):
    """The request must come again with a proof of who sends it, and with `session` in that."""

    def __init__(self, code: str, session: str) -> None:
        super().__init__(HTTPStatus.UNAUTHORIZED, code)
        self.session = {"session": session} if session else {}


class LoggedOutError(HomeserverError):
    """The access token is no longer valid. After a soft logout, its device still exists."""

    def __init__(self, code: str, *, soft: bool) -> None:
        super().__init__(f"HTTP 401 {code}")
        self.soft = soft


def in_brief(error: Exception) -> str:
    """The cause in a few words, for whoever can reach the health port."""
    match error:
        case LoggedOutError():
            return "refused the token"
        case SetupError():
            return "cannot log in"
        case HomeserverError():
            return str(error)
    return "cannot store messages"


def growing_pauses(first: float, longest: float) -> Iterator[float]:
    pause = first
    while True:
        yield pause
        pause = min(2 * pause, longest)
