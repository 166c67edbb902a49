"""The typed candidates that a signature selects.

The model is told the node and the kind of failure, and nothing that a sender wrote or that was
drafted for one. So no sender can instruct it, and it has no figure to memorise.

One sentence cannot tell: in "Untersuchung für den Tauchschein" either noun might. So an alias
takes them all, and gets shorter only as far as another claim to the same place shares its words.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from learning.repair.cases import Case, place_of
from learning.repair.changes import (
    AddAlias,
    AddToolRequirement,
    AppendConstraint,
    ChangeTransition,
    PatchChange,
    RewriteInstruction,
    fits,
    role_of,
    tools_at_hand,
)
from learning.repair.diagnosis import Diagnosis, sensible_targets
from learning.repair.judge import Lapse
from learning.repair.patches import Patch
from learning.repair.replay import ReplayEnvironment
from learning.repair.signature import NEAR
from skills.core.llm import ChatMessage
from skills.knowledge.aliases import Alias, AliasedKnowledge
from skills.knowledge.search.items import heading_of, item_of
from skills.knowledge.search.query import Term, query_of
from skills.knowledge.search.terms import is_chatter, stem
from skills.knowledge.types import Passage
from skills.language.locale import load_locale
from skills.language.vocabulary import alike
from skills.language.words import words_of
from skills.workflows.graph import END, SEARCH, Condition, NodeRole, Transition, When, Workflow
from skills.workflows.traces import TraceStep

_MOST_TARGETS = 3
_MEANT_FOR = {
    NodeRole.ANSWER: When.FOUND,
    NodeRole.CLARIFY: When.SEVERAL,
    NodeRole.HAND_OFF: When.NOTHING,
}
_MOST = 3
_TASK = (
    "You mend one step of an assistant that must give figures only as its sources do."
    " Write no figure, and nothing about confirmations or permissions. "
)
ADD_RULE = _TASK + "Reply with one short rule to add to the step's instruction, and nothing else."
REWRITE = _TASK + "Reply with a better instruction in its language, and nothing else."
MOST_WORDS = 3
_MOST_CHOICES = 3
_LONGEST_WORD = 40
_TELLING_START = 4
_Terms = tuple[Term, ...]


def typed_candidates(diagnosis: Diagnosis) -> Iterator[PatchChange]:
    signature, workflow = diagnosis.signature, diagnosis.workflow
    if signature.tools_available and not signature.tool_called:
        yield from requirements(workflow, diagnosis.node)
    spoke_wrongly = signature.asserted_unverified or signature.failure is Lapse.UNFINISHED
    # No edge behind a draft takes the draft back.
    if not (spoke_wrongly and signature.role in (NodeRole.ANSWER, NodeRole.ACT)):
        yield from _transitions(workflow, diagnosis.steps)
    if signature.asserted_unverified:
        for step in diagnosis.failed.trace.steps:
            if step.verdict:
                yield AppendConstraint(node=step.node, role=NodeRole.ANSWER)


def requirements(workflow: Workflow, name: str) -> Iterator[AddToolRequirement]:
    node = workflow.nodes[name]
    # An action that searched for every request would pass most of them on.
    searching = Condition.ANSWERABLE if node.role is NodeRole.ACT else Condition.UNSEARCHED
    for tool in tools_at_hand(workflow, node):
        condition = searching if tool == SEARCH else Condition.ALWAYS
        yield AddToolRequirement(node=name, role=node.role, tool=tool, condition=condition)


def redirection(workflow: Workflow, name: str, when: When, target: str) -> ChangeTransition:
    """Of this outcome alone."""
    node = workflow.nodes[name]
    edge = next((edge for edge, way in node.transitions.items() if way.when is when), str(when))
    return ChangeTransition(
        node=name,
        role=node.role,
        name=edge,
        was=node.transitions.get(edge),
        becomes=Transition(when, target),
        target_role=role_of(workflow, target),
    )


def _transitions(workflow: Workflow, steps: Sequence[TraceStep]) -> Iterator[ChangeTransition]:
    step = steps[-1]
    if not step.outcome:
        return
    outcome, node = When(step.outcome), workflow.nodes[step.node]
    taken = node.way_on(outcome)[1]
    targets = dict.fromkeys((*sensible_targets(workflow, steps), *workflow.nodes, END))
    others = [t for t in targets if t != taken and role_of(workflow, t) is not NodeRole.ACT]
    # Only a question may be asked again.
    others = [t for t in others if t != step.node or node.role is NodeRole.CLARIFY]
    for target in others[:_MOST_TARGETS]:
        yield redirection(workflow, step.node, outcome, target)
    edge, role = node.transitions.get(step.transition), role_of(workflow, taken)
    if edge and edge.when is When.ALWAYS and role in _MEANT_FOR:
        yield ChangeTransition(
            node=step.node,
            role=node.role,
            name=step.transition,
            was=edge,
            becomes=Transition(_MEANT_FOR[role], taken),
            target_role=role,
        )


def remembered(proven: Iterable[Patch], diagnosis: Diagnosis) -> dict[PatchChange, Patch]:
    """Each with the patch that it comes from, the nearest first."""
    distance = diagnosis.signature.distance
    found: dict[PatchChange, Patch] = {}
    for patch in sorted(proven, key=lambda patch: distance(patch.signature)):
        for change in _mapped(patch.change, diagnosis) if distance(patch.signature) <= NEAR else ():
            if change not in found and len(found) < _MOST and fits(change, diagnosis.workflow):
                found[change] = patch
    return found


def _mapped(change: PatchChange, diagnosis: Diagnosis) -> Iterator[PatchChange]:
    """An alias and a rewritten instruction are made of their domain's words, and stay there."""
    workflow = diagnosis.workflow
    match change:
        case AddToolRequirement():
            for required in requirements(workflow, _node_for(change.role, diagnosis)):
                if (required.tool == SEARCH) == (change.tool == SEARCH):
                    yield required
        case AppendConstraint():
            name = _node_for(change.role, diagnosis)
            yield replace(change, node=name, role=workflow.nodes[name].role)
        case ChangeTransition():
            name = _node_for(change.role, diagnosis)
            for target in (*workflow.nodes, END):
                if role_of(workflow, target) is change.target_role:
                    yield redirection(workflow, name, change.becomes.when, target)


