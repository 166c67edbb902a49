"""Parses a question into a `Query`: its search terms, and the aspects that it asks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import dropwhile, pairwise

from skills.knowledge.search.segments import Clause, clauses_of, opening, says
from skills.knowledge.search.terms import (
    Aspect,
    aspect_at,
    fittings,
    is_chatter,
    is_day,
    is_keyword,
    plain_verbs,
    qualifiers,
    search_words,
    stem,
)
from skills.knowledge.sources.cells import is_column, mentions
from skills.language.calendar import day_names
from skills.language.vocabulary import any_listed, word_list
from skills.language.words import Word, is_question, phrase_of

LONGEST_QUESTION = 500
_MOST_TERMS = 24


@dataclass(frozen=True, slots=True)
class Term:
    """A word of the question that is searched for."""

    word: Word
    stem: str
    is_noun: bool
    """Judged by its capital. In a text without capitals, every word counts as a noun."""
    is_circumstance: bool
    """Whether it describes the situation and not the item, as in "für meinen Golf"."""

    @property
    def is_qualifier(self) -> bool:
        return self.stem in qualifiers() or is_day(self.stem) or self.word.is_number

    @property
    def is_measure(self) -> bool:
        """Whether it is a unit in which things are sold, such as "Kilo" or "Nächte"."""
        return self.word.folded in word_list("search_measures")

    @property
    def is_fitting(self) -> bool:
        """Whether it is a word for fitting a part, such as "wechseln"."""
        return not fittings().isdisjoint({self.stem, *plain_verbs(self.stem)})

    @property
    def is_subject(self) -> bool:
        """Whether it may be what the question is about."""
        is_aside = self.is_circumstance or self.is_qualifier or self.is_fitting
        return not (is_aside or is_chatter(self.word))


@dataclass(frozen=True, slots=True)
class Query:
    """A parsed question."""

    text: str
    words: tuple[Word, ...]
    terms: tuple[Term, ...]
    aspects: frozenset[Aspect]
    is_gist: bool = False
    """Whether it is a shortened form of the message, made by `gist_of`."""
    days: tuple[date, ...] = ()
    """The days that it asks about, found by `on_days`."""

    @property
    def asks(self) -> bool:
        """Whether it is worded as a question."""
        first = next((word.folded for word in self.words), "")
        phrase = f" {phrase_of(self.words)} "
        return (
            is_question(self.text)
            or first in word_list("question_words") | word_list("search_asking")
            or any(f" {asking} " in phrase for asking in word_list("search_asking_phrases"))
        )

    @property
    def asks_when(self) -> bool:
        """Whether it asks for nothing but the time of something."""
        return not self.aspects and says(self.words, "search_when")

    @property
    def groups(self) -> list[Term]:
        """The plurals in "für Kinder" or "bei Katzen", for whom a price may be another."""
        starts = {b.start for a, b in pairwise(self.words) if opening([a], "search_circumstances")}
        return [
            term
            for term in self.terms
            if term.word.start in starts
            and term.is_circumstance
            and term.word.text.istitle()
            and term.word.folded.endswith(tuple(word_list("search_plural_endings")))
            and not (term.is_measure or term.is_qualifier or is_chatter(term.word))
        ]

    @property
    def asks_usual_hours(self) -> bool:
        """Whether it asks for the opening hours, and names at most days of the week."""
        days = (is_day(t.stem) or any_listed([t.word], "search_weekend") for t in self.terms)
        return self.aspects == {Aspect.HOURS} and not self.days and all(days)

    @property
    def is_bare(self) -> bool:
        """Whether it is only a name, such as `Bremsbeläge vorne` or `Preis Ölwechsel bitte`."""
        harmless = word_list("search_articles") | word_list("fillers")
        return all(is_keyword(word) or word.folded in harmless for word in self.words)


def query_of(text: str) -> Query:
    text = text[:LONGEST_QUESTION]
    words = _without_greeting(search_words(text))
    has_capitals = any(word.text[0].isupper() and word.text != "I" for word in words[1:])
    terms: dict[str, Term] = {}
    aspects: set[Aspect] = set()
    for clause in clauses_of(text, words):
        asked, rest = asked_in(clause)
        aspects |= asked
        continues_circumstance = not asked and opening(clause, "search_circumstances")
        # In "TÜV ist durch, was nehmt ihr für den Auspuff?", `für` introduces the item itself.
        has_item, is_circumstance = bool(terms and continues_circumstance), False
        for n, word in enumerate(rest):
            if is_keyword(word):
                is_noun = not (has_capitals and word.text[0].islower())
                key = stem(word.folded)
                terms.setdefault(key, Term(word, key, is_noun, is_circumstance))
                has_item |= not is_chatter(word)
            elif opening(rest[n:], "search_circumstances"):
                is_circumstance |= has_item
            elif terms and word.folded in word_list("search_standing_in"):
                has_item = True
    if not terms and Aspect.PRICE in aspects and (terms := _aspects_as_terms(words)):
        aspects.discard(Aspect.ADDRESS)
    if Aspect.HOURS in aspects:
        aspects.discard(Aspect.DURATION)  # "Wie lange habt ihr offen?"
    elif not aspects and terms and all(map(is_day, terms)):
        aspects.add(Aspect.HOURS)  # "Habt ihr samstags auf?"
    return Query(text, tuple(words), tuple(terms.values())[:_MOST_TERMS], frozenset(aspects))


def _aspects_as_terms(words: Sequence[Word]) -> dict[str, Term]:
    """Return the subject of "Wie hoch ist der Beitrag?" or "Was kostet die Anfahrt?"."""
    return {
        stem(word.folded): Term(word, stem(word.folded), is_noun=True, is_circumstance=False)
        for word in words
        if is_column(word.text, "search_fees") or aspect_at([word])[0] is Aspect.ADDRESS
    }


def _without_greeting(words: Sequence[Word]) -> list[Word]:
    rest = list(dropwhile(lambda word: word.folded in word_list("search_greetings"), words))
    greeting = words[: len(words) - len(rest)]
    # "und morgen?" greets nobody.
    asks = len(greeting) == 2 and not rest and any_listed(greeting[:1], "search_following")
    return list(greeting[1:]) if asks and greeting[1].folded in day_names() else rest


def asked_in(clause: Clause) -> tuple[set[Aspect], list[Word]]:
    """Return the aspects that the clause asks for, and its other words."""
    aspects: set[Aspect] = set()
    rest: list[Word] = []
    position = 0
    while position < len(clause):
        aspect, length = _aspect_at(clause[position:])
        if aspect:
            aspects.add(aspect)
        elif not length:
            rest.append(clause[position])
        position += length or 1
    if _asks_hours(clause, rest):
        return aspects | {Aspect.HOURS}, [word for word in rest if word is not clause[-1]]
    if length := _asks_how_high(clause):
        return aspects | {Aspect.PRICE}, [word for word in rest if word not in clause[:length]]
    if aspects <= {Aspect.PRICE} and _asks_price(clause):
        return {Aspect.PRICE}, [
            word for word in rest if word.folded not in word_list("search_paying")
        ]
    return aspects, rest


def _aspect_at(words: Clause) -> tuple[Aspect | None, int]:
    for aspect in (Aspect.DURATION, Aspect.PRICE):
        if length := opening(words, f"search_asks{aspect}"):
            return aspect, length
    if length := opening(words, "search_asides"):
        return None, length
    return aspect_at(words[:4])


def _asks_how_high(clause: Clause) -> int:
    """Return the length of a leading "wie hoch", if the clause asks so about a fee, or else 0."""
    kinds = ("search_fees", "search_price_columns", "search_extra_columns")
    is_fee = any(mentions(word.text, kind) for word in clause for kind in kinds)
    return opening(clause, "search_how_high") if is_fee else 0


def _asks_price(clause: Clause) -> bool:
    for n in range(len(clause)):
        how_much = opening(clause[n:], "search_how_much")
        if not (length := how_much or opening(clause[n:], "search_what")):
            continue
        after = clause[n + length :]
        if how_much and not any(map(_may_name_item, after)):
            return True
        # "Wie viel Trinkgeld zahlt man?" asks about the tip.
        is_counting = any(map(_may_name_item, after[:1])) and not any_listed(
            after[:1], "search_paying"
        )
        if any_listed(after, "search_paying") and not is_counting:
            return True
    return False


def _asks_hours(clause: Clause, rest: list[Word]) -> bool:
    """Whether the clause asks for the opening hours.

    It may name nothing but a day, so "Wann macht ihr das Paket auf?" does not.
    """
    if any(_may_name_item(word) and not is_day(stem(word.folded)) for word in rest[:-1]):
        return False
    said = f" {phrase_of(clause)} "
    frames = (phrase.rpartition(" ") for phrase in word_list("search_asks_hours"))
    return any(end == clause[-1].folded and f" {start} " in said for start, _, end in frames)


def _may_name_item(word: Word) -> bool:
    return is_keyword(word) and not is_chatter(word)
