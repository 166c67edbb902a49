"""Checks the Matrix login, without opening the key store, syncing or leaving a device behind."""

import asyncio
from http import HTTPStatus
from pathlib import Path

from bot.channels.matrix.client import (
    Client,
    HomeserverError,
    LoggedOutError,
    OutageError,
    RefusedError,
)
from bot.channels.matrix.events import Json, object_at, text_at
from bot.config.schema import MatrixSettings
from bot.ops.checks.result import NETWORK_SECONDS, CheckResult, fault, ok, warning
from bot.ops.data_folder import KEY_STORES

_DEVICE_NAME = "Gemerkt (check)"


async def check_matrix(settings: MatrixSettings, folder: Path) -> CheckResult:
    try:
        if not settings.access_token:
            return await _try_password(settings)
        result = await _try_token(settings, settings.access_token.get_secret_value(), folder)
        if result.is_fault and settings.password:
            fallback = await _try_password(settings)
            return fallback if fallback.is_fault else warning(f"{result.text}, or remove it")
    except HomeserverError as error:
        if isinstance(error, OutageError) and error.after is not None:
            return warning(f"the homeserver limits logins; check again in {error.after:.0f} s")
        return fault(f"cannot reach Matrix ({error}); check the network and matrix.homeserver")
    return result


async def _try_token(settings: MatrixSettings, token: str, folder: Path) -> CheckResult:
    advice = "take matrix.access_token from a fresh login that no other client has used"
    try:
        owner = await _request(settings, token, "GET", "account/whoami")
    except LoggedOutError as error:
        return fault(f"the homeserver refused the token ({error}); {advice}")
    user, device = text_at(owner, "user_id"), text_at(owner, "device_id")
    if user.casefold() != settings.user.casefold():
        return fault(f"the token is {user}'s, not matrix.user's; {advice}")
    if not device:
        return fault(f"the token has no device; {advice}")
    known = await _request(settings, token, "POST", "keys/query", {"device_keys": {user: [device]}})
    if object_at(known, "device_keys", user, device) and not _has_key_store(folder):
        return fault(f"the encryption keys of the token's device are not here; {advice}")
    return ok(user)


def _has_key_store(folder: Path) -> bool:
    return any(folder.glob(KEY_STORES))


async def _try_password(settings: MatrixSettings) -> CheckResult:
    attempt = asyncio.create_task(_log_in_and_out(settings))
    try:
        return await asyncio.shield(attempt)
    finally:
        # Ctrl-C between the two requests would leave a device on the account.
        await asyncio.gather(attempt, return_exceptions=True)


async def _log_in_and_out(settings: MatrixSettings) -> CheckResult:
    request = {
        "type": "m.login.password",
        "identifier": {"type": "m.id.user", "user": settings.user},
        "password": settings.password and settings.password.get_secret_value(),
        "initial_device_display_name": _DEVICE_NAME,
    }
    try:
        login = await _request(settings, "", "POST", "login", request)
    except (RefusedError, LoggedOutError) as error:
        if isinstance(error, RefusedError) and error.status == HTTPStatus.NOT_FOUND:
            raise
        return fault(
            f"the homeserver refused the login ({error}); check matrix.user and matrix.password,"
            " or use matrix.access_token if it takes no passwords"
        )
    if not (token := text_at(login, "access_token")):
        raise OutageError("the answer is not from a Matrix homeserver")
    try:
        await _request(settings, token, "POST", "logout", {})
    except HomeserverError as error:
        return warning(f'could not log out again ({error}); remove the device "{_DEVICE_NAME}"')
    return ok(settings.user)


async def _request(
    settings: MatrixSettings, token: str, method: str, path: str, body: Json | None = None
) -> Json:
    client = Client(settings.homeserver)
    client.access_token = token
    try:
        async with asyncio.timeout(NETWORK_SECONDS):
            return await client.request(method, *path.split("/"), body=body)
    except TimeoutError:
        raise OutageError("no answer in time") from None
    finally:
        await client.close()
