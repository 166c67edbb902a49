"""The bot's replies: styled text, buttons and files, and splitting a reply that is too long.

Text is a sequence of styled spans, not markup, so users' text is never read as formatting.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Span:
    """A piece of text in one style."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    command: bool = False
    """It starts with a chat command that the bot names, whose `/` a channel may write otherwise."""


@dataclass(frozen=True, slots=True)
class Text:
    """Styled text. Line breaks are `\\n` characters inside the spans."""

    spans: tuple[Span, ...] = ()

    @classmethod
    def of(cls, value: "Text | str") -> "Text":
        return value if isinstance(value, Text) else cls((Span(value),) if value else ())

    @classmethod
    def join(cls, parts: Iterable["Text | str"], separator: str = "\n") -> "Text":
        spans: list[Span] = []
        for part in filter(None, map(cls.of, parts)):
            if spans and separator:
                spans.append(Span(separator))
            spans.extend(part.spans)
        return cls(tuple(spans))

    @classmethod
    def bullets(cls, items: Iterable["Text | str"]) -> "Text":
        return cls.join(cls.join(("•", item), " ") for item in items)

    @property
    def plain(self) -> str:
        return "".join(span.text for span in self.spans)

    def __bool__(self) -> bool:
        return bool(self.spans)

    def italic(self) -> "Text":
        return Text(tuple(replace(span, italic=True) for span in self.spans))

    def cut(self, start: int, end: int) -> "Text":
        """Return the characters from `start` to `end`, with their styles."""
        spans = []
        offset = 0
        for span in self.spans:
            if piece := span.text[max(start - offset, 0) : max(end - offset, 0)]:
                spans.append(replace(span, text=piece))
            offset += len(span.text)
        return Text(tuple(spans))


@dataclass(frozen=True, slots=True)
class Button:
    """A button under a reply."""

    label: str
    answer: str
    """What a press sends: `1`, `2`, ..., `yes`, `no`, `others`, `none`, `cancel` or `later`."""


@dataclass(frozen=True, slots=True)
class File:
    """A file attached to a reply."""

    name: str
    content: str
    """JSON or iCalendar, to be sent as UTF-8."""

    @property
    def media_type(self) -> str:
        return "text/calendar" if self.name.endswith(".ics") else "application/json"


@dataclass(frozen=True, slots=True)
class Reply:
    """A message from the bot. Its text is complete, so a channel may leave the buttons out."""

    text: Text
    buttons: tuple[Button, ...] = ()
    question: str | None = None
    """The id of the question or the display in this reply: 16 ASCII characters."""
    file: File | None = None
    """With a file, the text is its caption, and at most 1,000 characters long."""

    def split(self, fits: Callable[[Text], bool]) -> list["Reply"]:
        """Split into replies that each fit, at line ends if possible. The last has the buttons."""
        parts = []
        rest = self.text
        while not fits(rest):
            end = _natural_end(rest.plain, _longest_fitting(rest, fits))
            parts.append(rest.cut(0, end))
            rest = rest.cut(end, len(rest.plain))
        # Messengers refuse a message that is only white space.
        *leading, last = [part for part in (*parts, rest) if part.plain.strip()] or [rest]
        return [Reply(part, question=self.question) for part in leading] + [
            replace(self, text=last)
        ]


def _longest_fitting(text: Text, fits: Callable[[Text], bool]) -> int:
    low, high = 1, len(text.plain)
    while low < high:
        middle = (low + high + 1) // 2
        if fits(text.cut(0, middle)):
            low = middle
        else:
            high = middle - 1
    return low


def _natural_end(plain: str, limit: int) -> int:
    for separator in "\n ":
        position = plain.rfind(separator, 0, limit)
        if position > 0:
            return position + 1
    return limit
