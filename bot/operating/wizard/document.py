"""The config file that gets the answers, with all that it held before."""

import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from bot import config
from bot.errors import SetupError
from bot.operating.files import private_file, unused

Answers = Mapping[str, str]
"""By dotted key. An empty answer removes its key."""

_HEADING = "# Gemerkt's settings. config.example.toml shows the other keys.\n\n"


class Document:
    def __init__(self, path: Path) -> None:
        """Fails before the first question if the file could not be written after the last."""
        # Through a link, so that it stays one.
        self.path = Path(os.path.realpath(path))
        if os.path.isdir(self.path):  # noqa: PTH112
            raise SetupError(f"{path}: is a folder, but the config is a TOML file")
        folder = next(filter(os.path.exists, self.path.parents))
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise SetupError(f"{folder}: cannot write a config there; choose another --config")
        self._exists = os.path.lexists(self.path)
        self._text: str | None = None if self._exists else _HEADING
        self._values: dict[str, Any] = {}
        with suppress(SetupError, tomllib.TOMLDecodeError):
            text = config.read_text(self.path)
            self._values, self._text = tomllib.loads(text), text

    def get(self, key: str) -> str:
        section, _, name = key.rpartition(".")
        table = self._values.get(section) if section else self._values
        value = table.get(name) if isinstance(table, dict) else None
        return value if isinstance(value, str) else ""

    def save(self, answers: Answers) -> tuple[Path, str]:
        """The file that now holds the answers, and what became of the earlier one."""
        merged = None if self._text is None else _merged(self._text, answers)
        target, remark = self.path, ""
        try:
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if merged is None:
                target = unused(target.with_stem(f"{target.stem}.new"))
                remark = f"{self.path.name} is not a readable config, and was left as it is."
            elif self._exists:
                copy = unused(target.with_name(f"{target.name}.bak"))
                with private_file(copy) as file:
                    file.write(target.read_bytes())
                remark = f"The earlier one is kept as {copy.name}."
            with private_file(target, overwrite=self._exists and merged is not None) as file:
                file.write((merged or _edited(_HEADING, answers)).encode())
        except OSError as error:
            raise SetupError(f"{target}: cannot write the config: {error.strerror}") from None
        return target, remark


def _merged(text: str, answers: Answers) -> str | None:
    """None unless the result reads as the old values with the answers set."""
    try:
        expected, result = tomllib.loads(text), _edited(text, answers)
        _apply(answers, expected)
        return result if tomllib.loads(result) == expected else None
    except (TOMLKitError, TypeError, ValueError):
        return None


def _edited(text: str, answers: Answers) -> str:
    document = tomlkit.parse(text)
    _apply(answers, document)
    return document.as_string()


def _apply(answers: Answers, document: dict[str, Any]) -> None:
    for key, value in answers.items():
        section, _, name = key.rpartition(".")
        if section and section not in document:
            document[section] = {}
        table = document[section] if section else document
        if value:
            table[name] = value
        elif name in table:
            del table[name]
