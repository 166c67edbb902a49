"""The names of the config keys, in the file and in the environment."""

from typing import Any, get_args

from bot.section import Section
from bot.settings import Settings

PREFIX = "GEMERKT_"


def known_keys(section: type[Section] = Settings, prefix: str = "") -> dict[str, Any]:
    """The type of every key, by its dotted name."""
    keys: dict[str, Any] = {}
    for name, field in section.model_fields.items():
        inner, *_ = get_args(field.annotation) or (field.annotation,)
        if isinstance(inner, type) and issubclass(inner, Section):
            keys |= known_keys(inner, f"{name}.")
        else:
            keys[prefix + name] = field.annotation
    return keys


def sections() -> set[str]:
    return {key.partition(".")[0] for key in known_keys() if "." in key}


def variable(key: str) -> str:
    return PREFIX + key.upper().replace(".", "__")
