"""The finish check: whether a model's answer without a tool call ends the job.

It reads the actions that the answer announces or claims, by the locales' word lists, and compares
them with the tools' results alone. What no result backs is a gap, and the model is nudged to go on.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from skills.core.jobs import FinishCheck, Job, ToolUse
from skills.language.calendar import day_names
from skills.language.sentences import split_sentences
from skills.language.vocabulary import alike, any_listed, is_content, is_negated, word_list
from skills.language.words import Word, phrase_of, shorten, words_of
from skills.workflows.tool_loop.state import Progress, Tool, specs_of

TOPICS = ("notes", "reminders", "lists")
"""What an action can be about. Each is the first part of its skills' keys."""
_QUOTED = re.compile(r'„[^“”"]*[“”"]|“[^”]*”|"[^"]*"|»[^«]*«|`[^`]*`')
_CLAUSE_BREAK = re.compile(r"[,;–—]|:\s")
_LONGEST_CONJUNCT = 3


class ActionKind(StrEnum):
    """What a text says is done."""

    LOOK = "look"
    ADD = "add"
    REMOVE = "remove"
    ACT = "act"
    """Any other write."""
    ALL = "all"
    """Whatever was asked for, as in "Erledigt"."""
    WAIT = "wait"
    """A promise such as "Einen Moment". It is never kept, as nothing follows the last answer."""


_PAST_KINDS = (ActionKind.REMOVE, ActionKind.ADD, ActionKind.ACT, ActionKind.LOOK, ActionKind.ALL)
# The tools, by the last part of their key, that cannot back each kind of action.
_UNFIT_TOOLS = {
    ActionKind.ADD: ("delete", "remove", "clear", "cancel"),
    ActionKind.REMOVE: ("add", "move"),
}


@dataclass(frozen=True, slots=True)
class StatedAction:
    """An action that a clause announces, claims or asks for."""

    kind: ActionKind
    verb: str
    words: tuple[Word, ...]
    by_speaker: bool

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def topics(self) -> frozenset[str]:
        return topics_in(self.words)

    @property
    def is_double(self) -> bool:
        return any_listed(self.words, "task_both")

    @property
    def things(self) -> set[str]:
        """The words that distinguish it from another action of its kind."""
        plain = (w for w in self.words if is_content(w) and not topics_in([w]))
        return {word.folded for word in plain} - {self.verb} - day_names()


def actions_in(text: str, *, asked: bool = False) -> list[StatedAction]:
    """The actions that an answer states, or with `asked` those that a request asks for.

    A question, an offer or a denial in an answer states no action.
    """
    actions: list[StatedAction] = []
    for sentence in split_sentences(_QUOTED.sub(" ", text), any_case=True):
        clauses = [words_of(clause) for clause in _CLAUSE_BREAK.split(sentence)]
        if not asked:
            clauses = _stating_clauses(clauses, asks=sentence.endswith("?"))
        words = [word for clause in clauses for word in clause]
        speaker = any_listed(words, "task_speaker")
        # "Ich kann Notizen speichern und dich erinnern" announces neither.
        present = asked or (speaker and not any_listed(words, "task_could"))
        for clause in clauses:
            found = _actions_in_clause(clause, speaker=speaker, present=present)
            actions += (
                action for action in found if asked or not any_listed(action.words, "task_could")
            )
    return actions


def _stating_clauses(clauses: list[list[Word]], *, asks: bool) -> list[list[Word]]:
    """The clauses that state something.

    Of a question or a condition, those are only the ones that say something is done, as in
    "Erledigt, noch etwas?".
    """
    doubtful = (n for n, clause in enumerate(clauses) if any_listed(clause, "task_if"))
    end = next(doubtful, len(clauses) - 1 if asks else None)
    if end is None:
        return clauses
    return [
        c for c in clauses[:end] if any(any_listed(c, f"task_did_{kind}") for kind in _PAST_KINDS)
    ]


def topics_in(words: Sequence[Word]) -> frozenset[str]:
    # Word endings are matched, for compounds such as "Einkaufsliste".
    endings = {topic: tuple(word_list(f"task_{topic}")) for topic in TOPICS}
    return frozenset(t for t in TOPICS if any(w.folded.endswith(endings[t]) for w in words))


def _actions_in_clause(
    words: Sequence[Word], *, speaker: bool, present: bool
) -> Iterator[StatedAction]:
    if phrase_of(words[:4]) in word_list("task_wait"):
        yield StatedAction(ActionKind.WAIT, "", tuple(words), by_speaker=True)
        return
    parts = _conjuncts(words)
    own = [None if is_negated(p) else _action(p, speaker=speaker, present=present) for p in parts]
    for index, part in enumerate(parts):
        if action := own[index]:
            yield action
        elif not is_negated(part) and sum(map(is_content, part)) <= _LONGEST_CONJUNCT:
            # "Notiz und Erinnerung angelegt": one verb for both, unless a new subject follows.
            after = [
                other
                for other in own[index + 1 :][:1]
                if other and not any_listed(other.words[:1], "task_speaker")
            ]
            if neighbour := next(filter(None, (*after, *own[:index][-1:])), None):
                yield replace(neighbour, words=part)


def _action(words: tuple[Word, ...], *, speaker: bool, present: bool) -> StatedAction | None:
    for kind in _PAST_KINDS:
        verbs = word_list(f"task_did_{kind}")
        if present and kind is not ActionKind.ALL:
            verbs |= word_list(f"task_does_{kind}")
        if verb := next((word.folded for word in words if word.folded in verbs), None):
            return StatedAction(kind, verb, words, speaker)
    return None


