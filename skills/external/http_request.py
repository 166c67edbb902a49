"""Builds an HTTP request from the operator's templates, and validates those templates.

A template holds `${VARIABLE}` for a secret and `{placeholder}` for an argument. Each value is
encoded for the place that it goes into.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, quote_plus, unquote, urlencode, urlsplit

from skills.external.action import FailedError, Values

MARK = re.compile(r"\$\{(?P<variable>\w+)\}|\{(?P<placeholder>[^\W\d][\w-]*(?:\.[^\s{}]+)?)\}")
_ORIGIN = re.compile(r"https?://[^/?#\s\\]+(?=[/?]|$)", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\x85\u2028\u2029]")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_FRAMING = ("host", "content-length", "transfer-encoding")
_AS_WRITTEN = "%/?:@!$&'()*+,;=[]"


def variables_in(value: object) -> list[str]:
    return _marks(value, "variable")


def placeholders_in(value: object) -> list[str]:
    return _marks(value, "placeholder")


def _marks(value: object, kind: str) -> list[str]:
    names = (match[kind] for text in _texts(value) for match in MARK.finditer(text))
    return list(dict.fromkeys(filter(None, names)))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(inner)


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Secrets:
    """The values of the environment variables that the config names."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values
        spellings = {
            spelling
            for value in values.values()
            for escaped in [json.dumps(value)[1:-1]]
            for spelling in (
                *(value, quote(value), quote(value, safe=""), quote_plus(value)),
                *(escaped, escaped.replace("/", r"\/"), as_text([value])[2:-2]),
            )
        }
        longest_first = sorted(spellings, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def __getitem__(self, name: str) -> str:
        return self._values[name]

    def require(self, templates: object) -> None:
        if unset := [name for name in variables_in(templates) if name not in self._values]:
            raise ValueError(f"set the environment variable {' and '.join(unset)}")

    def fill(self, template: str, placeholder: Callable[[str], str] = "{{{}}}".format) -> str:
        return MARK.sub(
            lambda m: self[m["variable"]] if m["variable"] else placeholder(m["placeholder"]),
            template,
        )

    def redact(self, text: str) -> str:
        """Return the text with every secret hidden. Servers often quote the request."""
        return self._pattern.sub("[redacted]", text)


@dataclass(frozen=True, slots=True, repr=False)
class HttpRequest:
    """A request that is ready to send."""

    method: str
    origin: str
    target: str
    """The path and the query, encoded."""
    headers: Mapping[str, str]
    body: bytes | None


@dataclass(frozen=True, slots=True, kw_only=True)
class HttpEndpoint:
    """The templates for a request, as the config gives them."""

    method: str
    url: str
    query: Mapping[str, Any] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    json: Any = None
    form: Mapping[str, Any] | None = None

    @property
    def templates(self) -> list[object]:
        return [self.url, self.query, self.headers, self.json, self.form]

    def request(self, values: Values, secrets: Secrets) -> HttpRequest:
        def text(template: object) -> str:
            return secrets.fill(as_text(template), lambda name: as_text(values[name]))

        headers = {name: text(template) for name, template in self.headers.items()}
        if any(map(_CONTROL.search, headers.values())):
            raise FailedError("line_break")
        body = None
        if self.json is not None:
            body, kind = json.dumps(_json(self.json, values, secrets)), "application/json"
        elif self.form is not None:
            body = urlencode({name: text(template) for name, template in self.form.items()})
            kind = "application/x-www-form-urlencoded"
        if body is not None and "content-type" not in map(str.lower, headers):
            headers["Content-Type"] = kind
        origin, target = self._address(values, secrets)
        if query := urlencode({k: text(v) for k, v in self.query.items()}, quote_via=quote):
            target += ("&" if "?" in target else "?") + query
        return HttpRequest(self.method, origin, target, headers, body.encode() if body else None)

    def _address(self, values: Values, secrets: Secrets) -> tuple[str, str]:
        def encoded(mark: re.Match[str]) -> str:
            if mark["placeholder"]:
                return quote(as_text(values[mark["placeholder"]]), safe="")
            # Before the query, a variable may be the whole address.
            secret = secrets[mark["variable"]]
            return quote(secret, safe="") if "?" in self.url[: mark.start()] else secret

        url = MARK.sub(encoded, self.url)
        origin = origin_of(url)
        target = quote(url.removeprefix(origin), safe=_AS_WRITTEN)
        # Servers read "%2E%2E" as "..", so no encoding makes such a segment harmless.
        if {".", ".."} & set(map(unquote, target.partition("?")[0].split("/"))):
            raise FailedError("dot_segment")
        return origin, target if target.startswith("/") else f"/{target}"


def _json(template: Any, values: Values, secrets: Secrets) -> Any:
    if isinstance(template, dict):
        return {key: _json(inner, values, secrets) for key, inner in template.items()}
    if isinstance(template, list):
        return [_json(inner, values, secrets) for inner in template]
    if not isinstance(template, str):
        return template
    if (mark := MARK.fullmatch(template)) and mark["placeholder"]:
        return values[mark["placeholder"]]
    return secrets.fill(template, lambda name: as_text(values[name]))


def origin_of(url: str) -> str:
    """Return the scheme, host and port. An error never quotes the URL, which may be a secret."""
    try:
        parts = urlsplit(url)
        if (origin := _ORIGIN.match(url)) and parts.hostname and parts.port != 0:
            return origin[0]
    except ValueError:
        pass
    raise ValueError("must be an address that starts with http:// or https://")


def checked_url(template: str) -> str:
    url = template.strip()
    first = next((mark for mark in MARK.finditer(url) if mark["placeholder"]), None)
    fixed = url[: first.start()] if first else url
    if first and not re.search(r"[/?]", re.sub(r"^[^/?]*:/*|^/+", "", fixed)):
        raise ValueError("an argument must not stand in the scheme, host or port")
    if "#" in url or {".", ".."} & set(url.partition("?")[0].split("/")):
        raise ValueError('must hold no "#", and no "." or ".." between slashes')
    if not url.startswith("${"):
        origin_of(MARK.sub("1", url))
    return url


def checked_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, template in headers.items():
        if not _HEADER_NAME.fullmatch(name) or _CONTROL.search(template):
            raise ValueError("a header needs a name like X-Api-Key, and a value of one line")
        if name.lower() in _FRAMING and placeholders_in(template):
            raise ValueError(f"an argument must not stand in {name}")
    return headers
