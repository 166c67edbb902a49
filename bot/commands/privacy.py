"""The commands that export and erase a sender's data: /export and /datenloeschen."""

import json

from bot.assistant.questions import ask_confirmation
from bot.assistant.response import Response, Status
from bot.assistant.turn import Turn
from bot.privacy import personal_data
from learning.decisions import Command
from learning.dialogue import CommandConfirmation
from skills.language.reply import File

# Both messengers take 50 MB by default.
MOST_BYTES = 45_000_000
_COUNTED = ("notes", "reminders", "list_items", "lessons", "requests")


async def export(turn: Turn, _: Command) -> Response:
    if turn.message.group:
        return turn.answer("privacy.in_private")
    sender, now = turn.message.sender, turn.message.at.astimezone(turn.zone)
    document = {
        "sender": sender,
        "exported_at": now.isoformat(timespec="seconds"),
        "tables": await personal_data.export(turn.services.database, turn.services.tables, sender),
    }
    content = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    if len(content.encode()) > MOST_BYTES:
        return Response(turn.say("privacy.too_large"), Status.ERROR)
    file = File(f"gemerkt-export-{now:%Y-%m-%d}.json", content)
    return Response(turn.say("privacy.exported"), file=file)


async def erase(turn: Turn, command: Command) -> Response:
    if turn.message.group:
        return turn.answer("privacy.in_private")
    if command.confirmed:
        turn.erases_sender = True
        return turn.answer("privacy.erased")
    kept = await personal_data.export(
        turn.services.database, turn.services.tables, turn.message.sender
    )
    preview = turn.say("privacy.erase", **{name: len(kept.get(name, ())) for name in _COUNTED})
    question = CommandConfirmation(at=turn.message.at, command="erase", argument="")
    return ask_confirmation(turn, question, preview)
