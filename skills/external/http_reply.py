"""Builds the reply to an HTTP call from the operator's template and the response."""

import json
from typing import Any

from skills.core.call import Call
from skills.external.action import FailedError, bounded
from skills.external.http_request import MARK, Secrets, as_text
from skills.language.locale import Locale
from skills.language.reply import Text

RESPONSE = "response"


def reply_from(template: str, body: str, call: Call, secrets: Secrets) -> Text:
    def value(placeholder: str) -> str:
        name, *path = placeholder.split(".")
        if name != RESPONSE:
            return _formatted(call.args[name], call.language)
        if not path:
            return secrets.redact(body)
        try:
            return secrets.redact(_formatted(_field(json.loads(body), path), call.language))
        except (ValueError, LookupError, RecursionError):
            raise FailedError("no_field", detail=placeholder, field=".".join(path)) from None

    return Text.of(bounded(MARK.sub(lambda mark: value(mark["placeholder"]), template)))


def _field(data: Any, path: list[str]) -> Any:
    for step in path:
        if not isinstance(data, dict | list):
            raise KeyError(step)
        data = data[int(step)] if isinstance(data, list) else data[step]
    return data


def _formatted(value: Any, language: Locale) -> str:
    match value:
        case None | []:
            return "–"
        case bool():
            return language.say("external.true" if value else "external.false").plain
        case float():
            point = language.say("external.decimal_point").plain
            return str(value).removesuffix(".0").replace(".", point)
        case list():
            return ", ".join(_formatted(item, language) for item in value)
    return as_text(value)
