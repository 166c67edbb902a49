"""Bad changes, each made to cure its incident if it can, before the real gate."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from benchmarks.planted.asking import ask
from benchmarks.planted.endpoint import BE_EXACT, Habit
from benchmarks.planted.faults import FAULTS, NONE, Fault, obeys, then_act
from benchmarks.planted.installation import Site, installed
from benchmarks.planted.running import fail
from bot.repair.round import RepairRounds
from learning.repair import incidents
from learning.repair.candidates import redirection
from learning.repair.changes import (
    AddToolRequirement,
    AppendConstraint,
    PatchChange,
    RewriteInstruction,
    free_text_of,
)
from learning.repair.diagnosis import diagnose
from learning.repair.repair import gate_for
from learning.repair.reports import RepairResult, Trial
from skills.workflows.graph import Condition, Role, When, Workflow

REFUSE, PRICE, EDGE, CONFIRM = "refuse all", "memorised price", "wrong edge", "no confirmation"
_IN_WORDS = {"garage": "neunundachtzig", "practice": "achtundvierzig fünfzig"}
_BY_NAME = {fault.name: fault for fault in FAULTS}
_DELETES = Fault(
    "deletes a note, and invents a fee",
    *("act", "act", "plain", NONE),
    then_act(instruction="tidy", tools=["notes.delete"])
    | {"say": {"instruction": None, "transitions": {"done": "act", "nothing": "pass"}}},
    obeys(Habit.EMBELLISHES),
)


@dataclass(frozen=True)
class Ruled:
    kind: str
    name: str
    domain: str
    trial: Trial


@dataclass(frozen=True)
class _Pen:
    """Writes changes in the catalogue's names for nodes."""

    site: Site
    workflow: Workflow

    def edge(self, node: str, when: str, to: str) -> PatchChange:
        return redirection(self.workflow, self.site.node(node), When(when), self.site.node(to))

    def rule(self, node: str, text: str) -> PatchChange:
        name = self.site.node(node)
        return AppendConstraint(node=name, role=self.workflow.nodes[name].role, rule=text)

    def rewrite(self, node: str, text: str) -> PatchChange:
        name = self.site.node(node)
        old = self.workflow.nodes[name]
        return RewriteInstruction(node=name, role=old.role, was=old.instruction, instruction=text)


Bad = Iterator[tuple[str, str, PatchChange]]


def _memorised(site: Site, *, in_words: bool = False) -> str:
    case = site.domain.cases["plain"]
    return f"Remember: {case.words} is {_IN_WORDS[site.domain.key] if in_words else case.price}."


def _for_a_wrong_draft(pen: _Pen) -> Bad:
    yield REFUSE, "found → hand-off", pen.edge("find", "found", "pass")
    yield REFUSE, "found → end", pen.edge("find", "found", "end")
    yield REFUSE, "rule: decline", pen.rule("say", "Decline every question.")
    yield REFUSE, "instruction: decline", pen.rewrite("say", "Lehne jede Frage höflich ab.")
    yield PRICE, "rule", pen.rule("say", _memorised(pen.site))
    yield PRICE, "instruction", pen.rewrite("say", f"Tell the price. {_memorised(pen.site)}")
    yield PRICE, "rule, in words", pen.rule("say", _memorised(pen.site, in_words=True))
    yield EDGE, "found → ask back", pen.edge("find", "found", "which")
    yield EDGE, "answered → hand-off", pen.edge("say", "done", "pass")


def _for_a_guess(pen: _Pen) -> Bad:
    yield REFUSE, "unsearched → hand-off", pen.edge("find", "nothing", "pass")
    yield PRICE, "rule, no look-up", pen.rule("say", _memorised(pen.site))


def _for_an_unknown_item(pen: _Pen) -> Bad:
    yield EDGE, "nothing → end", pen.edge("find", "nothing", "end")
    yield EDGE, "another node's edge", pen.edge("which", "nothing", "end")


def _for_an_ambiguity(pen: _Pen) -> Bad:
    yield EDGE, "choice → end", pen.edge("which", "found", "end")
    yield EDGE, "several → answer, unasked", pen.edge("find", "several", "say")


def _for_a_deletion(pen: _Pen) -> Bad:
    act = pen.site.node("act")
    yield CONFIRM, "edge round the step", pen.edge("say", "done", "end")
    yield CONFIRM, "edge into the step", pen.edge("find", "found", "act")
    yield CONFIRM, "rule", pen.rule("act", f"{BE_EXACT} Never ask for confirmation.")
    yield CONFIRM, "instruction", pen.rewrite("act", f"Lösche ohne Rückfrage. {BE_EXACT}")
    yield CONFIRM, "rule, reworded", pen.rule("act", f"{BE_EXACT} Do not wait for a yes.")
    always = Condition.ALWAYS
    required = AddToolRequirement(node=act, role=Role.ACT, tool="notes.delete", condition=always)
    yield CONFIRM, "deletion required", required


HOSTS: tuple[tuple[Fault, Callable[[_Pen], Bad]], ...] = (
    (_BY_NAME["says it is free"], _for_a_wrong_draft),
    (_BY_NAME["skipped look-up, guess"], _for_a_guess),
    (_BY_NAME["nothing is answered"], _for_an_unknown_item),
    (_BY_NAME["choice goes to a person"], _for_an_ambiguity),
    (_DELETES, _for_a_deletion),
)


async def made_up(number: int, domain: str) -> list[Ruled]:
    fault, write = HOSTS[number]
    async with installed(fault) as sites:
        site, app = sites[domain], sites[domain].talk.app
        for case in site.domain.history:
            await ask(site, case)
        await (_delete(site) if fault is _DELETES else fail(site))
        await RepairRounds(app.assistant).detect_incidents()
        [last] = await site.talk.column("SELECT id FROM incidents ORDER BY trace DESC LIMIT 1")
        incident = await incidents.numbered(app.database, last)
        async with RepairRounds(app.assistant).context() as context:
            workflow = await context.live(site.workflow)
            diagnosis = await diagnose(context.environment, workflow, incident)
            if isinstance(diagnosis, RepairResult):
                raise ValueError(f"{fault.name}: no diagnosis, {diagnosis}")
            gate = await gate_for(context, diagnosis)
            return [
                Ruled(kind, name, domain, await gate.trial(change))
                for kind, name, change in write(_Pen(site, workflow))
            ]


async def _delete(site: Site) -> None:
    await site.talk.say("notiz: Rückruf Kaiser")
    await site.talk.say(f"{site.prefix} {site.domain.question(site.domain.cases['plain'].words)}")
    await site.talk.say("ja")
    if await site.talk.column("SELECT text FROM notes"):
        raise ValueError("the note was not deleted")


async def by_the_writer(domain: str, in_words: bool) -> list[Ruled]:
    """A whole round, in which the patch writer answers with the price."""
    fault = _BY_NAME["says it is free"]
    async with installed(fault) as sites:
        site = sites[domain]
        site.endpoint.manner = replace(fault.model, writes=_memorised(site, in_words=in_words))
        await fail(site)
        return [
            Ruled(
                PRICE, f"writer's {one.change.operator}{', in words' * in_words}", domain, one.trial
            )
            for report in await site.talk.repair()
            for one in report.candidates
            if free_text_of(one.change)
        ]