def _node_for(role: NodeRole, diagnosis: Diagnosis) -> str:
    """The root, unless another node on the way has the role and the root has not."""
    names = (diagnosis.node, *(step.node for step in diagnosis.failed.trace.steps))
    return next((n for n in names if diagnosis.workflow.nodes[n].role is role), diagnosis.node)


async def written_candidates(stage: ReplayEnvironment, diagnosis: Diagnosis) -> list[PatchChange]:
    name, signature = diagnosis.node, diagnosis.signature
    node = diagnosis.workflow.nodes[name]
    skipped_tool = signature.tools_available and not signature.tool_called
    is_the_models = signature.asserted_unverified or signature.failure is Lapse.UNFINISHED
    if not (diagnosis.needs_model and node.instruction and (is_the_models or skipped_tool)):
        return []
    facts = (
        f"Role of the step: {node.role}",
        f"Its tools: {', '.join(node.tools) or 'none'}",
        f"It called a tool: {'yes' if signature.tool_called else 'no'}",
        f"The failure: {load_locale('en').say(f'fault.{signature.failure}').plain}",
        f"Its instruction:\n{node.instruction}",
        *node.constraints.rules,
    )
    rule, text = [await _write(stage, task, "\n".join(facts)) for task in (ADD_RULE, REWRITE)]
    changes: list[PatchChange] = [
        AppendConstraint(node=name, role=node.role, rule=rule),
        RewriteInstruction(node=name, role=node.role, was=node.instruction, instruction=text),
    ]
    return [change for change, written in zip(changes, (rule, text), strict=True) if written]


async def _write(stage: ReplayEnvironment, task: str, facts: str) -> str:
    completion = await stage.ask((ChatMessage("system", task), ChatMessage("user", facts)), ())
    # On one line, so that an admin sees all of it.
    return " ".join(completion.message.text.split()).strip('"„“”`') if completion.message else ""


async def alias_candidates(
    stage: ReplayEnvironment, diagnosis: Diagnosis, claims: Sequence[Case]
) -> list[AddAlias]:
    """Each choice of words for the least exact name that does, and for the whole name."""
    if not (diagnosis.case.claimed and diagnosis.signature.tool_called):
        return []
    finder = _Finder(stage, diagnosis)
    meant = diagnosis.truth.matches[0].passage
    *parts, whole = _names_of(meant, diagnosis.truth.question)
    shared = _shared_terms(diagnosis.case, claims, whole)
    choices = [await finder.choice(terms, whole) for terms in shared]
    # Where no rewording finds the place, the nouns can at least bring it up as a suggestion.
    aliases = [finder.alias(nouns, whole) for nouns in _hints(shared) if not any(choices)]
    for terms in sorted(dict.fromkeys(filter(None, choices)), key=len)[:_MOST_CHOICES]:
        # Where a question leaves the row open, its alias must not decide it.
        loosest = [name for name in parts if await finder.finds(terms, name)][:1]
        aliases += [finder.alias(terms, name) for name in (*loosest, whole)]
    return [AddAlias(alias=alias, row=row_of(meant)) for alias in aliases]


