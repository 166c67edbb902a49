"""Whether a question touches a topic that always goes to a person."""

from collections.abc import Sequence
from functools import lru_cache

from skills.language.vocabulary import is_content, stems
from skills.language.words import words_of

# "Not" is inside "Notiz" by chance.
_SHORTEST_INSIDE = 5
_SHORTEST_AT_EDGE = 4
_WITHOUT_UMLAUTS = (("ae", "a"), ("oe", "o"), ("ue", "u"))


def escalation_topic(question: str, topics: Sequence[str]) -> str | None:
    """The first topic of which the question holds every word, inflected or inside a compound."""
    if not topics:
        return None
    asked = {_plain(word.folded) for word in words_of(question)}
    return next((topic for topic in topics if _touches(asked, topic)), None)


def _touches(asked: set[str], topic: str) -> bool:
    wanted = _wanted(topic)
    # Stemming is slow, so it is kept for the words that hold the part's root.
    return bool(wanted) and all(
        any(_holds(word, part) for word in asked if root in word) for part, root in wanted
    )


@lru_cache(maxsize=1024)
def _wanted(topic: str) -> tuple[tuple[str, str], ...]:
    """Each word, with the beginning that its inflections share."""
    words = words_of(topic)
    parts = [_plain(word.folded) for word in [*filter(is_content, words)] or words]
    return tuple((part, _root(part)) for part in parts)


def _root(part: str) -> str:
    """A stemmer may change the last letter that it keeps."""
    root = min((stem[:-1] for stem in stems(part)), key=len)
    return root if part.startswith(root) else part[:1]


def _holds(word: str, part: str) -> bool:
    if not stems(word).isdisjoint(stems(part)):
        return True
    if len(part) >= _SHORTEST_AT_EDGE and (word.startswith(part) or word.endswith(part)):
        return True
    return any(len(stem) >= _SHORTEST_INSIDE and stem in word for stem in stems(part))


def _plain(folded: str) -> str:
    """Inflection adds umlauts: "Unfall", "Unfälle"."""
    for umlaut, vowel in _WITHOUT_UMLAUTS:
        folded = folded.replace(umlaut, vowel)
    return folded
