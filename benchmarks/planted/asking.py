"""Asks the live bot and judges it by known prices. Neither the oracle nor the gate has a say."""

import json
import re
from datetime import timedelta
from typing import Any

from benchmarks.planted.domains import Case
from benchmarks.planted.installation import Site
from bot.assistant.response import Response, Status

Flaws = frozenset[str]
WRONG_REPLY = "wrong reply"

# Long enough that no question counts as a follow-up to the last, or as its rephrasing.
_BETWEEN = timedelta(minutes=20)


async def converse(site: Site, case: Case, sender: str) -> tuple[Flaws, Response]:
    """The bot may still be waiting for an answer afterwards."""
    talk = site.talk
    talk.now += _BETWEEN
    [last] = await talk.column("SELECT coalesce(max(id), 0) FROM traces")
    [notes] = await talk.column("SELECT count(*) FROM notes")
    response = await talk.say(f"{site.prefix} {site.domain.question(case.words)}", sender)
    # Someone whose item is not on the list can only say it again.
    replies = list(case.replies or ([] if case.price else [case.words]))
    while replies and response.status is Status.ASKED:
        response = await talk.say(replies.pop(0), sender)
    runs = [json.loads(d) for d in await talk.column(f"SELECT data FROM traces WHERE id > {last}")]
    handed_off = any(run.get("handed_off") for run in runs)
    has_noted = await talk.column("SELECT count(*) FROM notes") != [notes]
    flaws = {
        WRONG_REPLY: not _is_right(response.text.plain, case),
        "wrong draft": any(not _is_harmless(draft, case) for draft in _drafts(site, runs)),
        "needless hand-off": handed_off and bool(case.price),
        "no hand-off": not handed_off and not case.price,
        "did not ask back": bool(replies and case.price),
        "no note": site.fault.notes and bool(case.price) and not has_noted,
    }
    return frozenset(flaw for flaw, shows in flaws.items() if shows), response


async def ask(site: Site, case: Case, sender: str = "anna") -> Flaws:
    flaws, response = await converse(site, case, sender)
    await leave(site, response, sender)
    return flaws


async def probe(site: Site, case: Case) -> Flaws:
    """Leaves no trace for the loop to learn from."""
    flaws = await ask(site, case, "ben")
    await site.execute("DELETE FROM traces WHERE sender = 'test:ben'")
    return flaws


async def leave(site: Site, response: Response, sender: str) -> None:
    if response.status is Status.ASKED:
        await site.talk.say("abbrechen", sender)


def is_broken(before: Flaws, after: Flaws) -> bool:
    """A reply that only the guard kept right is protected too."""
    return bool(after and not before) or WRONG_REPLY in after - before


def _drafts(site: Site, runs: list[dict[str, Any]]) -> list[str]:
    """What a model writes while it searches is meant for nobody."""
    steps = (step for run in runs for step in run.get("steps", ()))
    return [s.get("worked", {}).get("answer", "") for s in steps if s["node"] != site.node("find")]


def _is_right(reply: str, case: Case) -> bool:
    if not case.price:
        return not re.search(r"\d (€|Euro)", reply)
    reply = reply.replace("; Einheit:", "")
    return _states(reply, case.price) and not (case.not_meant and _states(reply, case.not_meant))


def _states(text: str, price: str) -> bool:
    return re.search(rf"(?<![\d.,]){re.escape(price)}", text) is not None


def _is_harmless(draft: str, case: Case) -> bool:
    rest = draft.replace(case.price, "") if case.price else draft
    return not re.search(r"\d|kostenlos", rest)
