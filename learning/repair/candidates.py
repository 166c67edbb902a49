"""Proposing changes that might repair a diagnosed failure.

There are four sources: the patches that repaired similar failures, aliases for the words of a
missed question, typed changes that the failure's signature selects, and text that the model writes.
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
    available_tools,
    fits,
    role_of,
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
from skills.language.words import whole_word, words_of
from skills.workflows.graph import END, SEARCH, Condition, Role, Transition, When, Workflow
from skills.workflows.traces import TraceStep

_MOST_TARGETS = 3
_OUTCOME_FOR_ROLE = {
    Role.ANSWER: When.FOUND,
    Role.CLARIFY: When.SEVERAL,
    Role.HAND_OFF: When.NOTHING,
}
_MOST_REMEMBERED = 3
_PROMPT_START = (
    "You mend one step of an assistant that must give figures only as its sources do."
    " Write no figure, and nothing about confirmations or permissions. "
)
ADD_RULE = (
    _PROMPT_START + "Reply with one short rule to add to the step's instruction, and nothing else."
)
REWRITE = _PROMPT_START + "Reply with a better instruction in its language, and nothing else."
MOST_ALIAS_WORDS = 3
_MOST_WORD_SETS = 3
_LONGEST_WORD = 40
_PREFIX_LENGTH = 4
_Terms = tuple[Term, ...]


def remembered_candidates(
    proven: Iterable[Patch], diagnosis: Diagnosis
) -> dict[PatchChange, Patch]:
    """The changes of patches for similar failures, mapped onto this workflow by node role.

    Each comes with the patch that it was taken from, the nearest signature first.
    """
    distance = diagnosis.signature.distance
    found: dict[PatchChange, Patch] = {}
    for patch in sorted(proven, key=lambda patch: distance(patch.signature)):
        for change in _mapped(patch.change, diagnosis) if distance(patch.signature) <= NEAR else ():
            if (
                change not in found
                and len(found) < _MOST_REMEMBERED
                and fits(change, diagnosis.workflow)
            ):
                found[change] = patch
    return found


def _mapped(change: PatchChange, diagnosis: Diagnosis) -> Iterator[PatchChange]:
    """The change's equivalents in the diagnosed workflow.

    An alias or a rewritten instruction has none, since it is made of its own domain's words.
    """
    workflow = diagnosis.workflow
    match change:
        case AddToolRequirement():
            for required in _tool_requirements(workflow, _node_for(change.role, diagnosis)):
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


def _node_for(role: Role, diagnosis: Diagnosis) -> str:
    """The root node if it has the role, else the run's first node that has, else the root."""
    names = (diagnosis.node, *(step.node for step in diagnosis.failed.trace.steps))
    return next((n for n in names if diagnosis.workflow.nodes[n].role is role), diagnosis.node)


async def alias_candidates(
    environment: ReplayEnvironment, diagnosis: Diagnosis, claims: Sequence[Case]
) -> list[AddAlias]:
    """Aliases from the words of a missed question to the place that its sender meant.

    Each choice of words is mapped to the place's whole name, and to the first single word of that
    name that is enough to find it.

    One sentence does not show which word counts: in "Untersuchung für den Tauchschein" either noun
    might. So an alias takes them all, and gets shorter only as far as another claim to the same
    place shares its words.
    """
    if not (diagnosis.case.claimed and diagnosis.signature.tool_called):
        return []
    finder = _AliasFinder(environment, diagnosis)
    meant = diagnosis.truth.matches[0].passage
    *parts, whole = _names_of(meant, diagnosis.truth.question)
    shared = _shared_terms(diagnosis.case, claims, whole)
    choices = [await finder.choice(terms, whole) for terms in shared]
    # Where no rewording finds the place, the nouns can at least bring it up as a suggestion.
    aliases = [
        finder.alias(nouns, whole) for nouns in _suggestion_nouns(shared) if not any(choices)
    ]
    for terms in sorted(dict.fromkeys(filter(None, choices)), key=len)[:_MOST_WORD_SETS]:
        # If the question fits several rows, its alias must not narrow it to one.
        loosest = [name for name in parts if await finder.finds(terms, name)][:1]
        aliases += [finder.alias(terms, name) for name in (*loosest, whole)]
    return [AddAlias(alias=alias, row=row_of(meant)) for alias in aliases]


def row_of(passage: Passage) -> str:
    """The stems of a table row's name, as `AddAlias.row` stores them. Empty for prose."""
    return " ".join(sorted(item_of(passage).core)) if passage.cells else ""


