"""General commands: /hilfe, /lerne, /sprache, /zeitzone, /warum and /statistik."""

import difflib
from collections.abc import Mapping, Sequence
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from bot.assistant import counters
from bot.assistant.questions import offer
from bot.assistant.response import Response, Status
from bot.assistant.turn import Turn
from bot.commands.lessons import describe_lesson, quoted
from bot.people import profiles
from learning import requests
from learning.decisions import Command
from learning.dialogue import LessonQuery
from learning.requests import Ground, Reason, Via, request_from
from learning.similarity import examples
from learning.similarity.examples import Origin
from skills.help import HELP
from skills.language.locale import LANGUAGES, Locale, load_locale
from skills.language.reply import Text
from skills.language.times.format import spell
from skills.language.words import fold, shorten

_LONGEST_ZONE_NAME = 60
_MOST_PHRASINGS = 10


async def show_help(turn: Turn, _: Command) -> Response:
    """Show the help. It is not saved as a request, so the request before it stays correctable."""
    result = await turn.routing.registry[HELP].run(turn.call(request_from(turn.message)))
    for_admins = turn.say("help.admin") if turn.may_administer else ""
    if turn.may_answer and turn.services.settings.knowledge.folder:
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


def problem_report(locale: Locale, problems: Sequence[str]) -> Text:
    return Text.join((locale.say("help.problems"), Text.bullets(problems))) if problems else Text()


async def teach_phrase(turn: Turn, command: Command) -> Response:
    if not command.argument:
        return turn.answer("teach.usage")
    choice = await turn.routing.router.offer_teaching(
        turn.message, command.argument, turn.call(request_from(turn.message))
    )
    return await offer(turn, choice) if choice else turn.answer("teach.impossible")


async def choose_language(turn: Turn, command: Command) -> Response:
    if not command.argument:
        return turn.answer("language.current")
    if turn.message.anonymous:
        return turn.answer("language.anonymous")
    codes = {
        fold(name): code for code in LANGUAGES for name in (code, *load_locale(code).data["names"])
    }
    code = codes.get(fold(command.argument))
    if code is None:
        return turn.answer("language.unknown")
    turn.language = turn.services.locale(code, guest=turn.guest)
    turn.writes.append(
        lambda writer: profiles.update(writer, turn.message.sender, "language", code)
    )
    return turn.answer("language.set")


async def choose_zone(turn: Turn, command: Command) -> Response:
    if not command.argument:
        return _zone_answer(turn, "timezone.current")
    if turn.message.anonymous:
        return turn.answer("timezone.anonymous")
    wanted = _zone_key(command.argument[:_LONGEST_ZONE_NAME])
    name = _zones().get(wanted)
    if name is None:
        close = difflib.get_close_matches(wanted, _zones(), n=1, cutoff=0.8)
        hint = turn.say("timezone.nearest", zone=_zones()[close[0]]) if close else ""
        return Response(Text.join((turn.say("timezone.unknown"), hint), " "))
    turn.zone = ZoneInfo(name)
    turn.writes.append(lambda writer: profiles.update(writer, turn.message.sender, "zone", name))
    return _zone_answer(turn, "timezone.set")


def _zone_answer(turn: Turn, key: str) -> Response:
    now = spell(turn.message.at.astimezone(turn.zone), turn.language)
    return turn.answer(key, zone=turn.zone, now=now)


@cache
def _zones() -> Mapping[str, str]:
    """Return the time zone names by full name, by city, and by the locales' other place names."""
    # "Etc/GMT+2" is two hours behind, which nobody who types it expects.
    names = sorted(n for n in available_timezones() if "+" not in n and not n[-1].isdigit())
    names = [name for name in names if "/" in name or name == "UTC"]
    zones = {_zone_key(name.rpartition("/")[2]): name for name in names}
    for code in LANGUAGES:
        for entry in load_locale(code).data["places"]["zones"]:
            name, _, places = entry.partition(":")
            zones |= dict.fromkeys(map(_zone_key, places.split(",")), name)
    return zones | {_zone_key(name): name for name in names}


