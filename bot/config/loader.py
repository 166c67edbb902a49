"""Loads the settings from a TOML file and the environment, and words each mistake in them."""

import codecs
import os.path
import re
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args, get_origin

import platformdirs
from pydantic import ValidationError

from bot.config.base import Section, nearest
from bot.config.schema import Settings
from bot.errors import SetupError
from skills.external.http_request import variables_in

PREFIX = "GEMERKT_"
_CONFIG_VARIABLE = "GEMERKT_CONFIG"
_DATA_VARIABLE = "GEMERKT_DATA"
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


@dataclass(frozen=True, slots=True)
class Config:
    """The settings, and the folders that they were loaded for."""

    settings: Settings
    data: Path
    """The data folder, which may not exist yet."""
    folder: Path = Path()
    """The folder of the config file."""


def load(config: Path | None, data: Path | None, environ: Mapping[str, str]) -> Config:
    """Load the config. Flags override the environment, which overrides the file.

    Raises `SetupError` for any mistake.
    """
    file = config_file(config, environ)
    from_file = _read_file(file) if file else {}
    from_environment = dict(_read_environment(environ, variables_in(from_file)))
    origins = dict.fromkeys(from_file, str(file)) | {k: variable(k) for k in from_environment}
    try:
        settings = Settings.model_validate(_nested(from_file | from_environment), context=environ)
    except ValidationError as error:
        raise _setup_error(_explain_invalid(error, origins)) from None
    return Config(settings, data_folder(data, environ), file.parent if file else Path())


def fault_in(key: str, value: str) -> str | None:
    """Return why the key cannot take this value, whatever the other keys hold, or None."""
    try:
        Settings.model_validate(_nested({key: value}))
    except ValidationError as error:
        errors = error.errors(include_input=False)
        return next((_cause_of(e) for e in errors if e["loc"] == tuple(key.split("."))), None)
    return None


def config_file(flag: Path | None, environ: Mapping[str, str]) -> Path | None:
    if named := flag or environ.get(_CONFIG_VARIABLE):
        return _absolute(named)
    usual = (Path.cwd(), platformdirs.user_config_path("gemerkt", appauthor=False))
    return next(filter(os.path.lexists, (folder / "config.toml" for folder in usual)), None)


def data_folder(flag: Path | None, environ: Mapping[str, str]) -> Path:
    usual = platformdirs.user_data_path("gemerkt", appauthor=False)
    folder = _absolute(flag or environ.get(_DATA_VARIABLE) or usual)
    if any(map(os.path.isfile, (folder, *folder.parents))):
        raise _setup_error(f"{folder}: cannot be the data folder, as a file is in its way")
    return folder


def known_keys(section: type[Section] = Settings, prefix: str = "") -> dict[str, Any]:
    """Return the type of every config key, by its dotted name."""
    keys: dict[str, Any] = {}
    for name, field in section.model_fields.items():
        inner, *_ = get_args(field.annotation) or (field.annotation,)
        is_list = get_origin(field.annotation) is list
        if isinstance(inner, type) and issubclass(inner, Section) and not is_list:
            keys |= known_keys(inner, f"{name}.")
        else:
            keys[prefix + name] = field.annotation
    return keys


def sections() -> set[str]:
    return {key.partition(".")[0] for key in known_keys() if "." in key}


def variable(key: str) -> str:
    """Return the name of the environment variable that sets a key."""
    return PREFIX + key.upper().replace(".", "__")


def _absolute(path: Path | str, base: Path = Path()) -> Path:
    # Unlike Path.expanduser, this leaves an unknown "~name" alone instead of raising.
    return (base / os.path.expanduser(path)).absolute()  # noqa: PTH111


def _read_file(file: Path) -> dict[str, Any]:
    text = read_text(file)
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _setup_error(f"{file}: {_explain_syntax(error, text)}") from None
    keys = known_keys()
    values = {}
    for key, value in _flattened(document):
        if key not in keys:
            raise _setup_error(f"{file}: {_explain_unknown(key, keys)}")
        values[key] = with_absolute_path(key, value, file.parent)
    return values


