"""Detects questions on the topics that are always handed to a person."""

from collections.abc import Sequence
from functools import lru_cache

from skills.language.vocabulary import is_content, stems
from skills.language.words import words_of

# A shorter word is inside another by chance, as "Not" is in "Notiz".
_SHORTEST_INSIDE = 5
_SHORTEST_AT_EDGE = 4
_WITHOUT_UMLAUTS = (("ae", "a"), ("oe", "o"), ("ue", "u"))


def escalation_topic(question: str, topics: Sequence[str]) -> str | None:
    """Return the first topic whose words are all in the question, inflected or in a compound."""
    if not topics:
        return None
    asked = {_without_umlauts(word.folded) for word in words_of(question)}
    return next((topic for topic in topics if _mentions_topic(asked, topic)), None)


def _mentions_topic(asked: set[str], topic: str) -> bool:
    wanted = _topic_words(topic)
    # Stemming is slow, so only words that contain the part's root are stemmed.
    return bool(wanted) and all(
        any(_contains(word, part) for word in asked if root in word) for part, root in wanted
    )


@lru_cache(maxsize=1024)
def _topic_words(topic: str) -> tuple[tuple[str, str], ...]:
    """Return each word of the topic, with the beginning that its inflections share."""
    words = words_of(topic)
    parts = [_without_umlauts(word.folded) for word in [*filter(is_content, words)] or words]
    return tuple((part, _root(part)) for part in parts)


def _root(part: str) -> str:
    """Return the shortest stem without its last letter, which a stemmer may have changed."""
    root = min((stem[:-1] for stem in stems(part)), key=len)
    return root if part.startswith(root) else part[:1]


def _contains(word: str, part: str) -> bool:
    if not stems(word).isdisjoint(stems(part)):
        return True
    if len(part) >= _SHORTEST_AT_EDGE and (word.startswith(part) or word.endswith(part)):
        return True
    return any(len(stem) >= _SHORTEST_INSIDE and stem in word for stem in stems(part))


def _without_umlauts(folded: str) -> str:
    """Return the word without umlauts, since inflection adds them: "Unfall", "Unfälle"."""
    for umlaut, vowel in _WITHOUT_UMLAUTS:
        folded = folded.replace(umlaut, vowel)
    return folded