def _conjuncts(words: Sequence[Word]) -> list[tuple[Word, ...]]:
    parts: list[list[Word]] = [[]]
    for word in words:
        if word.folded in word_list("task_joining"):
            parts.append([])
        else:
            parts[-1].append(word)
    return [tuple(part) for part in parts if part]


@dataclass(frozen=True, slots=True)
class Gap:
    """Something that an answer leaves undone."""

    key: str
    """Identifies the gap, however the model words its answer."""
    told: str
    """What the model is told about it."""
    tool: Tool | None = None


@dataclass(frozen=True, slots=True)
class ToolResults:
    """A job's tool calls so far, against which an answer is checked."""

    job: Job
    tools: Sequence[Tool]
    uses: Sequence[ToolUse]

    def gaps(self, answer: str) -> list[Gap]:
        empty = [] if answer else [Gap("empty", "Your answer was empty.")]
        return [*empty, *self.skipped(), *map(self._gap, self._unbacked(answer))]

    def skipped(self) -> list[Gap]:
        """A gap for each required tool that has not run successfully."""
        done, specs = {use.tool for use in self.uses if use.ok}, specs_of(self.tools)
        return [
            Gap(tool.key, f"The required tool {specs[tool.key].name} has not run.", tool)
            for tool in self.tools
            if tool.key in self.job.required and tool.key not in done
        ]

    def _unbacked(self, answer: str) -> list[StatedAction]:
        reads = {tool.key for tool in self.tools if not tool.writes}
        read = _words((*self.job.context, *(u.result.plain for u in self.uses if u.tool in reads)))
        given = _words(str(value) for use in self.uses if use.ok for value in use.args.values())
        # "Laut Notiz ist das Paket bestellt" claims no action: it repeats what a tool returned.
        actions = [
            other
            for other in actions_in(answer)
            if other.by_speaker or other.verb not in read | given
        ]
        missing = self._without_use(
            [action for action in actions if action.kind is not ActionKind.ALL]
        )
        if everything := [action for action in actions if action.kind is ActionKind.ALL]:
            asked = [
                other
                for other in actions_in(self.job.request, asked=True)
                if other.kind is not ActionKind.ALL
            ]
            missing += self._without_use(asked) if any(u.ok for u in self.uses) else everything
        return missing

    def _without_use(self, actions: Sequence[StatedAction]) -> list[StatedAction]:
        return [action for action in actions if not self._is_backed(action, actions)]

    def _is_backed(self, action: StatedAction, actions: Sequence[StatedAction]) -> bool:
        if action.kind is ActionKind.WAIT:
            return False
        if action.kind is ActionKind.LOOK and self.job.context:
            return True
        uses = self._uses_for(action)
        # One call can put two things on a list, but saves only one note.
        if action.is_double and action.kind is ActionKind.ADD and len(uses) == 1:
            return uses[0].tool.startswith("lists.")
        rivals = [other for other in actions if any(use in uses for use in self._uses_for(other))]
        return bool(uses) and (len(rivals) <= len(uses) or self._is_about(action, uses))

    def _is_about(self, action: StatedAction, uses: Sequence[ToolUse]) -> bool:
        """Whether a call names a thing that both the request and the action name.

        This decides when there are more stated actions than calls.
        """
        things = action.things & _words([self.job.request])
        known = _words(f"{use.args} {use.result.plain}" for use in uses)
        return not things or any(alike(thing, word) for thing in things for word in known)

    def _uses_for(self, action: StatedAction) -> list[ToolUse]:
        # A tool that writes looks things up too: "gefunden und gelöscht".
        fit = {t.key for t in self.tools if action.kind is ActionKind.LOOK or _can_back(t, action)}
        # What is on a list already needs no write, but "nothing fits" has deleted nothing.
        idle = action.kind in (ActionKind.LOOK, ActionKind.ADD)
        return [use for use in self.uses if use.ok and use.tool in fit and (use.wrote or idle)]

    def _gap(self, action: StatedAction) -> Gap:
        tool = next((t for t in self.tools if action.topics and _can_back(t, action)), None)
        told = f'No tool result backs "{shorten(action.text)}", so it is not done.'
        return Gap(f"{action.kind} {sorted(action.topics)}", told, tool)


def _can_back(tool: Tool, action: StatedAction) -> bool:
    family, verb = tool.key.partition(".")[0], tool.key.rpartition(".")[2]
    topics = {family, *topics_in(words_of(tool.description))}
    return (
        tool.writes is (action.kind is not ActionKind.LOOK)
        and verb not in _UNFIT_TOOLS.get(action.kind, ())
        and not (action.topics and action.topics.isdisjoint(topics))
    )


def _words(texts: Iterable[str]) -> set[str]:
    return {word.folded for text in texts for word in words_of(text)}


def applies_to(job: Job) -> bool:
    return bool(job.skills) and job.finish_check is not FinishCheck.OFF


def nudged(job: Job, progress: Progress, gaps: Sequence[Gap]) -> Progress | None:
    """The progress with one more nudge counted, or None if none is due."""
    if not applies_to(job) or progress.nudges >= job.max_repeats:
        return None
    done = {(use.tool, str(use.args)) for use in progress.uses if use.ok}
    standing = f"{len(done)} {sorted({gap.key for gap in gaps})}"
    if job.finish_check is FinishCheck.EVIDENCE and (not gaps or standing == progress.nudged_at):
        return None
    return replace(progress, nudges=progress.nudges + 1, nudged_at=standing)
