"""What the bot says, from the catalogues in `languages/`."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

from skills.core.reply import Span, Text

LANGUAGES = ("de", "en")

_MARKUP = re.compile(r"(\*\*|`|\{\w+\})")


@dataclass(frozen=True, slots=True)
class Language:
    code: str
    catalogue: Mapping[str, Any]

    def say(self, key: str, /, **values: object) -> Text:
        """Fill a template. Only the template is read for markup, never the values."""
        section, name = key.split(".")
        template = self.catalogue["say"][section][name]
        if not isinstance(template, str):
            template = template["one" if values["count"] == 1 else "other"]
        spans: list[Span] = []
        style = Span("")
        for piece in filter(None, _MARKUP.split(template)):
            if piece == "**":
                style = replace(style, bold=not style.bold)
            elif piece == "`":
                style = replace(style, code=not style.code)
            elif not _MARKUP.fullmatch(piece):
                spans.append(replace(style, text=piece))
            elif isinstance(value := values[piece[1:-1]], Text):
                spans.extend(value.spans)
            elif text := str(value):
                spans.append(replace(style, text=text))
        return Text(tuple(spans))


@cache
def language(code: str) -> Language:
    source = files("skills.core").joinpath("languages", f"{code}.toml")
    return Language(code, tomllib.loads(source.read_text(encoding="utf-8")))
