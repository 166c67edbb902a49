"""Which of a missed question's words stand for the place that was meant.

One sentence cannot tell: in "Untersuchung für den Tauchschein" either noun might. So an alias
takes them all, and gets shorter only as far as another claim to the same place shares its words.
"""

from collections.abc import Iterator, Sequence

from learning.repair.cases import Case, place_of
from learning.repair.changes import AddAlias
from learning.repair.diagnosis import Diagnosis
from learning.repair.replay import Stage
from skills.core.text import words_of
from skills.core.vocabulary import alike
from skills.knowledge.aliases import Alias, Aliased
from skills.knowledge.findings import Passage
from skills.knowledge.search.items import heading_of, item_of
from skills.knowledge.search.query import Term, query_of
from skills.knowledge.search.wording import is_chatter, stem

MOST_WORDS = 3

_MOST_CHOICES = 3
_LONGEST_WORD = 40
_TELLING_START = 4

_Terms = tuple[Term, ...]


async def alias_candidates(
    stage: Stage, diagnosis: Diagnosis, claims: Sequence[Case]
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
    def __init__(self, stage: Stage, diagnosis: Diagnosis) -> None:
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
        knowledge = Aliased(self._stage, (*self._live, self.alias(terms, name)))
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
