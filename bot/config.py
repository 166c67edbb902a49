"""Reads the settings from a TOML file and the environment."""

import codecs
import os.path
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args, get_origin

import platformdirs
from pydantic import ValidationError

from bot.config_keys import PREFIX, known_keys, sections, variable
from bot.config_mistakes import cause_of, explain, explain_syntax, explain_unknown
from bot.errors import SetupError
from bot.section import nearest
from bot.settings import Settings
from skills.external.templates import variables_in

_CONFIG_VARIABLE = "GEMERKT_CONFIG"
_DATA_VARIABLE = "GEMERKT_DATA"


@dataclass(frozen=True, slots=True)
class Config:
    settings: Settings
    data: Path
    """The data folder, which may not exist yet."""
    folder: Path = Path()
    """The config file's."""


def load(config: Path | None, data: Path | None, environ: Mapping[str, str]) -> Config:
    """Flags win over the environment, and that over the file. Any mistake is a `SetupError`."""
    file = config_file(config, environ)
    from_file = _read_file(file) if file else {}
    from_environment = dict(_read_environment(environ, variables_in(from_file)))
    origins = dict.fromkeys(from_file, str(file)) | {k: variable(k) for k in from_environment}
    try:
        settings = Settings.model_validate(_nested(from_file | from_environment), context=environ)
    except ValidationError as error:
        raise _mistake(explain(error, origins)) from None
    return Config(settings, data_folder(data, environ), file.parent if file else Path())


def fault_in(key: str, value: str) -> str | None:
    """Why the key cannot take this value, whatever the other keys hold."""
    try:
        Settings.model_validate(_nested({key: value}))
    except ValidationError as error:
        errors = error.errors(include_input=False)
        return next((cause_of(e) for e in errors if e["loc"] == tuple(key.split("."))), None)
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
        raise _mistake(f"{folder}: cannot be the data folder, as a file is in its way")
    return folder


def _absolute(path: Path | str, base: Path = Path()) -> Path:
    # Unlike Path.expanduser, this leaves an unknown "~name" alone instead of raising.
    return (base / os.path.expanduser(path)).absolute()  # noqa: PTH111


def _read_file(file: Path) -> dict[str, Any]:
    text = read_text(file)
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _mistake(f"{file}: {explain_syntax(error, text)}") from None
    keys = known_keys()
    values = {}
    for key, value in _flattened(document):
        if key not in keys:
            raise _mistake(f"{file}: {explain_unknown(key, keys)}")
        values[key] = _anchored(key, value, file.parent)
    return values


def read_text(file: Path) -> str:
    try:
        if file.is_dir():
            raise _mistake(f"{file}: is a folder, but the config is a TOML file")
        raw = file.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise _mistake(f"{file}: cannot read the config: {error.strerror}") from None
    if b"\0" in raw:
        raise _mistake(f"{file}: is UTF-16 or binary; save it as UTF-8")
    try:
        return re.sub(r"\r\n?", "\n", raw.decode())
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise _mistake(f"{file}: line {line} is in another encoding; save it as UTF-8") from None


def _flattened(document: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Values by dotted key. A heading with nothing under it counts as absent."""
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


def _anchored(key: str, value: Any, base: Path) -> Any:
    """A path made absolute; any other value as it is."""
    if not isinstance(value, str):
        return value
    if Path in get_args(known_keys()[key]):
        return _absolute(value, base) if value else None
    if key == "learning.encoder" and value not in ("", "none"):
        # "owner/name" is a model on the hub, unless such a folder exists.
        folder = _absolute(value, base)
        if value.startswith((".", "~")) or os.path.isdir(folder):  # noqa: PTH112
            return str(folder)
    return value


def _read_environment(
    environ: Mapping[str, str], secrets: Collection[str]
) -> Iterator[tuple[str, Any]]:
    """`secrets` are the variables that the file names. They may have the prefix too."""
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
            raise _mistake(f"{name}: unknown environment variable; {hint}")
        # Compose files and service units pass a variable that is not set as an empty one.
        if value := raw.strip():
            key = keys[name]
            is_list = get_origin(types[key]) is list
            yield key, _list(name, value) if is_list else _anchored(key, value, Path())


def _list(name: str, value: str) -> Any:
    if not value.startswith("["):
        return [item.strip() for item in value.split(",") if item.strip()]
    try:
        return tomllib.loads(f"items = {value}")["items"]
    except tomllib.TOMLDecodeError:
        raise _mistake(f'{name}: must be a list, like one,two or ["one", "two"]') from None


def _mistake(message: str) -> SetupError:
    return SetupError(" ".join(message.splitlines()))
