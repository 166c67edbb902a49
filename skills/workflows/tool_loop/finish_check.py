"""The finish check: whether an answer without a tool call ends the work."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from skills.core.jobs import FinishCheck, Job, ToolUse
from skills.language.vocabulary import alike, any_listed, is_content, is_negated, word_list
from skills.language.words import Word, phrase_of, shorten, words_of
from skills.workflows.tool_loop.state import Progress, Tool, specs_of

TOPICS = ("notes", "reminders", "lists")
"""Each is the first part of its skills' keys."""
_QUOTED = re.compile(r'„[^“”"]*[“”"]|“[^”]*”|"[^"]*"|»[^«]*«|`[^`]*`')
# A dot after a digit is a date's.
_SENTENCE = re.compile(r"(?:[^.!?\n]|(?<=\d)\.(?! (?:Ich|I|Die|Jetzt)\b))+[.!?]*")
_PAUSE = re.compile(r"[,;–—]|:\s")
_LONGEST_CONJUNCT = 3


class ActionKind(StrEnum):
    LOOK = "look"
    ADD = "add"
    REMOVE = "remove"
    ACT = "act"
    """Any other write."""
    ALL = "all"
    """ "Erledigt": whatever was asked for."""
    WAIT = "wait"
    """ "Einen Moment": after the last answer nothing follows."""


_PAST_KINDS = (ActionKind.REMOVE, ActionKind.ADD, ActionKind.ACT, ActionKind.LOOK, ActionKind.ALL)


@dataclass(frozen=True, slots=True)
class StatedAction:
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
        """The words that tell it from another deed of its kind."""
        plain = (w for w in self.words if is_content(w) and not topics_in([w]))
        return {word.folded for word in plain} - {self.verb} - word_list("days")


def actions_in(text: str, *, asked: bool = False) -> list[StatedAction]:
    """In an answer, a question, an offer or a denial is none. `asked` reads a request."""
    actions: list[StatedAction] = []
    for sentence in _SENTENCE.findall(_QUOTED.sub(" ", text)):
        clauses = [words_of(clause) for clause in _PAUSE.split(sentence)]
        if not asked:
            clauses = _stated(clauses, asks=sentence.endswith("?"))
        words = [word for clause in clauses for word in clause]
        speaker = any_listed(words, "task_speaker")
        # "Ich kann Notizen speichern und dich erinnern" announces neither.
        present = asked or (speaker and not any_listed(words, "task_could"))
        for clause in clauses:
            found = _in_clause(clause, speaker=speaker, present=present)
            actions += (
                action for action in found if asked or not any_listed(action.words, "task_could")
            )
    return actions


def _stated(clauses: list[list[Word]], *, asks: bool) -> list[list[Word]]:
    """Of a question or a condition, only what is said to be done, as in "Erledigt, noch etwas?"."""
    doubtful = (n for n, clause in enumerate(clauses) if any_listed(clause, "task_if"))
    end = next(doubtful, len(clauses) - 1 if asks else None)
    if end is None:
        return clauses
    return [
        c for c in clauses[:end] if any(any_listed(c, f"task_did_{kind}") for kind in _PAST_KINDS)
    ]


def topics_in(words: Sequence[Word]) -> frozenset[str]:
    # By the end of a word, for "Einkaufsliste".
    endings = {topic: tuple(word_list(f"task_{topic}")) for topic in TOPICS}
    return frozenset(t for t in TOPICS if any(w.folded.endswith(endings[t]) for w in words))


def _in_clause(words: Sequence[Word], *, speaker: bool, present: bool) -> Iterator[StatedAction]:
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
                d for d in own[index + 1 :][:1] if d and not any_listed(d.words[:1], "task_speaker")
            ]
            if lender := next(filter(None, (*after, *own[:index][-1:])), None):
                yield replace(lender, words=part)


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


# By the last part of a tool's key: adding backs no claim to have deleted, and the reverse.
_UNFIT = {
    ActionKind.ADD: ("delete", "remove", "clear", "cancel"),
    ActionKind.REMOVE: ("add", "move"),
}


@dataclass(frozen=True, slots=True)
class Gap:
    key: str
    """The same however the model words it."""
    told: str
    """To the model."""
    tool: Tool | None = None


@dataclass(frozen=True, slots=True)
class ToolResults:
    job: Job
    tools: Sequence[Tool]
    uses: Sequence[ToolUse]

    def gaps(self, answer: str) -> list[Gap]:
        empty = [] if answer else [Gap("empty", "Your answer was empty.")]
        return [*empty, *self.skipped(), *map(self._gap, self._unbacked(answer))]

    def skipped(self) -> list[Gap]:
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
        # "Laut Notiz ist das Paket bestellt" only passes on what a tool held.
        actions = [d for d in actions_in(answer) if d.by_speaker or d.verb not in read | given]
        missing = self._without_use(
            [action for action in actions if action.kind is not ActionKind.ALL]
        )
        if everything := [action for action in actions if action.kind is ActionKind.ALL]:
            asked = [
                d for d in actions_in(self.job.request, asked=True) if d.kind is not ActionKind.ALL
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
        rivals = [d for d in actions if any(use in uses for use in self._uses_for(d))]
        return bool(uses) and (len(rivals) <= len(uses) or self._is_about(action, uses))

    def _is_about(self, action: StatedAction, uses: Sequence[ToolUse]) -> bool:
        """With more deeds than calls: whether a call names what the request and the deed do."""
        things = action.things & _words([self.job.request])
        known = _words(f"{use.args} {use.result.plain}" for use in uses)
        return not things or any(alike(thing, word) for thing in things for word in known)

    def _uses_for(self, action: StatedAction) -> list[ToolUse]:
        # A writer looks things up too: "gefunden und gelöscht".
        fit = {t.key for t in self.tools if action.kind is ActionKind.LOOK or _fits(t, action)}
        # What is on a list already needs no write, but "nothing fits" has deleted nothing.
        idle = action.kind in (ActionKind.LOOK, ActionKind.ADD)
        return [use for use in self.uses if use.ok and use.tool in fit and (use.wrote or idle)]

    def _gap(self, action: StatedAction) -> Gap:
        tool = next((t for t in self.tools if action.topics and _fits(t, action)), None)
        told = f'No tool result backs "{shorten(action.text)}", so it is not done.'
        return Gap(f"{action.kind} {sorted(action.topics)}", told, tool)


def _fits(tool: Tool, action: StatedAction) -> bool:
    family, verb = tool.key.partition(".")[0], tool.key.rpartition(".")[2]
    topics = {family, *topics_in(words_of(tool.description))}
    return (
        tool.writes is (action.kind is not ActionKind.LOOK)
        and verb not in _UNFIT.get(action.kind, ())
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
