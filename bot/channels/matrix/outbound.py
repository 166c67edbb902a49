"""Sends a reply to a room: renders its text, uploads its file, and classifies failures."""

import html
import json
import time
from collections.abc import Callable
from dataclasses import replace
from http import HTTPStatus

import nio
from nio.crypto.attachments import encrypt_attachment

from bot.channels.base import FileRefusedError, Outgoing, RetryLaterError, UndeliverableError
from bot.channels.matrix.client import Client, LoggedOutError, OutageError, RefusedError
from bot.channels.matrix.encryption import Encryption
from bot.channels.matrix.events import AUTOMATED, PREFIX, Json
from bot.channels.matrix.reactions import RateEstimate, ReactionButtons
from bot.channels.matrix.rooms import Rooms
from skills.language.reply import File, Span, Text

_ROOM_CHANGED = (nio.ProtocolError, nio.EncryptionError, nio.GroupEncryptionError, KeyError)
# An event holds 65,536 bytes. Encryption adds a third, and the envelope takes its share.
MOST_CONTENT_BYTES = 44_000
_UPGRADE_WAIT_SECONDS = 600


class LoopGuard:
    """Ends an exchange with another bot, which answers text but by convention no notice."""

    MOST_IN_A_ROW = 30
    PAUSE_SECONDS = 60

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._runs: dict[str, tuple[int, float]] = {}
        """By room: how many texts were sent without a pause, and when the last was."""

    def allows_text(self, room: str) -> bool:
        return self._in_a_row(room) < self.MOST_IN_A_ROW

    def count_text(self, room: str) -> None:
        self._runs[room] = self._in_a_row(room) + 1, self._clock()

    def _in_a_row(self, room: str) -> int:
        count, last = self._runs.get(room, (0, 0))
        return count if self._clock() - last < self.PAUSE_SECONDS else 0


class RoomSender:
    """Makes one attempt to send a reply, and raises the errors that `Channel.send` names."""

    def __init__(
        self, client: Client, encryption: Encryption, rooms: Rooms, rate: RateEstimate
    ) -> None:
        self._client = client
        self._encryption = encryption
        self._rooms = rooms
        self._rate = rate
        self._loops = LoopGuard()
        self._buttons = ReactionButtons(client, rate)

    async def send(self, outgoing: Outgoing) -> str:
        self._buttons.withdraw(outgoing.chat)
        # A retry is always safe: the homeserver shows each transaction id only once.
        try:
            event_id = await self._send_events(outgoing)
        except RefusedError as error:
            # A thread's root is unknown if it stayed behind in an upgraded room.
            if outgoing.thread and error.status == HTTPStatus.BAD_REQUEST:
                return await self.send(replace(outgoing, thread="", reply_to=None))
            # An upgrade mutes the old room. What waits for it moves along once the bot is invited.
            if self._rooms.replacement(outgoing.chat.removeprefix(PREFIX)):
                raise RetryLaterError(
                    "the room was upgraded", after=_UPGRADE_WAIT_SECONDS
                ) from None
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
        as_text = not self._rooms.is_group(room) and self._loops.allows_text(room)
        content = content_of(outgoing, as_text=as_text)
        event_id = await self._encryption.send(room, content, outgoing.key)
        if as_text:
            self._loops.count_text(room)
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


def content_of(outgoing: Outgoing, *, as_text: bool) -> Json:
    content = _notice(outgoing.reply.text) | _relates_to(outgoing)
    # A notice never notifies, and clients show it in grey.
    if as_text or outgoing.notify:
        content |= {"msgtype": "m.text", AUTOMATED: True}
    if outgoing.notify:
        content["m.mentions"] = {"user_ids": [outgoing.notify.removeprefix(PREFIX)]}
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
    text = Text(tuple(map(_as_typed, text.spans)))
    return {
        "msgtype": "m.notice",
        "body": text.plain,
        "format": "org.matrix.custom.html",
        "formatted_body": "".join(map(_html, text.spans)),
        # Without it, an echoed "@room" or a name in the text notifies people.
        "m.mentions": {},
    }


def _as_typed(span: Span) -> Span:
    """Write a command with `!`, because clients keep one with `/` to themselves."""
    is_slashed = span.command and span.text.startswith("/")
    return replace(span, text=f"!{span.text[1:]}") if is_slashed else span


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
        "info": {"mimetype": file.media_type, "size": len(data)},
        "m.mentions": {},
        AUTOMATED: True,
    }
    if not encrypted:
        return content | {"url": await client.store_media(data, file.media_type)}
    # The key, the name and the type travel only inside the encrypted event.
    ciphertext, keys = encrypt_attachment(data)
    address = await client.store_media(ciphertext, "application/octet-stream")
    return content | {"file": keys | {"url": address}}
