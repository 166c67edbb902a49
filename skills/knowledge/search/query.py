"""A question, taken apart into what it is about and what it wants to know of that."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile

from skills.core.text import Word, is_question, phrase_of, words_of
from skills.core.vocabulary import heard
from skills.knowledge.search.asking import asked_in
from skills.knowledge.search.clauses import clauses_of, opening
from skills.knowledge.search.wording import (
    Aspect,
    fittings,
    is_chatter,
    is_day,
    plain_verbs,
    qualifiers,
    stem,
    tells,
)

LONGEST_QUESTION = 500
_MOST_TERMS = 24


@dataclass(frozen=True, slots=True)
class Term:
    word: Word
    stem: str
    is_noun: bool
    """As far as capitals tell: without any in the text, every word may be one."""
    is_circumstance: bool

    @property
    def is_qualifier(self) -> bool:
        return self.stem in qualifiers() or is_day(self.stem) or self.word.is_number

    @property
    def is_fitting(self) -> bool:
        return not fittings().isdisjoint({self.stem, *plain_verbs(self.stem)})

    @property
    def is_subject(self) -> bool:
        """It may be what the question is about."""
        is_aside = self.is_circumstance or self.is_qualifier or self.is_fitting
        return not (is_aside or is_chatter(self.word))


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    words: tuple[Word, ...]
    terms: tuple[Term, ...]
    aspects: frozenset[Aspect]
    is_gist: bool = False
    """Words of the message were left out."""

    @property
    def asks(self) -> bool:
        first = next((word.folded for word in self.words), "")
        phrase = f" {phrase_of(self.words)} "
        return (
            is_question(self.text)
            or first in heard("question_words") | heard("search_asking")
            or any(f" {asking} " in phrase for asking in heard("search_asking_phrases"))
        )

    @property
    def is_bare(self) -> bool:
        """Nothing but a name, such as `Bremsbeläge vorne` or `Preis Ölwechsel bitte`."""
        harmless = heard("search_articles") | heard("fillers")
        return all(tells(word) or word.folded in harmless for word in self.words)


def query_of(text: str) -> Query:
    text = text[:LONGEST_QUESTION]
    words = _without_greeting(words_of(text))
    has_capitals = any(word.text[0].isupper() and word.text != "I" for word in words[1:])
    terms: dict[str, Term] = {}
    aspects: set[Aspect] = set()
    for clause in clauses_of(text, words):
        asked, rest = asked_in(clause)
        aspects |= asked
        goes_on = not asked and opening(clause, "search_circumstances")
        # In "TÜV ist durch, was nehmt ihr für den Auspuff?", `für` leads to the item itself.
        has_item, is_circumstance = bool(terms and goes_on), False
        for n, word in enumerate(rest):
            if tells(word):
                is_noun = not (has_capitals and word.text[0].islower())
                key = stem(word.folded)
                terms.setdefault(key, Term(word, key, is_noun, is_circumstance))
                has_item |= not is_chatter(word)
            elif opening(rest[n:], "search_circumstances"):
                is_circumstance |= has_item
            elif terms and word.folded in heard("search_standing_in"):
                has_item = True
    if Aspect.HOURS in aspects:
        aspects.discard(Aspect.DURATION)  # "Wie lange habt ihr offen?"
    elif not aspects and terms and all(map(is_day, terms)):
        aspects.add(Aspect.HOURS)  # "Habt ihr samstags auf?"
    return Query(text, tuple(words), tuple(terms.values())[:_MOST_TERMS], frozenset(aspects))


def _without_greeting(words: Sequence[Word]) -> list[Word]:
    return list(dropwhile(lambda word: word.folded in heard("search_greetings"), words))
