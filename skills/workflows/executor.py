"""Running a workflow node by node. Live runs and replays differ only in the executor's worker.

The functions below the executor narrow a finding to the rows that the sender picks or does not rule
out, and check the model's text. That text reaches the sender only through these checks.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from skills.core.jobs import End, Job, JobResult, LocalTool, Worker
from skills.knowledge import oracle
from skills.knowledge.aliases import AliasedKnowledge, guesses_with_aliases
from skills.knowledge.types import (
    Finding,
    Guess,
    Judgement,
    Knowledge,
    Match,
    SearchOutcome,
    Verdict,
)
from skills.language.locale import Locale
from skills.language.numbers import read_choice
from skills.language.reply import Text
from skills.language.vocabulary import alike, is_content, without_fillers, word_list
from skills.language.words import words_of
from skills.workflows import replies, suggestions
from skills.workflows.graph import (
    END,
    EVERY_SKILL,
    SEARCH,
    Condition,
    Constraints,
    Node,
    Role,
    When,
    Workflow,
)
from skills.workflows.tool_loop.state import from_json
from skills.workflows.traces import Trace, TraceStep

# Every cycle passes a question to the sender, so this limits the questions too.
MOST_STEPS = 60
_SEARCH_DESCRIPTION = "Looks a question up in the operator's files: prices, hours, facts."


@dataclass(frozen=True, slots=True)
class Pause:
    """A question or a confirmation for the sender, at which the trace's last step waits."""

    text: Text
    confirms: bool
    options: int = 0
    suggests: bool = False
    """Whether the options are suggestions. The last option then declines them all."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Executor:
    """Runs one workflow, and records each step in a trace."""

    workflow: Workflow
    worker: Worker
    knowledge: Knowledge | None
    escalate: Sequence[str]
    language: Locale

    async def start(self, trace: Trace) -> Pause | None:
        """Runs from the first node and fills in the trace. Returns a pause, or None at the end."""
        # Before any node, so that no graph can get round the policy.
        if SEARCH in self.workflow.tools and self._escalates(trace, trace.question):
            return None
        trace.steps.append(TraceStep(node=self.workflow.start))
        return await self._go_on(trace)

    async def resume(self, trace: Trace, reply: str | None = None) -> Pause | None:
        """Continues a paused run with the reply to its question, or with None after a yes."""
        trace.steps[-1].reply = reply
        if reply is not None and self._escalates(trace, reply):
            return None
        return await self._go_on(trace)

    async def _go_on(self, trace: Trace) -> Pause | None:
        while True:
            step = trace.steps[-1]
            node = self.workflow.nodes[step.node]
            outcome = await self._visit(trace, step, node)
            if isinstance(outcome, Pause):
                return outcome
            step.outcome, (step.transition, target) = outcome, node.way_on(outcome)
            stopped = step.worked is not None and step.worked.end is End.STOPPED
            if target == END or stopped or trace.escalated_by or len(trace.steps) >= MOST_STEPS:
                self._tell_finding(trace)
                return None
            trace.steps.append(TraceStep(node=target))

    async def _visit(self, trace: Trace, step: TraceStep, node: Node) -> When | Pause:
        if not step.findings and await self._must_search(trace, node):
            await self._search(trace, step, trace.question, trace.after, suggest=self._asks(node))
        match node.role:
            case Role.RETRIEVE:
                return await self._retrieve(trace, step, node)
            case Role.CLARIFY:
                return await self._clarify(trace, step)
            case Role.ANSWER:
                return await self._answer(trace, step, node)
            case Role.ACT:
                return await self._act(trace, step, node)
        self._tell_finding(trace)
        trace.handed_off = True
        return When.DONE

    async def _must_search(self, trace: Trace, node: Node) -> bool:
        if SEARCH in node.required:
            return True
        if node.searches_if is None or trace.finding is not None:
            return False
        if node.searches_if is not Condition.ANSWERABLE:
            return True
        if oracle.escalation_topic(trace.question, self.escalate):
            return False
        return bool((await self._look_up(trace, trace.question, trace.after)).matches)

    def _tell_finding(self, trace: Trace) -> None:
        """If the run has said nothing so far, says that its search found no single answer."""
        if trace.said or trace.finding is None:
            return
        if trace.finding.outcome is SearchOutcome.NOTHING:
            trace.said.append(self.language.say("knowledge.nothing"))
        elif trace.finding.outcome is not SearchOutcome.FOUND:
            trace.said.append(self.language.say("knowledge.not_one_answer"))

    async def _retrieve(self, trace: Trace, step: TraceStep, node: Node) -> When:
        """A model may decide whether to search. Without one, the search just runs."""
        if not step.findings and self.worker.has_model and node.instruction:
            await self._work(trace, step, node)
        elif not step.findings:
            await self._search(trace, step, trace.question, trace.after, suggest=self._asks(node))
        return _outcome_of(trace.finding)

    async def _clarify(self, trace: Trace, step: TraceStep) -> When | Pause:
        finding = trace.finding
        if step.reply is None:
            return _question_about(finding, self.language)
        if not finding or (labels := chosen_labels(finding, step.reply)) is None:
            again = bool(finding and finding.suggested)
            await self._search(trace, step, step.reply, trace.whole_question, suggest=again)
        # The files may have changed since the question.
        elif finding.suggested:
            picked = [match for match in finding.matches if match.label in labels]
            renewed = [await self._renewed(trace, finding.question, match) for match in picked]
            trace.finding = narrowed_to(replace(finding, matches=(*filter(None, renewed),)), labels)
        else:
            anew = await self._search(trace, step, finding.question, "")
            trace.finding = narrowed_to(anew, labels)
        return _outcome_of(trace.finding)

    async def _renewed(self, trace: Trace, question: str, picked: Match) -> Match | None:
        """The suggestion as the files have it now, however a new search ranks it."""
        for words in (question, picked.label):
            anew = await self._look_up(trace, words, "")
            current = [*anew.matches, *(guess.match for guess in await self._guesses(trace, anew))]
            if match := suggestions.as_it_is_now(picked, current):
                return match
        return None

    async def _answer(self, trace: Trace, step: TraceStep, node: Node) -> When:
        # The source's words name the item, so the sender sees what their word was taken for.
        verbatim = node.constraints.verbatim or bool(trace.finding and trace.finding.is_interpreted)
        may_phrase = node.instruction and self.worker.has_model and not verbatim
        if may_phrase and (worked := await self._work(trace, step, node)).end is End.STOPPED:
            trace.said.append(worked.undone)
            return When.DONE
        finding, draft = trace.finding, step.worked.answer if step.worked else ""
        step.verdict = verdict_on(draft, trace) if draft else None
        if finding is None or not finding.matches:
            return When.NOTHING
        passes = may_send_draft(draft, step.verdict, finding, node.constraints)
        trace.said.append(replies.answer(finding, draft if passes else "", self.language))
        trace.sources += [match.passage.source for match in finding.matches]
        return When.DONE

    async def _act(self, trace: Trace, step: TraceStep, node: Node) -> When | Pause:
        shown = len(step.worked.uses) if step.worked else 0
        state = step.worked.state if step.worked else None
        if step.reply is not None:
            step.values.append(step.reply)
            state, step.reply = from_json(state).with_value(step.reply).as_json(), None
        worked = await self._work(trace, step, node, state)
        if worked.end is End.PAUSED:
            done = [use.result for use in worked.uses[shown:] if use.wrote]
            return Pause(Text.join((*done, worked.preview), "\n\n"), confirms=not worked.asks)
        trace.said.append(action_reply(worked, shown, trace, self.language))
        trace.sources += [m.passage.source for finding in step.findings for m in finding.matches]
        trace.handed_off |= bool(step.findings) and not any(f.matches for f in step.findings)
        trace.failed = worked.end in (End.FAILED, End.LIMIT)
        return When.DONE if worked.end is End.DONE else When.FAILED

    async def _work(
        self, trace: Trace, step: TraceStep, node: Node, confirmed: Any = None
    ) -> JobResult:
        async def search(query: str) -> str:
            if self._escalates(trace, f"{trace.request} {query}"):
                return "A person has to answer this. It has been passed on."
            if node.role is not Role.ACT:
                # The draft is checked against the finding, so search for the sender's own words.
                query = trace.whole_question
            return replies.for_the_model(await self._search(trace, step, query, ""))

        tools = (*node.tools, *node.required)
        searches = self.knowledge and (SEARCH in node.tools or EVERY_SKILL in node.tools)
        earlier = (use.result.plain for s in trace.steps[:-1] if s.worked for use in s.worked.uses)
        found = [replies.for_the_model(trace.finding)] if trace.finding else []
        job = Job(
            key=f"{len(trace.steps)} {step.node}",
            request=trace.request if node.role is Role.ACT else trace.whole_question,
            instruction="\n".join(filter(None, (node.instruction, *node.constraints.rules))),
            context=(*found, *earlier),
            skills=tuple(dict.fromkeys(tool for tool in tools if tool != SEARCH)),
            local_tools={SEARCH: LocalTool(_SEARCH_DESCRIPTION, search)} if searches else {},
            required=tuple(tool for tool in node.required if tool != SEARCH),
            finish_check=self.workflow.finish_check,
            max_repeats=self.workflow.max_repeats,
        )
        step.worked = await self.worker.work(job, confirmed)
        return step.worked

    def _asks(self, node: Node) -> bool:
        """Whether a clarifying question follows when this node finds several matches.

        Only then may it suggest. Otherwise a guess would be given as the answer.
        """
        following = self.workflow.nodes.get(node.way_on(When.SEVERAL)[1])
        return node.role is Role.RETRIEVE and bool(following and following.role is Role.CLARIFY)

    async def _search(
        self, trace: Trace, step: TraceStep, question: str, after: str, *, suggest: bool = False
    ) -> Finding:
        found = await self._look_up(trace, question, after)
        finding = replace(found, guesses=())
        if suggest and not found.matches and (guesses := await self._guesses(trace, found)):
            key, chosen = f"{len(trace.steps)} {step.node} choice", None
            if self.worker.has_model:
                chosen = await suggestions.chosen_by_model(self.worker, key, finding, guesses)
            finding = chosen or suggestions.suggested(finding, guesses)
        trace.finding = finding
        step.findings.append(finding)
        return finding

    async def _guesses(self, trace: Trace, found: Finding) -> list[Guess]:
        if self.knowledge is None:
            return []
        aliases = self.workflow.aliases
        guesses = await guesses_with_aliases(self.knowledge, aliases, found, trace.within)
        return [guess for guess in guesses if not _is_excluded(guess.match, found.question)]

    async def _look_up(self, trace: Trace, question: str, after: str) -> Finding:
        if self.knowledge is None:
            raise ValueError("a workflow that searches needs the folder")
        knowledge = AliasedKnowledge(self.knowledge, self.workflow.aliases)
        found = await knowledge.look_up(
            question, within=trace.within, after=after, today=trace.today
        )
        return without_excluded(found, question)

    def _escalates(self, trace: Trace, text: str) -> bool:
        topic = oracle.escalation_topic(text, self.escalate)
        if topic and not trace.escalated_by:
            trace.escalated_by, trace.handed_off = topic, True
            trace.said.append(self.language.say("knowledge.for_a_person"))
        return topic is not None


def _question_about(finding: Finding | None, language: Locale) -> Pause:
    several = finding is not None and finding.outcome is SearchOutcome.SEVERAL
    matches = finding.matches if finding and several else ()
    if finding and matches and finding.suggested:
        text = replies.suggestion(matches, language)
        return Pause(text, confirms=False, options=len(matches) + 1, suggests=True)
    return Pause(replies.question(matches, language), confirms=False, options=len(matches))


def _outcome_of(finding: Finding | None) -> When:
    return When(finding.outcome) if finding else When.NOTHING


def chosen_labels(finding: Finding, reply: str) -> list[str] | None:
    """The labels that remain after a reply with a number or "nicht ...". None for any other."""
    if finding.outcome is not SearchOutcome.SEVERAL:
        return None
    labels = [match.label for match in finding.matches]
    if _excluded_by(reply) and not finding.suggested:
        return [
            match.label for match in finding.matches if not _is_excluded(match, reply)
        ] or labels
    number = read_choice(without_fillers(words_of(reply)))
    if number is None:
        return None
    if finding.suggested and number == len(labels) + 1:
        return []
    return [labels[number - 1]] if 1 <= number <= len(labels) else labels


def narrowed_to(finding: Finding, labels: Collection[str]) -> Finding:
    """The finding with only the matches that have these labels."""
    kept = tuple(match for match in finding.matches if match.label in labels)
    if not kept:
        return replace(finding, outcome=SearchOutcome.NOTHING, matches=())
    if len(kept) > 1 or finding.outcome is not SearchOutcome.SEVERAL:
        return replace(finding, matches=kept)
    others = (match.passage for match in finding.matches if match not in kept)
    return replace(
        finding,
        outcome=SearchOutcome.FOUND,
        question=f"{finding.question} {kept[0].label}",
        matches=kept,
        rivals=(*others, *finding.rivals),
    )


def without_excluded(finding: Finding, question: str) -> Finding:
    """The finding without the rows that the question negates.

    A search goes by words, so "kein E-Bike" finds the very row for E-Bikes.
    """
    kept = [match.label for match in finding.matches if not _is_excluded(match, question)]
    return finding if len(kept) == len(finding.matches) else narrowed_to(finding, kept)


def _is_excluded(match: Match, text: str) -> bool:
    name = words_of(match.label) if match.passage.cells else []
    return any(alike(word.folded, excluded) for excluded in _excluded_by(text) for word in name)


def _excluded_by(text: str) -> list[str]:
    """The first content word after each negation."""
    excluded, negated = [], False
    for word in words_of(text):
        if word.folded in word_list("negations"):
            negated = True
        elif negated and is_content(word) and len(word.folded) > 1:
            excluded.append(word.folded)
            negated = False
    return excluded


def verdict_on(draft: str, trace: Trace) -> Verdict:
    """The oracle's verdict on a draft, checked against the run's latest finding."""
    finding = trace.finding
    evidence = [match.passage for match in finding.matches] if finding else []
    return oracle.check(draft, trace.whole_question, evidence, finding.rivals if finding else ())


def may_send_draft(
    draft: str, verdict: Verdict | None, finding: Finding, limits: Constraints
) -> bool:
    """Whether the draft may be sent.

    One that the oracle cannot check may not, since the source's own words say it as well.
    """
    return (
        verdict is not None
        and verdict.judgement is Judgement.CORRECT
        and finding.outcome is SearchOutcome.FOUND
        # A small model often just repeats its prompt.
        and "<data>" not in draft
        and len(draft) <= (limits.max_characters or len(draft))
    )


def action_reply(worked: JobResult, shown: int, trace: Trace, language: Locale) -> Text:
    """The reply of an `act` node: the tools' results in their own words, then the model's text.

    The writes among the first `shown` uses are left out, as they were told with a confirmation.
    """
    findings = trace.steps[-1].findings
    # A failed call is left out if the same tool was called again later.
    told = [
        use.result
        for index, use in enumerate(worked.uses)
        if use.tool != SEARCH
        and (index >= shown or not use.wrote)
        and (use.ok or not any(later.tool == use.tool for later in worked.uses[index + 1 :]))
    ]
    quoted = [replies.answer(finding, "", language) for finding in findings if finding.matches]
    unanswered = bool(findings) and not quoted
    finished = worked.end is End.DONE and not (worked.undone or unanswered or trace.escalated_by)
    closing = worked.answer if finished and _adds_no_figure(worked) else ""
    nothing = language.say("knowledge.nothing") if unanswered else ""
    parts: list[Text | str] = [*quoted, *told, nothing, closing, worked.undone]
    return Text.join(parts, "\n\n") or language.say("workflow.nothing_done")


def _adds_no_figure(worked: JobResult) -> bool:
    """Whether the model's answer has no figure, except for the time of a reminder that was set.

    No other result can back a figure: it may echo the model, or be about another item.
    """
    times = [u.result.plain for u in worked.uses if u.wrote and u.tool.startswith("reminders.")]
    return not oracle.unbacked(worked.answer, times)
