"""A request's parameters, from its form."""

import json
from dataclasses import dataclass

from aiohttp import web

# Every other form field is JSON, or a file.
_TEXT_FIELDS = {
    "text",
    "file_id",
    "caption",
    "action",
    "callback_query_id",
    "language_code",
    "parse_mode",
}


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    media_type: str


async def parameters_of(request):
    return {key: _value(key, field) for key, field in (await request.post()).items()}


def _value(key, field):
    if isinstance(field, web.FileField):
        with field.file as file:
            return Upload(field.filename, file.read(), field.content_type)
    return field if key in _TEXT_FIELDS else json.loads(field)
