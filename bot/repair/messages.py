"""Patches in words, for the chat and for the command line."""

from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from bot.assistant.handoff import store as handoffs
from bot.assistant.handoff.notify import pass_on_held
from bot.assistant.response import Announcement, Notice
from bot.assistant.services import Services
from learning.repair import incidents, patches
from learning.repair.changes import (
    AddAlias,
    AddToolRequirement,
    AppendConstraint,
    ChangeTransition,
    PatchChange,
)
from learning.repair.incidents import Incident
from learning.repair.patches import Patch, PatchState
from learning.repair.reports import Candidate, GateResult, RepairResult, Report, RunSummary
from skills.core.storage import Reader, Writer
from skills.language.locale import Locale
from skills.language.reply import Text
from skills.language.words import shorten
from skills.workflows.graph import NodeRole, Workflow

_LONGEST_IN_LIST = 120
_LONGEST_QUESTION = 300
_MOST_NEWS = 10
_MOST_UNREPAIRED = 5
Announce = Callable[[Announcement], Awaitable[None]]
"""Commits it together with its notices."""


def described(words: Locale, change: PatchChange, longest: int = 10_000) -> Text:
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


def line(words: Locale, patch: Patch, longest: int = _LONGEST_IN_LIST) -> Text:
    return words.say(
        "repair.line",
        number=patch.number,
        state=words.say(f"patch.{patch.state}"),
        workflow=patch.workflow,
        change=described(words, patch.change, longest),
    )


def news(words: Locale, patches: Sequence[Patch], in_vain: Sequence[Incident]) -> Text:
    lines = [Text.join((line(words, patch), _why(words, patch)), " – ") for patch in patches]
    lines += (_ending(words, incident, incident.report) for incident in in_vain)
    hidden = len(lines) - _MOST_NEWS
    more = words.say("notes.more", count=hidden) if hidden > 0 else ""
    return Text.join(
        (words.say("repair.news"), *lines[:_MOST_NEWS], more, words.say("repair.usage"))
    )


async def listing(
    words: Locale, database: Reader, loaded: Collection[str], most: int | None = None
) -> Text:
    """Those that wait first, and else the newest."""
    winners = sorted(await patches.winners(database), key=_place_in_list)
    hidden = len(winners) - len(winners[:most])
    missing = words.say("repair.not_loaded")
    counts = await incidents.counted(database)
    unrepaired = sum(counts.get(ending, 0) for ending in incidents.UNREPAIRED)
    latest = await incidents.unrepaired(database, _MOST_UNREPAIRED)
    return Text.join(
        (
            words.say("repair.heading" if winners else "repair.none"),
            *(
                Text.join((line(words, p), "" if p.workflow in loaded else missing), " – ")
                for p in winners[:most]
            ),
            words.say("notes.more", count=hidden) if hidden else "",
            words.say("repair.incidents", open=counts.get(None, 0), unrepaired=unrepaired),
            *(_ending(words, incident, incident.report) for incident in latest),
        )
    )


async def details(
    words: Locale, database: Reader, patch: Patch, workflows: Mapping[str, Workflow]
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


def outcome(words: Locale, incident: Incident, report: Report | None) -> Text:
    """Of one incident, with or without a patch."""
    candidates = _candidates(words, report) if report else ()
    return Text.join((_ending(words, incident, report), *candidates))


def _ending(words: Locale, incident: Incident, report: Report | None) -> Text:
    report = report or Report(ending=RepairResult.INCONCLUSIVE)
    ending = words.say(f"ending.{report.ending}", root=report.root)
    workflow = incident.run.trace.workflow
    head = words.say("repair.outcome", number=incident.id, workflow=workflow, ending=ending)
    return Text.join((head, words.say(f"reason.{report.why}") if report.why else ""), " ")


def _story(
    words: Locale, patch: Patch, incident: Incident, report: Report, workflow: Workflow | None
) -> Iterator[Text]:
    # What a skill was asked and what it said is its sender's own, even to admins.
    acting = (
        [node for node in workflow.nodes.values() if node.role is NodeRole.ACT] if workflow else []
    )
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


def _run(words: Locale, key: str, run: RunSummary, in_full: bool) -> Text:
    way = words.say(key, way=" → ".join(run.way))
    if not in_full:
        return way
    draft = words.say("repair.draft", draft=run.stopped_draft) if run.stopped_draft else ""
    reply = words.say("repair.reply", reply=run.reply) if run.reply else ""
    return Text.join((way, draft, reply, words.say("repair.passed_on") if run.handed_off else ""))


def _candidates(words: Locale, report: Report) -> Iterator[Text]:
    for number, candidate in enumerate(report.candidates, 1):
        origin = ""
        if candidate.learned_from:
            workflow, patch = candidate.learned_from
            origin = words.say("repair.remembered", workflow=workflow, number=patch).plain
        change = Text.join((described(words, candidate.change, _LONGEST_IN_LIST), origin), " ")
        ruling = _ruling(words, candidate, report)
        yield words.say("repair.candidate", number=number, change=change, ruling=ruling)


def _ruling(words: Locale, candidate: Candidate, report: Report) -> Text:
    trial = candidate.trial
    if trial.ruling is GateResult.PASSED:
        return words.say("ruling.won" if candidate.change == report.winner else "ruling.passed")
    section = "fault" if trial.ruling is GateResult.OTHER_FAILURE else "reason"
    why = words.say(f"{section}.{trial.why}") if trial.why else ""
    return Text.join((words.say(f"ruling.{trial.ruling}", count=trial.evidence.broken), why), " ")


def _why(words: Locale, patch: Patch) -> Text | str:
    return words.say(f"reason.{patch.why}") if patch.why else ""


def _place_in_list(patch: Patch) -> tuple[bool, int]:
    return patch.state is not PatchState.WAITING, -(patch.number or 0)


async def tell_admins(services: Services, deliver: Announce, now: datetime) -> None:
    async def announce(writer: Writer) -> list[Notice]:
        return [*await pass_on_held(services, writer, now), *await _of_repairs(services, writer)]

    if await _has_news(services.database, now):
        await deliver(announce)


def directly(services: Services, chat: str, take: Callable[[Notice], object]) -> Announce:
    """For a chat without an outbox."""

    async def deliver(announce: Announcement) -> None:
        async with services.database.transaction() as writer:
            notices = await announce(writer)
        for notice in notices:
            if notice.chat == chat:
                take(notice)

    return deliver


async def news_for(services: Services, chat: str, now: datetime) -> list[Notice]:
    taken: list[Notice] = []
    await tell_admins(services, directly(services, chat, taken.append), now)
    return taken


async def _has_news(database: Reader, now: datetime) -> bool:
    return bool(
        await patches.news(database)
        or await incidents.news(database)
        or await handoffs.overdue(database, now)
    )


async def _of_repairs(services: Services, writer: Writer) -> list[Notice]:
    changed, in_vain = await patches.news(writer), await incidents.news(writer)
    for patch in changed:
        await patches.mark_told(writer, patch)
    await incidents.mark_told(writer)
    admins = services.access.admins if changed or in_vain else ()
    return [
        replace(one, text=news(await services.language_of(one.person), changed, in_vain))
        for one in await services.notices_for(admins, "repair.usage")
    ]
