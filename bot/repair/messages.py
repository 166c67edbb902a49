"""Words patches and incidents for the chat and the command line, and notifies the admins.

The notices cover changed patches, unrepaired incidents and held questions that are overdue.
"""

from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from bot.assistant.handoff import store as handoffs
from bot.assistant.handoff.attachments import overdue_media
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
from skills.workflows.graph import Role, Workflow

_LONGEST_IN_LIST = 120
_LONGEST_QUESTION = 300
_MOST_IN_NOTICE = 10
_MOST_UNREPAIRED = 5
Announce = Callable[[Announcement], Awaitable[None]]
"""A function that commits an announcement and delivers its notices."""


def patch_line(locale: Locale, patch: Patch, longest: int = _LONGEST_IN_LIST) -> Text:
    """Return one line with the patch's number, state, workflow and change."""
    return locale.say(
        "repair.line",
        number=patch.number,
        state=locale.say(f"patch.{patch.state}"),
        workflow=patch.workflow,
        change=_describe_change(locale, patch.change, longest),
    )


async def patch_list(
    locale: Locale, database: Reader, loaded: Collection[str], most: int | None = None
) -> Text:
    """Return the patches, waiting ones first and then the newest, and the unrepaired incidents."""
    winners = sorted(await patches.winners(database), key=_list_order)
    hidden = len(winners) - len(winners[:most])
    missing = locale.say("repair.not_loaded")
    counts = await incidents.counted(database)
    unrepaired = sum(counts.get(ending, 0) for ending in incidents.UNREPAIRED)
    latest = await incidents.unrepaired(database, _MOST_UNREPAIRED)
    return Text.join(
        (
            locale.say("repair.heading" if winners else "repair.none"),
            *(
                Text.join((patch_line(locale, p), "" if p.workflow in loaded else missing), " – ")
                for p in winners[:most]
            ),
            locale.say("notes.more", count=hidden) if hidden else "",
            locale.say("repair.incidents", open=counts.get(None, 0), unrepaired=unrepaired),
            *(_ending(locale, incident, incident.report) for incident in latest),
        )
    )


