"""End-to-end encryption: decrypting, sending, and the key upkeep of nio's unused sync loop."""

import asyncio
from collections import defaultdict
from http import HTTPStatus

import nio

from bot.channels.matrix.client import Client, OutageError, RefusedError
from bot.channels.matrix.events import Event, Json, object_at


class Encryption:
    """Decrypts events, sends messages and exchanges keys for one client."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._querying = asyncio.Lock()
        self._sharing: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def publish_keys(self) -> None:
        """Upload one-time keys if needed. Each device needs one to start writing to this one."""
        olm = self._client.olm
        if olm.should_upload_keys:
            keys = olm.share_keys()
            # nio saves them only afterwards, so a crash would leave keys published but lost.
            olm.save_account()
            answer = await self._client.request("POST", "keys", "upload", body=keys)
            count = object_at(answer, "one_time_key_counts").get("signed_curve25519", 0)
            olm.handle_response(nio.KeysUploadResponse(0, count))

    async def exchange_keys(self, sync: Json) -> None:
        """Publish, query and claim keys after a sync, and send the waiting key messages."""
        client = self._client
        # A missing count means zero. nio ignores both, and would never publish keys again.
        counts = object_at(sync, "device_one_time_keys_count")
        client.olm.uploaded_key_count = counts.get("signed_curve25519", 0)
        await self.publish_keys()
        await self._query_devices()
        if client.should_claim_keys:
            await client.keys_claim(client.get_users_for_key_claiming())
        for message in list(client.outgoing_to_device_messages):
            await client.to_device(message)

    def distrust_device_lists(self) -> None:
        """Have everyone's devices queried anew, because changes to them may have been missed."""
        self._client.olm.users_for_key_query.update(self._client.olm.tracked_users)

    def decrypt(self, event: Event) -> Event:
        """Return the decrypted event, or the event unchanged if it cannot be decrypted."""
        if not event.is_encrypted:
            return event
        try:
            encrypted = nio.MegolmEvent.from_dict(event.source | {"room_id": event.room})
            clear = self._client.decrypt_event(encrypted).source
            payload = {"type": clear["type"], "content": clear["content"]}
        except Exception:  # Besides a missing key, a malformed payload raises almost anything.
            return event
        return Event(event.room, event.source | payload)

    async def send(self, room_id: str, content: Json, transaction: str) -> str:
        """Send a message, encrypted if its room is, and return its event id."""
        client = self._client
        async with self._sharing[room_id]:
            try:
                if await self.is_encrypted(room_id):
                    await self._share_room_key(client.rooms[room_id])
                sent = await client.room_send(
                    room_id, "m.room.message", content, transaction, ignore_unverified_devices=True
                )
            finally:
                # nio leaves this set when sharing a key fails, and would wait on it for ever.
                client.sharing_session.pop(room_id, None)
        if not isinstance(sent, nio.RoomSendResponse):
            raise OutageError("the answer held no event id")
        return str(sent.event_id)

    async def is_encrypted(self, room_id: str) -> bool:
        client = self._client
        room = client.rooms.get(room_id)
        if room is None:
            # Refused unless the bot is in the room, which the next sync will then show.
            await client.request("GET", "rooms", room_id, "joined_members")
            raise OutageError("the room has not been synced yet", after=1)
        if room.encrypted:
            return True
        # Encryption may have been switched on since the last sync.
        try:
            await client.request("GET", "rooms", room_id, "state", "m.room.encryption", "")
        except RefusedError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return False
            raise
        room.encrypted = True
        client.olm.update_tracked_users(room)
        return True

    async def _share_room_key(self, room: nio.MatrixRoom) -> None:
        client = self._client
        if not room.members_synced:
            await client.joined_members(room.room_id)
        await self._query_devices()
        if not client.olm.should_share_group_session(room.room_id):
            return
        shared = await client.share_group_session(room.room_id, ignore_unverified_devices=True)
        # nio counts a key as shared even if sending it failed. Nobody could read the message.
        if self._reachable_devices(room) - shared.users_shared_with:
            client.invalidate_outbound_session(room.room_id)
            raise OutageError("the room key did not reach every device")

    def _reachable_devices(self, room: nio.MatrixRoom) -> set[tuple[str, str]]:
        client = self._client
        return {
            (user, device.id)
            for user in room.users
            for device in client.device_store.active_user_devices(user)
            if device.id != client.device_id and client.olm.session_store.get(device.curve25519)
        }

    async def _query_devices(self) -> None:
        async with self._querying:
            if self._client.should_query_keys:
                await self._client.keys_query()
