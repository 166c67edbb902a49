"""A model's words reach the sender only through here."""

from collections.abc import Sequence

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
        and len(draft) <= (limits.max_characters or len(draft))
    )


def report(worked: Worked, shown: int, trace: Trace, language: Language) -> Text:
    """What the tools did, in their own words. The model's follow if they add no figure.

    The first `shown` uses were told with a confirmation.
    """
    findings = [finding for finding in trace.steps[-1].findings if finding.matches]
    uses = [use for use in worked.uses if use.tool != SEARCH]
    finished = worked.end is End.DONE and not worked.undone
    closing = worked.answer if finished and _is_backed(worked, findings, trace) else ""
    # A failure that a later call of the same tool made good is nothing to tell.
    told = [
        use
        for index, use in enumerate(worked.uses)
        if use in uses
        and (index >= shown if use.wrote else not (closing and use.ok))
        and (use.ok or not any(later.tool == use.tool for later in worked.uses[index + 1 :]))
    ]
    quoted = (wording.answer(finding, "", language) for finding in findings)
    parts: list[Text | str] = [*quoted, *(use.result for use in told), closing, worked.undone]
    return Text.join(parts, "\n\n") or language.say("workflow.nothing_done")


def _is_backed(worked: Worked, findings: Sequence[Finding], trace: Trace) -> bool:
    # The folder's figures are quoted beside it, and count only for their own item.
    results = [use.result.plain for use in worked.uses if use.ok and use.tool != SEARCH]
    if not oracle.unbacked(worked.answer, results):
        return True
    if not findings:
        return False
    trace.steps[-1].verdict = verdict = verdict_on(worked.answer, trace)
    return verdict.judgement is Judgement.CORRECT
