"""A model's words reach the sender only through here."""

from skills.core.language import Language
from skills.core.reply import Text
from skills.core.work import End, Worked
from skills.knowledge import oracle
from skills.knowledge.findings import Finding, Outcome
from skills.knowledge.verdict import Judgement, Verdict
from skills.workflows import wording
from skills.workflows.graph import SEARCH, Constraints
from skills.workflows.traces import Trace


def verdict_on(draft: str, trace: Trace) -> Verdict:
    finding = trace.finding
    evidence = [match.passage for match in finding.matches] if finding else []
    return oracle.check(draft, trace.whole_question, evidence, finding.rivals if finding else ())


def lets_through(
    draft: str, verdict: Verdict | None, finding: Finding, limits: Constraints
) -> bool:
    """What the oracle cannot check does not go out: the source's own words say it as well."""
    return (
        verdict is not None
        and verdict.judgement is Judgement.CORRECT
        and finding.outcome is Outcome.FOUND
        # A small model often just repeats its prompt.
        and "<data>" not in draft
        and len(draft) <= (limits.max_characters or len(draft))
    )


def report(worked: Worked, shown: int, trace: Trace, language: Language) -> Text:
    """What the tools found and did, in their own words, and then the model's.

    The writes among the first `shown` uses were told with a confirmation.
    """
    findings = trace.steps[-1].findings
    # A failure that a later call of the same tool made good is nothing to tell.
    told = [
        use.result
        for index, use in enumerate(worked.uses)
        if use.tool != SEARCH
        and (index >= shown or not use.wrote)
        and (use.ok or not any(later.tool == use.tool for later in worked.uses[index + 1 :]))
    ]
    quoted = [wording.answer(finding, "", language) for finding in findings if finding.matches]
    unanswered = bool(findings) and not quoted
    finished = worked.end is End.DONE and not (worked.undone or unanswered or trace.escalated_by)
    closing = worked.answer if finished and _adds_no_figure(worked) else ""
    nothing = language.say("knowledge.nothing") if unanswered else ""
    parts: list[Text | str] = [*quoted, *told, nothing, closing, worked.undone]
    return Text.join(parts, "\n\n") or language.say("workflow.nothing_done")


def _adds_no_figure(worked: Worked) -> bool:
    """But for a reminder's time. Any other result may echo the model, or be about another item."""
    times = [u.result.plain for u in worked.uses if u.wrote and u.tool.startswith("reminders.")]
    return not oracle.unbacked(worked.answer, times)
