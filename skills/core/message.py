"""The `Message` type: an incoming message, in the same form for every channel."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from skills.language.words import storable

MAX_TEXT_LENGTH = 16_000
SHARED_IDS = frozenset({"telegram:1087968824", "telegram:136817688", "telegram:777000"})
"""Telegram's senders for all anonymous admins, all channels and its own service. No person."""


class Attachment(StrEnum):
    """The kind of content that a message carried instead of, or beside, its text."""

    PHOTO = "photo"
    STICKER = "sticker"
    VOICE = "voice"
    """A voice message, or any other audio."""
    DOCUMENT = "document"
    OTHER = "other"
    UNDECRYPTABLE = "undecryptable"


@dataclass(frozen=True, slots=True)
class Address:
    """An account and a chat, as their messenger knows them."""

    sender: str
    chat: str
    thread: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class FileReference:
    """A message's file, without its content. The sender claims all but `source`."""

    source: str = field(repr=False)
    """What the channel needs to download it, also after a restart. It may hold a key."""
    name: str = ""
    """Any text, such as `../x`."""
    media_type: str = ""
    size: int | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", storable(self.name))
        object.__setattr__(self, "media_type", storable(self.media_type))

    @property
    def kind(self) -> Attachment:
        """What it counts as where the messenger calls it just a file."""
        kinds = {"audio": Attachment.VOICE, "image": Attachment.PHOTO}
        return kinds.get(self.media_type.partition("/")[0], Attachment.DOCUMENT)


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """One message, button press or reaction.

    Senders and chats carry their channel: `telegram:4711`, `matrix:@anna:example.org`.
    """

    chat: str
    sender: str
    text: str
    """As typed, or the caption, less the mention that addressed the bot."""
    at: datetime
    """When it was written, by the messenger's clock."""
    id: str = ""
    """The messenger's id for it, unique within the chat."""
    thread: str = ""
    group: bool = False
    title: str = ""
    """The group's name, if it has one."""
    name: str = ""
    """The sender's name, as the messenger shows it."""
    addressed: bool = True
    """False for talk in a group that neither mentions the bot nor replies to it."""
    attachment: Attachment | None = None
    file: FileReference | None = None
    """Set for a voice message, a document and a photo."""
    transcript: str | None = None
    """What a voice message says, once it is heard. `text` then ends with it."""
    forwarded: bool = False
    anonymous: bool = False
    """Sent in the name of a group or channel, so not by a person."""
    reply_to: str | None = None
    """The id of the message that it replies or reacts to."""
    quoted: str | None = None
    """The text of the message that it replies to."""
    pressed: bool = False
    """A button or a reaction; `text` is then the answer that it stands for."""
    question: str | None = None
    """The question or display that it refers to: from a button, or looked up from `reply_to`."""
    request: str | None = None
    """The request whose answer it replies to, looked up from `reply_to`."""
    received: datetime | None = None
    """When it reached the inbox, by this machine's clock."""
    part: int = 0
    """How many earlier requests of the same message are done. `text` is what is left."""
    continues: str | None = None
    """The request whose next action this is, in a routine."""
    address: Address | None = None
    """Where a linked person wrote it. `sender` and `chat` are then the same for both accounts."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "title", storable(self.title))
        object.__setattr__(self, "name", storable(self.name))
        object.__setattr__(self, "text", storable(self.text))
        if self.quoted is not None:
            object.__setattr__(self, "quoted", storable(self.quoted))

    @property
    def arrived(self) -> datetime:
        """The time of receipt, if known, else `at`.

        Use it where a time that the sender's own server may choose cannot be trusted.
        """
        return self.received or self.at

    @property
    def origin(self) -> Address:
        """The account and chat that it came from. Rights and replies go by these."""
        return self.address or Address(self.sender, self.chat, self.thread)

    @property
    def as_written(self) -> "Message":
        if (own := self.address) is None:
            return self
        return replace(self, sender=own.sender, chat=own.chat, thread=own.thread, address=None)

    @property
    def channel(self) -> str:
        return channel_of(self.origin.chat)


def channel_of(sender_or_chat: str) -> str:
    return sender_or_chat.partition(":")[0]
