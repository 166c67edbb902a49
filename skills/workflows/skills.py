"""The skills that run workflows: `knowledge.ask`, `task`, and one for each of the operator's."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from skills.core.call import Args, Call
from skills.core.skill import (
    Argument,
    Ask,
    Fit,
    Preview,
    Result,
    Risk,
    RuleMatch,
    Skill,
    Wording,
    built_in_wordings,
)
from skills.knowledge import oracle
from skills.knowledge.aliases import AliasedKnowledge
from skills.knowledge.types import Finding, Knowledge, SearchOutcome
from skills.language.reply import Button, Text
from skills.language.vocabulary import any_listed, reads_as_question
from skills.language.words import is_question, words_of
from skills.workflows import traces
from skills.workflows.executor import Executor, Pause
from skills.workflows.graph import SEARCH, Workflow
from skills.workflows.traces import Trace

ASK = "knowledge.ask"
TASK = "task"
LONGEST_REQUEST = 2000
_LONGEST_FOLLOW_UP = 80


@dataclass(frozen=True, slots=True)
class Sources:
    """What workflow skills draw on: the knowledge folder, the escalation topics and the patches."""

    knowledge: Knowledge | None
    escalate: Sequence[str]
    public: str
    """The subfolder for guests."""
    patched: Callable[[Workflow], Awaitable[Workflow]]
    """Returns a workflow with the patches that are live now."""
    guests_only_ask: bool = True
    """Whether guests have no other skill."""

    def within(self, call: Call, workflow: Workflow) -> str:
        """The subfolder that this call may search."""
        return self.public if call.guest else workflow.within


def workflow_skill(workflow: Workflow, wordings: Mapping[str, Wording], sources: Sources) -> Skill:
    return Skill(
        key=workflow.key,
        wordings=wordings,
        # Each tool keeps its own risk, and its own confirmation.
        risk=Risk.WRITES if workflow.acts else Risk.READS,
        arguments=(Argument(name="text", required=False),),
        run=partial(_run, workflow, sources),
        amend=_AskRules(workflow, sources).amend if SEARCH in workflow.tools else None,
        is_workflow=True,
    )


def task_skill(workflow: Workflow, sources: Sources) -> Skill:
    return replace(_shipped_skill(workflow, sources), needs_model=True)


def ask_skill(workflow: Workflow, sources: Sources) -> Skill:
    rules = _AskRules(workflow, sources)
    skill = _shipped_skill(workflow, sources)
    return replace(skill, claim=rules.claim, recognise=rules.recognise)


def _shipped_skill(workflow: Workflow, sources: Sources) -> Skill:
    skill = workflow_skill(workflow, built_in_wordings(workflow.key), sources)
    return replace(
        skill, arguments=(Argument(name="text", find=_whole_text),), understand=_with_whole_sentence
    )


async def _with_whole_sentence(call: Call) -> Args:
    """The arguments with the whole sentence as `text`.

    The model, or a learned frame, may have taken only a part of it.
    """
    text = str(call.args.get("text", ""))
    is_part = text in call.text and call.text.partition(":")[2].strip() != text
    return (
        {**call.args, "text": call.text}
        if text and is_part and "_meant" not in call.args
        else call.args
    )


async def _whole_text(call: Call) -> str | None:
    return None if call.text.rstrip().endswith(":") else call.text


async def _run(workflow: Workflow, sources: Sources, call: Call) -> Result | Preview | Ask:
    text, say = str(call.args.get("text", call.text)), call.language.say
    # A value that was asked for is not in the request.
    request = call.text if text in call.text and workflow.key != TASK else text
    if len(text) > LONGEST_REQUEST:
        return Result(say("workflow.too_long", most=LONGEST_REQUEST), failed=True)
    executor = Executor(
        workflow=await sources.patched(workflow),
        worker=call.worker,
        knowledge=sources.knowledge,
        escalate=sources.escalate,
        language=call.language,
    )
    paused = call.state or ("_reply" in call.args and json.loads(str(call.args["_trace"])))
    if not paused:
        trace = Trace(
            workflow=workflow.key, version=workflow.version, request=request, question=text
        )
        trace.after = await traces.last_question(call, workflow.key)
        trace.within, trace.today = sources.within(call, workflow), call.now.date()
        trace.after_as_asked = trace.after and await traces.last_as_asked(call)
        return _outcome(call, trace, await executor.start(trace))
    trace = traces.from_json(paused)
    if not _can_resume(trace, workflow, sources.within(call, workflow)):
        return Result(say("workflow.changed"), failed=True)
    reply = None if call.state else str(call.args["_reply"])
    trace.steps[-1].corrects = "_meant" in call.args
    return _outcome(call, trace, await executor.resume(trace, reply))


def _can_resume(trace: Trace, workflow: Workflow, within: str) -> bool:
    known = trace.version == workflow.version and trace.steps[-1].node in workflow.nodes
    return known and trace.within == within


def _outcome(call: Call, trace: Trace, pause: Pause | None) -> Result | Preview | Ask:
    """The skill's result for a finished run, or its question or preview for a paused one."""
    if pause is None:
        silent = "knowledge.for_a_person" if trace.handed_off else "workflow.nothing_done"
        return Result(
            Text.join(trace.said, "\n\n") or call.language.say(silent),
            failed=trace.failed,
            record=partial(traces.save, call=call, trace=trace),
            sources=tuple(dict.fromkeys(trace.sources)),
            hand_off=trace.as_asked if trace.handed_off else "",
            settles=not _has_moved_on(trace),
        )
    text, trace.said = Text.join((*trace.said, pause.text), "\n\n"), []
    if pause.confirms:
        return Preview(text, trace.as_json())
    args = {"text": trace.question, "_trace": json.dumps(trace.as_json())}
    buttons = tuple(Button(str(number), str(number)) for number in range(1, pause.options + 1))
    ask = Ask(text, "_reply", args, buttons=buttons)
    if not pause.suggests:
        return ask
    last = str(pause.options)
    shorthands = {"no": last, "none": last} | ({"yes": "1"} if pause.options == 2 else {})
    # If the suggestions are left, an admin's answer must still find the run to learn from.
    record = partial(traces.save, call=call, trace=trace)
    return replace(ask, record=record, shorthands=shorthands, hand_off=trace.as_asked)


