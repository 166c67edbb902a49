"""Logging in. A device, its access token and its key store only work together."""

import hashlib
import json
import logging
import os
from dataclasses import asdict, dataclass, field
from http import HTTPStatus
from pathlib import Path

from peewee import DatabaseError  # type: ignore[import-untyped]

from bot.channels.matrix.client import Client
from bot.channels.matrix.events import Json, object_at, text_at
from bot.channels.matrix.failures import LoggedOutError, RefusedError
from bot.errors import SetupError
from bot.settings import MatrixSettings

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Login:
    user: str
    device: str
    token: str = field(repr=False)


class KeysLostError(Exception):
    """The device has published keys that the key store does not hold."""


class Account:
    def __init__(self, settings: MatrixSettings, folder: Path) -> None:
        self._settings = settings
        self._folder = folder
        self._login_file = folder / "login.json"

    async def connect(self) -> Client:
        """A client with its key store open. Raises `SetupError` or `OutageError`."""
        token, password = self._settings.access_token, self._settings.password
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.chmod(0o700)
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
                "check its permissions, restore it, or delete the folder to log in anew"
            ) from None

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
        self._save(login)
        return await self._open(login.token)

    async def _log_in(self, device: str | None) -> Login:
        password = self._settings.password
        request = {
            "type": "m.login.password",
            "identifier": {"type": "m.id.user", "user": self._settings.user},
            "password": password and password.get_secret_value(),
            "initial_device_display_name": "Gemerkt",
        }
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
        client = Client(self._settings.homeserver)
        try:
            client.access_token = token
            return await client.request("POST", endpoint, body=body)
        finally:
            await client.close()

    async def _open(self, token: str) -> Client:
        client = Client(self._settings.homeserver)
        try:
            client.access_token = token
            owner = await client.request("GET", "account", "whoami")
            client.user_id = text_at(owner, "user_id")
            client.device_id = text_at(owner, "device_id")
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
        known = await client.request(
            "POST", "keys", "query", body={"device_keys": {user: [device]}}
        )
        published = object_at(known, "device_keys", user, device, "keys").get(f"ed25519:{device}")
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

    def _save(self, login: Login) -> None:
        draft = self._login_file.with_suffix(".draft")
        draft.touch(mode=0o600)
        with draft.open("w", encoding="utf-8") as file:
            json.dump(asdict(login), file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._login_file)


def _token_advice(error: Exception) -> str:
    if isinstance(error, KeysLostError):
        return (
            "matrix.access_token belongs to a device whose encryption keys are not here; "
            "set a token from a fresh login that no other client has used, or matrix.password"
        )
    return f"The homeserver refused matrix.access_token ({error}); set a new one or matrix.password"
