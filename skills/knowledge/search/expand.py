"""Query expansion: the folder's stems that match a stem of the question, and how strongly.

It covers synonyms, compounds and typos. How alike two stems are depends on those two alone, so a
word that only another subfolder has changes nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from skills.knowledge.search.terms import is_day, plain_verbs, synonyms
from skills.language.vocabulary import word_list

SAME = 1.0
SYNONYM = 0.95
REARRANGED = 0.9
"""The strength of a compound for its separate parts: `Reifenwechsel` for `Reifen wechseln`."""
TYPO = 0.85
PART = 0.75
"""The strength of one part of a compound: `Reifen` in `Winterreifen`."""
RELATED = 0.6
"""The strength of a loose match, which can find a sentence but never pick a row."""

_SHORTEST_PART = 4
_SHORTEST_WITH_TYPO = 6
_SHARED_START = 5
_LONGEST_JOINT = 2


@dataclass(frozen=True, slots=True)
class StemMatches:
    """The indexed stems that match one stem of the question."""

    stem: str
    wholes: Mapping[str, float]
    """The stems that match it as a whole, each with its strength."""
    starts: AbstractSet[str] = frozenset()
    """The stems that it begins with, if it is a compound."""
    ends: AbstractSet[str] = frozenset()

    def within(self, keys: AbstractSet[str]) -> float:
        """Return how well a text with these keys matches the stem, from 0 to 1."""
        if self.stem in keys:
            return SAME
        alike = self.wholes.keys() & keys
        whole = max(map(self.wholes.__getitem__, alike)) if alike else 0.0
        if whole >= REARRANGED or (self.starts.isdisjoint(keys) and self.ends.isdisjoint(keys)):
            return whole
        start = max(map(len, self.starts & keys), default=0)
        end = max(map(len, self.ends & keys), default=0)
        if start and end and start + end >= len(self.stem) - _LONGEST_JOINT:
            return REARRANGED
        part = max(start, end)
        return max(whole, PART * part / len(self.stem) * 0.9 if part >= _SHORTEST_PART else 0.0)


class StemIndex:
    """All stems of the folder.

    None is ever removed: a stem that has left the folder simply leads to no passage.
    """

    def __init__(self) -> None:
        self._stems: set[str] = set()
        self._by_initial: defaultdict[str, list[str]] = defaultdict(list)
        self._lines = "\n"

    def add(self, stems: Iterable[str]) -> None:
        new = [stem for stem in set(stems) - self._stems if stem.isalpha()]
        self._stems.update(new)
        self._lines += "".join(f"{stem}\n" for stem in new)
        for stem in new:
            self._by_initial[stem[0]].append(stem)

    def matches_for(
        self, stem: str, neighbours: Sequence[str], *, of_job: bool = False
    ) -> StemMatches:
        """Return the indexed stems that match `stem`.

        `neighbours` are the question's other stems, with which it may form a compound. With
        `of_job`, an inflected verb also matches its plain form, by which a price list names a job.
        """
        if not stem.isalpha():
            return StemMatches(stem, {stem: SAME})
        wholes: dict[str, float] = {}
        meanings = synonyms().get(stem, frozenset({stem}))
        if of_job:
            meanings |= plain_verbs(stem)
            neighbours = [*neighbours, *(verb for one in neighbours for verb in plain_verbs(one))]
        for other, strength in self._alike(stem, meanings, neighbours):
            if not (is_day(stem) and is_day(other)):
                wholes[other] = max(strength, wholes.get(other, 0))
        wholes[stem] = SAME
        starts = {stem[:n] for n in range(2, len(stem) - 2)}
        ends = {stem[n:] for n in range(2, len(stem) - 2)}
        return StemMatches(stem, wholes, starts & self._stems, ends & self._stems)

    def _alike(
        self, stem: str, meanings: AbstractSet[str], neighbours: Sequence[str]
    ) -> Iterator[tuple[str, float]]:
        yield from ((other, SYNONYM) for other in meanings)
        yield from ((other, REARRANGED) for other in self._compounds(meanings, neighbours))
        for part in (part for part in meanings if len(part) >= _SHORTEST_PART):
            for other in self._containing(part):
                is_at_edge = other.startswith(part) or other.endswith(part)
                yield other, PART if is_at_edge else RELATED
        if len(stem) >= _SHARED_START:
            yield from self._spelled_alike(stem)

    def _compounds(self, meanings: Iterable[str], neighbours: Sequence[str]) -> set[str]:
        others = {word for other in neighbours for word in synonyms().get(other, (other,))}
        return self._stems & {
            joint.join(pair)
            for one in meanings
            for other in others
            for pair in ((one, other), (other, one))
            for joint in ("", *word_list("search_compound_joints"))
        }

    def _spelled_alike(self, stem: str) -> Iterator[tuple[str, float]]:
        stems = self._by_initial.get(stem[0], [])
        for other, _, _ in process.extract(
            stem, stems, scorer=OSA.distance, score_cutoff=1, limit=None
        ):
            yield other, TYPO if max(len(stem), len(other)) >= _SHORTEST_WITH_TYPO else RELATED
        for other, shared, _ in process.extract(
            stem, stems, scorer=Prefix.similarity, score_cutoff=_SHARED_START, limit=None
        ):
            if shared >= 0.7 * max(len(stem), len(other)):
                yield other, RELATED

    def _containing(self, stem: str) -> Iterator[str]:
        end = 0
        while (at := self._lines.find(stem, end)) >= 0:
            end = self._lines.index("\n", at)
            yield self._lines[self._lines.rindex("\n", 0, at) + 1 : end]
