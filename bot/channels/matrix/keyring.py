"""The bot's cross-signing keys, and the files that keep them."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import nio
import vodozemac

from bot.channels.matrix import private_files
from bot.channels.matrix.events import Json

_USAGES = ("master", "self_signing", "user_signing")
# The files' permissions protect the keys. A pickle key that lay beside them would add nothing.
_PICKLE_KEY = bytes(32)


@dataclass(frozen=True, slots=True)
class Identity:
    user: str
    keys: dict[str, vodozemac.Account]
    """By usage. An account is the only Ed25519 key that vodozemac lets Python sign with."""

    def public_key(self, usage: str) -> str:
        return str(self.keys[usage].ed25519_key.to_base64())

    def key_id(self, usage: str) -> str:
        return f"ed25519:{self.public_key(usage)}"

    def signed(self, content: Json, usage: str) -> Json:
        bare = {k: v for k, v in content.items() if k not in ("signatures", "unsigned")}
        signature = self.keys[usage].sign(nio.Api.to_canonical_json(bare).encode())
        return bare | {"signatures": {self.user: {self.key_id(usage): signature.to_base64()}}}

    def announcement(self) -> Json:
        """The body for `keys/device_signing/upload`."""
        return {
            "master_key": self._described("master"),
            "self_signing_key": self.signed(self._described("self_signing"), "master"),
            "user_signing_key": self.signed(self._described("user_signing"), "master"),
        }

    def _described(self, usage: str) -> Json:
        keys = {self.key_id(usage): self.public_key(usage)}
        return {"user_id": self.user, "usage": [usage], "keys": keys}


class Keyring:
    """Each identity has a file of its own, so that making one never overwrites another."""

    def __init__(self, folder: Path, user: str) -> None:
        self._folder = folder
        self._user = user

    def kept(self) -> list[Identity]:
        identities = map(_load, sorted(self._folder.glob("identity-*.json")))
        return [each for each in identities if each and each.user == self._user]

    def create(self) -> Identity:
        """It is on disk before anyone can publish it: only the first upload needs no password."""
        identity = Identity(self._user, {usage: vodozemac.Account() for usage in _USAGES})
        pickles = {usage: key.pickle(_PICKLE_KEY) for usage, key in identity.keys.items()}
        private_files.make_folder(self._folder)
        private_files.write(self._path(identity), {"user": self._user} | pickles)
        return identity

    def discard(self, identity: Identity) -> None:
        self._path(identity).unlink(missing_ok=True)

    def _path(self, identity: Identity) -> Path:
        digest = hashlib.sha256(identity.public_key("master").encode()).hexdigest()
        return self._folder / f"identity-{digest[:16]}.json"


def _load(path: Path) -> Identity | None:
    try:
        saved = json.loads(path.read_bytes())
        keys = {u: vodozemac.Account.from_pickle(saved[u], _PICKLE_KEY) for u in _USAGES}
        return Identity(saved["user"], keys)
    except (FileNotFoundError, KeyError, TypeError, ValueError, vodozemac.PickleException):
        return None
