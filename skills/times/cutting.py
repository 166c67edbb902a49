"""Taking the time words out of a text."""

from collections.abc import Iterable

Span = tuple[int, int]

_SEPARATORS = ",;:–—- \t"
_CLOSING = tuple(",;:.!?)")


def tidied(text: str, spans: Iterable[Span]) -> tuple[Span, ...]:
    """Without overlaps, and with the brackets and dots that are their own."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            start, earlier_end = result.pop()
            end = max(end, earlier_end)
        result.append((start, end))
    return tuple(_widened(text, *span) for span in result)


def without(text: str, spans: Iterable[Span]) -> str:
    kept, position = [], 0
    for start, end in (*spans, (len(text), len(text))):
        kept.append(text[position:start])
        position = end
    first, *others = kept
    parts = [first.strip()]
    for part in filter(None, map(str.strip, others)):
        if not parts[-1] or parts[-1][-1] in _SEPARATORS:
            part = part.lstrip(_SEPARATORS + ".")
        if part:
            parts.append(part if part.startswith(_CLOSING) else f" {part}")
    rest = "".join(parts).strip()
    return rest.rstrip(_SEPARATORS) if others and not others[-1].strip() else rest


def _widened(text: str, start: int, end: int) -> Span:
    # The dot of "p.m." or "Okt.", unless it ends the text.
    if text.startswith((". ", ".,"), end):
        end += 1
    if text.startswith(")", end):
        if "(" in text[start:end]:
            return start, end + 1
        if text.endswith("(", 0, start):
            return start - 1, end + 1
    return start, end
