"""/hilfe, /lerne and /sprache."""

from collections.abc import Sequence

from bot import people
from bot.turns.asking import offer
from bot.turns.response import Response, Status
from bot.turns.turn import Turn
from learning.decisions import Command
from learning.requests import request_from
from skills.core.language import LANGUAGES, Language, language
from skills.core.reply import Text
from skills.core.text import fold
from skills.help import HELP


async def show_help(turn: Turn, _: Command) -> Response:
    """Not taken up as a request: whoever asks for help may then correct what came before."""
    result = await turn.routing.catalogue[HELP].run(turn.call(request_from(turn.message)))
    for_admins = turn.say("help.admin") if turn.may_administer else ""
    if turn.may_administer and turn.services.settings.knowledge.folder:
        for_admins = Text.join((for_admins, turn.say("knowledge.admin_help")))
    if turn.may_administer and turn.services.workflows:
        for_admins = Text.join((for_admins, turn.say("repair.admin_help")))
    problems = (
        problem_report(turn.language, turn.services.problems()) if turn.may_administer else ""
    )
    return (
        Response(result.text, Status.DONE, skill=HELP)
        .framed(after=for_admins)
        .framed(after=problems)
    )


def problem_report(speech: Language, problems: Sequence[str]) -> Text:
    return Text.join((speech.say("help.problems"), Text.bullets(problems))) if problems else Text()


async def teach_phrase(turn: Turn, command: Command) -> Response:
    if not command.argument:
        return turn.answer("teach.usage")
    choice = await turn.routing.router.offer_teaching(turn.message, command.argument)
    return offer(turn, choice) if choice else turn.answer("teach.impossible")


async def choose_language(turn: Turn, command: Command) -> Response:
    if not command.argument:
        return turn.answer("language.current")
    if turn.message.anonymous:
        return turn.answer("language.anonymous")
    codes = {
        fold(name): code
        for code in LANGUAGES
        for name in (code, *language(code).catalogue["names"])
    }
    code = codes.get(fold(command.argument))
    if code is None:
        return turn.answer("language.unknown")
    turn.language = language(code)
    turn.writes.append(lambda writer: people.update(writer, turn.message.sender, "language", code))
    return turn.answer("language.set")
