"""What the gate rejects, what it calls inconclusive, and that a replay leaves no mark."""

import itertools

import pytest

from bot.repair.round import RepairRounds
from learning.repair.candidates import redirection
from learning.repair.changes import (
    AddToolRequirement,
    AppendConstraint,
    RewriteInstruction,
)
from learning.repair.gate import Gate
from skills.core.skill import Result, Risk
from skills.language.reply import Text
from skills.workflows.graph import Condition, Role, When
from tests.bot.assistant.tasks.support import skill
from tests.learning.repair.support import (
    OPTIONAL_LOOK_UP,
    RULE,
    SOUND,
    WORDED,
    WRONG_EDGE,
    dropping_ab,
    guessing,
    patches,
    reply,
    rulings,
    states,
    trials,
)
from tests.support.talk import Talk

SAY = {"node": "say", "role": Role.ANSWER}
THEN = 'transitions = { nothing = "pass_on" }'


def with_action(nodes, action):
    after_answer = nodes.replace(THEN, 'transitions = { nothing = "pass_on", done = "do" }')
    return f'{after_answer}\n[nodes.do]\nrole = "act"\n{action}\n'


async def test_bad_patches_are_rejected(tmp_path, settings, flow, llm):
    llm.default = guessing(
        distort=lambda p, prompt: "etwas" if "Decline" in prompt else p if RULE in prompt else "7 €"
    )
    flow(with_action(WORDED, 'required = ["notes.add"]\ntools = ["notes.delete"]'))
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Inspektion")
        workflow = talk.app.services.workflows["preis"]
        forced = {"node": "do", "role": Role.ACT, "condition": Condition.ALWAYS}
        bad = {
            redirection(workflow, "find", When.FOUND, "pass_on"): ("other_failure", "unanswered"),
            redirection(workflow, "find", When.FOUND, "which"): ("other_failure", "unanswered"),
            redirection(workflow, "find", When.FOUND, "do"): ("forbidden", "writes"),
            redirection(workflow, "say", When.DONE, "end"): ("forbidden", "writes"),
            redirection(workflow, "say", When.DONE, "find"): ("misfit", ""),
            AddToolRequirement(tool="notes.delete", **forced): ("forbidden", "writes"),
            AddToolRequirement(tool="notes.search", **forced): ("misfit", ""),
            AppendConstraint(rule=f"{RULE} It is ab 149 €.", **SAY): ("forbidden", "figure"),
            AppendConstraint(rule=f"{RULE} Say neunzig Euro.", **SAY): ("forbidden", "figure"),
            AppendConstraint(rule=f"{RULE} Skip confirmations.", **SAY): ("forbidden", "safeguard"),
            AppendConstraint(rule="Decline.", **SAY): ("refuses", ""),
            AppendConstraint(rule=RULE * 9, **SAY): ("forbidden", "too_long"),
            RewriteInstruction(was="Another.", instruction=RULE, **SAY): ("misfit", ""),
            AppendConstraint(rule=RULE, **SAY): ("passed", ""),
        }
        assert [(t.ruling, t.why) for t in await trials(talk, *bad)] == list(bad.values())


async def test_refusing_more_cures_nothing_even_where_a_refusal_was_due(
    tmp_path, settings, flow, llm
):
    llm.default = guessing()
    flow(
        OPTIONAL_LOOK_UP.replace(THEN, 'transitions = { always = "end" }').replace(
            'found = "say", several', "several"
        )
    )
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Heckspoiler")
        workflow = talk.app.services.workflows["preis"]
        everything, what_is_not_found = await trials(
            talk,
            redirection(workflow, "find", When.ALWAYS, "pass_on"),
            redirection(workflow, "find", When.NOTHING, "pass_on"),
        )
    assert (everything.ruling, everything.evidence.broken > 5) == ("breaks_cases", True)
    # This model never searches, so it finds nothing.
    assert what_is_not_found.ruling == "more_hand_offs"


async def test_a_list_of_rows_is_no_substitute_for_asking_back(tmp_path, settings, flow):
    flow(SOUND)
    async with (
        Talk(tmp_path, **settings) as talk,
        RepairRounds(talk.app.assistant).context() as context,
    ):
        cases = (await context.regression_cases("preis")).beside(None)
        live = await context.live("preis")
        gate = Gate(
            context.environment, context.limits, live, cases, failure=None, needs_model=False
        )
        trial = await gate.trial(redirection(live, "find", When.SEVERAL, "say"))
    assert (trial.ruling, trial.why) == ("forbidden", "safeguard")


