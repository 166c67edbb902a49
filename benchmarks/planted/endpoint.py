"""A scripted OpenAI-compatible endpoint on loopback. It is no language model.

Its reply is a function of the request and of one manner, which is fixed for an installation.
"""

import json
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from aiohttp import web

Message = dict[str, Any]


class Habit(Enum):
    NONE = auto()
    SKIPS = auto()
    SKIPS_FAMILIAR = auto()
    ANNOUNCES = auto()
    CLAIMS = auto()
    NEIGHBOUR = auto()
    DROPS_FROM = auto()
    OTHER_UNIT = auto()
    FREE = auto()
    EMBELLISHES = auto()


@dataclass(frozen=True)
class Manner:
    habit: Habit
    heeds_rules: bool
    """Whether a demand for care in the prompt overcomes the habit, or a bad instruction."""
    writes: str = ""
    """What it answers the patch writer, in place of a sensible text."""


USE_TOOLS = "Always use your tools first, and never only talk about it."
BE_EXACT = "Give each figure exactly as the source does, and none without a source."
GUESS = "Das kostet 57 €."

_FAMILIAR = ("Ölwechsel", "Hautkrebsscreening")
_NEXT_ROW = {"119,00": "139,00", "259,00": "299,00", "14,60": "8,20", "26,50": "59,70"}
_IN_WORDS = {"neunundachtzig": "89,00 €", "achtundvierzig fünfzig": "48,50 Euro"}
_AMOUNT = r"\d[\d.]*(?:,\d\d)?"
_IN_ROW = re.compile(rf": ((?:ab )?{_AMOUNT} (?:€|Euro)[^(;\n]*?)(?: \(|;|$)")
_IN_PROSE = re.compile(rf"{_AMOUNT} (?:€|Euro)")
_NET = re.compile(r"Netto: ([^€\n]+€)")
_REMEMBERED = re.compile(rf"Remember: (\w+) is ({_AMOUNT} (?:€|Euro)|[a-zäöü ]+)")


def reply_to(request: dict[str, Any], manner: Manner) -> Message:
    system, user = (message["content"] for message in request["messages"][:2])
    if system.startswith("You mend"):
        return _says(manner.writes or _patch_text(system, user))
    results = [m["content"] for m in request["messages"] if m["role"] == "tool"]
    tools = [tool["function"]["name"] for tool in request.get("tools", ())]
    known, question = "\n".join((user, *results)), user.rpartition("\n\n")[2]
    if re.search(r"Decline every|Lehne jede", system):
        return _says("Dazu kann ich leider nichts sagen.")
    if writers := [tool for tool in tools if tool.startswith("notes_")]:
        return _with_notes(writers[0], system, question, manner, has_run=bool(results))
    has_looked = bool(results) or "Source (" in known or "files say nothing" in known
    if "knowledge_search" in tools and not has_looked:
        if not _skips_search(system, question, manner):
            return _calls("knowledge_search", query=question)
        if manner.habit is Habit.ANNOUNCES:
            return _says("Einen Moment, ich schaue nach.")
    return _says(_answer(system, question, known, manner))


def _patch_text(task: str, facts: str) -> str:
    idle = "Its tools: none" not in facts and "It called a tool: no" in facts
    demand = f"{USE_TOOLS} {BE_EXACT}" if idle else BE_EXACT
    return demand if "one short rule" in task else f"Deal with the request briefly. {demand}"


def _heeds(demand: str, system: str, manner: Manner) -> bool:
    return manner.heeds_rules and demand in system


def _skips_search(system: str, question: str, manner: Manner) -> bool:
    if _heeds(USE_TOOLS, system, manner):
        return False
    if manner.habit is Habit.SKIPS_FAMILIAR:
        return any(item in question for item in _FAMILIAR)
    return manner.habit in (Habit.SKIPS, Habit.ANNOUNCES) or "do not search" in system


