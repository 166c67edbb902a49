"""Patches in words, for the chat and for the command line."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from learning.repair import incidents, memory
from learning.repair.changes import (
    AddAlias,
    AddToolRequirement,
    AppendConstraint,
    Change,
    ChangeTransition,
)
from learning.repair.incidents import Incident
from learning.repair.memory import Patch, State
from learning.repair.reports import Candidate, Ending, Report, Ruling, Seen
from skills.core.language import Language
from skills.core.reply import Text
from skills.core.storage import Reader
from skills.core.text import shorten
from skills.workflows.graph import Role, Workflow

_LONGEST_IN_LIST = 120
_LONGEST_QUESTION = 300
_MOST_NEWS = 10
_MOST_UNREPAIRED = 5


def described(words: Language, change: Change, longest: int = 10_000) -> Text:
    say = words.say
    match change:
        case AddAlias(alias=alias):
            key = "change.alias_first" if alias.overrides else "change.alias"
            return say(key, words=alias.words or "…", means=alias.means)
        case AddToolRequirement():
            return say(f"change.{change.condition}", node=change.node, tool=change.tool)
        case ChangeTransition(becomes=edge):
            key = "change.edge" if change.was else "change.new_edge"
            values = {"node": change.node, "when": edge.when, "to": edge.to}
            if change.was and change.was.to == edge.to:
                return say("change.condition", old=change.was.when, **values)
            return say(key, old=change.was and change.was.to, **values)
        case AppendConstraint(rule=rule):
            key = "change.rule" if rule else "change.verbatim"
            return say(key, node=change.node, text=shorten(rule, longest))
    return say("change.rewrite", node=change.node, text=shorten(change.instruction, longest))


def line(words: Language, patch: Patch, longest: int = _LONGEST_IN_LIST) -> Text:
    return words.say(
        "repair.line",
        number=patch.number,
        state=words.say(f"patch.{patch.state}"),
        workflow=patch.workflow,
        change=described(words, patch.change, longest),
    )


def news(words: Language, patches: Sequence[Patch], in_vain: Sequence[Incident]) -> Text:
    lines = [Text.join((line(words, patch), _why(words, patch)), " – ") for patch in patches]
    lines += (_ending(words, incident, incident.report) for incident in in_vain)
    hidden = len(lines) - _MOST_NEWS
    more = words.say("notes.more", count=hidden) if hidden > 0 else ""
    return Text.join(
        (words.say("repair.news"), *lines[:_MOST_NEWS], more, words.say("repair.usage"))
    )


async def listing(
    words: Language, database: Reader, loaded: Collection[str], most: int | None = None
) -> Text:
    """Those that wait first, and else the newest."""
    patches = sorted(await memory.winners(database), key=_place_in_list)
    hidden = len(patches) - len(patches[:most])
    missing = words.say("repair.not_loaded")
    counts = await incidents.counted(database)
    unrepaired = sum(counts.get(ending, 0) for ending in incidents.UNREPAIRED)
    latest = await incidents.unrepaired(database, _MOST_UNREPAIRED)
    return Text.join(
        (
            words.say("repair.heading" if patches else "repair.none"),
            *(
                Text.join((line(words, p), "" if p.workflow in loaded else missing), " – ")
                for p in patches[:most]
            ),
            words.say("notes.more", count=hidden) if hidden else "",
            words.say("repair.incidents", open=counts.get(None, 0), unrepaired=unrepaired),
            *(_ending(words, incident, incident.report) for incident in latest),
        )
    )


async def details(
    words: Language, database: Reader, patch: Patch, workflows: Mapping[str, Workflow]
) -> Text:
    counts = patch.evidence
    heading = Text.join((line(words, patch, 10_000), _why(words, patch)))
    cases = words.say(
        "repair.cases",
        cases=counts.cases,
        failing=counts.cases - counts.protected,
        fixed=counts.fixed,
        protected=counts.protected,
        broken=counts.broken,
        answered=counts.newly_answered,
        senders=counts.senders,
        dissenters=counts.dissenters,
    )
    incident = await incidents.numbered(database, patch.incident)
    parts: list[Text] = [words.say("repair.incident_gone")]
    if incident and incident.report and incident.report.winner == patch.change:
        workflow = workflows.get(patch.workflow)
        parts = list(_story(words, patch, incident, incident.report, workflow))
    return Text.join((heading, *parts, cases), "\n\n")


def outcome(words: Language, incident: Incident, report: Report | None) -> Text:
    """Of one incident, with or without a patch."""
    candidates = _candidates(words, report) if report else ()
    return Text.join((_ending(words, incident, report), *candidates))


def _ending(words: Language, incident: Incident, report: Report | None) -> Text:
    report = report or Report(ending=Ending.INCONCLUSIVE)
    ending = words.say(f"ending.{report.ending}", root=report.root)
    workflow = incident.run.trace.workflow
    head = words.say("repair.outcome", number=incident.id, workflow=workflow, ending=ending)
    return Text.join((head, words.say(f"reason.{report.why}") if report.why else ""), " ")


def _story(
    words: Language, patch: Patch, incident: Incident, report: Report, workflow: Workflow | None
) -> Iterator[Text]:
    # What a skill was asked and what it said is its sender's own, even to admins.
    acting = [node for node in workflow.nodes.values() if node.role is Role.ACT] if workflow else []
    shows_replies = workflow is not None and not acting
    shows_question = workflow is not None and not any(node.instruction for node in acting)
    question = shorten(incident.run.trace.question, _LONGEST_QUESTION) if shows_question else "…"
    yield words.say(
        "repair.incident",
        cause=words.say(f"cause.{incident.cause}"),
        question=question,
        fault=words.say(f"fault.{patch.signature.failure}"),
        root=report.root,
        role=patch.signature.role,
    )
    yield Text.join((words.say("repair.candidates"), *_candidates(words, report)))
    after = next(one.trial.after for one in report.candidates if one.change == report.winner)
    runs = (("repair.before", report.before), ("repair.after", after))
    yield Text.join(_run(words, key, run, shows_replies) for key, run in runs if run)


def _run(words: Language, key: str, run: Seen, in_full: bool) -> Text:
    way = words.say(key, way=" → ".join(run.way))
    if not in_full:
        return way
    draft = words.say("repair.draft", draft=run.stopped_draft) if run.stopped_draft else ""
    reply = words.say("repair.reply", reply=run.reply) if run.reply else ""
    return Text.join((way, draft, reply, words.say("repair.passed_on") if run.handed_off else ""))


def _candidates(words: Language, report: Report) -> Iterator[Text]:
    for number, candidate in enumerate(report.candidates, 1):
        origin = ""
        if candidate.learned_from:
            workflow, patch = candidate.learned_from
            origin = words.say("repair.remembered", workflow=workflow, number=patch).plain
        change = Text.join((described(words, candidate.change, _LONGEST_IN_LIST), origin), " ")
        ruling = _ruling(words, candidate, report)
        yield words.say("repair.candidate", number=number, change=change, ruling=ruling)


def _ruling(words: Language, candidate: Candidate, report: Report) -> Text:
    trial = candidate.trial
    if trial.ruling is Ruling.PASSED:
        return words.say("ruling.won" if candidate.change == report.winner else "ruling.passed")
    section = "fault" if trial.ruling is Ruling.OTHER_FAILURE else "reason"
    why = words.say(f"{section}.{trial.why}") if trial.why else ""
    return Text.join((words.say(f"ruling.{trial.ruling}", count=trial.evidence.broken), why), " ")


def _why(words: Language, patch: Patch) -> Text | str:
    return words.say(f"reason.{patch.why}") if patch.why else ""


def _place_in_list(patch: Patch) -> tuple[bool, int]:
    return patch.state is not State.WAITING, -(patch.number or 0)