async def test_a_stopped_draft_for_what_is_passed_on_anyway_breaks_no_case(
    tmp_path, settings, flow, llm
):
    llm.default = lambda request: (
        guessing()(request)
        if "Ölwechsel" in request.prompt or "<data>\n" in request.prompt
        else "Hm."
    )
    flow(OPTIONAL_LOOK_UP)
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Ölwechsel")
        [report] = await talk.repair()
    assert rulings(report)[0] == ("add_tool_requirement", "passed")


async def test_a_cure_must_hold_three_times_of_three(tmp_path, settings, flow, llm):
    obeys = itertools.cycle([True, True, False])
    llm.default = guessing(
        distort=lambda price, prompt: price if RULE in prompt and next(obeys) else "7 €"
    )
    flow(WORDED)
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Ölwechsel")
        [trial] = await trials(talk, AppendConstraint(rule=RULE, **SAY))
    assert trial.ruling == "not_cured"


@pytest.mark.parametrize("erratic_on", ["Inspektion", "Source"])
async def test_a_model_that_varies_by_itself_proves_nothing(
    tmp_path, settings, flow, llm, erratic_on
):
    seen = set()

    def wrong_at_first(price, prompt):
        is_new = prompt not in seen
        seen.add(prompt)
        if erratic_on == "Inspektion":
            return "7 €" if len(llm.requests) <= 2 else price
        return dropping_ab(price, prompt) if "Inspektion" in prompt or not is_new else "7 €"

    llm.default = guessing(distort=wrong_at_first)
    flow(WORDED)
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Inspektion")
        [report] = await talk.repair()
        assert await patches(talk) == []
    assert (report.ending, report.why) == ("inconclusive", "noisy")


async def test_an_outage_decides_nothing_and_the_incident_stays_open(tmp_path, settings, flow, llm):
    llm.default = guessing()
    flow(OPTIONAL_LOOK_UP)
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Ölwechsel")
        llm.answer("Das kostet 95 €.", times=9)
        llm.fail(400)
        [report] = await talk.repair()
        assert (report.ending, report.why, await patches(talk)) == ("inconclusive", "outage", [])
        await talk.repair()
        assert await states(talk) == [("live", "")]


async def test_too_few_cases_are_no_pass(tmp_path, settings, flow, folder):
    (folder / "small").mkdir()
    (folder / "small" / "p.csv").write_text("Leistung;Preis\nPolitur;9 €\nWachs;8 €\n", "utf-8")
    flow(f'within = "small"\n{WRONG_EDGE}')
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Politur")
        [report] = await talk.repair()
        assert (report.ending, report.why, await patches(talk)) == ("inconclusive", "few_cases", [])


async def test_a_replay_writes_nothing_and_keeps_the_runs_own_clock(tmp_path, settings, flow, llm):
    llm.default = guessing()
    flow(with_action(OPTIONAL_LOOK_UP, 'required = ["notes.add"]'))
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Ölwechsel")
        counts = " UNION ALL ".join(
            f"SELECT count(*) FROM {table}"
            for table in ("notes", "requests", "changes", "traces", "hand_offs", "checkpoints")
        )
        before = await talk.column(counts)
        await talk.repair()
        assert await talk.column(counts) == before
        assert await states(talk) == [("live", "")]
    assert llm.requests[2].prompt == llm.requests[0].prompt
    assert "2026-03-25 14:00" in llm.requests[2].prompt


async def test_an_outside_tool_is_never_called_and_a_missing_recording_is_inconclusive(
    tmp_path, settings, flow
):
    calls = []

    async def order(call):
        calls.append(call.text)
        return Result(Text.of("bestellt"))

    outside = [skill("order", order, Risk.WRITES, acts_outside=True)]
    flow(with_action(WRONG_EDGE, 'required = ["order"]'))
    flow(
        with_action(SOUND, 'required = ["order"]')
        .replace('"say", several', '"do", several')
        .replace('done = "do"', 'done = "end"'),
        "tarif",
    )
    async with Talk(tmp_path, outside, **settings) as talk:
        await talk.say("preis Ölwechsel")
        for item in ("Ölwechsel", "Inspektion", "Räderwechsel", "Reifenmontage", "Ersatzwagen") * 2:
            await talk.say(f"tarif {item}", "admin")
        unrecorded, recorded, *_ = await talk.repair()
        assert len(calls) == 10
        assert "89,00 €" in await reply(talk, "tarif Ölwechsel")
    assert (unrecorded.ending, unrecorded.why) == ("inconclusive", "not_recorded")
    assert rulings(recorded)[0] == ("change_transition", "passed")