async def patch_details(
    locale: Locale, database: Reader, patch: Patch, workflows: Mapping[str, Workflow]
) -> Text:
    """Return a patch in full: its incident, candidates, runs before and after, and counts."""
    counts = patch.evidence
    heading = Text.join((patch_line(locale, patch, 10_000), _why(locale, patch)))
    cases = locale.say(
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
    parts: list[Text] = [locale.say("repair.incident_gone")]
    if incident and incident.report and incident.report.winner == patch.change:
        workflow = workflows.get(patch.workflow)
        parts = list(_incident_details(locale, patch, incident, incident.report, workflow))
    return Text.join((heading, *parts, cases), "\n\n")


def incident_outcome(locale: Locale, incident: Incident, report: Report | None) -> Text:
    """Return how one incident ended, with or without a patch, and its candidates."""
    candidates = _candidates(locale, report) if report else ()
    return Text.join((_ending(locale, incident, report), *candidates))


def _describe_change(locale: Locale, change: PatchChange, longest: int = 10_000) -> Text:
    say = locale.say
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


def _notice_text(locale: Locale, changed: Sequence[Patch], unrepaired: Sequence[Incident]) -> Text:
    """Return the admins' notice about changed patches and unrepaired incidents."""
    lines = [
        Text.join((patch_line(locale, patch), _why(locale, patch)), " – ") for patch in changed
    ]
    lines += (_ending(locale, incident, incident.report) for incident in unrepaired)
    hidden = len(lines) - _MOST_IN_NOTICE
    more = locale.say("notes.more", count=hidden) if hidden > 0 else ""
    return Text.join(
        (locale.say("repair.news"), *lines[:_MOST_IN_NOTICE], more, locale.say("repair.usage"))
    )


def _ending(locale: Locale, incident: Incident, report: Report | None) -> Text:
    report = report or Report(ending=RepairResult.INCONCLUSIVE)
    ending = locale.say(f"ending.{report.ending}", root=report.root)
    workflow = incident.run.trace.workflow
    head = locale.say("repair.outcome", number=incident.id, workflow=workflow, ending=ending)
    return Text.join((head, locale.say(f"reason.{report.why}") if report.why else ""), " ")


def _incident_details(
    locale: Locale, patch: Patch, incident: Incident, report: Report, workflow: Workflow | None
) -> Iterator[Text]:
    # A sender's request to a skill, and its result, are private even from admins.
    acting = [node for node in workflow.nodes.values() if node.role is Role.ACT] if workflow else []
    shows_replies = workflow is not None and not acting
    shows_question = workflow is not None and not any(node.instruction for node in acting)
    question = shorten(incident.run.trace.question, _LONGEST_QUESTION) if shows_question else "…"
    yield locale.say(
        "repair.incident",
        cause=locale.say(f"cause.{incident.cause}"),
        question=question,
        fault=locale.say(f"fault.{patch.signature.failure}"),
        root=report.root,
        role=patch.signature.role,
    )
    yield Text.join((locale.say("repair.candidates"), *_candidates(locale, report)))
    after = next(one.trial.after for one in report.candidates if one.change == report.winner)
    runs = (("repair.before", report.before), ("repair.after", after))
    yield Text.join(_describe_run(locale, key, run, shows_replies) for key, run in runs if run)


def _describe_run(locale: Locale, key: str, run: RunSummary, in_full: bool) -> Text:
    way = locale.say(key, way=" → ".join(run.way))
    if not in_full:
        return way
    draft = locale.say("repair.draft", draft=run.stopped_draft) if run.stopped_draft else ""
    reply = locale.say("repair.reply", reply=run.reply) if run.reply else ""
    return Text.join((way, draft, reply, locale.say("repair.passed_on") if run.handed_off else ""))


def _candidates(locale: Locale, report: Report) -> Iterator[Text]:
    for number, candidate in enumerate(report.candidates, 1):
        origin = ""
        if candidate.learned_from:
            workflow, patch = candidate.learned_from
            origin = locale.say("repair.remembered", workflow=workflow, number=patch).plain
        change = Text.join(
            (_describe_change(locale, candidate.change, _LONGEST_IN_LIST), origin), " "
        )
        ruling = _ruling(locale, candidate, report)
        yield locale.say("repair.candidate", number=number, change=change, ruling=ruling)


def _ruling(locale: Locale, candidate: Candidate, report: Report) -> Text:
    trial = candidate.trial
    if trial.ruling is GateResult.PASSED:
        return locale.say("ruling.won" if candidate.change == report.winner else "ruling.passed")
    section = "fault" if trial.ruling is GateResult.OTHER_FAILURE else "reason"
    why = locale.say(f"{section}.{trial.why}") if trial.why else ""
    return Text.join((locale.say(f"ruling.{trial.ruling}", count=trial.evidence.broken), why), " ")


def _why(locale: Locale, patch: Patch) -> Text | str:
    return locale.say(f"reason.{patch.why}") if patch.why else ""


def _list_order(patch: Patch) -> tuple[bool, int]:
    return patch.state is not PatchState.WAITING, -(patch.number or 0)


async def tell_admins(services: Services, deliver: Announce, now: datetime) -> None:
    """Pass on overdue held questions, and notify the admins of new repair results."""
    media = await overdue_media(services, now)

    async def announce(writer: Writer) -> list[Notice]:
        return [
            *await pass_on_held(services, writer, now, media),
            *await _repair_notices(services, writer),
        ]

    if await _has_pending(services.database, now):
        await deliver(announce)


def direct_delivery(services: Services, chat: str, take: Callable[[Notice], object]) -> Announce:
    """Return an `Announce` for a chat without an outbox.

    It passes that chat's notices to `take`.
    """

    async def deliver(announce: Announcement) -> None:
        async with services.database.transaction() as writer:
            notices = await announce(writer)
        for notice in notices:
            if notice.chat == chat:
                take(notice)

    return deliver


async def take_notices(services: Services, chat: str, now: datetime) -> list[Notice]:
    """Commit the pending announcements, and return the notices for this chat."""
    taken: list[Notice] = []
    await tell_admins(services, direct_delivery(services, chat, taken.append), now)
    return taken


async def _has_pending(database: Reader, now: datetime) -> bool:
    return bool(
        await patches.news(database)
        or await incidents.news(database)
        or await handoffs.overdue(database, now)
    )


async def _repair_notices(services: Services, writer: Writer) -> list[Notice]:
    changed, unrepaired = await patches.news(writer), await incidents.news(writer)
    for patch in changed:
        await patches.mark_told(writer, patch)
    await incidents.mark_told(writer)
    admins = services.access.admins if changed or unrepaired else ()
    return [
        replace(one, text=_notice_text(await services.language_of(one.person), changed, unrepaired))
        for one in await services.notices_for(admins, "repair.usage")
    ]
