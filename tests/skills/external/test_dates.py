"""An availability check with dates, as a guest's skill and as a workflow's step."""

import tomllib

import pytest
from aiohttp import web

from tests.skills.external.support import serving
from tests.support.talk import Talk

SKILL = """
name = "Freie Zimmer"
rules = ["Ist vom {arrival} bis {departure} etwas frei?", "Zimmer frei"]
examples = ["Haben Sie noch ein Zimmer frei?"]
risk = 0
query = { from = "{arrival}", to = "{departure}", people = "{people}" }
reply = "Frei ab {arrival}: {response.rooms}"
arguments.arrival = { type = "date", question = "Ab wann?" }
arguments.departure = { type = "date", question = "Bis wann?" }
arguments.people = { type = "integer", default = 2 }
"""
WORKFLOW = """
name = "Anfrage"
rules = ["Ich möchte buchen"]
start = "check"
nodes.check = { role = "act", required = ["free"], transitions.done = "pass_on" }
nodes.pass_on.role = "hand_off"
"""
JULY = {"from": "2026-07-03", "to": "2026-07-10", "people": "2"}
ROOMS = "Frei ab 03.07.2026: \n• Düne\n• name: Deich, price: 80,5"


@pytest.fixture
async def inn(tmp_path, request):
    seen = []

    async def handle(call):
        seen.append(dict(call.query))
        return web.json_response({"rooms": ["Düne", {"name": "Deich", "price": 80.5}]})

    app = web.Application()
    app.router.add_get("/", handle)
    (tmp_path / "files" / "public").mkdir(parents=True)
    (tmp_path / "flows").mkdir()
    (tmp_path / "flows" / "booking.toml").write_text(WORKFLOW, encoding="utf-8")
    async with (
        serving(app) as url,
        Talk(
            tmp_path,
            http={"free": tomllib.loads(SKILL) | {"url": f"{url}/"}},
            knowledge={"folder": tmp_path / "files", "public": "public"},
            workflows={"folder": tmp_path / "flows"},
            access={"guest_skills": [getattr(request, "param", "free")]},
        ) as talk,
    ):
        yield talk, seen


async def test_dates_are_read_from_the_request_or_asked_for(inn):
    talk, seen = inn
    for number, texts in enumerate(
        (
            ["Ist vom 3. bis 10. Juli etwas frei?"],
            ["Ist vom 3.7. bis 10.7.2026 etwas frei?"],
            ["Freie Zimmer: 3.7.-10.7."],
            ["Haben Sie vom 3. bis 10. Juli noch ein Zimmer frei?"],
            ["Zimmer frei", "vom 3. bis 10. Juli"],
            ["Zimmer frei", "31. Februar", "3. Juli", "1. Juli 2026", "bis 10. Juli"],
        )
    ):
        *questions, last = [await talk.say(text, f"guest{number}") for text in texts]
        assert all(question.status == "asked" for question in questions), texts
        assert (last.text.plain, seen[number:]) == (ROOMS, [JULY]), texts


async def test_a_number_beside_dates_and_a_correction(inn):
    talk, seen = inn
    await talk.say("Freie Zimmer: vom 3. bis 10. Juli für 4", "guest")
    await talk.say("nein, ich meinte vom 5. bis 12. Juli", "guest")
    later = {"from": "2026-07-05", "to": "2026-07-12", "people": "4"}
    assert seen == [JULY | {"people": "4"}, later]
    assert (await talk.say("Gibt es eine Sauna?", "guest")).skill == "knowledge.ask"


@pytest.mark.parametrize("inn", ["booking"], indirect=True)
async def test_a_guests_workflow_asks_for_what_is_missing_and_goes_on(inn):
    talk, seen = inn
    assert (await talk.say("Zimmer frei", "guest2")).skill == "knowledge.ask"
    assert (await talk.say("Ich möchte buchen", "guest")).text.plain == "Ab wann?"
    await talk.restart()
    assert (await talk.say("3. Juli", "guest")).text.plain == "Bis wann?"
    done = await talk.say("10. Juli", "guest")
    assert (done.text.plain.startswith(ROOMS), seen) == (True, [JULY])
    assert "Ich möchte buchen → 3. Juli → 10. Juli" in done.notices[0].text.plain


async def test_a_guest_can_leave_the_question_for_a_date(inn):
    talk, seen = inn
    await talk.say("Zimmer frei", "guest")
    assert (await talk.say("Gibt es eine Sauna?", "guest")).skill == "knowledge.ask"
    await talk.say("Zimmer frei", "guest")
    [notice] = (await talk.say("Ich möchte mit einem Menschen sprechen", "guest")).notices
    assert ("Gespräch" in notice.text.plain, seen) == (True, [])
