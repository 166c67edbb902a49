"""Loads a language's locale files from `locales/` and fills in their reply templates."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

from skills.language.reply import Span, Text

LANGUAGES = ("de", "en")
DEFAULT_LANGUAGE = LANGUAGES[0]
"""The language assumed when a text's own cannot be detected. Stored stems are in this language."""

_MARKUP = re.compile(r"(\*\*|`|\{\w+\})")


@dataclass(frozen=True, slots=True)
class Locale:
    """One language's code and the merged contents of its locale files."""

    code: str
    data: Mapping[str, Any]

    def say(self, key: str, /, **values: object) -> Text:
        """Fill in a template. Markup is parsed only in the template, never in the values."""
        section, name = key.split(".")
        template = self.data["say"][section][name]
        if not isinstance(template, str):
            template = template["one" if values["count"] == 1 else "other"]
        spans: list[Span] = []
        for span, slot in _parsed(template):
            if slot is None:
                spans.append(span)
            elif isinstance(value := values[slot], Text):
                spans.extend(value.spans)
            elif text := str(value):
                spans.append(replace(span, text=text))
        return Text(tuple(spans))


@cache
def _parsed(template: str) -> tuple[tuple[Span, str | None], ...]:
    """Return a template's styled spans, each with the name of its placeholder, if it is one."""
    pieces = []
    style = Span("")
    for previous, piece in pairwise(("", *filter(None, _MARKUP.split(template)))):
        if piece == "**":
            style = replace(style, bold=not style.bold)
        elif piece == "`":
            style = replace(style, code=not style.code)
        else:
            slot = piece[1:-1] if _MARKUP.fullmatch(piece) else None
            is_command = style.code and previous == "`" and piece.startswith("/")
            pieces.append((replace(style, text=piece, command=is_command), slot))
    return tuple(pieces)


@cache
def load_locale(code: str) -> Locale:
    """Load all files in the language's folder and merge them into one `Locale`."""
    data: dict[str, Any] = {}
    for file in sorted(files("skills.language").joinpath("locales", code).iterdir(), key=str):
        if file.name.endswith(".toml"):
            _merge(data, tomllib.loads(file.read_text(encoding="utf-8")))
    return Locale(code, data)


@cache
def guest_locale(code: str, *, formal: bool, with_sources: bool = True) -> Locale:
    """Return the locale as guests get it.

    With `formal`, the entries of `locales/formal/CODE.toml` replace the language's own.
    """
    data = load_locale(code).data
    file = files("skills.language").joinpath("locales", "formal", f"{code}.toml")
    if formal and file.is_file():
        data = _overlaid(data, tomllib.loads(file.read_text(encoding="utf-8")))
    if not with_sources:
        sources = (key for key in data["say"]["knowledge"] if key.startswith("source"))
        data = _overlaid(data, {"say": {"knowledge": dict.fromkeys(sources, "")}})
    return Locale(code, data)


def _overlaid(whole: Mapping[str, Any], part: Mapping[str, Any]) -> dict[str, Any]:
    return {
        **whole,
        **{k: _overlaid(whole[k], v) if isinstance(v, dict) else v for k, v in part.items()},
    }


def _merge(whole: dict[str, Any], part: Mapping[str, Any]) -> None:
    for key, value in part.items():
        if key not in whole:
            whole[key] = value
        elif isinstance(value, dict):
            _merge(whole[key], value)
        else:
            raise ValueError(f"two language files define {key}")
