import pytest

from benchmarks import finish_check as benchmark
from bot.assistant.response import Status
from skills.core.jobs import FinishCheck, Job, ToolUse
from skills.language.reply import Text
from skills.workflows.tool_loop.finish_check import ToolResults
from skills.workflows.tool_loop.state import Tool
from tests.bot.assistant.tasks.support import TASK, last_heard

READERS = ("notes.search", "lists.show")
WRITERS = ("notes.add", "notes.delete", "reminders.add", "lists.add", "light")
TOOLS = [
    Tool(key=key, title=key, description="", parameters={}, writes=key in WRITERS)
    for key in (*READERS, *WRITERS)
]
REQUEST = "Such die Notiz zu Kaiser und erinnere mich morgen an Kaiser und an Meier"


def gaps(answer, used, request=REQUEST):
    result = Text.of("Kaiser hat Reifen bestellt")
    uses = [
        ToolUse(tool=key, args={"text": "Kaiser"}, result=result, ok=True, wrote=key in WRITERS)
        for key in used.split()
    ]
    return ToolResults(Job(key="1", request=request), TOOLS, uses).gaps(answer)


@pytest.mark.parametrize(
    ("answer", "used"),
    [
        ("", "notes.search"),
        ("Ich schaue nach.", ""),
        ("Einen Moment bitte …", "notes.search"),
        ("Habe ich eingetragen.", "notes.search"),
        ("Alles erledigt!", "notes.search"),
        ("Erledigt.", ""),
        ("Gefunden. Jetzt werde ich die Erinnerung anlegen.", "notes.search"),
        ("Ich erinnere dich am 26.03. um 9 Uhr.", "notes.add"),
        ("Notiz und Erinnerung sind angelegt.", "reminders.add"),
        ("Ich habe beide Erinnerungen gesetzt.", "reminders.add"),
        ("Ich erinnere dich an Kaiser und an Meier.", "reminders.add"),
        ("Ich habe die Notiz gelöscht.", "notes.add"),
        ("Das Licht ist eingeschaltet und die Erinnerung gesetzt.", "light"),
        ("Let me check your notes.", ""),
        ("I've saved the note and the reminder.", "notes.add"),
        ("I found the note and I'll remind you tomorrow.", "notes.search"),
    ],
)
def test_evidence_of_unfinished_work(answer, used):
    assert gaps(answer, used)


@pytest.mark.parametrize(
    ("answer", "used"),
    [
        ("Hallo! Ich kann Notizen speichern und dich erinnern.", ""),
        ("Soll ich eine Erinnerung anlegen?", "notes.search"),
        ("Wenn du willst, lösche ich die Notiz.", "notes.search"),
        ("Die Erinnerung habe ich nicht gesetzt, mir fehlt die Zeit.", "notes.search"),
        ("Kaiser hat Reifen bestellt.", "notes.search"),
        ("Ich habe „Paket geschickt“ gefunden.", "notes.search"),
        ("Ich habe die Erinnerung zur Notiz gesetzt.", "reminders.add"),
        ("Erinnerung gesetzt. Ich erinnere dich morgen an Kaiser.", "reminders.add"),
        ("Ich habe Milch und Brot auf die Einkaufsliste gesetzt.", "lists.add"),
        ("Ich habe die Notiz gefunden und gelöscht.", "notes.delete"),
        ("Die Notiz nennt Reifen und ich habe die Erinnerung gesetzt.", "reminders.add"),
        ("Hello! Let me know what I can do.", ""),
        ("I found the note and set a reminder.", "notes.search reminders.add"),
    ],
)
def test_no_evidence(answer, used):
    assert gaps(answer, used) == []


def test_erledigt_claims_what_the_request_asks_for():
    assert gaps("Erledigt.", "notes.search", "Such die Notiz zu Kaiser") == []
    [gap] = gaps("Erledigt.", "notes.search", "Kannst du Kaiser suchen und mich erinnern?")
    assert gap.tool.key == "reminders.add"


async def test_a_claim_that_a_nudge_does_not_cure_is_not_passed_on(talk, llm):
    llm.default = "Ich habe die Erinnerung gesetzt."
    response = await talk.say(TASK)
    assert 'No tool result backs "Ich habe die Erinnerung gesetzt"' in last_heard(llm)
    assert (response.llm_calls, response.status) == (2, Status.ERROR)
    assert "Es fehlt: Erinnerung stellen." in response.text.plain
    assert "gesetzt" not in response.text.plain


@pytest.mark.parametrize(
    ("name", "mode", "completed", "calls"),
    [
        ("repeats a write after a nudge", FinishCheck.EVIDENCE, 1, 6),
        ("skips a required tool", FinishCheck.EVIDENCE, 1, 4),
        ("empty answer", FinishCheck.ALWAYS, 1, 13),
        ("announces", FinishCheck.OFF, 0, 1),
        ("greeting", FinishCheck.EVIDENCE, 1, 1),
    ],
)
async def test_the_modes(tmp_path, name, mode, completed, calls):
    [case] = (case for case in (*benchmark.STOPS_EARLY, *benchmark.FINISHES) if case.name == name)
    tally = await benchmark.measure(case, mode, tmp_path)
    assert (tally["completed"], tally["calls"], tally["doubled"]) == (completed, calls, 0)
