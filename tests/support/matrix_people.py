"""People on the test homeserver, each with a plain nio client of their own."""

import asyncio
import io
import secrets
from dataclasses import dataclass

import aiohttp
import nio
from nio.crypto.attachments import decrypt_attachment
from nio.store import SqliteMemoryStore

from bot.channels.matrix.events import AUTOMATED

PASSWORD = "correct-horse-of-the-tests"
PATIENCE = 30
ENCRYPTION = {"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}


@dataclass(frozen=True)
class Account:
    id: str
    password: str = PASSWORD


async def call(url, method, path, body=None, token=None):
    """One request to the client-server API, which must succeed."""
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    address = f"{url}/_matrix/client/v3/{path}"
    async with aiohttp.request(method, address, json=body, headers=headers) as response:
        assert response.status == 200, await response.text()
        return await response.json()


async def register(url, name):
    """A new account without a device."""
    request = {
        "username": f"{name}-{secrets.token_hex(3)}",
        "password": PASSWORD,
        "auth": {"type": "m.login.dummy"},
        "inhibit_login": True,
    }
    return Account((await call(url, "POST", "register", request))["user_id"])


async def new_token(url, account):
    request = {"type": "m.login.password", "user": account.id, "password": account.password}
    return (await call(url, "POST", "login", request))["access_token"]


async def eventually(condition):
    async with asyncio.timeout(PATIENCE):
        while not (result := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return result


class Person:
    """Syncs only when asked to wait for something, so that tests run the same way each time."""

    def __init__(self, url, account):
        self.id = account.id
        self.events = []
        self._account = account
        self._heard = set()
        config = nio.AsyncClientConfig(store=SqliteMemoryStore, max_timeouts=2)
        self.client = nio.AsyncClient(url, account.id, config=config)

    @property
    def sender(self):
        return f"matrix:{self.id}"

    async def log_in(self):
        await self.client.login(self._account.password)
        await self.client.keys_upload()
        return self

    async def close(self):
        await self.client.close()
        self.client.store.database.close()

    async def call(self, method, path, body=None):
        return await call(self.client.homeserver, method, path, body, self.client.access_token)

    async def sync(self, wait=0):
        response = await self.client.sync(wait, {"room": {"timeline": {"limit": 200}}})
        for room, news in response.rooms.join.items():
            self.events += [(room, event) for event in news.timeline.events]
        if self.client.should_query_keys:
            await self.client.keys_query()

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not (result := condition()):
                await self.sync(1000)
        return result

    async def create_room(self, *invited, encrypted=True):
        request = {
            "invite": [each.id for each in invited],
            "initial_state": [ENCRYPTION] if encrypted else [],
        }
        room = (await self.call("POST", "createRoom", request))["room_id"]
        await self.until(lambda: room in self.client.rooms)
        return room

    async def room_with(self, bot, *others, encrypted=True):
        """A new room that the bot and the other people have joined."""
        room = await self.create_room(bot, *others, encrypted=encrypted)
        for other in others:
            await other.client.join(room)
        for person in (self, *others):
            for member in (bot, *others):
                await person.sees(room, member, "join")
        return room

    async def set_state(self, room, kind, content):
        await self.call("PUT", f"rooms/{room}/state/{kind}/", content)

    async def upgrade(self, room):
        answer = await self.call("POST", f"rooms/{room}/upgrade", {"new_version": "12"})
        await self.until(lambda: answer["replacement_room"] in self.client.rooms)
        return answer["replacement_room"]

    async def sees(self, room, member, membership):
        """Wait until this is the member's latest membership, and return its content."""

        def latest():
            events = (event.source for where, event in reversed(self.events) if where == room)
            content = next((e["content"] for e in events if e.get("state_key") == member.id), {})
            return content if content.get("membership") == membership else None

        return await self.until(latest)

    async def send(self, room, content, kind="m.room.message"):
        sent = await self.client.room_send(room, kind, content, ignore_unverified_devices=True)
        return sent.event_id

    async def send_raw(self, room, content, kind="m.room.message"):
        """Exactly this content, not encrypted."""
        path = f"rooms/{room}/send/{kind}/{secrets.token_hex(8)}"
        return (await self.call("PUT", path, content))["event_id"]

    async def say(self, room, text, extra=None):
        return await self.send(room, {"msgtype": "m.text", "body": text} | (extra or {}))

    async def send_file(self, room, data, msgtype="m.file", name="datei", **info):
        """Upload the bytes, encrypted if the room is, and send them."""
        encrypt = self.client.rooms[room].encrypted
        stored, keys = await self.client.upload(
            io.BytesIO(data), encrypt=encrypt, filesize=len(data)
        )
        address = {"url": stored.content_uri}
        content = {"msgtype": msgtype, "body": name, "info": info}
        return await self.send(room, content | ({"file": keys | address} if keys else address))

    async def react(self, room, event_id, key):
        relation = {"rel_type": "m.annotation", "event_id": event_id, "key": key}
        return await self.send(room, {"m.relates_to": relation}, "m.reaction")

    def replies(self, room):
        """The notices and texts of bots that this client could read, so far."""
        return [
            event
            for where, event in self.events
            if where == room
            and (isinstance(event, nio.RoomMessageNotice) or AUTOMATED in event.source["content"])
            and isinstance(event, nio.RoomMessageFormatted)
            and event.sender != self.id
        ]

    def files(self, room):
        """The content of each file event that this client could read, so far."""
        contents = (event.source["content"] for where, event in self.events if where == room)
        return [content for content in contents if content.get("msgtype") == "m.file"]

    async def download(self, content):
        """The file's bytes, decrypted if they are encrypted."""
        sealed = content.get("file")
        stored = (await self.client.download((sealed or content)["url"])).body
        if not sealed:
            return stored
        key, digest = sealed["key"]["k"], sealed["hashes"]["sha256"]
        return decrypt_attachment(stored, key, digest, sealed["iv"])

    def reactions_to(self, event_id):
        reactions = (event for _, event in self.events if isinstance(event, nio.ReactionEvent))
        return [event.key for event in reactions if event.reacts_to == event_id]

    async def hear(self, room):
        """The bot's next message in the room."""
        notice = await self.until(
            lambda: next((n for n in self.replies(room) if n.event_id not in self._heard), None)
        )
        self._heard.add(notice.event_id)
        return notice

    async def ask(self, room, text):
        await self.say(room, text)
        return (await self.hear(room)).body


def reply_to(event_id):
    return {"m.relates_to": {"m.in_reply_to": {"event_id": event_id}}}


def in_thread(root, reply_to=None):
    relation = {"rel_type": "m.thread", "event_id": root, "is_falling_back": reply_to is None}
    return {"m.relates_to": relation | {"m.in_reply_to": {"event_id": reply_to or root}}}


def mention_of(account):
    return {"m.mentions": {"user_ids": [account.id]}}
