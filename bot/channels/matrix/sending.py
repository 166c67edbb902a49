"""One attempt to send a reply, and what its failure means for the outbox."""

import nio

from bot.channels.base import FileRefusedError, Outgoing, RetryLaterError, UndeliverableError
from bot.channels.matrix import files
from bot.channels.matrix.client import Client
from bot.channels.matrix.encryption import Encryption
from bot.channels.matrix.events import PREFIX
from bot.channels.matrix.failures import LoggedOutError, OutageError, RefusedError
from bot.channels.matrix.reactions import Allowance, Offers
from bot.channels.matrix.rendering import content_of, placement_of
from skills.core.reply import File

_ROOM_CHANGED = (nio.ProtocolError, nio.EncryptionError, nio.GroupEncryptionError, KeyError)


class Sender:
    def __init__(self, client: Client, encryption: Encryption, allowance: Allowance) -> None:
        self._client = client
        self._encryption = encryption
        self._allowance = allowance
        self._offers = Offers(client, allowance)

    async def send(self, outgoing: Outgoing) -> str:
        self._offers.withdraw(outgoing.chat)
        # No outcome is uncertain: the homeserver shows one transaction id only once.
        try:
            event_id = await self._send_events(outgoing)
        except RefusedError as error:
            raise UndeliverableError(str(error)) from None
        except OutageError as error:
            self._allowance.exhaust()
            raise RetryLaterError(str(error), after=error.after) from None
        except LoggedOutError as error:
            raise RetryLaterError(str(error)) from None
        except _ROOM_CHANGED as error:
            raise RetryLaterError(f"the room changed meanwhile ({type(error).__name__})") from None
        self._offers.make(outgoing, event_id)
        return event_id

    async def close(self) -> None:
        await self._offers.close()

    async def _send_events(self, outgoing: Outgoing) -> str:
        room = outgoing.chat.removeprefix(PREFIX)
        self._allowance.spend()
        event_id = await self._encryption.send(room, content_of(outgoing), outgoing.key)
        # The text is no caption: not every client shows those, and the file may be refused.
        if file := outgoing.reply.file:
            try:
                await self._send_file(room, file, outgoing)
            except RefusedError as error:
                raise FileRefusedError(str(error), event_id) from None
        return event_id

    async def _send_file(self, room: str, file: File, outgoing: Outgoing) -> None:
        encrypted = await self._encryption.is_encrypted(room)
        content = await files.upload(self._client, file, encrypted=encrypted)
        self._allowance.spend()
        await self._encryption.send(room, content | placement_of(outgoing), f"{outgoing.key}.file")
