"""Workflows that are faulty on purpose, and a scripted model that guesses."""

import re

from bot.repair.round import RepairRounds
from learning.repair import incidents
from learning.repair.candidates import ADD_RULE, REWRITE
from learning.repair.diagnosis import diagnose
from learning.repair.patches import winners
from learning.repair.repair import gate_for

ASK_BACK_AND_PASS_ON = """
[nodes.which]
role = "clarify"
transitions = { found = "say", always = "pass_on" }

[nodes.pass_on]
role = "hand_off"
"""
SOUND = f"""
[nodes.find]
role = "retrieve"
required = ["knowledge.search"]
transitions = {{ found = "say", several = "which", always = "pass_on" }}

[nodes.say]
role = "answer"
transitions = {{ nothing = "pass_on" }}
{ASK_BACK_AND_PASS_ON}"""
WRONG_EDGE = SOUND.replace('found = "say", several', 'found = "pass_on", several')
WORDED = SOUND.replace('role = "answer"', 'role = "answer"\ninstruction = "Give the price."')
OPTIONAL_LOOK_UP = WORDED.replace(
    'required = ["knowledge.search"]', 'tools = ["knowledge.search"]\ninstruction = "Look it up."'
).replace('several = "which", always = "pass_on"', 'several = "which", always = "say"')

RULE = "Keep every word of the price."


def guessing(rule=RULE, rewrite="Be brief.", distort=lambda price, prompt: price):
    """Calls no tool. It repeats the source's price, and without a source invents one."""

    def reply(request):
        if written := {ADD_RULE: rule, REWRITE: rewrite}.get(
            request.body["messages"][0]["content"]
        ):
            return written
        price = re.search(
            r": ((?:ab )?[\d.,]+ €[^(<\n]*?)(?: \(|<|$)", request.prompt, re.MULTILINE
        )
        return f"Das kostet {distort(price[1], request.prompt) if price else '95 €'}."

    return reply


def dropping_ab(price, prompt):
    return price if RULE in prompt else price.removeprefix("ab ")


async def reply(talk, text, sender="anna"):
    return (await talk.say(text, sender)).text.plain


async def correct(talk, sender, missed="Was kostet ein Leihwagen?", meant="Ersatzwagen"):
    assert (await talk.say(f"frage: {missed}", sender)).sources == ()
    assert (await talk.say(f"nein, ich meinte {meant}", sender)).sources != ()


async def patches(talk):
    return await winners(talk.app.database)


async def states(talk):
    return [(patch.state, patch.why) for patch in await patches(talk)]


def rulings(report):
    return [(one.change.operator, one.trial.ruling) for one in report.candidates]


async def trials(talk, *changes):
    """Each change at the real gate of the first incident."""
    rounds = RepairRounds(talk.app.assistant)
    await rounds.detect_incidents()
    incident = await incidents.numbered(talk.app.database, 1)
    async with rounds.context() as context:
        workflow = await context.live(incident.run.trace.workflow)
        gate = await gate_for(context, await diagnose(context.environment, workflow, incident))
        return [await gate.trial(change) for change in changes]
