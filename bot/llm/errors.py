"""Classifies an endpoint's errors by whether another request can succeed."""

import email.utils
import math
import re
from datetime import UTC, datetime
from enum import Enum, auto

_QUOTA = "insufficient_quota"
# Gemini and Anthropic send these as HTTP 400. Only the start of an error's text is compared,
# since the rest may quote a user.
_REFUSALS = {
    "invalid_api_key": r"API key (not valid|expired)|Please pass a valid API key",
    _QUOTA: r"Your credit balance is too low|You have reached your specified .*usage limits",
    "unsupported_location": r"User location is not supported",
}
# The causes of a rejected request, for the log and the doctor.
_REJECTIONS = {
    "tools_unsupported": r"does not support tools",
    "context_length_exceeded": r"context (length|size|window)",
    "reasoning_effort": r"reasoning_effort",
    "reasoning_content": r"reasoning_content",
    "thought_signature": r"thought.signature",
}


class ErrorKind(Enum):
    """What a failure means for the next request."""

    TRANSIENT = auto()
    """The same request may work in a moment."""
    BROKEN = auto()
    """The endpoint does not answer as one should, and asking again will not help now."""
    REFUSED = auto()
    """Nothing will work until an admin mends the key, the account or the config."""
    REJECTED = auto()
    """The endpoint works, but does not take this request."""


class EndpointError(Exception):
    """A failed request. The message is our own, as an endpoint's may quote the key or a user."""

    def __init__(
        self, kind: ErrorKind, reason: str, *, complaint: str = "", retry_after: float | None = None
    ) -> None:
        super().__init__(reason)
        self.kind = kind
        self.complaint = complaint
        """The endpoint's own words. Never log them."""
        self.retry_after = retry_after


def from_status(status: int, error: object, retry_after: str | None = None) -> EndpointError:
    fields = error if isinstance(error, dict) else {}
    reason = f"HTTP {status}"
    if _QUOTA in (fields.get("code"), fields.get("type")):
        return EndpointError(ErrorKind.REFUSED, f"{reason} {_QUOTA}")
    # Not 403: some gateways use it for one message that their moderation flags.
    if status in (401, 402, 404):
        return EndpointError(ErrorKind.REFUSED, reason)
    if status in (408, 409, 429) or status >= 500:
        return EndpointError(ErrorKind.TRANSIENT, reason, retry_after=_seconds(retry_after))
    if status >= 400:
        return _from_complaint(reason, _complaint(error) if status in (400, 422) else "")
    return EndpointError(ErrorKind.BROKEN, f"{reason} without an answer")


def from_success(error: object) -> EndpointError:
    """Return the error for HTTP 200 without an answer. Gateways put the real status in its code."""
    code = error.get("code") if isinstance(error, dict) else None
    return from_status(code if isinstance(code, int) and 400 <= code < 600 else 200, error)


def _from_complaint(reason: str, complaint: str) -> EndpointError:
    for cause, pattern in _REFUSALS.items():
        if re.match(pattern, complaint):
            return EndpointError(ErrorKind.REFUSED, f"{reason} {cause}")
    causes = (cause for cause, pattern in _REJECTIONS.items() if re.search(pattern, complaint))
    return EndpointError(ErrorKind.REJECTED, " ".join((reason, *causes)), complaint=complaint)


def _complaint(error: object) -> str:
    """Return the error's text without any copy of the request, which names every parameter."""
    if isinstance(error, dict):
        fields = ("param", "loc", "message", "msg", "detail", "error")
        return _complaint([error[field] for field in fields if error.get(field)])
    if isinstance(error, list):
        return " ".join(map(_complaint, error))
    return str(error)


def _seconds(retry_after: str | None) -> float | None:
    if not retry_after:
        return None
    try:
        seconds = float(retry_after)
    except ValueError:
        try:
            moment = email.utils.parsedate_to_datetime(retry_after)
            seconds = (moment - datetime.now(UTC)).total_seconds()
        except (ValueError, TypeError):
            return None
    return None if math.isnan(seconds) else max(seconds, 0)
