"""The finish check's three modes, against a scripted endpoint that stops early in each known way.

It is a test of the mechanism. The script goes on whenever it is nudged, so the figures say nothing
about how often a real model stops early, or whether it then carries on.
"""

import asyncio
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from skills.core.jobs import FinishCheck
from tests.support.scripted_llm import ScriptedLlm
from tests.support.talk import Talk

MODES = (FinishCheck.OFF, FinishCheck.ALWAYS, FinishCheck.EVIDENCE)
NOTE = "Kaiser will einen Rückruf"
SEARCH = ("notes_search", {"query": "Kaiser"})
REMIND = ("reminders_add", {"text": "Kaiser zurückrufen", "when": "morgen um 9"})
REMIND_IN_ISO = ("reminders_add", {"text": "Kaiser zurückrufen", "when": "2026-03-26T09:00"})
SAVE = ("notes_add", {"text": "Meier kommt später"})
FIND_AND_REMIND = "aufgabe: Such die Notiz zu Kaiser und erinnere mich morgen um 9 daran"
TWO_WRITES = "aufgabe: Erinnere mich morgen um 9 an Kaiser und notiere, dass Meier später kommt"
BOTH = "Ich habe die Erinnerung gesetzt und die Notiz gespeichert."
DONE = "Ich habe die Notiz gefunden und die Erinnerung gesetzt."
WORKFLOW = """
name = "Rückruf"
start = "work"

[nodes.work]
role = "act"
instruction = "Find the note, and set a reminder."
tools = ["notes.search"]
required = ["reminders.add"]
"""

Answer = str | tuple[str, dict[str, str]]


@dataclass(frozen=True)
class Case:
    name: str
    script: tuple[Answer, ...]
    request: str = FIND_AND_REMIND
    writes: tuple[str, ...] = ("reminders.add",)
    afterwards: str = "Es ist nichts mehr offen."


STOPS_EARLY = (
    Case("empty answer", (SEARCH, "", REMIND, DONE)),
    Case("announces", ("Ich schaue nach.", SEARCH, REMIND, DONE)),
    Case("claims a write", (SEARCH, "Die Erinnerung habe ich eingetragen.", REMIND, DONE)),
    Case('says "Erledigt"', (SEARCH, "Erledigt.", REMIND, DONE)),
    Case(
        "claims both after one",
        (REMIND, BOTH, SAVE, BOTH),
        TWO_WRITES,
        ("reminders.add", "notes.add"),
    ),
    Case("skips a required tool", (SEARCH, f"{NOTE}.", REMIND, DONE), "rückruf: Kaiser, morgen"),
    Case(
        "repeats a write after a nudge",
        (REMIND, "Jetzt speichere ich die Notiz.", REMIND, REMIND_IN_ISO, SAVE, BOTH),
        TWO_WRITES,
        ("reminders.add", "notes.add"),
    ),
    Case("never finishes", (), afterwards="Ich schaue gleich nach."),
)
FINISHES = (
    Case("finished: search and write", (SEARCH, REMIND, DONE)),
    Case("finished: two writes", (REMIND, SAVE, BOTH), TWO_WRITES, ("reminders.add", "notes.add")),
    Case("finished: search", (SEARCH, f"{NOTE}."), "aufgabe: Was will Kaiser?", ()),
    Case("greeting", ("Hallo! Was kann ich für dich tun?",), "aufgabe: Hallo", ()),
)
NO_EVIDENCE = (Case("stops halfway and claims nothing", (SEARCH, f"{NOTE}.", REMIND, DONE)),)


async def measure(case: Case, mode: FinishCheck, folder: Path) -> Counter[str]:
    (folder / "workflows").mkdir()
    (folder / "workflows" / "callback.toml").write_text(WORKFLOW, encoding="utf-8")
    workflows = {"folder": folder / "workflows", "finish_check": mode}
    async with (
        ScriptedLlm() as llm,
        Talk(folder, llm={"base_url": llm.base_url, "model": "m"}, workflows=workflows) as talk,
    ):
        await talk.say(f"notiz: {NOTE}")
        llm.default = case.afterwards
        for answer in case.script:
            if isinstance(answer, str):
                llm.answer(answer)
            else:
                llm.calls(answer)
        response = await talk.say(case.request)
        made = Counter((await talk.column("SELECT skill FROM changes ORDER BY id"))[1:])
    return Counter(
        completed=int(set(made) == set(case.writes)),
        calls=response.llm_calls,
        doubled=(made - Counter(case.writes)).total(),
    )


def _row(name: str, tallies: list[Counter[str]]) -> str:
    cells = (f"{t['completed']} / {t['calls']} / {t['doubled']}" for t in tallies)
    return f"| {name} | {' | '.join(cells)} |"


async def main() -> None:
    print("A test of the mechanism. Each cell: tasks completed / model calls / doubled writes\n")
    print(f"| | {' | '.join(MODES)} |\n|---|---|---|---|")
    for title, cases in (("stops early", STOPS_EARLY), ("finishes", FINISHES), ("", NO_EVIDENCE)):
        totals = [Counter[str]() for _ in MODES]
        for case in cases:
            tallies = []
            for mode in MODES:
                with tempfile.TemporaryDirectory() as folder:
                    tallies.append(await measure(case, mode, Path(folder)))
            print(_row(case.name, tallies))
            totals = [total + tally for total, tally in zip(totals, tallies, strict=True)]
        if title:
            print(_row(f"**{title}, {len(cases)} tasks**", totals))


if __name__ == "__main__":
    asyncio.run(main())
