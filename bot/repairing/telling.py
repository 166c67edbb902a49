"""What admins hear unasked, once: of patches, and of questions whose suggestion was left."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import datetime

from bot import held_questions
from bot.passing_on import pass_on_held
from bot.repairing import wording
from bot.services import Services
from bot.turns.response import Announcement, Notice
from learning.repair import incidents, memory
from skills.core.storage import Reader, Writer

Deliver = Callable[[Announcement], Awaitable[None]]
"""Commits it together with its notices."""


async def tell_admins(services: Services, deliver: Deliver, now: datetime) -> None:
    async def announce(writer: Writer) -> list[Notice]:
        return [*await pass_on_held(services, writer, now), *await _of_repairs(services, writer)]

    if await _has_news(services.database, now):
        await deliver(announce)


def directly(services: Services, chat: str, take: Callable[[Notice], object]) -> Deliver:
    """For a chat without an outbox."""

    async def deliver(announce: Announcement) -> None:
        async with services.database.transaction() as writer:
            notices = await announce(writer)
        for notice in notices:
            if notice.chat == chat:
                take(notice)

    return deliver


async def news_for(services: Services, chat: str, now: datetime) -> list[Notice]:
    taken: list[Notice] = []
    await tell_admins(services, directly(services, chat, taken.append), now)
    return taken


async def _has_news(database: Reader, now: datetime) -> bool:
    return bool(
        await memory.news(database)
        or await incidents.news(database)
        or await held_questions.overdue(database, now)
    )


async def _of_repairs(services: Services, writer: Writer) -> list[Notice]:
    patches, in_vain = await memory.news(writer), await incidents.news(writer)
    for patch in patches:
        await memory.mark_told(writer, patch)
    await incidents.mark_told(writer)
    admins = services.access.admins if patches or in_vain else ()
    return [
        replace(one, text=wording.news(await services.language_of(one.person), patches, in_vain))
        for one in await services.notices_for(admins, "repair.usage")
    ]
