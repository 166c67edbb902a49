"""Whether a question touches a topic that always goes to a person."""

from collections.abc import Sequence

from skills.core.text import words_of
from skills.core.vocabulary import is_content, stems

# "Not" is inside "Notiz" by chance.
_SHORTEST_INSIDE = 5
_SHORTEST_AT_EDGE = 4
_WITHOUT_UMLAUTS = (("ae", "a"), ("oe", "o"), ("ue", "u"))


def escalation_topic(question: str, topics: Sequence[str]) -> str | None:
    """The first topic of which the question holds every word, inflected or inside a compound."""
    asked = {_plain(word.folded) for word in words_of(question)}
    return next((topic for topic in topics if _touches(asked, topic)), None)


def _touches(asked: set[str], topic: str) -> bool:
    words = words_of(topic)
    wanted = [_plain(word.folded) for word in [*filter(is_content, words)] or words]
    return bool(wanted) and all(any(_holds(word, part) for word in asked) for part in wanted)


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
