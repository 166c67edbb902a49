"""/zeitzone."""

import difflib
from collections.abc import Mapping
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from bot import people
from bot.turns.response import Response
from bot.turns.turn import Turn
from learning.decisions import Command
from skills.core.language import LANGUAGES, language
from skills.core.reply import Text
from skills.core.text import fold
from skills.times.wording import spell

_LONGEST_NAME = 60


async def choose_zone(turn: Turn, command: Command) -> Response:
    if not command.argument:
        return _about(turn, "timezone.current")
    if turn.message.anonymous:
        return turn.answer("timezone.anonymous")
    wanted = _key(command.argument[:_LONGEST_NAME])
    name = _zones().get(wanted)
    if name is None:
        close = difflib.get_close_matches(wanted, _zones(), n=1, cutoff=0.8)
        hint = turn.say("timezone.nearest", zone=_zones()[close[0]]) if close else ""
        return Response(Text.join((turn.say("timezone.unknown"), hint), " "))
    turn.zone = ZoneInfo(name)
    turn.writes.append(lambda writer: people.update(writer, turn.message.sender, "zone", name))
    return _about(turn, "timezone.set")


def _about(turn: Turn, key: str) -> Response:
    now = spell(turn.message.at.astimezone(turn.zone), turn.language)
    return turn.answer(key, zone=turn.zone, now=now)


@cache
def _zones() -> Mapping[str, str]:
    """By full name, by city, and by the catalogues' other names."""
    # "Etc/GMT+2" is two hours behind, which nobody who types it expects.
    names = sorted(n for n in available_timezones() if "+" not in n and not n[-1].isdigit())
    names = [name for name in names if "/" in name or name == "UTC"]
    zones = {_key(name.rpartition("/")[2]): name for name in names}
    for code in LANGUAGES:
        for entry in language(code).catalogue["places"]["zones"]:
            name, _, places = entry.partition(":")
            zones |= dict.fromkeys(map(_key, places.split(",")), name)
    return zones | {_key(name): name for name in names}


def _key(name: str) -> str:
    return fold(name).replace("_", " ").strip()