def read_text(file: Path) -> str:
    try:
        if file.is_dir():
            raise _setup_error(f"{file}: is a folder, but the config is a TOML file")
        raw = file.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise _setup_error(f"{file}: cannot read the config: {error.strerror}") from None
    if b"\0" in raw:
        raise _setup_error(f"{file}: is UTF-16 or binary; save it as UTF-8")
    try:
        return re.sub(r"\r\n?", "\n", raw.decode())
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise _setup_error(
            f"{file}: line {line} is in another encoding; save it as UTF-8"
        ) from None


def _flattened(document: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the values by dotted key. A heading with nothing under it counts as absent."""
    for name, value in document.items():
        if isinstance(value, dict) and name in sections():
            yield from ((f"{name}.{key}", inner) for key, inner in value.items())
        else:
            yield name, value


def _nested(values: Mapping[str, Any]) -> dict[str, Any]:
    document: dict[str, Any] = {}
    for key, value in values.items():
        section, _, name = key.rpartition(".")
        (document.setdefault(section, {}) if section else document)[name] = value
    return document


def with_absolute_path(key: str, value: Any, base: Path) -> Any:
    """Return a path value as an absolute path, and any other value unchanged."""
    if not isinstance(value, str):
        return value
    if Path in get_args(known_keys()[key]):
        return _absolute(value, base) if value else None
    if key in ("learning.encoder", "speech.model") and value not in ("", "none"):
        # "owner/name" is a model on the hub, unless such a folder exists.
        folder = _absolute(value, base)
        if value.startswith((".", "~")) or os.path.isdir(folder):  # noqa: PTH112
            return str(folder)
    return value


def _read_environment(
    environ: Mapping[str, str], secrets: Collection[str]
) -> Iterator[tuple[str, Any]]:
    """Yield the keys and values that the environment sets.

    `secrets` are the variables that the config file names. They may have the prefix too.
    """
    types = {key: kind for key, kind in known_keys().items() if get_origin(kind) is not dict}
    keys = {variable(key): key for key in types}
    for name, raw in environ.items():
        if not name.startswith(PREFIX) or name in (_CONFIG_VARIABLE, _DATA_VARIABLE):
            continue
        if name not in keys:
            if name in secrets:
                continue
            names = [n.removeprefix(PREFIX) for n in (*keys, _CONFIG_VARIABLE, _DATA_VARIABLE)]
            close = nearest(name.removeprefix(PREFIX).upper(), names)
            hint = f"did you mean {PREFIX}{close}?" if close else "unset it"
            raise _setup_error(f"{name}: unknown environment variable; {hint}")
        # Compose files and service units pass a variable that is not set as an empty one.
        if value := raw.strip():
            key = keys[name]
            is_list = get_origin(types[key]) is list
            yield (
                key,
                _parse_list(name, value) if is_list else with_absolute_path(key, value, Path()),
            )


def _parse_list(name: str, value: str) -> Any:
    if not value.startswith("["):
        return [item.strip() for item in value.split(",") if item.strip()]
    try:
        return tomllib.loads(f"items = {value}")["items"]
    except tomllib.TOMLDecodeError:
        raise _setup_error(f'{name}: must be a list, like one,two or ["one", "two"]') from None


def _setup_error(message: str) -> SetupError:
    return SetupError(" ".join(message.splitlines()))


def _explain_unknown(key: str, keys: Iterable[str]) -> str:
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


def _explain_syntax(error: tomllib.TOMLDecodeError, text: str) -> str:
    """Describe a TOML syntax error without quoting the line, which may hold a secret."""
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


def _explain_invalid(error: ValidationError, origins: Mapping[str, str]) -> str:
    """Describe the first validation error, with the file or variable that it came from."""
    first = error.errors(include_input=False)[0]
    key = ".".join(part for part in first["loc"] if isinstance(part, str))
    entry = "".join(f", entry {part + 1}" for part in first["loc"] if isinstance(part, int))
    cause = _cause_of(first)
    if first["type"] == "missing" and key in known_keys():
        cause += f"; set it in the config file or as {variable(key)}"
    # A missing key has no origin, so name what switched its section on.
    section = key.partition(".")[0]
    origin = origins.get(key) or next(o for k, o in origins.items() if k.startswith(section))
    return f"{origin}: {key}{entry}: {cause}"


def _cause_of(error: Mapping[str, Any]) -> str:
    template = _CAUSES.get(error["type"])
    return template.format_map(error.get("ctx", {})) if template else str(error["msg"])
