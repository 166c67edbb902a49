"""/warum: how the last request was routed."""

from bot.commands.quoting import about, may_quote, quoted
from bot.turns.response import Response
from bot.turns.turn import Turn
from learning.decisions import Command
from learning.requests import Ground, Reason, Via
from learning.similarity import examples
from learning.similarity.examples import Origin
from skills.core.reply import Text
from skills.core.text import shorten


async def why(turn: Turn, _: Command) -> Response:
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
        await _grounds(turn, request.reason),
        turn.say("why.risk", percent=max(round(100 * risk), 1)) if risk is not None else "",
        turn.say("why.kept") if kept and kept.origin is not Origin.DOUBT else "",
    )
    return Response(Text.join(lines))


async def _grounds(turn: Turn, reason: Reason) -> Text:
    if reason.ground is Ground.LESSON:
        lesson = await turn.services.lessons.numbered(reason.lesson)
        if lesson is None:
            return Text()
        pattern = turn.say("why.pattern", pattern=shorten(lesson.pattern))
        shown = pattern if may_quote(turn, lesson) else ""
        return Text.join((about(turn, "why.lesson", lesson), shown))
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
