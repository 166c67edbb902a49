"""Which of a missed question's words stand for the place that was meant."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from learning.repair.cases import place_of
from learning.repair.changes import AddAlias
from learning.repair.diagnosis import Diagnosis
from learning.repair.replay import Stage
from skills.core.text import words_of
from skills.knowledge.aliases import Alias, Aliased
from skills.knowledge.findings import Match
from skills.knowledge.search.items import heading_of, item_of
from skills.knowledge.search.query import Term, query_of
from skills.knowledge.search.wording import keys_of, stem

MOST_WORDS = 3

_MOST_TERMS = 7
_MOST_CHOICES = 3
_LONGEST_WORD = 40


async def alias_candidates(stage: Stage, diagnosis: Diagnosis) -> list[AddAlias]:
    """The fewest words that do, each for the least exact name that does, and for the whole name."""
    if not (diagnosis.case.claimed and diagnosis.signature.tool_called):
        return []
    finder = _Finder(stage, diagnosis)
    *parts, whole = _names_of(diagnosis.truth.matches[0], diagnosis.truth.question)
    aliases = []
    for words in await finder.choices(whole):
        # Where a question leaves the row open, its alias must not decide it.
        loosest = [name for name in parts if await finder.finds(words, name)][:1]
        aliases += [finder.alias(words, name) for name in (*loosest, whole)]
    return [AddAlias(alias=alias) for alias in aliases]


class _Finder:
    def __init__(self, stage: Stage, diagnosis: Diagnosis) -> None:
        self._stage = stage
        self._case = diagnosis.case
        self._live = diagnosis.workflow.aliases
        self._meant = diagnosis.truth.matches[0]
        self._overrides = diagnosis.signature.evidence_found

    def alias(self, terms: Sequence[Term], name: str) -> Alias:
        return Alias(" ".join(term.word.text for term in terms), name, self._overrides)

    async def finds(self, terms: Sequence[Term], name: str) -> bool:
        case, meant = self._case, self._meant
        knowledge = Aliased(self._stage, (*self._live, self.alias(terms, name)))
        found = await knowledge.look_up(case.question, within=case.within, after=case.after)
        return any(
            place_of(match.passage) == case.wanted
            and (match.excerpt in meant.excerpt or meant.excerpt in match.excerpt)
            for match in found.matches
        )

    async def choices(self, name: str) -> list[tuple[Term, ...]]:
        terms = [t for t in query_of(self._case.question).terms if _may_stand_for_item(t)]
        terms = sorted(terms, key=lambda t: (not t.is_noun, t.is_circumstance))[:_MOST_TERMS]
        names = await self._names_of_others()
        # "Reifen" is in other rows' names too: it means this one only beside "wechseln".
        shared = {t for t in terms if any(t.stem in key for key in names)}
        shared -= {t for t in terms if any(t.stem in key for key in keys_of(name))}
        last_resort: list[tuple[Term, ...]] = []
        for count in range(1, MOST_WORDS + 1):
            fitting = [one for one in combinations(terms, count) if await self.finds(one, name)]
            if telling := [one for one in fitting if count > 1 or one[0] not in shared]:
                return [_as_written(one) for one in telling[:_MOST_CHOICES]]
            last_resort = last_resort or fitting[:_MOST_CHOICES]
        return last_resort

    async def _names_of_others(self) -> set[str]:
        passages = await self._stage.passages(self._case.within)
        rows = (row for row in passages if row.cells and row != self._meant.passage)
        return {key for row in rows for key in keys_of(item_of(row).name)}


def _may_stand_for_item(term: Term) -> bool:
    return not term.is_qualifier and len(term.word.text) <= _LONGEST_WORD


def _as_written(terms: Sequence[Term]) -> tuple[Term, ...]:
    return tuple(sorted(terms, key=lambda term: term.word.start))


def _names_of(match: Match, found_by: str) -> list[str]:
    """The folder's own words for the place: single ones, and last the whole."""
    passage = match.passage
    if passage.cells:
        whole = item_of(passage).name
        parts = [part.strip("(),") for part in whole.split()]
    else:
        parts = list(dict.fromkeys(_own_words(f"{heading_of(passage)} {passage.text}", found_by)))
        whole = " ".join(parts) or heading_of(passage)
    telling = (p for p in parts if any(not term.is_qualifier for term in query_of(p).terms))
    return [*(part for part in telling if part != whole), whole]


def _own_words(text: str, question: str) -> Iterator[str]:
    words = words_of(text)
    for term in query_of(question).terms:
        same = (word.text for word in words if stem(word.folded) == term.stem)
        holding = (word.text for word in words if term.stem in stem(word.folded))
        if word := next(same, None) or next(holding, None):
            yield word
