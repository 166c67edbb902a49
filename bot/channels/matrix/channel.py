"""The `Channel` for Matrix: staying connected."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from bot.channels.base import Heartbeat, Intake, Outgoing, RetryLaterError
from bot.channels.matrix.client import (
    REQUEST_SECONDS,
    Client,
    HomeserverError,
    LoggedOutError,
    OutageError,
    Timing,
    growing_pauses,
    in_brief,
)
from bot.channels.matrix.cross_signing import Keyring, Signer
from bot.channels.matrix.encryption import Encryption
from bot.channels.matrix.events import PREFIX
from bot.channels.matrix.login import Account
from bot.channels.matrix.outbound import RoomSender, fits
from bot.channels.matrix.reactions import RateEstimate
from bot.channels.matrix.state import SyncState
from bot.channels.matrix.sync import Invites, Syncer
from bot.config.schema import MatrixSettings
from bot.errors import SetupError
from skills.language.reply import Reply

log = logging.getLogger(__name__)

T = TypeVar("T")

TYPING_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Session:
    """All that lasts as long as one access token."""

    client: Client
    signer: Signer
    syncer: Syncer
    invites: Invites
    sender: RoomSender


class MatrixChannel:
    name = "matrix"

    def __init__(
        self,
        settings: MatrixSettings,
        folder: Path,
        refusal: Callable[[str], str],
        *,
        timing: Timing | None = None,
    ) -> None:
        self._account = Account(settings, folder)
        self._folder = folder
        self._refusal = refusal
        self._timing = timing or Timing()
        self._allowance = RateEstimate()
        self._intake: Intake | None = None
        self._connection: Session | None = None
        self._heartbeat = Heartbeat(patience=2 * (self._timing.poll + REQUEST_SECONDS))

    @property
    def fault(self) -> str | None:
        return self._heartbeat.fault

    async def start(self, intake: Intake) -> None:
        self._intake = intake
        self._connection = await self._persist(lambda: self._connect(intake), unless=SetupError)

    async def receive(self) -> None:
        if self._intake is None:
            raise RuntimeError("receive() needs start() first")
        while True:
            if self._connection:
                await self._follow(self._connection)
                await self.close()
            await asyncio.sleep(self._timing.first_pause)
            try:
                await self.start(self._intake)
            except SetupError as error:
                # The other messenger goes on, and a locked account may be unlocked.
                log.error("%s", error)
                await asyncio.sleep(self._timing.longest_pause)

    def split(self, reply: Reply) -> list[Reply]:
        return reply.split(fits)

    async def send(self, outgoing: Outgoing) -> str:
        connection = self._connection
        if connection is None:
            raise RetryLaterError("not logged in")
        return await connection.sender.send(outgoing)

    async def show_typing(self, chat: str, thread: str) -> None:
        if self._connection:
            client = self._connection.client
            path = ("rooms", chat.removeprefix(PREFIX), "typing", client.user_id)
            body = {"typing": True, "timeout": TYPING_SECONDS * 1000}
            with contextlib.suppress(HomeserverError, TimeoutError):
                async with asyncio.timeout(TYPING_SECONDS):
                    await client.request("PUT", *path, body=body)

    async def is_member(self, chat: str, sender: str) -> bool:
        rooms = self._connection.client.rooms if self._connection else {}
        room = rooms.get(chat.removeprefix(PREFIX))
        member = room.users.get(sender.removeprefix(PREFIX)) if room else None
        return member is not None and not member.invited

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.sender.close()
            await connection.client.close()

    async def _connect(self, intake: Intake) -> Session:
        client = await self._account.connect()
        try:
            encryption = Encryption(client)
            await encryption.publish_keys()
            signer = Signer(client, Keyring(self._folder, client.user_id), self._timing)
            await signer.sign()
            progress = await SyncState.load(intake, client.user_id)
            syncer = Syncer(client, encryption, progress, self._timing)
            # Until the first sync the rooms are unknown, and nothing can be sent.
            await self._persist(syncer.sync, unless=LoggedOutError)
        except BaseException:
            await client.close()
            raise
        log.info("Connected to Matrix as %s, device %s", client.user_id, client.device_id)
        invites = Invites(client, progress, intake, self._refusal)
        sender = RoomSender(client, encryption, self._allowance)
        return Session(client, signer, syncer, invites, sender)

    async def _follow(self, connection: Session) -> None:
        """Sync, answer invites and stay signed until the access token is refused."""
        syncer = connection.syncer
        async with asyncio.TaskGroup() as tasks:
            invites = tasks.create_task(connection.invites.answer_all(syncer.invited, self._timing))
            signing = tasks.create_task(connection.signer.keep_signed(syncer.own_keys_changed))
            try:
                while True:
                    await self._persist(syncer.sync, unless=LoggedOutError)
            except LoggedOutError as error:
                log.warning("The homeserver logged the bot out (%s)", error)
                invites.cancel()
                signing.cancel()

    async def _persist(self, attempt: Callable[[], Awaitable[T]], *, unless: type[Exception]) -> T:
        pauses = growing_pauses(self._timing.first_pause, self._timing.longest_pause)
        while True:
            pause = next(pauses)
            try:
                result = await attempt()
            except Exception as error:
                self._heartbeat.failed(in_brief(error))
                if isinstance(error, unless):
                    raise
                if isinstance(error, OutageError) and error.after:
                    pause = max(pause, error.after)
                if isinstance(error, HomeserverError):
                    log.warning("Matrix is unavailable (%s); trying again in %.0f s", error, pause)
                else:
                    log.exception("Could not take in Matrix events; trying again in %.0f s", pause)
            else:
                self._heartbeat.succeeded()
                return result
            await asyncio.sleep(pause)
