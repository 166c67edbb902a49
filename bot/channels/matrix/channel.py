"""The `Channel` for Matrix: logs in, keeps syncing, and reconnects after a failure."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from bot.channels.base import Heartbeat, Intake, Outgoing, RetryLaterError
from bot.channels.matrix import media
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
from bot.channels.matrix.rooms import Rooms
from bot.channels.matrix.state import SyncState
from bot.channels.matrix.sync import Invites, Syncer
from bot.config.schema import MatrixSettings
from bot.errors import SetupError
from skills.core.message import FileReference
from skills.language.reply import Reply

log = logging.getLogger(__name__)

T = TypeVar("T")

TYPING_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Session:
    """The objects that live as long as one access token."""

    client: Client
    signer: Signer
    syncer: Syncer
    invites: Invites
    sender: RoomSender


class MatrixChannel:
    """The `Channel` for one Matrix account."""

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
        self._rate = RateEstimate()
        self._intake: Intake | None = None
        self._session: Session | None = None
        self._heartbeat = Heartbeat(patience=2 * (self._timing.poll + REQUEST_SECONDS))

    @property
    def fault(self) -> str | None:
        return self._heartbeat.fault

    async def start(self, intake: Intake) -> None:
        self._intake = intake
        self._session = await self._retry(lambda: self._connect(intake), unless=SetupError)

    async def receive(self) -> None:
        if self._intake is None:
            raise RuntimeError("receive() needs start() first")
        while True:
            if self._session:
                await self._run_session(self._session)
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
        session = self._session
        if session is None:
            raise RetryLaterError("not logged in")
        return await session.sender.send(outgoing)

    async def download(self, file: FileReference, most_bytes: int) -> bytes:
        if self._session is None:
            raise RetryLaterError("not logged in")
        return await media.download(self._session.client, file, most_bytes)

    async def show_typing(self, chat: str, thread: str) -> None:
        if self._session:
            client = self._session.client
            path = ("rooms", chat.removeprefix(PREFIX), "typing", client.user_id)
            body = {"typing": True, "timeout": TYPING_SECONDS * 1000}
            with contextlib.suppress(HomeserverError, TimeoutError):
                async with asyncio.timeout(TYPING_SECONDS):
                    await client.request("PUT", *path, body=body)

    async def is_member(self, chat: str, sender: str) -> bool:
        rooms = self._session.client.rooms if self._session else {}
        room = rooms.get(chat.removeprefix(PREFIX))
        member = room.users.get(sender.removeprefix(PREFIX)) if room else None
        return member is not None and not member.invited

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.sender.close()
            await session.client.close()

    async def _connect(self, intake: Intake) -> Session:
        client = await self._account.connect()
        try:
            encryption = Encryption(client)
            await encryption.publish_keys()
            signer = Signer(client, Keyring(self._folder, client.user_id), self._timing)
            await signer.sign()
            state = await SyncState.load(intake, client.user_id)
            rooms = Rooms(client)
            syncer = Syncer(client, encryption, rooms, state, self._timing)
            # Until the first sync the rooms are unknown, and nothing can be sent.
            await self._retry(syncer.sync, unless=LoggedOutError)
        except BaseException:
            await client.close()
            raise
        log.info("Connected to Matrix as %s, device %s", client.user_id, client.device_id)
        invites = Invites(client, rooms, state, intake, self._refusal)
        sender = RoomSender(client, encryption, rooms, self._rate)
        return Session(client, signer, syncer, invites, sender)

    async def _run_session(self, session: Session) -> None:
        """Sync, answer invites and stay signed until the access token is refused."""
        syncer = session.syncer
        async with asyncio.TaskGroup() as tasks:
            invites = tasks.create_task(session.invites.answer_all(syncer.invited, self._timing))
            signing = tasks.create_task(session.signer.keep_signed(syncer.own_keys_changed))
            try:
                while True:
                    await self._retry(syncer.sync, unless=LoggedOutError)
            except LoggedOutError as error:
                log.warning("The homeserver logged the bot out (%s)", error)
                invites.cancel()
                signing.cancel()

    async def _retry(self, attempt: Callable[[], Awaitable[T]], *, unless: type[Exception]) -> T:
        """Repeat `attempt` with growing pauses until it succeeds or raises `unless`."""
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
