"""Cross-signing: the account's identity keys, their files, and signing the bot's device.

nio cannot cross-sign, and strict clients exclude a device that is unsigned.
"""

import asyncio
import hashlib
import json
import logging
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import nio
import vodozemac

from bot.channels.matrix.client import (
    Client,
    HomeserverError,
    OutageError,
    PasswordNeededError,
    RefusedError,
    Timing,
    growing_pauses,
)
from bot.channels.matrix.events import Json, object_at
from bot.storage.files import make_private_folder, write_private_json

log = logging.getLogger(__name__)

_USAGES = ("master", "self_signing", "user_signing")
# The files' permissions protect the keys. A pickle key that lay beside them would add nothing.
_PICKLE_KEY = bytes(32)

RESET_COMMAND = "gemerkt doctor --reset-matrix-identity"
KEYS_NOT_HELD = (
    "the account has a cross-signing identity whose keys are not here; restore "
    f"matrix/identity-*.json from a backup, or replace the identity with `{RESET_COMMAND}`"
)


@dataclass(frozen=True, slots=True)
class Identity:
    """An account's master, self-signing and user-signing keys."""

    user: str
    keys: dict[str, vodozemac.Account]
    """The keys by usage. `Account` is the only Ed25519 key that vodozemac lets Python sign with."""

    def public_key(self, usage: str) -> str:
        return str(self.keys[usage].ed25519_key.to_base64())

    def key_id(self, usage: str) -> str:
        return f"ed25519:{self.public_key(usage)}"

    def signed(self, content: Json, usage: str) -> Json:
        bare = {k: v for k, v in content.items() if k not in ("signatures", "unsigned")}
        signature = self.keys[usage].sign(nio.Api.to_canonical_json(bare).encode())
        return bare | {"signatures": {self.user: {self.key_id(usage): signature.to_base64()}}}

    def announcement(self) -> Json:
        """Return the body for `keys/device_signing/upload`."""
        return {
            "master_key": self._key_object("master"),
            "self_signing_key": self.signed(self._key_object("self_signing"), "master"),
            "user_signing_key": self.signed(self._key_object("user_signing"), "master"),
        }

    def _key_object(self, usage: str) -> Json:
        keys = {self.key_id(usage): self.public_key(usage)}
        return {"user_id": self.user, "usage": [usage], "keys": keys}


class Keyring:
    """The identities on disk. Each has its own file, so that a new one never overwrites another."""

    def __init__(self, folder: Path, user: str) -> None:
        self._folder = folder
        self._user = user

    def kept(self) -> list[Identity]:
        identities = map(_load_identity, sorted(self._folder.glob("identity-*.json")))
        return [each for each in identities if each and each.user == self._user]

    def create(self) -> Identity:
        """Create an identity and save it before it is published.

        Its keys must not get lost, since only the first upload needs no password.
        """
        identity = Identity(self._user, {usage: vodozemac.Account() for usage in _USAGES})
        pickles = {usage: key.pickle(_PICKLE_KEY) for usage, key in identity.keys.items()}
        make_private_folder(self._folder)
        write_private_json(self._path(identity), {"user": self._user} | pickles)
        return identity

    def discard(self, identity: Identity) -> None:
        self._path(identity).unlink(missing_ok=True)

    def _path(self, identity: Identity) -> Path:
        digest = hashlib.sha256(identity.public_key("master").encode()).hexdigest()
        return self._folder / f"identity-{digest[:16]}.json"


def _load_identity(path: Path) -> Identity | None:
    try:
        saved = json.loads(path.read_bytes())
        keys = {u: vodozemac.Account.from_pickle(saved[u], _PICKLE_KEY) for u in _USAGES}
        return Identity(saved["user"], keys)
    except (FileNotFoundError, KeyError, TypeError, ValueError, vodozemac.PickleException):
        return None