def _has_moved_on(trace: Trace) -> bool:
    """Whether the sender replied to a suggestion with words that found an answer of their own.

    They may be a new question, which leaves the first one open.
    """
    first, is_same = trace.first_finding, trace.is_picked or trace.is_corrected
    return bool(first and first.suggested and trace.sources) and not is_same


@dataclass(frozen=True, slots=True)
class _AskRules:
    """The rules that route a text to `knowledge.ask` without a lesson, and read follow-ups."""

    workflow: Workflow
    sources: Sources

    async def claim(self, call: Call) -> RuleMatch | None:
        if call.guest and self.sources.guests_only_ask:
            # Whatever a guest writes is one question.
            return RuleMatch(Fit.FRAGMENT, complete=False)
        follows = call.previous is not None and call.previous.skill == ASK
        if not follows or len(call.text) > _LONGEST_FOLLOW_UP:
            return None
        opens = any_listed(words_of(call.text)[:1], "and")
        if (opens and is_question(call.text)) or await self._follows_up(call):
            return RuleMatch(Fit.FRAGMENT, call.text, complete=False)
        return None

    async def recognise(self, call: Call) -> Fit | None:
        text, words = call.text[:LONGEST_REQUEST], words_of(call.text[:_LONGEST_FOLLOW_UP])
        asks = reads_as_question(text, words)
        if oracle.escalation_topic(text, self.sources.escalate):
            return Fit.SENTENCE if asks else Fit.HINT
        finding = await self._look_up(call, text)
        if finding.sure:
            return Fit.SENTENCE
        return Fit.HINT if asks or finding.outcome is not SearchOutcome.NOTHING else None

    async def amend(self, call: Call, meant: str) -> Args | None:
        """Reads "nein, ich meinte hinten" as a follow-up, unless that would leave two writes."""
        run = await traces.of_request(call.database, call.sender, call.chat, call.request)
        if self.workflow.acts and (run is None or any(use.wrote for use in run.trace.uses)):
            return None
        finding = await self._as_follow_up(call, meant)
        return {"text": meant, "_meant": 1} if finding.matches or call.guest else None

    async def _follows_up(self, call: Call) -> bool:
        finding = await self._as_follow_up(call, call.text)
        return bool(finding.matches) and finding.question != call.text

    async def _as_follow_up(self, call: Call, text: str) -> Finding:
        return await self._look_up(call, text, await traces.last_question(call, self.workflow.key))

    async def _look_up(self, call: Call, text: str, after: str = "") -> Finding:
        if self.sources.knowledge is None:
            raise ValueError("a workflow that searches needs the folder")
        aliases = (await self.sources.patched(self.workflow)).aliases
        knowledge = AliasedKnowledge(self.sources.knowledge, aliases)
        within = self.sources.within(call, self.workflow)
        return await knowledge.look_up(text, within=within, after=after, today=call.now.date())