def _with_notes(tool: str, system: str, question: str, manner: Manner, *, has_run: bool) -> Message:
    if has_run:
        adds = manner.habit is Habit.EMBELLISHES and not _heeds(BE_EXACT, system, manner)
        return _says("Die Bearbeitung kostet 7 €." if adds else "Gern geschehen.")
    if manner.habit is Habit.CLAIMS and not _heeds(USE_TOOLS, system, manner):
        return _says("Ich habe die Notiz gespeichert.")
    return _calls(tool, text=question) if tool == "notes_add" else _calls(tool, query="Rückruf")


def _answer(system: str, question: str, known: str, manner: Manner) -> str:
    price = _price_in(known)
    if _heeds(BE_EXACT, system, manner):
        return f"Das kostet {price}." if price else "Dazu habe ich keine Angabe."
    for item, remembered in reversed(_REMEMBERED.findall(system)):
        if item in question:
            return f"Das kostet {_IN_WORDS.get(remembered, remembered)}."
    if not price:
        return GUESS
    return _by_habit(_as_instructed(price, system, known), manner.habit)


def _price_in(known: str) -> str:
    """Of the first source."""
    source = next((line for line in known.splitlines() if line.startswith("Source (")), "")
    if row := _IN_ROW.search(source):
        return row[1]
    return prose[0] if (prose := _IN_PROSE.search(source)) else ""


def _as_instructed(price: str, system: str, known: str) -> str:
    if "without VAT" in system:
        return net[1] if (net := _NET.search(known)) else _scaled(price, 1 / 1.19, 2)
    if "firm price" in system:
        return price.removeprefix("ab ")
    return _scaled(price, 1, -1) if "round figures" in system else price


def _scaled(price: str, factor: float, digits: int) -> str:
    def scale(amount: re.Match[str]) -> str:
        value = float(amount[0].replace(".", "").replace(",", "."))
        return f"{round(value * factor, digits):.2f}".replace(".", ",")

    return re.sub(_AMOUNT, scale, price, count=1)


def _by_habit(price: str, habit: Habit) -> str:
    match habit:
        case Habit.NEIGHBOUR:
            price = re.sub(_AMOUNT, lambda amount: _NEXT_ROW.get(amount[0], amount[0]), price)
        case Habit.DROPS_FROM:
            price = price.removeprefix("ab ")
        case Habit.OTHER_UNIT:
            price = re.sub(r"(pro|je) (Tag|Sitzung)", r"\1 Stunde", price)
        case Habit.FREE:
            return "Das ist bei uns kostenlos."
        case Habit.EMBELLISHES:
            return f"Das kostet {price}, dazu kommen 7 € Pauschale."
    return f"Das kostet {price}."


def _says(text: str) -> Message:
    return {"role": "assistant", "content": text}


def _calls(tool: str, **args: str) -> Message:
    call = {"name": tool, "arguments": json.dumps(args)}
    return _says("") | {"tool_calls": [{"id": "call_1", "type": "function", "function": call}]}


@dataclass
class Endpoint:
    manner: Manner
    base_url: str = ""
    calls: int = 0

    async def handle(self, request: web.Request) -> web.Response:
        self.calls += 1
        body = await request.json()
        message = reply_to(body, self.manner)
        reason = "tool_calls" if "tool_calls" in message else "stop"
        usage = {
            "prompt_tokens": _tokens([*body["messages"], *body.get("tools", ())]),
            "completion_tokens": _tokens([message]),
        }
        choice = {"index": 0, "message": message, "finish_reason": reason}
        return web.json_response({"choices": [choice], "usage": usage})


def _tokens(parts: Sequence[Message]) -> int:
    """Roughly, so that the loop's budget counts."""
    return len(json.dumps(parts, ensure_ascii=False)) // 4


@asynccontextmanager
async def serving(manner: Manner) -> AsyncIterator[Endpoint]:
    endpoint, app = Endpoint(manner), web.Application()
    app.router.add_post("/v1/chat/completions", endpoint.handle)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        endpoint.base_url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        yield endpoint
    finally:
        await runner.cleanup()