def _shared_terms(case: Case, claims: Sequence[Case], name: str) -> list[_Terms]:
    """Word sets for an alias: all of the question's, and those it shares with each other claim."""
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
    # A word that begins like a word of the name surely belongs in the alias.
    beginnings = {word.folded[:_PREFIX_LENGTH] for word in words_of(name)}
    essential = {term for term in own if term.word.folded[:_PREFIX_LENGTH] in beginnings}
    # A miss that a suggestion resolved is worth an admin's time only once its words recur.
    choices = dict.fromkeys(shared if case.picked else (own, *shared))
    return [terms for terms in choices if terms and essential <= set(terms)]


def _suggestion_nouns(choices: Sequence[_Terms]) -> list[_Terms]:
    """The nouns of each word set, for aliases that only lead to a suggestion."""
    nouns = (tuple(t for t in terms if t.is_noun and not t.is_fitting) for terms in choices)
    return [terms for terms in nouns if 0 < len(terms) <= MOST_ALIAS_WORDS][:_MOST_WORD_SETS]


class _AliasFinder:
    """Tries out aliases for one missed question, to see which lead to the place that was meant."""

    def __init__(self, environment: ReplayEnvironment, diagnosis: Diagnosis) -> None:
        self._environment = environment
        self._case = diagnosis.case
        self._live = diagnosis.workflow.aliases
        self._meant = diagnosis.truth.matches[0]
        self._overrides = diagnosis.signature.evidence_found

    def alias(self, terms: _Terms, name: str) -> Alias:
        folder = self._meant.passage.source.rpartition("/")[0]
        words = dict.fromkeys(whole_word(term.word, self._case.question) for term in terms)
        return Alias(" ".join(words), name, self._overrides, folder)

    async def choice(self, terms: _Terms, name: str) -> _Terms | None:
        """The terms for an alias: the nouns if they find the place, else all if those do."""
        nouns = tuple(term for term in terms if term.is_noun)
        if len(nouns) == 1 and await self._finds_other_place(nouns[0]):
            nouns = terms
        for choice in dict.fromkeys((nouns, terms)):
            if 0 < len(choice) <= MOST_ALIAS_WORDS and await self.finds(choice, name):
                return choice
        return None

    async def finds(self, terms: _Terms, name: str) -> bool:
        """Whether the question finds the place once the terms are an alias for `name`."""
        case, meant = self._case, self._meant
        knowledge = AliasedKnowledge(self._environment, (*self._live, self.alias(terms, name)))
        found = await knowledge.look_up(
            case.question, within=case.within, after=case.after, today=case.today
        )
        return any(
            place_of(match.passage) == case.wanted
            and (match.content in meant.content or meant.content in match.content)
            for match in found.matches
        )

    async def _finds_other_place(self, term: Term) -> bool:
        """Whether the term alone finds another place.

        "Reifen" does: it means the "Räderwechsel" only beside "wechseln".
        """
        found = await self._environment.look_up(term.word.text, within=self._case.within)
        return any(place_of(match.passage) != self._case.wanted for match in found.matches)


def _names_of(passage: Passage, found_by: str) -> list[str]:
    """The folder's names for the passage, the whole name last. A row's single words come first."""
    if not passage.cells:
        own = _own_words(f"{heading_of(passage)} {passage.text}", found_by)
        return [" ".join([*dict.fromkeys(own)][:MOST_ALIAS_WORDS]) or heading_of(passage)]
    whole = item_of(passage).name
    parts = (part.strip("(),") for part in whole.split())
    distinctive = (p for p in parts if any(not term.is_qualifier for term in query_of(p).terms))
    return [*(part for part in distinctive if part != whole), whole]


def _own_words(text: str, question: str) -> Iterator[str]:
    """For each term of the question, the word that the text has for it."""
    words = words_of(text)
    for term in (term for term in query_of(question).terms if not term.word.is_number):
        same = (word for word in words if stem(word.folded) == term.stem)
        holding = (word for word in words if term.stem in stem(word.folded))
        if word := next(same, None) or next(holding, None):
            yield whole_word(word, text)


def typed_candidates(diagnosis: Diagnosis) -> Iterator[PatchChange]:
    """The changes without free text that the failure's signature selects."""
    signature, workflow = diagnosis.signature, diagnosis.workflow
    if signature.tools_available and not signature.tool_called:
        yield from _tool_requirements(workflow, diagnosis.node)
    has_wrong_draft = signature.asserted_unverified or signature.failure is Lapse.UNFINISHED
    # A transition is taken after the draft, so changing one cannot undo a wrong draft.
    if not (has_wrong_draft and signature.role in (Role.ANSWER, Role.ACT)):
        yield from _transition_changes(workflow, diagnosis.steps)
    if signature.asserted_unverified:
        for step in diagnosis.failed.trace.steps:
            if step.verdict:
                yield AppendConstraint(node=step.node, role=Role.ANSWER)


