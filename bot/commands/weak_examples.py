"""Showing, forgetting and switching off what the bot picked up without being told."""

from bot import people
from bot.commands.quoting import quoted
from bot.turns.response import Response
from bot.turns.turn import Turn
from learning.decisions import Command
from learning.requests import Request
from learning.similarity import examples
from learning.similarity.examples import Example, Origin
from skills.core.reply import Text
from skills.core.text import fold
from skills.core.vocabulary import heard


async def switch(turn: Turn, command: Command) -> Response:
    sender, word = turn.message.sender, fold(command.argument)
    if not turn.services.settings.learning.weak_examples or turn.message.anonymous:
        return turn.answer("examples.unavailable")
    if not word:
        state = turn.answer("examples.on" if turn.keeps_examples else "examples.off")
        return state.framed(after=await summary(turn, sender))
    if word not in heard("on") | heard("off"):
        return turn.answer("examples.usage")
    on = word in heard("on")
    turn.writes.append(lambda writer: people.update(writer, sender, "keeps_examples", on))
    if on:
        return turn.answer("examples.on")
    forgotten = (await forget_all(turn)).text if await count(turn) else ""
    return turn.answer("examples.off").framed(after=forgotten)


async def summary(turn: Turn, sender: str) -> Text:
    counts = await examples.count_weak(turn.services.database, sender)
    model, doubts = counts.get(Origin.MODEL, 0), counts.get(Origin.DOUBT, 0)
    kept = model + counts.get(Origin.GUESS, 0)
    sentences = (
        turn.say("examples.summary", count=kept, model=model) if kept else "",
        turn.say("examples.doubts", count=doubts) if doubts else "",
        turn.say("examples.hint") if counts and sender == turn.message.sender else "",
    )
    return Text.join(sentences, " ")


async def count(turn: Turn) -> int:
    return sum((await examples.count_weak(turn.services.database, turn.message.sender)).values())


async def forget_all(turn: Turn) -> Response:
    turn.writes.append(lambda writer: examples.forget_weak(writer, turn.message.sender))
    number = await count(turn)
    return turn.answer("examples.forgotten" if number else "forget.nothing", count=number)


async def forget_behind(turn: Turn, request: Request) -> Text:
    """The weak example that the request rested on, and the one that it left."""
    database = turn.services.database
    used = await examples.numbered(database, request.reason.example)
    found = filter(None, (used, await examples.kept_from(database, request.id)))
    lines = [_forget(turn, example) for example in found if example.lesson is None]
    return Text.join(lines)


def _forget(turn: Turn, example: Example) -> Text:
    turn.writes.append(lambda writer: examples.forget(writer, example))
    skill = turn.skill_name(example.skill)
    return turn.say(
        "examples.one_doubt" if example.origin is Origin.DOUBT else "examples.one",
        text=quoted(turn, example),
        skill=skill,
    )
