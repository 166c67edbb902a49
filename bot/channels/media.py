"""`Media`: a photo or audio that the bot sends as a message of its own."""

import mimetypes
import re
from dataclasses import dataclass, field
from typing import ClassVar

from pydantic import ConfigDict

OGG = "audio/ogg"
UNKNOWN = "application/octet-stream"
_PHOTO_TYPES = ("image/jpeg", "image/png", "image/webp")
_MEDIA_TYPE = re.compile(r"(audio|image|video)/[\w.+-]{1,50}", re.ASCII)
# RFC 7845: the first page holds only the header, with the samples to skip. Each page counts the
# samples so far, at 48 kHz.
_OPUS_HEADER = re.compile(rb"OggS\0.{23}OpusHead..(..)", re.DOTALL)
_RATE = 48_000
_LONGEST = 24 * 3600


@dataclass(frozen=True, slots=True)
class Media:
    """Ogg/Opus is sent as a voice message, a usual picture as a photo, and the rest as a file."""

    __pydantic_config__: ClassVar = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    content: bytes = field(repr=False)
    media_type: str

    @classmethod
    def of(cls, content: bytes, claimed_type: str = "") -> "Media":
        if _OPUS_HEADER.match(content):
            return cls(content, OGG)
        return cls(content, claimed_type if _MEDIA_TYPE.fullmatch(claimed_type) else UNKNOWN)

    @property
    def is_voice(self) -> bool:
        return _OPUS_HEADER.match(self.content) is not None

    @property
    def is_photo(self) -> bool:
        return self.media_type in _PHOTO_TYPES

    @property
    def name(self) -> str:
        """A file name that holds nothing of the sender's."""
        suffix = ".ogg" if self.is_voice else mimetypes.guess_extension(self.media_type) or ""
        return self.media_type.partition("/")[0] + suffix

    @property
    def seconds(self) -> float:
        """The length of a voice message, and otherwise 0."""
        header = _OPUS_HEADER.match(self.content)
        if header is None:
            return 0
        last_page = self.content.rfind(b"OggS\0")
        position = self.content[last_page + 6 : last_page + 14]
        samples = int.from_bytes(position, "little") - int.from_bytes(header[1], "little")
        return min(max(samples / _RATE, 0), _LONGEST)
