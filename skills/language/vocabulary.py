"""The locale files' word lists, language detection, stemming and fuzzy comparison of words.

By default a word list combines all languages, so the bot understands them all at once.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, reduce

import snowballstemmer
from rapidfuzz.distance import OSA

from skills.language.locale import DEFAULT_LANGUAGE, LANGUAGES, load_locale
from skills.language.words import Word, is_question, phrase_of, words_of

LONGEST_PHRASE = 7
# In shorter words one changed letter mostly makes another word.
_SHORTEST_WITH_TYPO = 6
LONGEST_STEMMED = 60
_COMMON = ("function_words", "fillers", "negations", "greeting", "thanks", "yes", "no", "help")


def _entries(key: str, codes: Sequence[str] = ()) -> list[str]:
    lists = (load_locale(code).data["hear"][key] for code in codes or LANGUAGES)
    return [entry for lines in lists for line in lines for entry in line.split(",")]


@cache
def word_list(key: str, *codes: str) -> frozenset[str]:
    """Return the folded entries of a list in the `hear` section, in these languages or in all."""
    return frozenset(phrase_of(words_of(entry)) for entry in _entries(key, codes))


@cache
def phrases(key: str) -> frozenset[str]:
    """Return the entries of `word_list` without fillers, to compare with a text without them."""
    return frozenset(phrase_of(without_fillers(words_of(entry))) for entry in _entries(key)) - {""}


def any_of(key: str) -> str:
    """Return a regular expression that matches any entry of a list, as spelled in the file."""
    entries = sorted(dict.fromkeys(map(str.strip, _entries(key))), key=len, reverse=True)
    return f"(?:{'|'.join(map(re.escape, entries)) or '(?!)'})"


def without_fillers(words: Iterable[Word]) -> list[Word]:
    fillers = word_list("fillers")
    return [word for word in words if word.folded not in fillers]


def leading_phrase(words: Sequence[Word], key: str) -> int:
    """Return the number of leading words that form the longest phrase of this list, or 0."""
    lengths = range(min(len(words), LONGEST_PHRASE), 0, -1)
    return next((n for n in lengths if phrase_of(words[:n]) in phrases(key)), 0)


def any_listed(words: Iterable[Word], key: str) -> bool:
    return any(word.folded in word_list(key) for word in words)


def reads_as_question(text: str, words: Sequence[Word]) -> bool:
    """Whether the text has a question mark or begins with a question word."""
    return is_question(text) or any_listed(words[:1], "question_words")


def is_negated(words: Iterable[Word]) -> bool:
    return any_listed(words, "negations")


def is_content(word: Word) -> bool:
    return word.folded not in _non_content_words()


@cache
def _non_content_words() -> frozenset[str]:
    return word_list("function_words") | word_list("fillers") | word_list("negations")


def language_of(words: Iterable[Word], default: str = DEFAULT_LANGUAGE, *, lead: int = 1) -> str:
    """Return the code of the language with the most function words and set phrases here.

    Returns `default` unless another language has at least `lead` more.
    """
    said = {word.folded for word in words}
    counts = {code: len(said & _common_words(code)) for code in LANGUAGES}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] >= counts[default] + lead else default


def stemming_language(words: Iterable[Word]) -> str:
    """Return the language in which to stem these words.

    One word is not enough to decide: the German "Mais" is a function word in French.
    """
    return language_of(words, lead=2)


@cache
def _common_words(code: str) -> frozenset[str]:
    hear = load_locale(code).data["hear"]
    return frozenset(w.folded for key in _COMMON for line in hear[key] for w in words_of(line))


@lru_cache(maxsize=8192)
def stems(folded: str, language: str = DEFAULT_LANGUAGE) -> frozenset[str]:
    """Return the word's stem from each of the language's stemmers.

    Stems of different languages must not be compared.
    """
    if len(folded) > LONGEST_STEMMED:
        return frozenset({folded})
    return frozenset(_stemmed(folded, name) for name in load_locale(language).data["stemmers"])


def shortest_stem(folded: str, language: str = DEFAULT_LANGUAGE) -> str:
    """Return the word after applying all of the language's stemmers in turn, for use as a key."""
    return reduce(_stemmed, load_locale(language).data["stemmers"], folded)


def _stemmed(folded: str, stemmer: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer(stemmer).stemWord(folded))


def alike(one: str, other: str, language: str = DEFAULT_LANGUAGE) -> bool:
    """Whether two folded words differ only in their ending, or by one typo."""
    if one == other or not stems(one, language).isdisjoint(stems(other, language)):
        return True
    return (
        min(len(one), len(other)) >= _SHORTEST_WITH_TYPO
        and one[0] == other[0]
        and OSA.distance(one, other, score_cutoff=1) <= 1
    )


def content_words(text: str) -> set[str]:
    """Return the text's folded words of weight, without its numbers."""
    return {word.folded for word in words_of(text) if is_content(word) and not word.is_number}


def reads_as_enquiry(text: str) -> bool:
    """Whether the text asks something anywhere, as "Reifenwechsel wie teuer" does."""
    words = words_of(text)
    has_word = any_listed(words, "enquiry_words") or any_listed(words[:1], "enquiry_openers")
    return has_word or "?" in text or reads_as_question(text, words)
