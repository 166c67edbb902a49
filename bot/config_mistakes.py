"""What is wrong with a config, in the words of the person who wrote it."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError

from bot.config_keys import known_keys, sections, variable
from bot.section import nearest

# By pydantic's error type. Its own wording speaks of Python, not of TOML.
_CAUSES = {
    "missing": "is missing",
    "string_type": 'must be text in quotes, like "this"',
    "path_type": "must be a path in quotes",
    "string_too_short": "must not be empty",
    "list_type": 'must be a list, like ["one", "two"]',
    "dict_type": "must be a table: a [section] of its own, or {{ key = value }}",
    "model_type": "must be a table: a [section] of its own, or {{ key = value }}",
    "float_type": "must be a number, like 20 or 0.05",
    "float_parsing": "must be a number, like 20 or 0.05",
    "bool_type": "must be true or false",
    "bool_parsing": "must be true or false",
    "int_type": "must be a whole number",
    "int_parsing": "must be a whole number",
    "int_from_float": "must be a whole number",
    "enum": "must be {expected}",
    "literal_error": "must be {expected}",
    "greater_than": "must be more than {gt:g}",
    "greater_than_equal": "must be at least {ge:g}",
    "less_than_equal": "must be at most {le:g}",
    "value_error": "{error}",
}


def explain_unknown(key: str, keys: Iterable[str]) -> str:
    if key in sections():
        return f"{key} must be one section, written [{key}] on a line of its own"
    section, _, name = key.rpartition(".")
    parts = [known.rpartition(".")[::2] for known in keys]
    if homes := [home for home, known in parts if known == name]:
        places = (f"under [{home}]" if home else "above the first section" for home in homes)
        return f"{key} is in the wrong section; {name} belongs {' or '.join(places)}"
    here = {known: f"{home}.{known}".lstrip(".") for home, known in parts if home == section}
    headings = {} if section else {home: f"[{home}]" for home in sorted(sections())}
    anywhere = {known: f"{home}.{known}".lstrip(".") for home, known in parts}
    for candidates in (here | headings, anywhere):
        if close := nearest(name.lower(), candidates):
            return f"unknown key {key}; did you mean {candidates[close]}?"
    return f"unknown key {key}; known here: {', '.join((here | headings).values())}"


def explain_syntax(error: tomllib.TOMLDecodeError, text: str) -> str:
    """Never quotes the line, which may hold a secret."""
    position = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(position[1]) - 1] if position else text.rstrip().split("\n")[-1]
    if line.startswith("```"):
        return "holds a line of ``` from a copied code block; delete those lines"
    name = re.split(r"[=:]", line)[0].strip()
    if name not in {key.rpartition(".")[2] for key in known_keys()}:
        return f"not valid TOML: {error}"
    if "overwrite" in str(error):
        hint = "it is set twice"
    elif "\N{NO-BREAK SPACE}" in line:
        hint = "the line holds a no-break space; type its spaces again"
    elif "\\" in line:
        hint = "put a value with a backslash in 'single quotes'"
    else:
        hint = f'write {name} = "text" in straight quotes, a number like 0.05, or a ["list"]'
    return f"{name} is not valid TOML: {error}; {hint}"


def explain(error: ValidationError, origins: Mapping[str, str]) -> str:
    first = error.errors(include_input=False)[0]
    key = ".".join(part for part in first["loc"] if isinstance(part, str))
    entry = "".join(f", entry {part + 1}" for part in first["loc"] if isinstance(part, int))
    cause = cause_of(first)
    if first["type"] == "missing" and key in known_keys():
        cause += f"; set it in the config file or as {variable(key)}"
    # A missing key has no origin, so name what switched its section on.
    section = key.partition(".")[0]
    origin = origins.get(key) or next(o for k, o in origins.items() if k.startswith(section))
    return f"{origin}: {key}{entry}: {cause}"


def cause_of(error: Mapping[str, Any]) -> str:
    template = _CAUSES.get(error["type"])
    return template.format_map(error.get("ctx", {})) if template else str(error["msg"])