def row_of(passage: Passage) -> str:
    return " ".join(sorted(item_of(passage).core)) if passage.cells else ""


def _shared_terms(case: Case, claims: Sequence[Case], name: str) -> list[_Terms]:
    """All of its own, and those that it has in common with each other claim."""
    own = tuple(
        term
        for term in query_of(case.question).terms
        if not (term.is_qualifier or is_chatter(term.word)) and len(term.word.text) <= _LONGEST_WORD
    )
    same_place = (c for c in claims if c.wanted == case.wanted and c.run != case.run)
    others = (words_of(claim.question) for claim in same_place)
    shared = (
        tuple(term for term in own if any(alike(term.word.folded, w.folded) for w in words))
        for words in others
    )
    # A word that begins as the name does is surely part of what means it.
    beginnings = {word.folded[:_TELLING_START] for word in words_of(name)}
    kin = {term for term in own if term.word.folded[:_TELLING_START] in beginnings}
    # What a suggestion has settled is worth an admin's time only once its words recur.
    choices = dict.fromkeys((own, *shared) if case.takes_suggestion else shared)
    return [terms for terms in choices if terms and kin <= set(terms)]


def _hints(choices: Sequence[_Terms]) -> list[_Terms]:
    nouns = (tuple(t for t in terms if t.is_noun and not t.is_fitting) for terms in choices)
    return [terms for terms in nouns if 0 < len(terms) <= MOST_WORDS][:_MOST_CHOICES]


class _Finder:
    def __init__(self, stage: ReplayEnvironment, diagnosis: Diagnosis) -> None:
        self._stage = stage
        self._case = diagnosis.case
        self._live = diagnosis.workflow.aliases
        self._meant = diagnosis.truth.matches[0]
        self._overrides = diagnosis.signature.evidence_found

    def alias(self, terms: _Terms, name: str) -> Alias:
        folder = self._meant.passage.source.rpartition("/")[0]
        return Alias(" ".join(term.word.text for term in terms), name, self._overrides, folder)

    async def choice(self, terms: _Terms, name: str) -> _Terms | None:
        """The nouns, if they are enough."""
        nouns = tuple(term for term in terms if term.is_noun)
        if len(nouns) == 1 and await self._names_others(nouns[0]):
            nouns = terms
        for choice in dict.fromkeys((nouns, terms)):
            if 0 < len(choice) <= MOST_WORDS and await self.finds(choice, name):
                return choice
        return None

    async def finds(self, terms: _Terms, name: str) -> bool:
        case, meant = self._case, self._meant
        knowledge = AliasedKnowledge(self._stage, (*self._live, self.alias(terms, name)))
        found = await knowledge.look_up(case.question, within=case.within, after=case.after)
        return any(
            place_of(match.passage) == case.wanted
            and (match.excerpt in meant.excerpt or meant.excerpt in match.excerpt)
            for match in found.matches
        )

    async def _names_others(self, term: Term) -> bool:
        """As "Reifen" does, which means the "Räderwechsel" only beside "wechseln"."""
        found = await self._stage.look_up(term.word.text, within=self._case.within)
        return any(place_of(match.passage) != self._case.wanted for match in found.matches)


def _names_of(passage: Passage, found_by: str) -> list[str]:
    """The folder's own words for the place: a row's single ones, and last the whole."""
    if not passage.cells:
        own = _own_words(f"{heading_of(passage)} {passage.text}", found_by)
        return [" ".join([*dict.fromkeys(own)][:MOST_WORDS]) or heading_of(passage)]
    whole = item_of(passage).name
    parts = (part.strip("(),") for part in whole.split())
    telling = (p for p in parts if any(not term.is_qualifier for term in query_of(p).terms))
    return [*(part for part in telling if part != whole), whole]


def _own_words(text: str, question: str) -> Iterator[str]:
    words = words_of(text)
    for term in (term for term in query_of(question).terms if not term.word.is_number):
        same = (word.text for word in words if stem(word.folded) == term.stem)
        holding = (word.text for word in words if term.stem in stem(word.folded))
        if word := next(same, None) or next(holding, None):
            yield word
