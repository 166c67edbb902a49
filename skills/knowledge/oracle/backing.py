"""Which values of a draft stand in none of some texts, whatever they are said of."""

from collections.abc import Iterator, Sequence

from skills.core.text import shorten
from skills.knowledge.oracle.reading import values_of
from skills.knowledge.oracle.tokens import tokens_of
from skills.knowledge.oracle.values import Kind, Value, same

# Reading blocks the event loop. What lies beyond these counts as unbacked, and backs nothing.
_LONGEST_DRAFT = 8_000
_LONGEST_TEXT = 20_000
_EXACT = (Kind.MEASURE, Kind.NAME)


def unbacked(draft: str, texts: Sequence[str]) -> list[str]:
    """The draft's values that none of the texts holds. Of a very long draft, its end as well."""
    head = _head(draft, _LONGEST_DRAFT)
    missing = list(_values(head))
    for text in texts:
        if not missing:
            break
        given = {value.key: value for value, _ in _values(_head(text, _LONGEST_TEXT))}
        missing = [pair for pair in missing if not _is_among(pair[0], given)]
    unread = [shorten(draft[len(head) :])] if head != draft else []
    return [*dict.fromkeys(written for _, written in missing), *unread]


def _head(text: str, most: int) -> str:
    """Cut at a space, since half a number is another number."""
    return text if len(text) <= most else text[:most].rpartition(" ")[0]


def _values(text: str) -> Iterator[tuple[Value, str]]:
    tokens = tokens_of(text)
    for ends in values_of(tokens):
        written = text[tokens[ends[0].first].start : tokens[ends[-1].stop - 1].end]
        yield from ((value, written) for value in ends)


def _is_among(value: Value, given: dict[tuple[object, ...], Value]) -> bool:
    if value.key in given:
        return True
    if value.kind in _EXACT or (value.kind is Kind.MONEY and value.amount):
        return False
    return any(same(value, other) for other in given.values())
