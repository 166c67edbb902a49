"""What an answer without a tool call leaves open, judged by the tools' results alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from skills.core.text import shorten, words_of
from skills.core.vocabulary import alike
from skills.core.work import Job, ToolUse
from skills.workflows.loop.deeds import Deed, Kind, deeds_in, topics_in
from skills.workflows.loop.tools import Tool, specs_of

# By the last part of a tool's key: adding backs no claim to have deleted, and the reverse.
_UNFIT = {Kind.ADD: ("delete", "remove", "clear", "cancel"), Kind.REMOVE: ("add", "move")}


@dataclass(frozen=True, slots=True)
class Gap:
    key: str
    """The same however the model words it."""
    told: str
    """To the model."""
    tool: Tool | None = None


@dataclass(frozen=True, slots=True)
class Evidence:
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

    def _unbacked(self, answer: str) -> list[Deed]:
        reads = {tool.key for tool in self.tools if not tool.writes}
        read = _words((*self.job.context, *(u.result.plain for u in self.uses if u.tool in reads)))
        given = _words(str(value) for use in self.uses if use.ok for value in use.args.values())
        # "Laut Notiz ist das Paket bestellt" only passes on what a tool held.
        deeds = [d for d in deeds_in(answer) if d.by_speaker or d.verb not in read | given]
        missing = self._without_use([deed for deed in deeds if deed.kind is not Kind.ALL])
        if everything := [deed for deed in deeds if deed.kind is Kind.ALL]:
            asked = [d for d in deeds_in(self.job.request, asked=True) if d.kind is not Kind.ALL]
            missing += self._without_use(asked) if any(u.ok for u in self.uses) else everything
        return missing

    def _without_use(self, deeds: Sequence[Deed]) -> list[Deed]:
        return [deed for deed in deeds if not self._is_backed(deed, deeds)]

    def _is_backed(self, deed: Deed, deeds: Sequence[Deed]) -> bool:
        if deed.kind is Kind.WAIT:
            return False
        if deed.kind is Kind.LOOK and self.job.context:
            return True
        uses = self._uses_for(deed)
        # One call can put two things on a list, but saves only one note.
        if deed.is_double and deed.kind is Kind.ADD and len(uses) == 1:
            return uses[0].tool.startswith("lists.")
        rivals = [d for d in deeds if any(use in uses for use in self._uses_for(d))]
        return bool(uses) and (len(rivals) <= len(uses) or self._is_about(deed, uses))

    def _is_about(self, deed: Deed, uses: Sequence[ToolUse]) -> bool:
        """With more deeds than calls: whether a call names what the request and the deed do."""
        things = deed.things & _words([self.job.request])
        known = _words(f"{use.args} {use.result.plain}" for use in uses)
        return not things or any(alike(thing, word) for thing in things for word in known)

    def _uses_for(self, deed: Deed) -> list[ToolUse]:
        # A writer looks things up too: "gefunden und gelöscht".
        fit = {t.key for t in self.tools if deed.kind is Kind.LOOK or _fits(t, deed)}
        # What is on a list already needs no write, but "nothing fits" has deleted nothing.
        idle = deed.kind in (Kind.LOOK, Kind.ADD)
        return [use for use in self.uses if use.ok and use.tool in fit and (use.wrote or idle)]

    def _gap(self, deed: Deed) -> Gap:
        tool = next((t for t in self.tools if deed.topics and _fits(t, deed)), None)
        told = f'No tool result backs "{shorten(deed.text)}", so it is not done.'
        return Gap(f"{deed.kind} {sorted(deed.topics)}", told, tool)


def _fits(tool: Tool, deed: Deed) -> bool:
    family, action = tool.key.partition(".")[0], tool.key.rpartition(".")[2]
    topics = {family, *topics_in(words_of(tool.description))}
    return (
        tool.writes is (deed.kind is not Kind.LOOK)
        and action not in _UNFIT.get(deed.kind, ())
        and not (deed.topics and deed.topics.isdisjoint(topics))
    )


def _words(texts: Iterable[str]) -> set[str]:
    return {word.folded for text in texts for word in words_of(text)}