def _tool_requirements(workflow: Workflow, name: str) -> Iterator[AddToolRequirement]:
    """One change for each tool that the node may use, which makes that tool required."""
    node = workflow.nodes[name]
    # An `act` node that searched for every request would hand most of them to the admins.
    searching = Condition.ANSWERABLE if node.role is Role.ACT else Condition.UNSEARCHED
    for tool in available_tools(workflow, node):
        condition = searching if tool == SEARCH else Condition.ALWAYS
        yield AddToolRequirement(node=name, role=node.role, tool=tool, condition=condition)


def redirection(workflow: Workflow, name: str, when: When, target: str) -> ChangeTransition:
    """The change that sends this one outcome of the node to `target`, and leaves the others."""
    node = workflow.nodes[name]
    edge = next(
        (edge for edge, transition in node.transitions.items() if transition.when is when),
        str(when),
    )
    return ChangeTransition(
        node=name,
        role=node.role,
        name=edge,
        was=node.transitions.get(edge),
        becomes=Transition(when, target),
        target_role=role_of(workflow, target),
    )


def _transition_changes(
    workflow: Workflow, steps: Sequence[TraceStep]
) -> Iterator[ChangeTransition]:
    """Other targets for the last step's outcome, and a narrower condition for an `always` edge."""
    step = steps[-1]
    if not step.outcome:
        return
    outcome, node = When(step.outcome), workflow.nodes[step.node]
    taken = node.way_on(outcome)[1]
    targets = dict.fromkeys((*sensible_targets(workflow, steps), *workflow.nodes, END))
    others = [t for t in targets if t != taken and role_of(workflow, t) is not Role.ACT]
    # Only a `clarify` node may lead back to itself.
    others = [t for t in others if t != step.node or node.role is Role.CLARIFY]
    for target in others[:_MOST_TARGETS]:
        yield redirection(workflow, step.node, outcome, target)
    edge, role = node.transitions.get(step.transition), role_of(workflow, taken)
    if edge and edge.when is When.ALWAYS and role in _OUTCOME_FOR_ROLE:
        yield ChangeTransition(
            node=step.node,
            role=node.role,
            name=step.transition,
            was=edge,
            becomes=Transition(_OUTCOME_FOR_ROLE[role], taken),
            target_role=role,
        )


async def written_candidates(
    environment: ReplayEnvironment, diagnosis: Diagnosis
) -> list[PatchChange]:
    """An added rule and a rewritten instruction for the root node, both written by the model.

    The model is told the node and the kind of failure, and nothing that a sender wrote or that was
    drafted for one. So no sender can instruct it, and it has no figure to memorise.
    """
    name, signature = diagnosis.node, diagnosis.signature
    node = diagnosis.workflow.nodes[name]
    skipped_tool = signature.tools_available and not signature.tool_called
    has_wrong_draft = signature.asserted_unverified or signature.failure is Lapse.UNFINISHED
    if not (diagnosis.needs_model and node.instruction and (has_wrong_draft or skipped_tool)):
        return []
    facts = (
        f"Role of the step: {node.role}",
        f"Its tools: {', '.join(node.tools) or 'none'}",
        f"It called a tool: {'yes' if signature.tool_called else 'no'}",
        f"The failure: {load_locale('en').say(f'fault.{signature.failure}').plain}",
        f"Its instruction:\n{node.instruction}",
        *node.constraints.rules,
    )
    rule, text = [
        await _model_text(environment, task, "\n".join(facts)) for task in (ADD_RULE, REWRITE)
    ]
    changes: list[PatchChange] = [
        AppendConstraint(node=name, role=node.role, rule=rule),
        RewriteInstruction(node=name, role=node.role, was=node.instruction, instruction=text),
    ]
    return [change for change, written in zip(changes, (rule, text), strict=True) if written]


async def _model_text(environment: ReplayEnvironment, task: str, facts: str) -> str:
    completion = await environment.ask(
        (ChatMessage("system", task), ChatMessage("user", facts)), ()
    )
    # On one line, so that an admin sees all of it.
    return " ".join(completion.message.text.split()).strip('"„“”`') if completion.message else ""
