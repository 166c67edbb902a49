"""A file on this machine as the attachment of a message in the terminal."""

import mimetypes
from pathlib import Path

from bot.channels.base import read_local
from skills.core.message import FileReference

# Python knows these only from the system's tables, which a container may lack.
_AUDIO = {".ogg": "audio/ogg", ".oga": "audio/ogg", ".m4a": "audio/mp4", ".flac": "audio/flac"}


def file_at(path: Path) -> FileReference:
    """Return the reference to a file. Raises `ValueError` if there is none."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise ValueError(f"file: {error.strerror}") from None
    if not path.is_file():
        raise ValueError("file: not a regular file")
    media_type = _AUDIO.get(path.suffix.lower()) or mimetypes.guess_type(path.name)[0]
    return FileReference(source=str(path), name=path.name, media_type=media_type or "", size=size)


async def download(file: FileReference, most_bytes: int) -> bytes:
    return await read_local(Path(file.source), most_bytes)
