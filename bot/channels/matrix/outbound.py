"""Sends a reply to a room: renders its text, uploads its file, and classifies failures."""

import html
import json

import nio
from nio.crypto.attachments import encrypt_attachment

from bot.channels.base import FileRefusedError, Outgoing, RetryLaterError, UndeliverableError
from bot.channels.matrix.client import Client, LoggedOutError, OutageError, RefusedError
from bot.channels.matrix.encryption import Encryption
from bot.channels.matrix.events import PREFIX, Json
from bot.channels.matrix.reactions import RateEstimate, ReactionButtons
from skills.language.reply import File, Span, Text

_ROOM_CHANGED = (nio.ProtocolError, nio.EncryptionError, nio.GroupEncryptionError, KeyError)
# An event holds 65,536 bytes. Encryption adds a third, and the envelope takes its share.
MOST_CONTENT_BYTES = 44_000
MEDIA_TYPE = "application/json"


class RoomSender:
    """Makes one attempt to send a reply, and raises the errors that `Channel.send` names."""

    def __init__(self, client: Client, encryption: Encryption, rate: RateEstimate) -> None:
        self._client = client
        self._encryption = encryption
        self._rate = rate
        self._buttons = ReactionButtons(client, rate)

    async def send(self, outgoing: Outgoing) -> str:
        self._buttons.withdraw(outgoing.chat)
        # A retry is always safe: the homeserver shows each transaction id only once.
        try:
            event_id = await self._send_events(outgoing)
        except RefusedError as error:
            raise UndeliverableError(str(error)) from None
        except OutageError as error:
            self._rate.exhaust()
            raise RetryLaterError(str(error), after=error.after) from None
        except LoggedOutError as error:
            raise RetryLaterError(str(error)) from None
        except _ROOM_CHANGED as error:
            raise RetryLaterError(f"the room changed meanwhile ({type(error).__name__})") from None
        self._buttons.make(outgoing, event_id)
        return event_id

    async def close(self) -> None:
        await self._buttons.close()

    async def _send_events(self, outgoing: Outgoing) -> str:
        room = outgoing.chat.removeprefix(PREFIX)
        self._rate.spend()
        event_id = await self._encryption.send(room, content_of(outgoing), outgoing.key)
        # The text is its own event: not every client shows captions, and the file may be refused.
        if file := outgoing.reply.file:
            try:
                await self._send_file(room, file, outgoing)
            except RefusedError as error:
                raise FileRefusedError(str(error), event_id) from None
        return event_id

    async def _send_file(self, room: str, file: File, outgoing: Outgoing) -> None:
        encrypted = await self._encryption.is_encrypted(room)
        content = await upload_file(self._client, file, encrypted=encrypted)
        self._rate.spend()
        await self._encryption.send(room, content | _relates_to(outgoing), f"{outgoing.key}.file")


def content_of(outgoing: Outgoing) -> Json:
    content = _notice(outgoing.reply.text) | _relates_to(outgoing)
    if outgoing.notify:
        # A notice never notifies.
        mention = {"user_ids": [outgoing.notify.removeprefix(PREFIX)]}
        content |= {"msgtype": "m.text", "m.mentions": mention}
    return content


def _relates_to(outgoing: Outgoing) -> Json:
    """Return the content fields that put an event in its thread and under what it replies to."""
    relation = _relation(outgoing.thread, outgoing.reply_to)
    return {"m.relates_to": relation} if relation else {}


def fits(text: Text) -> bool:
    """Whether the text fits in one event.

    What is encrypted is ASCII JSON, where `ü` is six bytes.
    """
    return len(json.dumps(_notice(text))) <= MOST_CONTENT_BYTES


def _notice(text: Text) -> Json:
    return {
        "msgtype": "m.notice",
        "body": text.plain,
        "format": "org.matrix.custom.html",
        "formatted_body": "".join(map(_html, text.spans)),
        # Without it, an echoed "@room" or a name in the text notifies people.
        "m.mentions": {},
    }


def _html(span: Span) -> str:
    markup = html.escape(span.text, quote=False).replace("\n", "<br>")
    for tag, wanted in (("code", span.code), ("em", span.italic), ("strong", span.bold)):
        if wanted:
            markup = f"<{tag}>{markup}</{tag}>"
    return markup


def _relation(thread: str, reply_to: str | None) -> Json:
    if thread:
        return {
            "rel_type": "m.thread",
            "event_id": thread,
            "is_falling_back": not reply_to,
            "m.in_reply_to": {"event_id": reply_to or thread},
        }
    return {"m.in_reply_to": {"event_id": reply_to}} if reply_to else {}


async def upload_file(client: Client, file: File, *, encrypted: bool) -> Json:
    """Upload the file, and return the content of the event that shows it."""
    data = file.content.encode(errors="backslashreplace")
    content: Json = {
        "msgtype": "m.file",
        "body": file.name,
        "filename": file.name,
        "info": {"mimetype": MEDIA_TYPE, "size": len(data)},
        "m.mentions": {},
    }
    if not encrypted:
        return content | {"url": await client.store_media(data, MEDIA_TYPE)}
    # The key, the name and the type travel only inside the encrypted event.
    ciphertext, keys = encrypt_attachment(data)
    address = await client.store_media(ciphertext, "application/octet-stream")
    return content | {"file": keys | {"url": address}}
