"""Turns a document's blocks into passages: paragraphs, lists and table rows with their headings."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, zip_longest

from skills.documents.blocks import Block, Heading, Location, Paragraph, Table
from skills.documents.csv import Row
from skills.documents.text import DocumentError
from skills.knowledge.sources.cells import is_fact
from skills.knowledge.sources.sheets import sheet_passages, title_of
from skills.knowledge.types import Passage
from skills.language.sentences import split_sentences

_BOLD_HEADING = 7
_BELOW_ALL_HEADINGS = 8
_LONGEST_HEADING = 150
_NUMBERING = re.compile(r"(?:§ ?\d+\w?|\d\d?\.(?:\d\d?\.?)*) ")
_MOST_LINES = 40
_LONGEST_PARAGRAPH = 3000
_LONGEST_PIECE = 1000


def document_passages(blocks: Sequence[Block], source: str) -> list[Passage]:
    document = _Document(source)
    for block, following in zip_longest(blocks, blocks[1:]):
        document.read(block, following)
    return document.passages


@dataclass(slots=True)
class _Document:
    """Collects a document's passages, and tracks the headings above the current block."""

    source: str
    passages: list[Passage] = field(default_factory=list)
    headings: dict[int, str] = field(default_factory=dict)
    line: int = 0

    def read(self, block: Block, following: Block | None) -> None:
        if isinstance(block, Heading):
            self._set_heading(block.level, "")
            is_bare = following is None or (
                isinstance(following, Heading) and following.level <= block.level
            )
            if len(block.text) > _LONGEST_PIECE or (is_bare and re.search(r"\d", block.text)):
                for _, text in _pieces(block.text):
                    self._add(text, block.location)
            else:
                if is_fact(block.text):
                    self._add(block.text, block.location)
                self._set_heading(block.level, block.text)
        elif isinstance(block, Table):
            self._read_table(block)
            self.headings.pop(_BELOW_ALL_HEADINGS, None)
        elif following and not isinstance(following, Heading) and _acts_as_heading(block):
            text, location, _ = block.lines[0]
            # Outside Markdown, bold type is how most people make a heading.
            holds_on = block.is_bold and not location.line and not text.endswith(":")
            self._set_heading(_BOLD_HEADING if holds_on else _BELOW_ALL_HEADINGS, text)
        else:
            self._read_prose(block)
            if not self.headings.get(_BELOW_ALL_HEADINGS, "").endswith("?"):
                self.headings.pop(_BELOW_ALL_HEADINGS, None)

    def _set_heading(self, level: int, text: str) -> None:
        self.headings = {n: above for n, above in self.headings.items() if n < level}
        self.headings[level] = text.removesuffix(":")

    def _next_line(self, location: Location) -> int:
        """The location's line, or a running number where that is missing or taken."""
        self.line = max(self.line + 1, location.line)
        return self.line

    def _add(self, text: str, location: Location) -> None:
        line, title = self._next_line(location), title_of(self.headings.values())
        self.passages.append(
            Passage(source=self.source, line=line, text=text, title=title, location=location)
        )

    def _read_prose(self, paragraph: Paragraph) -> None:
        parts = [(" " if line.is_wrapped else "\n") + line.text for line in paragraph.lines]
        ends = list(accumulate(map(len, parts)))
        for start, text in _pieces("".join(parts)[1:]):
            self._add(text, paragraph.lines[bisect_right(ends, start + 1)].location)

    def _read_table(self, table: Table) -> None:
        width = max((len(row.cells) for row in table.rows), default=0)
        rows, locations = list[Row](), {}
        for cells, location in table.rows:
            line = self._next_line(location)
            if any(cells[1:]):
                cells = (cells[0].removesuffix(":"), *cells[1:])
            if any(cells) or (table.has_header and not rows):
                rows.append(Row(line, cells + ("",) * (width - len(cells))))
                locations[line] = location
        try:
            header = rows[0] if table.has_header else None
            passages = sheet_passages(rows[bool(header) :], self.source, header)
        except DocumentError:
            # A form or a lone header is no reason to refuse the rest of the document.
            texts = ((row.line, " ".join(filter(None, row.cells))) for row in rows)
            passages = [Passage(source=self.source, line=line, text=text) for line, text in texts]
        for passage in passages:
            title = title_of((*self.headings.values(), passage.title))
            self.passages.append(replace(passage, title=title, location=locations[passage.line]))


def _acts_as_heading(paragraph: Paragraph) -> bool:
    """Whether the paragraph is a question, a lead-in or a bold name on a line of its own."""
    text = paragraph.lines[0].text
    if paragraph.is_bold and (number := _NUMBERING.match(text)):
        text = text[number.end() :]
    if (
        paragraph.is_list
        or len(paragraph.lines) > 1
        or len(text) > _LONGEST_HEADING
        or ". " in text
    ):
        return False
    if text.endswith("?"):
        return True
    is_name = paragraph.is_bold and not text.endswith((".", "!"))
    return (is_name or text.endswith(":")) and not any(map(str.isdigit, text))


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Cut a long text after lines, or else sentences or words. Yields each piece with its start."""
    longest = _LONGEST_PIECE if len(text) > _LONGEST_PARAGRAPH else len(text)
    start = 0
    while start < len(text):
        piece = "\n".join(text[start : start + longest].split("\n")[:_MOST_LINES])
        if len(piece) == longest and start + longest < len(text):
            cuts = (piece.rfind("\n"), piece.rfind(split_sentences(piece)[-1]), piece.rfind(" "))
            piece = piece[: next((cut for cut in cuts if cut > longest // 4), longest)]
        yield start, piece.strip()
        start += len(piece)
        start += text[start : start + 1].isspace()
