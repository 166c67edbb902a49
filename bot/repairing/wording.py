"""Patches in words, for the chat and for the command line."""

from collections.abc import Iterator, Mapping, Sequence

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
_UNREPAIRED = (Ending.NO_SURVIVOR, Ending.ROOT_UNKNOWN, Ending.INCONCLUSIVE)


def described(words: Language, change: Change, longest: int = 10_000) -> Text:
    say = words.say
    match change:
        case AddAlias(alias=alias):
            key = "change.alias_first" if alias.overrides else "change.alias"
            return say(key, words=alias.words, means=alias.means)
        case AddToolRequirement():
            return say(f"change.{change.condition}", node=change.node, tool=change.tool)
        case ChangeTransition(becomes=edge):
            key = "change.edge" if change.was else "change.new_edge"
            old = change.was and f"{change.was.when} → {change.was.to}"
            return say(key, node=change.node, new=f"{edge.when} → {edge.to}", old=old)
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


def news(words: Language, patches: Sequence[Patch]) -> Text:
    hidden = len(patches) - _MOST_NEWS
    lines = (Text.join((line(words, p), _why(words, p)), " ") for p in patches[:_MOST_NEWS])
    more = words.say("notes.more", count=hidden) if hidden > 0 else ""
    return Text.join((words.say("repair.news"), *lines, more, words.say("repair.usage")))


async def listing(words: Language, database: Reader, most: int | None = None) -> Text:
    """Those that wait first, and else the newest."""
    patches = sorted(await memory.winners(database), key=_place_in_list)
    hidden = len(patches) - len(patches[:most])
    counts = await incidents.counted(database)
    unrepaired = sum(counts.get(ending, 0) for ending in _UNREPAIRED)
    return Text.join(
        (
            words.say("repair.heading" if patches else "repair.none"),
            *(line(words, patch) for patch in patches[:most]),
            words.say("notes.more", count=hidden) if hidden else "",
            words.say("repair.incidents", open=counts.get(None, 0), unrepaired=unrepaired),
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


def outcome(words: Language, incident: Incident, report: Report) -> Text:
    """Of one incident in a round."""
    ending = words.say(f"ending.{report.ending}", root=report.root)
    head = words.say(
        "repair.outcome", number=incident.id, workflow=incident.run.trace.workflow, ending=ending
    )
    why = words.say(f"reason.{report.why}") if report.why else ""
    return Text.join((Text.join((head, why), " "), *_candidates(words, report)))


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
