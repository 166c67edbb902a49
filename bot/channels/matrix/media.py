"""A Matrix event's file: the reference to it, and its download."""

import asyncio
import json
import re

from nio import EncryptionError
from nio.crypto.attachments import decrypt_attachment

from bot.channels.base import DownloadError, RetryLaterError
from bot.channels.matrix.client import Client, HomeserverError, RefusedError
from bot.channels.matrix.events import Json, object_at, text_at
from skills.core.message import FileReference

_FILE_TYPES = ("m.audio", "m.file", "m.image")
# The sender chooses it, and it becomes part of a request's path.
_ADDRESS = re.compile(r"mxc://(?P<server>[\w\[][\w.:\]-]*)/(?P<id>[\w-]+)", re.ASCII)


def file_of(content: Json) -> FileReference | None:
    """Return the reference to the audio, document or image in a message's content."""
    if text_at(content, "msgtype") not in _FILE_TYPES:
        return None
    sealed, info = object_at(content, "file"), object_at(content, "info")
    source = [text_at(sealed or content, "url")]
    if sealed:
        key, hashes = object_at(sealed, "key"), object_at(sealed, "hashes")
        source += text_at(key, "k"), text_at(hashes, "sha256"), text_at(sealed, "iv")
    milliseconds = _count_at(info, "duration")
    return FileReference(
        source=json.dumps(source),
        name=text_at(content, "filename") or text_at(content, "body"),
        media_type=text_at(info, "mimetype"),
        size=_count_at(info, "size"),
        seconds=milliseconds and milliseconds / 1000,
    )


def _count_at(info: Json, key: str) -> int | None:
    value = info.get(key)
    return value if type(value) is int and 0 <= value < 2**53 else None


async def download(client: Client, file: FileReference, most_bytes: int) -> bytes:
    url, *keys = json.loads(file.source)
    address = _ADDRESS.fullmatch(url)
    if address is None:
        raise DownloadError("not an mxc:// address")
    try:
        content = await client.load_media(address["server"], address["id"], most_bytes)
    except RefusedError as error:
        raise DownloadError(str(error)) from None
    except HomeserverError as error:
        raise RetryLaterError(str(error)) from None
    try:
        return await asyncio.to_thread(decrypt_attachment, content, *keys) if keys else content
    except (EncryptionError, ValueError):
        raise DownloadError("cannot be decrypted") from None
