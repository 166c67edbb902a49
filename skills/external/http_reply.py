"""Builds the reply to an HTTP call from the operator's template and the response."""

import json
import re
from typing import Any

from skills.core.call import Call
from skills.external.action import FailedError, bounded
from skills.external.http_request import MARK, Secrets, as_text
from skills.language.locale import Locale
from skills.language.reply import Text

RESPONSE = "response"


def reply_from(template: str, body: str, call: Call, secrets: Secrets) -> Text:
    def value(mark: re.Match[str]) -> str:
        name, *path = mark["placeholder"].split(".")
        if name != RESPONSE:
            return _formatted(call.args[name], call.language)
        try:
            data = _field(json.loads(body), path)
            if isinstance(data, list) and data and not _text_follows(mark):
                opening = "" if mark.string[: mark.start()][-1:] in "\n" else "\n"
                return opening + secrets.redact(_listed(data, call.language))
            return secrets.redact(_formatted(data, call.language) if path or data == [] else body)
        except (ValueError, LookupError, RecursionError):
            if not path:
                return secrets.redact(body)
            raise FailedError(
                "no_field", detail=mark["placeholder"], field=".".join(path)
            ) from None

    return Text.of(bounded(MARK.sub(value, template)))


def _text_follows(mark: re.Match[str]) -> bool:
    return bool(mark.string[mark.end() :].partition("\n")[0].strip())


def _listed(items: list[Any], language: Locale) -> str:
    def line(item: Any) -> str:
        if not isinstance(item, dict):
            return _formatted(item, language)
        return ", ".join(f"{key}: {_formatted(value, language)}" for key, value in item.items())

    return Text.bullets(map(line, items)).plain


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
