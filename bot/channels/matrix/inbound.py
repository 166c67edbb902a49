"""Turns a room event into a `Message`, and finds and removes a mention of the bot."""

import html
import re
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import unquote

from bot.channels.matrix.client import Client
from bot.channels.matrix.encryption import Encryption
from bot.channels.matrix.events import AUTOMATED, PREFIX, Event, Json, object_at, text_at
from bot.channels.matrix.history import RoomHistory
from bot.channels.matrix.media import file_of
from bot.channels.matrix.reactions import answer_of
from bot.channels.matrix.rooms import Rooms
from skills.core.message import Attachment, FileReference, Message

_TEXT_TYPES = ("m.text", "m.emote")
_IGNORED_TYPES = ("", "m.notice", "m.key.verification.request")
_REPLY_FALLBACK = re.compile(r"\A> (?:\* )?<@[^\n]*(?:\n>[^\n]*)*\n{0,2}")
_PILL = re.compile(
    r"""<a\s[^<>]*?href=["']https://matrix\.to/#/([^"'?<>]+)[^<>]*>([^<]*)</a>""", re.IGNORECASE
)
_MARKDOWN_PILL = re.compile(r"\[[^\[\]\n]*\]\(https://matrix\.to/#/([^\s()?]+)[^\s()]*\)")
# The end of a name: what follows must not continue it as a longer word or server name.
_END = r"(?![\w-]|[.:'’]\w)"


class EventReader:
    """Reads messages and reactions, and fetches the events that they refer to."""

    def __init__(
        self, client: Client, encryption: Encryption, history: RoomHistory, rooms: Rooms
    ) -> None:
        self._client = client
        self._encryption = encryption
        self._history = history
        self._rooms = rooms

    async def read(self, event: Event) -> Message | None:
        """Return the event as a message, or None if it asks nothing of the bot."""
        if (
            "state_key" in event.source
            or event.related("m.replace")
            or event.content.get(AUTOMATED)
        ):
            return None
        if event.type == "m.reaction":
            return await self._read_reaction(event)
        if event.is_encrypted or event.type == "m.sticker":
            return await self._read_message(event)
        if event.type == "m.room.message":
            ignored = text_at(event.content, "msgtype") in _IGNORED_TYPES
            return None if ignored else await self._read_message(event)
        return None

    async def _read_message(self, event: Event) -> Message:
        own_id = self._client.user_id
        message = self._envelope(event)
        text = _text_of(event)
        own_member = self._client.rooms[event.room].users.get(own_id)
        own_name = (own_member and own_member.display_name) or ""
        request = without_mention(text, event.content, own_id, own_name, group=message.group)
        original = await self._fetch(event.room, event.reply_to)
        replies_to_bot = original is not None and original.sender == own_id
        file = file_of(event.content)
        return replace(
            message,
            text=text if request is None else request,
            thread=event.thread,
            addressed=not message.group or request is not None or replies_to_bot,
            attachment=_attachment_of(event, file),
            file=file,
            reply_to=event.reply_to or None,
            quoted=(_text_of(original) or None) if original else None,
        )

    async def _read_reaction(self, event: Event) -> Message | None:
        answer = answer_of(text_at(event.relation, "key"))
        if answer is None:
            return None
        target = await self._fetch(event.room, event.related("m.annotation"))
        if target is None or target.sender != self._client.user_id:
            return None
        return replace(
            self._envelope(event),
            text=answer,
            pressed=True,
            reply_to=target.id,
            thread=target.thread,
        )

    def _envelope(self, event: Event) -> Message:
        return Message(
            chat=PREFIX + event.room,
            sender=PREFIX + event.sender,
            id=event.id,
            text="",
            at=datetime.fromtimestamp(event.source["origin_server_ts"] / 1000, UTC),
            group=self._rooms.is_group(event.room, event.sender),
            title=self._rooms.name(event.room),
            name=self._rooms.member_name(event.room, event.sender),
        )

    async def _fetch(self, room: str, event_id: str) -> Event | None:
        event = await self._history.event(room, event_id) if event_id else None
        return event and self._encryption.decrypt(event)


def _text_of(event: Event) -> str:
    if event.type != "m.room.message":
        return ""
    body = text_at(event.content, "body")
    if event.reply_to:
        body = _REPLY_FALLBACK.sub("", body)
    if text_at(event.content, "msgtype") in (*_TEXT_TYPES, "m.notice"):
        return body
    # Without a file name of its own, the body is the file name.
    is_caption = text_at(event.content, "filename") not in ("", body)
    return body if is_caption else ""


def _attachment_of(event: Event, file: FileReference | None) -> Attachment | None:
    if event.is_encrypted:
        return Attachment.UNDECRYPTABLE
    if event.type == "m.sticker":
        return Attachment.STICKER
    kind = text_at(event.content, "msgtype")
    if kind == "m.image":
        return Attachment.PHOTO
    if kind == "m.audio":
        return Attachment.VOICE
    if file:
        return file.kind
    return None if kind in _TEXT_TYPES else Attachment.OTHER


def without_mention(text: str, content: Json, user: str, name: str, *, group: bool) -> str | None:
    """Return the text without its mention of this user, or None if it has none."""
    for link in _MARKDOWN_PILL.finditer(text):
        if unquote(link[1]) == user:
            return _remove_mention(text, link)
    label = _pill_label(content, user)
    listed = object_at(content, "m.mentions").get("user_ids")
    marked = label is not None or (isinstance(listed, list) and user in listed)

    names = "|".join(re.escape(each) for each in (user, label, name) if each)
    # In a private chat nobody needs to call the bot, so there its name may just be a word.
    end = _END if marked or group else _END + r"(?=[:,])"
    if leading := re.match(rf"\s*@?(?:{names}){end}", text, re.IGNORECASE):
        return _remove_mention(text, leading)
    if not marked:
        return None
    spellings = "|".join(re.escape(each) for each in (user, label, name and f"@{name}") if each)
    inside = re.search(rf"(?<!\w)@?(?:{spellings}){_END}", text)
    return _remove_mention(text, inside) if inside else text


def _pill_label(content: Json, user: str) -> str | None:
    own_words = text_at(content, "formatted_body").rpartition("</mx-reply>")[2]
    for target, label in _PILL.findall(own_words):
        if unquote(target) == user:
            return html.unescape(label).strip()
    return None


def _remove_mention(text: str, mention: re.Match[str]) -> str:
    before, after = text[: mention.start()].rstrip(" ,"), text[mention.end() :]
    if after.startswith((":", ",")):
        after = after[1:]
    return (before + after).strip()
