"""The words that the bot listens for. It listens in every language at once."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import snowballstemmer
from rapidfuzz.distance import OSA

from skills.language.locale import LANGUAGES, load_locale
from skills.language.words import Word, is_question, phrase_of, words_of

LONGEST_PHRASE = 7
# In shorter words one changed letter mostly makes another word.
_SHORTEST_WITH_TYPO = 6
_LONGEST_STEMMED = 60


def _entries(key: str) -> list[str]:
    lists = (load_locale(code).data["hear"][key] for code in LANGUAGES)
    return [entry for lines in lists for line in lines for entry in line.split(",")]


@cache
def word_list(key: str) -> frozenset[str]:
    """The folded words or phrases of one list in the catalogues' `hear` section."""
    return frozenset(phrase_of(words_of(entry)) for entry in _entries(key))


@cache
def phrases(key: str) -> frozenset[str]:
    """Like `word_list`, but to be compared with a text that has lost its fillers."""
    return frozenset(phrase_of(without_fillers(words_of(entry))) for entry in _entries(key)) - {""}


def without_fillers(words: Iterable[Word]) -> list[Word]:
    fillers = word_list("fillers")
    return [word for word in words if word.folded not in fillers]


def leading_phrase(words: Sequence[Word], key: str) -> int:
    """How many of the first words make one of these phrases."""
    lengths = range(min(len(words), LONGEST_PHRASE), 0, -1)
    return next((n for n in lengths if phrase_of(words[:n]) in phrases(key)), 0)


def any_listed(words: Iterable[Word], key: str) -> bool:
    return any(word.folded in word_list(key) for word in words)


def reads_as_question(text: str, words: Sequence[Word]) -> bool:
    """By its mark, or by the first of its words."""
    return is_question(text) or any_listed(words[:1], "question_words")


def is_negated(words: Iterable[Word]) -> bool:
    return any_listed(words, "negations")


def is_content(word: Word) -> bool:
    return word.folded not in _little_words()


@cache
def _little_words() -> frozenset[str]:
    return word_list("function_words") | word_list("fillers") | word_list("negations")


@lru_cache(maxsize=8192)
def stems(folded: str) -> frozenset[str]:
    if len(folded) > _LONGEST_STEMMED:
        return frozenset({folded})
    # A stemmer keeps state, so threads cannot share one.
    stemmers = (snowballstemmer.stemmer(load_locale(code).data["stemmer"]) for code in LANGUAGES)
    return frozenset(stemmer.stemWord(folded) for stemmer in stemmers)


def alike(one: str, other: str) -> bool:
    """Whether two folded words differ only in their ending, or by one slip of the finger."""
    if one == other or not stems(one).isdisjoint(stems(other)):
        return True
    return (
        min(len(one), len(other)) >= _SHORTEST_WITH_TYPO
        and one[0] == other[0]
        and OSA.distance(one, other, score_cutoff=1) <= 1
    )
