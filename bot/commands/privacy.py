"""/export and /datenloeschen: for the sender's own data, or by an admin for anyone's."""

import json
from typing import Any

from bot.assistant.questions import ask_confirmation
from bot.assistant.response import Response, Status
from bot.assistant.turn import Turn
from bot.commands.access import id_in
from bot.privacy import personal_data
from learning.decisions import Command
from learning.dialogue import CommandConfirmation
from skills.language.reply import File, Text
from skills.language.words import shorten

# Both messengers take 50 MB by default.
MOST_BYTES = 45_000_000
_COUNTED = ("notes", "reminders", "list_items", "lessons", "requests")


async def export(turn: Turn, command: Command) -> Response:
    if isinstance(who := await _subject(turn, command), Response):
        return who
    now = turn.message.at.astimezone(turn.zone)
    document = {
        "sender": who,
        "exported_at": now.isoformat(timespec="seconds"),
        "tables": await _stored(turn, who),
    }
    content = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    if len(content.encode()) > MOST_BYTES:
        return Response(turn.say("privacy.too_large"), Status.ERROR)
    if who != turn.message.sender and not command.confirmed:
        question = CommandConfirmation(at=turn.message.at, command="export", argument=who)
        return ask_confirmation(turn, question, turn.say("privacy.export_other", who=who))
    file = File(f"gemerkt-export-{now:%Y-%m-%d}.json", content)
    return Response(_about(turn, "privacy.exported", who), file=file)


async def erase(turn: Turn, command: Command) -> Response:
    if isinstance(who := await _subject(turn, command), Response):
        return who
    accounts = turn.services.links.accounts_of(who)
    if command.confirmed:
        turn.erases = accounts
        return Response(_about(turn, "privacy.erased", who))
    kept = await _stored(turn, who)
    counts = turn.say("privacy.counts", **{name: len(kept.get(name, ())) for name in _COUNTED})
    both = turn.say("link.erase", first=accounts[0], second=accounts[1]) if accounts[1:] else ""
    preview = (_about(turn, "privacy.erase", who), counts, both, _about(turn, "privacy.final", who))
    question = CommandConfirmation(at=turn.message.at, command="erase", argument=who)
    return ask_confirmation(turn, question, Text.join(preview))


async def _subject(turn: Turn, command: Command) -> str | Response:
    """Return the sender whose data the command is about, or the refusal."""
    message, services = turn.message, turn.services
    if message.group:
        return turn.answer("privacy.in_private")
    # Blocking a stolen account must keep it from the data of its person.
    is_usable = [not services.access.blocks(a) for a in services.links.accounts_of(message.sender)]
    if services.access.blocks(message.origin.sender) and any(is_usable):
        return turn.answer("privacy.other_account")
    if command.argument in ("", message.sender):
        return message.sender
    account = id_in(command.argument, message.channel)
    who = account and services.links.person_of(account)
    if who == message.sender:
        return message.sender
    if not turn.may_administer:
        return turn.answer("privacy.only_own")
    if who is None or not await _stored(turn, who):
        return turn.answer("privacy.nothing_of", who=shorten(who or command.argument))
    return who


async def _stored(turn: Turn, who: str) -> dict[str, list[dict[str, Any]]]:
    accounts = turn.services.links.accounts_of(who)
    return await personal_data.export(turn.services.database, turn.services.tables, *accounts)


def _about(turn: Turn, key: str, who: str) -> Text:
    return turn.say(key) if who == turn.message.sender else turn.say(f"{key}_other", who=who)