@dataclass(frozen=True, slots=True)
class PublishedKeys:
    """The public keys that the homeserver lists for the account and this device."""

    master: Json
    self_signing: Json
    device: Json

    @classmethod
    async def fetch(cls, client: Client) -> "PublishedKeys":
        user, device = client.user_id, client.device_id
        query = {"device_keys": {user: [device]}}
        known = await client.request("POST", "keys", "query", body=query)
        return cls(
            master=object_at(known, "master_keys", user, "keys"),
            self_signing=object_at(known, "self_signing_keys", user, "keys"),
            device=object_at(known, "device_keys", user, device),
        )

    def identity_in(self, keyring: Keyring) -> Identity | None:
        for identity in keyring.kept():
            master, self_signing = identity.key_id("master"), identity.key_id("self_signing")
            if master in self.master and self_signing in self.self_signing:
                return identity
        return None

    def is_signed(self, user: str) -> bool:
        """Whether the account's identity has signed the device, whoever holds its keys."""
        return bool(self.self_signing.keys() & object_at(self.device, "signatures", user).keys())


class Signer:
    """Signs the bot's device with the account's identity, and creates one if there is none."""

    def __init__(self, client: Client, keyring: Keyring, timing: Timing) -> None:
        self._client = client
        self._keyring = keyring
        self._timing = timing
        self._settled = False
        self._reported: str | None = None

    async def sign(self) -> None:
        """Try once to sign the device. Never raises, since the bot also works unsigned."""
        self._settled = True
        try:
            async with asyncio.timeout(self._timing.signing):
                obstacle = await self._sign()
        except PasswordNeededError:
            obstacle = f"the homeserver asks for the password; run `{RESET_COMMAND}`"
        except RefusedError as error:
            obstacle = f"the homeserver refuses cross-signing ({error})"
        except Exception as error:
            cause = error if isinstance(error, HomeserverError) else type(error).__name__
            obstacle, self._settled = f"signing failed ({cause}) and will be tried again", False
        if obstacle and obstacle != self._reported:
            log.warning("Strict Matrix clients will exclude the bot's device: %s", obstacle)
        self._reported = obstacle

    async def keep_signed(self, keys_changed: asyncio.Event) -> None:
        """Sign again after a failure and whenever the account's keys change, until cancelled."""
        while True:
            pauses = growing_pauses(self._timing.first_pause, self._timing.longest_pause)
            while not self._settled:
                await asyncio.sleep(next(pauses))
                await self.sign()
            await keys_changed.wait()
            keys_changed.clear()
            await self.sign()

    async def _sign(self) -> str | None:
        """Sign the device if needed. Return the reason if that is not possible."""
        client = self._client
        published = await PublishedKeys.fetch(client)
        if published.is_signed(client.user_id):
            return None
        # A signature vouches for these keys, so the homeserver's word for them is not enough.
        if not self._is_own(published.device):
            raise OutageError("the homeserver does not list this device's keys")
        if published.master:
            identity = published.identity_in(self._keyring)
            if identity is None:
                return KEYS_NOT_HELD
        else:
            identity = next(iter(self._keyring.kept()), None) or self._keyring.create()
            await announce(client, identity)
        signed = {client.device_id: identity.signed(published.device, "self_signing")}
        path = ("keys", "signatures", "upload")
        answer = await client.request("POST", *path, body={client.user_id: signed})
        if answer.get("failures"):
            raise RefusedError(HTTPStatus.OK, "M_INVALID_SIGNATURE")
        log.info("Signed the Matrix device with the identity %s", identity.public_key("master"))
        return None

    def _is_own(self, device: Json) -> bool:
        client = self._client
        keys = client.olm.account.identity_keys
        own = {
            "user_id": client.user_id,
            "device_id": client.device_id,
            "keys": {f"{kind}:{client.device_id}": key for kind, key in keys.items()},
        }
        return all(device.get(field) == value for field, value in own.items())


async def announce(client: Client, identity: Identity, auth: Json | None = None) -> None:
    """Upload the identity's public keys to the homeserver."""
    body = identity.announcement() | ({"auth": auth} if auth else {})
    await client.request("POST", "keys", "device_signing", "upload", body=body)
