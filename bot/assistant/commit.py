"""Commits a turn in one transaction, and does the work that must follow the commit."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace

from bot.assistant import checkpoints, counters, journal
from bot.assistant.response import Notice, Response
from bot.assistant.turn import Turn
from bot.people import codes, groups, limits, links, profiles
from bot.privacy import personal_data
from learning import dialogue
from learning.decisions import Decision, Decline, Offer, Silence
from learning.requests import Via
from skills.core.storage import Writer

log = logging.getLogger(__name__)

Deliver = Callable[[Writer, Response], Awaitable[None]]
"""A function that queues the response inside the turn's transaction."""


async def commit(
    turn: Turn, decision: Decision | None, response: Response, deliver: Deliver | None
) -> Response:
    """Save all that the turn collected, and return the response with its notices added."""
    # A one-time code must not reach the speech endpoint.
    if turn.wants_speech and not (turn.erases or codes.SHAPE.search(response.text.plain)):
        response = replace(response, spoken=response.text.plain)
    if (heard := turn.message.transcript) and not turn.message.part:
        opening = turn.say("voice.heard", text=heard).italic()
        response = replace(response.framed(before=opening), transcript=heard)
    calls = sum(completion.usage.calls for completion in turn.completions)
    notices = (*response.notices, *await _model_alerts(turn))
    async with turn.services.database.transaction() as writer:
        await links.check_unchanged(writer, turn.message)
        for write in turn.writes:
            await write(writer)
        for announce in turn.announcements:
            notices += tuple(await announce(writer))
        await _record_message(writer, turn)
        if not isinstance(decision, Silence):
            await dialogue.save(writer, turn.message, turn.conversation)
            stage = counters.UNPLACED if is_unplaced(decision, response) else response.via
            await counters.count_message(writer, stage, turn.completions)
        for account in turn.erases:
            await personal_data.erase(writer, turn.services.tables, account)
        notices += await _spend(writer, turn)
        response = replace(response, llm_calls=calls, notices=notices)
        if deliver:
            await deliver(writer, response)
    return response


async def follow_up(turn: Turn, response: Response) -> None:
    """Update the learner, reload access and finish an erasure, as far as the turn calls for it.

    Never raises: the message is done, and must not be handled again.
    """
    services, sender = turn.services, turn.message.sender
    # A hit by pattern or by a skill's rule changes no example.
    by_rule = response.via is Via.RULE and response.skill is not None
    if turn.writes and response.via is not Via.LEARNED and not by_rule:
        services.learner.catch_up_soon(sender)
    try:
        if turn.changes_access or turn.erases:
            await services.load_people()
        if turn.erases:
            await services.learner.settled()
            for account in turn.erases:
                services.learner.forget(account)
            services.base_model.forget_cached_texts()
            await personal_data.finish_erasures(services.database, services.knowledge)
    except Exception:
        log.exception("Could not follow up a message in %s", turn.message.chat)


def is_unplaced(decision: Decision | None, response: Response) -> bool:
    """Whether the router found no skill for the request."""
    return (
        isinstance(decision, Offer | Decline)
        and decision.request.unplaced_as is not None
        and response.via not in (Via.CHOICE, Via.CORRECTION)
    )


async def _record_message(writer: Writer, turn: Turn) -> None:
    message = turn.message
    if turn.began_effect:
        await journal.end_effect(writer, message)
    if turn.committed.jobs:
        await checkpoints.end(writer, message)
    if message.group:
        await groups.note_member(writer, message)
    if message.group and not message.pressed:
        await dialogue.interrupt_others(writer, message)
    is_private = not (message.group or turn.guest or message.anonymous)
    if is_private and turn.known_chat != message.chat:
        await profiles.update(writer, message.sender, "private_chat", message.chat)
    is_last_used = turn.services.links.is_last_used(message.origin.chat)
    if is_private and message.address and not is_last_used:
        await links.note_private_message(writer, message)
        turn.changes_access = True
    elif message.group and is_last_used:
        # Somebody has joined a private Matrix room.
        await links.pass_over(writer, message.chat)
        turn.changes_access = True


async def _model_alerts(turn: Turn) -> tuple[Notice, ...]:
    cause = next(filter(None, (completion.alert for completion in turn.completions)), None)
    admins = turn.services.access.admins if cause else ()
    return await turn.services.notices_for(admins, "access.model_alert", cause=cause)


async def _spend(writer: Writer, turn: Turn) -> tuple[Notice, ...]:
    """Record the tokens used. Return notices for the admins if that reaches the daily budget."""
    services, llm = turn.services, turn.services.settings.llm
    tokens = sum(completion.usage.charged for completion in turn.completions)
    if not (tokens and llm):
        return ()
    total = await limits.spend(writer, services.day_of(turn.message), tokens)
    admins = services.access.admins if total - tokens < llm.daily_tokens <= total else ()
    return await services.notices_for(admins, "limits.budget_alert", tokens=total)
