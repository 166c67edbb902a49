"""Tells the admins of each patch that has gone live, waits or was retired, once."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from bot.repairing import wording
from bot.services import Services
from bot.turns.response import Notice
from learning.repair import memory
from skills.core.storage import Write, Writer

Deliver = Callable[[Sequence[Notice], Write], Awaitable[None]]
"""Passes the notices on, and commits the write with them."""


async def tell_admins(services: Services, deliver: Deliver) -> None:
    if not (patches := await memory.news(services.database)):
        return

    async def mark(writer: Writer) -> None:
        for patch in patches:
            await memory.mark_told(writer, patch)

    notices = [
        replace(notice, text=wording.news(await services.language_of(notice.person), patches))
        for notice in await services.notices_for(services.access.admins, "repair.usage")
    ]
    await deliver(notices, mark)


async def news_for(services: Services, chat: str) -> list[Notice]:
    """For a chat without an outbox."""
    taken: list[Notice] = []

    async def take(notices: Sequence[Notice], mark: Write) -> None:
        async with services.database.transaction() as writer:
            await mark(writer)
        taken.extend(notice for notice in notices if notice.chat == chat)

    await tell_admins(services, take)
    return taken
