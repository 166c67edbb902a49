"""A Telegram message's file: the reference to it, and its download."""

import asyncio
from http import HTTPStatus
from pathlib import Path

import httpx
import telegram
from telegram.error import BadRequest

from bot.channels.base import (
    DownloadError,
    FileTooLargeError,
    RetryLaterError,
    read_capped,
    read_local,
)
from bot.channels.telegram.api import REQUEST_FAILURES, describe, tls_context
from skills.core.message import FileReference


def file_of(message: telegram.Message) -> FileReference | None:
    """Return the reference to the message's audio, document or photo, in its largest size."""
    media = message.voice or message.video_note or message.audio or message.document
    file = media or (message.photo[-1] if message.photo else None)
    # An animation is sent as a document too.
    if file is None or message.animation:
        return None
    # The attribute `duration` raises a deprecation warning.
    fields = file.to_dict()
    return FileReference(
        source=file.file_id,
        name=fields.get("file_name", ""),
        media_type=fields.get("mime_type", "" if media else "image/jpeg"),
        size=file.file_size,
        seconds=fields.get("duration"),
    )


async def download(bot: telegram.Bot, file_id: str, most_bytes: int, seconds: float) -> bytes:
    try:
        async with asyncio.timeout(seconds):
            address = (await bot.get_file(file_id)).file_path or ""
            if address.startswith(bot.base_file_url):
                return await _get(address, most_bytes, seconds)
            # A Bot API server that runs with --local names a file on its disk.
            return await read_local(Path(address), most_bytes)
    except BadRequest as error:
        if "too big" in error.message:
            raise FileTooLargeError from None
        raise DownloadError(describe(error, bot.token)) from None
    except (*REQUEST_FAILURES, httpx.HTTPError) as error:
        raise RetryLaterError(describe(error, bot.token)) from None


async def _get(address: str, most_bytes: int, seconds: float) -> bytes:
    # The library would read the whole file before its size could be checked.
    async with (
        httpx.AsyncClient(verify=tls_context(), timeout=seconds) as client,
        client.stream("GET", address, headers={"Accept-Encoding": "identity"}) as response,
    ):
        if response.is_server_error or response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
            raise RetryLaterError(f"HTTP {response.status_code}")
        if not response.is_success:
            raise DownloadError(f"HTTP {response.status_code}")
        return await read_capped(response.aiter_raw(), most_bytes)
