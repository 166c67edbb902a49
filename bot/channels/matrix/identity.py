"""Checks and resets the account's cross-signing identity, for `gemerkt doctor`.

Neither function opens the key store, so both are safe while the bot runs.
"""

import contextlib
from pathlib import Path

from bot.channels.matrix.client import (
    Client,
    HomeserverError,
    LoggedOutError,
    PasswordNeededError,
    RefusedError,
)
from bot.channels.matrix.cross_signing import KEYS_NOT_HELD, Keyring, PublishedKeys, announce
from bot.channels.matrix.login import Account
from bot.config.schema import MatrixSettings
from bot.errors import SetupError


async def identity_fault(settings: MatrixSettings, folder: Path) -> str | None:
    """Return why strict clients exclude the bot and how to fix that, or None.

    It changes nothing and never logs in. The result is also None while the bot has no session,
    since the bot signs its device when it logs in.
    """
    try:
        for token in Account(settings, folder).tokens():
            with contextlib.suppress(LoggedOutError):
                async with contextlib.aclosing(Client(settings.homeserver)) as client:
                    await client.adopt(token)
                    return _fault(await PublishedKeys.fetch(client), client.user_id, folder)
    except (HomeserverError, OSError) as error:
        return f"cross-signing could not be checked ({error})"
    return None


async def reset_identity(settings: MatrixSettings, folder: Path) -> None:
    """Replace the account's identity with a new one, or raise `SetupError`.

    Only the bot knows its device's keys for sure, so it is the bot that signs them: at once if it
    runs, and otherwise at its next start.
    """
    if not settings.password:
        raise SetupError("Replacing the Matrix identity needs matrix.password")
    account = Account(settings, folder)
    try:
        # A session of its own works whatever state the bot's is in.
        async with account.temporary_session() as client:
            keyring = Keyring(folder, client.user_id)
            earlier = keyring.kept()
            await _replace(client, keyring, account)
            for identity in earlier:
                keyring.discard(identity)
    except PasswordNeededError:
        raise SetupError(
            "The homeserver does not let matrix.password replace the identity; allow a reset of "
            "cross-signing on its account page, then try again"
        ) from None
    except (HomeserverError, OSError) as error:
        raise SetupError(f"Replacing the Matrix identity failed ({error}); try again") from None


def _fault(published: PublishedKeys, user: str, folder: Path) -> str | None:
    if published.is_signed(user):
        return None
    if published.master and not published.identity_in(Keyring(folder, user)):
        return KEYS_NOT_HELD
    if not published.device:
        return None
    return (
        "the bot's device is not cross-signed yet; `gemerkt run` signs it at its start, or logs "
        "why it cannot"
    )


async def _replace(client: Client, keyring: Keyring, account: Account) -> None:
    identity = keyring.create()
    try:
        try:
            await announce(client, identity)
        except PasswordNeededError as asked:
            await announce(client, identity, account.password_proof() | asked.session)
    except RefusedError:
        # After any other failure the homeserver may have taken it, so then its keys stay.
        keyring.discard(identity)
        raise
