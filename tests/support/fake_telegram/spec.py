"""Checks requests against the Bot API's machine-readable description, where a copy is at hand.

The file is `api.json` from PaulSonOfLars/telegram-bot-api-spec.
"""

import functools
import json
from pathlib import Path

from tests.support.fake_telegram.forms import Upload

SPEC_FILE = Path(__file__).resolve().parents[4] / "shared" / "data" / "telegram_bot_api.json"

_PRIMITIVES = {"Integer": (int,), "Float": (int, float), "String": (str,), "Boolean": (bool,)}


def violations(method, parameters):
    if not SPEC_FILE.is_file():
        return []
    if method not in _spec()["methods"]:
        return [f"{method} is no method"]
    return list(_field_violations(method, _spec()["methods"][method], parameters))


@functools.cache
def _spec():
    return json.loads(SPEC_FILE.read_text(encoding="utf-8"))


def _field_violations(name, definition, values):
    fields = {field["name"]: field for field in definition.get("fields", ())}
    for key, field in fields.items():
        if field["required"] and key not in values:
            yield f"{name} lacks {key}"
    for key, value in values.items():
        if key not in fields:
            yield f"{name} has no {key}"
        elif not any(_is_a(kind, value) for kind in fields[key]["types"]):
            yield f"{name}.{key} is no {' or '.join(fields[key]['types'])}"


def _is_a(kind, value):
    if kind.startswith("Array of "):
        item_kind = kind.removeprefix("Array of ")
        return isinstance(value, list) and all(_is_a(item_kind, item) for item in value)
    if kind == "InputFile":
        return isinstance(value, Upload)
    if kind in _PRIMITIVES:
        return type(value) in _PRIMITIVES[kind]
    definition = _spec()["types"][kind]
    if subtypes := definition.get("subtypes"):
        return any(_is_a(subtype, value) for subtype in subtypes)
    return isinstance(value, dict) and not any(_field_violations(kind, definition, value))
