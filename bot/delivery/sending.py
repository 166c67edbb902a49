"""One attempt to send a waiting reply or a due reminder, and what follows from its outcome."""

import logging
from datetime import UTC, datetime

from bot.channels.base import Channel, ChatMovedError, RetryLaterError, UndeliverableError
from bot.delivery import outbox
from bot.delivery.outbox import Waiting
from bot.delivery.reminding import Due, Reminding
from bot.storage.database import Database

log = logging.getLogger(__name__)

MOST_UNCERTAIN_ATTEMPTS = 3


async def send(database: Database, channel: Channel, waiting: Waiting) -> None:
    """Raises `RetryLaterError` or `ChatMovedError` if the reply still waits."""
    chat, started = waiting.outgoing.chat, datetime.now(UTC)
    try:
        message_id = await channel.send(waiting.outgoing)
    except ChatMovedError:
        raise
    except RetryLaterError as error:
        if not error.uncertain:
            raise
        give_up = waiting.uncertain_attempts + 1 >= MOST_UNCERTAIN_ATTEMPTS
        async with database.transaction() as writer:
            await outbox.mark_seen(writer, waiting, started)
            await (outbox.drop if give_up else outbox.count_uncertain)(writer, waiting)
        if not give_up:
            raise
        log.error("Gave up on a reply to %s, which may have arrived: %s", chat, error)
    except Exception as error:
        # Whatever the cause, trying again would only hold up the chat's later replies.
        foreseen = isinstance(error, UndeliverableError)
        log.error("Dropped a reply to %s: %s", chat, error, exc_info=not foreseen)
        async with database.transaction() as writer:
            await outbox.drop(writer, waiting)
    else:
        async with database.transaction() as writer:
            await outbox.mark_seen(writer, waiting, started)
            await outbox.record_sent(writer, waiting.outgoing, message_id, waiting.request)
            await outbox.drop(writer, waiting)


async def send_reminder(reminding: Reminding, channel: Channel, due: Due) -> None:
    """Raises like `send`. Whatever happens, it is delivered only once the messenger has it."""
    try:
        message_id = await channel.send(due.outgoing)
    except Exception as error:
        waits = isinstance(error, RetryLaterError) and not error.uncertain
        if waits or isinstance(error, ChatMovedError):
            raise
        foreseen = isinstance(error, RetryLaterError | UndeliverableError)
        log.error("A reminder for %s failed: %s", due.outgoing.chat, error, exc_info=not foreseen)
        await reminding.failed(due)
    else:
        await reminding.delivered(due, message_id)
