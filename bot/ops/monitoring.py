"""The optional HTTP server for /health and /metrics. It has no login, so it is on loopback only."""

import asyncio
import logging
import os
import shutil
import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from pathlib import Path

from aiohttp import web

from bot.channels.base import Channel
from bot.errors import SetupError
from bot.ops.data_folder import DamagedError, UnusableError, examine
from bot.ops.metrics import Metrics
from bot.storage.database import (
    DAMAGE_ADVICE,
    DATABASE_FILE,
    Database,
    StorageDamagedError,
    StorageUnavailableError,
)

log = logging.getLogger(__name__)

HOST = "127.0.0.1"

_DATABASE_SECONDS = 3
_SECONDS_BETWEEN_INTEGRITY_CHECKS = 3600
_LEAST_FREE_BYTES = 1_000_000
_METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


@asynccontextmanager
async def monitored(
    port: int, data: Path, database: Database, channels: Sequence[Channel]
) -> AsyncIterator[None]:
    metrics = Metrics(database, channels)

    async def show_health(_: web.Request) -> web.Response:
        faults = {"database": await _database_fault(data, database)}
        faults |= {channel.name: channel.fault for channel in channels}
        healthy = all(fault is None for fault in faults.values())
        return web.json_response(
            {"healthy": healthy, "faults": faults},
            status=HTTPStatus.OK if healthy else HTTPStatus.SERVICE_UNAVAILABLE,
        )

    async def show_metrics(_: web.Request) -> web.Response:
        return web.Response(body=await metrics.render(), headers={"Content-Type": _METRICS_TYPE})

    application = web.Application()
    application.add_routes([web.get("/health", show_health), web.get("/metrics", show_metrics)])
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=1)
    await runner.setup()
    checking = asyncio.create_task(_check_integrity(data / DATABASE_FILE, database))
    try:
        try:
            await web.TCPSite(runner, HOST, port).start()
        except OSError as error:
            raise SetupError(
                f"monitoring.port: cannot listen on {HOST}:{port}:"
                f" {os.strerror(error.errno or 0)}; choose another port"
            ) from None
        log.info("Serving /health and /metrics on http://%s:%d", HOST, port)
        yield
    finally:
        checking.cancel()
        await runner.cleanup()


async def _check_integrity(file: Path, database: Database) -> None:
    """Look for damage in pages that no statement has needed yet."""
    while not database.damage:
        # A file that cannot be read just now shows as one that takes no writes.
        with suppress(UnusableError):
            try:
                await asyncio.to_thread(examine, file)
            except DamagedError as error:
                database.damage = str(error)
                log.error("%s %s; %s", file, error, DAMAGE_ADVICE)
        await asyncio.sleep(_SECONDS_BETWEEN_INTEGRITY_CHECKS)


async def _database_fault(data: Path, database: Database) -> str | None:
    """Return why the database is damaged or cannot be written, or None.

    It takes the write lock but writes nothing, so that frequent checks do not wear out an SD card.
    """
    if database.damage:
        return database.damage
    try:
        async with asyncio.timeout(_DATABASE_SECONDS), database.transaction() as writer:
            await writer.rows("SELECT count(*) FROM counters")
        return "the disk is full" if shutil.disk_usage(data).free < _LEAST_FREE_BYTES else None
    except TimeoutError:
        return "takes no writes in time"
    except (StorageUnavailableError, StorageDamagedError, sqlite3.Error, OSError) as error:
        return str(error)
