"""Logs in to the homeserver. A device, its access token and its key store only work together."""

import contextlib
import hashlib
import json
import logging
from collections.abc import AsyncIterator
from dataclasses import asdict, dataclass, field
from http import HTTPStatus
from pathlib import Path

from peewee import DatabaseError  # type: ignore[import-untyped]

from bot.channels.matrix.client import Client, HomeserverError, LoggedOutError, RefusedError
from bot.channels.matrix.cross_signing import PublishedKeys
from bot.channels.matrix.events import Json, object_at
from bot.config.schema import MatrixSettings
from bot.errors import SetupError
from bot.storage.files import make_private_folder, write_private_json

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Login:
    """A device and its access token, as saved in `login.json`."""

    user: str
    device: str
    token: str = field(repr=False)


class KeysLostError(Exception):
    """The device has published keys that the key store does not hold."""


class Account:
    """The bot's Matrix account: its credentials, saved login and key stores."""

    def __init__(self, settings: MatrixSettings, folder: Path) -> None:
        self._settings = settings
        self._folder = folder
        self._login_file = folder / "login.json"

    async def connect(self) -> Client:
        """Return a logged-in client with its key store open.

        Raises `SetupError` or `OutageError`.
        """
        token, password = self._settings.access_token, self._settings.password
        try:
            make_private_folder(self._folder)
            if token:
                try:
                    return await self._open(token.get_secret_value())
                except (LoggedOutError, KeysLostError) as error:
                    if not password:
                        raise SetupError(_token_advice(error)) from None
                    log.warning("matrix.access_token is unusable; trying matrix.password")
            return await self._connect_by_password()
        except RefusedError as error:
            raise SetupError(
                f"matrix.homeserver refused the login ({error}); check it and matrix.user"
            ) from None
        except (OSError, DatabaseError) as error:
            raise SetupError(
                f"The Matrix key store in {self._folder} is unusable ({error}); "
                "check its permissions, restore it, or delete keys-*.db there to log in anew"
            ) from None

    def tokens(self) -> list[str]:
        """Return the available access tokens, in the order in which `connect` tries them."""
        configured, saved = self._settings.access_token, self._saved_login()
        tokens = (configured and configured.get_secret_value(), saved and saved.token)
        return [token for token in tokens if token]

    def password_proof(self) -> Json:
        password = self._settings.password
        return {
            "type": "m.login.password",
            "identifier": {"type": "m.id.user", "user": self._settings.user},
            "password": password and password.get_secret_value(),
        }

    @contextlib.asynccontextmanager
    async def temporary_session(self) -> AsyncIterator[Client]:
        """Yield a client on a new device without keys, and log it out afterwards."""
        login = await self._log_in(None)
        try:
            async with contextlib.aclosing(Client(self._settings.homeserver)) as client:
                await client.adopt(login.token)
                yield client
        finally:
            with contextlib.suppress(HomeserverError):
                await self._post("logout", {}, token=login.token)

    async def _connect_by_password(self) -> Client:
        device = None
        if saved := self._saved_login():
            try:
                return await self._open(saved.token)
            except LoggedOutError as error:
                if error.soft and self._key_store(saved.user, saved.device).exists():
                    device = saved.device
                log.warning("The Matrix device %s was logged out; logging in again", saved.device)
            except KeysLostError:
                log.warning("The keys of the Matrix device %s are lost; replacing it", saved.device)
                # Otherwise other clients would go on encrypting for it.
                await self._post("logout", {}, token=saved.token)
        login = await self._log_in(device)
        write_private_json(self._login_file, asdict(login))
        return await self._open(login.token)

    async def _log_in(self, device: str | None) -> Login:
        request = self.password_proof() | {"initial_device_display_name": "Gemerkt"}
        try:
            answer = await self._post("login", request | ({"device_id": device} if device else {}))
        except (RefusedError, LoggedOutError) as error:
            if isinstance(error, RefusedError) and error.status == HTTPStatus.NOT_FOUND:
                raise
            raise SetupError(
                f"The homeserver refused matrix.user or matrix.password ({error}); check both, "
                "or use matrix.access_token if it takes no passwords"
            ) from None
        return Login(answer["user_id"], answer["device_id"], answer["access_token"])

    async def _post(self, endpoint: str, body: Json, token: str = "") -> Json:
        async with contextlib.aclosing(Client(self._settings.homeserver)) as client:
            client.access_token = token
            return await client.request("POST", endpoint, body=body)

    async def _open(self, token: str) -> Client:
        client = Client(self._settings.homeserver)
        try:
            await client.adopt(token)
            if not self._is_own(client.user_id):
                raise SetupError(f"matrix.access_token is {client.user_id}'s, not matrix.user's")
            if not client.device_id:
                raise SetupError("matrix.access_token has no device; take one from a normal login")
            await self._open_key_store(client)
        except BaseException:
            await client.close()
            raise
        return client

    async def _open_key_store(self, client: Client) -> None:
        user, device = client.user_id, client.device_id
        listed = (await PublishedKeys.fetch(client)).device
        published = object_at(listed, "keys").get(f"ed25519:{device}")
        path = self._key_store(user, device)
        if published and not path.exists():
            raise KeysLostError
        client.open_key_store(path)
        if published and published != client.olm.account.identity_keys["ed25519"]:
            raise KeysLostError

    def _key_store(self, user: str, device: str) -> Path:
        # Both ids may hold characters that a file name cannot.
        digest = hashlib.sha256(f"{user} {device}".encode()).hexdigest()
        return self._folder / f"keys-{digest[:16]}.db"

    def _is_own(self, user: str) -> bool:
        return user.casefold() == self._settings.user.casefold()

    def _saved_login(self) -> Login | None:
        try:
            login = Login(**json.loads(self._login_file.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None
        return login if self._is_own(login.user) else None


def _token_advice(error: Exception) -> str:
    if isinstance(error, KeysLostError):
        return (
            "matrix.access_token belongs to a device whose encryption keys are not here; "
            "set a token from a fresh login that no other client has used, or matrix.password"
        )
    return f"The homeserver refused matrix.access_token ({error}); set a new one or matrix.password"
