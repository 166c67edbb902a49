"""Config texts with `{argument}` and `${VARIABLE}`. What fills them is never read again."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from urllib.parse import quote, quote_plus

MARK = re.compile(r"\$\{(?P<variable>\w+)\}|\{(?P<placeholder>[^\W\d][\w-]*(?:\.[^\s{}]+)?)\}")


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
    """The environment variables that the config names."""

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
        """For what comes back: servers like to quote the request."""
        return self._pattern.sub("[redacted]", text)