def _zone_key(name: str) -> str:
    return fold(name).replace("_", " ").strip()


async def why(turn: Turn, _: Command) -> Response:
    """Explain how the last request, or the one replied to, was routed."""
    request = await turn.own_request(turn.message.request or turn.conversation.request)
    if request is None:
        return turn.answer("why.nothing")
    outcome = turn.say(
        "why.placed" if request.skill else "why.unplaced",
        text=shorten(request.text),
        skill=turn.skill_name(request.skill),
    )
    risk = request.reason.risk
    kept = await examples.kept_from(turn.services.database, request.id)
    lines = (
        outcome if request.text else "",
        await _explain_reason(turn, request.reason),
        turn.say("why.risk", percent=max(round(100 * risk), 1)) if risk is not None else "",
        turn.say("why.kept") if kept and kept.origin is not Origin.DOUBT else "",
    )
    return Response(Text.join(lines))


async def _explain_reason(turn: Turn, reason: Reason) -> Text:
    if reason.ground in (Ground.LESSON, Ground.WORD):
        lesson = await turn.services.lessons.numbered(reason.lesson)
        if lesson is None:
            return Text()
        is_shared = await turn.services.lessons.is_shared(lesson, turn.message.chat)
        is_own = lesson.sender == turn.message.sender
        key = f"why.{reason.ground}" if is_own else "why.shared"
        return (
            describe_lesson(turn, key, lesson, quote=is_shared) if is_own or is_shared else Text()
        )
    percent = round(100 * (reason.score or 0))
    if reason.ground in (Ground.SIMILAR, Ground.FRAME):
        example = await examples.numbered(turn.services.database, reason.example)
        if example is None:
            return turn.say("why.forgotten")
        source = turn.say(f"origin.{example.origin}", number=example.lesson)
        text = quoted(turn, example)
        return turn.say(f"why.{reason.ground}", text=text, source=source, percent=percent)
    sentence = turn.say(f"why.{reason.ground}", detail=reason.detail, percent=percent)
    # The model saw lessons from other chats, and its summary may quote them.
    if reason.via is Via.LLM and reason.detail and not turn.message.group:
        return Text.join((sentence, turn.say("why.summary", detail=reason.detail)))
    return sentence


async def statistics(turn: Turn, _: Command) -> Response:
    database, say = turn.services.database, turn.say
    totals = await counters.totals(database)
    without_model = 1 - totals["with_model"] / max(totals["messages"], 1)
    stages = (
        say("statistics.stage", stage=say(f"stage.{stage}"), count=count)
        for stage in (*Via, counters.UNPLACED)
        if (count := totals[f"stage.{stage}"])
    )
    prompt, completion = totals["prompt_tokens"], totals["completion_tokens"]
    phrasings = [
        say("statistics.phrasing", pattern=pattern, count=count)
        for pattern, count in await requests.most_often_unplaced(database, _MOST_PHRASINGS)
    ]
    outcomes = {outcome.value: totals[f"folder.{outcome}"] for outcome in counters.FolderOutcome}
    lines = (
        say("statistics.messages", count=totals["messages"], percent=round(100 * without_model)),
        Text.bullets(stages),
        say("statistics.folder", **outcomes) if turn.services.knowledge else "",
        say("statistics.corrections", count=totals[f"stage.{Via.CORRECTION}"]),
        say("statistics.lessons", count=await turn.services.lessons.count(LessonQuery())),
        say(
            "statistics.model",
            calls=totals["calls"],
            tokens=prompt + completion,
            prompt=prompt,
            completion=completion,
        ),
        say("statistics.unplaced") if phrasings else "",
        Text.bullets(phrasings),
    )
    return Response(Text.join(lines))
