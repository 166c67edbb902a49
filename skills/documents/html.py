"""Reads the visible text of HTML. Word files and Markdown are turned into HTML first."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from skills.documents.blocks import (
    Block,
    Cell,
    Heading,
    Line,
    Location,
    Paragraph,
    Table,
    TableRow,
    section_row,
    table_of,
)
from skills.documents.text import DocumentError

LINE_ATTRIBUTE = "data-source-line"
"""Holds the line of the file from which an element was made."""

# What is struck out no longer holds.
_UNREAD = {"head", "script", "style", "template", "noscript", "nav", "svg", "iframe", "select"}
_UNREAD |= {"textarea", "s", "del", "strike"}
_HIDING_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden|line-through", re.IGNORECASE)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LISTS = {"ul", "ol"}
_BOLD = {"b", "strong", "summary", "dt", "caption", "th"}
_BLOCKS = {"p", "div", "section", "article", "main", "header", "footer", "aside", "address", "pre"}
_BLOCKS |= {"blockquote", "details", "summary", "dl", "dt", "dd", "figure", "figcaption", "center"}
_BLOCKS |= {
    "form",
    "fieldset",
    "hr",
    "li",
    "table",
    "caption",
    "tr",
    "td",
    "th",
    *_LISTS,
    *_HEADINGS,
}
_ROWS = "tr|*/tr"
_WIDEST_SPAN = 1000
# A line at least this long was probably broken by the editor, not by its author.
_WRAPPED = 60
_ENTRY = re.compile(r"[•·]|[^:]{1,40}: ")
_TAB_STOP = re.compile(r"\t[\t ]*|[.…_]{4,}")


def html_blocks(html: str, *, has_tabs: bool = False) -> list[Block]:
    """With `has_tabs`, tabs are not white space: they set the columns of a table."""
    parser = HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(html.encode(), parser)
    reader = _Reader(has_tabs)
    try:
        if root is not None:
            reader.read(root)
    except RecursionError:
        raise DocumentError("nests its HTML too deeply; close the open tags") from None
    return reader.finish()


@dataclass(slots=True)
class _Reader:
    """Collects blocks, and the text of the paragraph that is still open."""

    has_tabs: bool
    line: int = 0
    blocks: list[Block] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    is_bold: bool = True

    def finish(self) -> list[Block]:
        """Close the open paragraph, and return all blocks."""
        texts = "".join(self.pieces).split("\n")
        lines = [
            Line(text.strip(), Location(self.line and self.line + n))
            for n, text in enumerate(texts)
            if text.strip()
        ]
        for is_table, group in groupby(lines, lambda line: _is_row(line.text)):
            if is_table:
                self._add_rows(list(group))
            else:
                self.blocks.append(Paragraph(_with_wraps(list(group)), self.is_bold))
        self.pieces, self.is_bold = [], True
        return self.blocks

    def read(self, element: HtmlElement, *, bold: bool = False, verbatim: bool = False) -> None:
        tag = str(element.tag)
        if _is_hidden(element):
            return
        if tag in _BLOCKS:
            self.finish()
            self.line = int(element.get(LINE_ATTRIBUTE, self.line))
        if tag in _HEADINGS:
            self.blocks.append(Heading(_HEADINGS[tag], self._text(element), Location(self.line)))
        elif tag in _LISTS:
            self._read_list(element)
        elif tag == "table" and not _is_layout(element):
            self._read_table(element)
        elif tag == "br":
            self.pieces.append("\n")
        else:
            self._read_inside(element, bold or tag in _BOLD, verbatim or tag == "pre")
            if tag in _BLOCKS:
                self.finish()

    def _read_inside(self, element: HtmlElement, bold: bool, verbatim: bool) -> None:
        self._add(element.text, bold, verbatim)
        for child in element:
            self.read(child, bold=bold, verbatim=verbatim)
            # Style sheets set neighbours such as a name and its price apart.
            is_apart = child.tag == "span" and child.get("class") and child.getnext() is not None
            self._add(child.tail or " " * bool(is_apart), bold, verbatim)
        url = element.get("href", "")
        if url.startswith("http") and element.text_content().strip() not in ("", url):
            self.pieces.append(f" ({url})")

    def _add(self, text: str | None, bold: bool, verbatim: bool) -> None:
        if text:
            text = text.replace("\N{SOFT HYPHEN}", "").replace("\N{ZERO WIDTH SPACE}", "")
            if not verbatim:
                text = text.replace("\n", " ")
            self.pieces.append(text if self.has_tabs else text.replace("\t", " "))
            self.is_bold &= bold or text.isspace()

    def _add_rows(self, lines: list[Line]) -> None:
        rows = [
            TableRow(tuple(" ".join(cell.split()) for cell in _TAB_STOP.split(text)), location)
            for text, location, _ in lines
        ]
        match self.blocks[-2:]:
            case [*_, _TabbedTable(above)]:
                above.extend(rows)
            case [_TabbedTable(above), Paragraph([name], is_bold=True)] if (
                len(above[-1].cells) == len(rows[0].cells) and not self.is_bold
            ):
                above.extend([section_row(name.text, name.location), *rows])
                self.blocks.pop()
            case _:
                self.blocks.append(_TabbedTable(rows))

    def _inside(self, element: HtmlElement) -> list[Block]:
        inner = _Reader(False, int(element.get(LINE_ATTRIBUTE, self.line)))
        inner._read_inside(element, False, False)
        return inner.finish()

    def _text(self, element: HtmlElement) -> str:
        return " ".join(line.text for line in _lines(self._inside(element)))

    def _read_list(self, element: HtmlElement) -> None:
        items = [item for item in element.iterchildren("*") if not _is_hidden(item)]
        if element.xpath(".//table|.//h2|.//h3|.//h4") or (
            self.has_tabs and any(_is_row(item.text_content().strip()) for item in items)
        ):
            self._read_inside(element, False, False)
            return
        lines, start = [], _number(element, "start")
        for number, item in enumerate(items, start):
            mark = f"{number}. " if element.tag == "ol" else "- "
            for n, line in enumerate(_lines(self._inside(item))):
                lines.append(line if n else line._replace(text=mark + line.text))
        if lines:
            self.blocks.append(Paragraph(lines, is_list=True))

    def _read_table(self, table: HtmlElement) -> None:
        for caption in table.iterchildren("caption"):
            self.read(caption)
        cells, rows, taken_until = [], {}, dict[int, int]()
        for n, row in enumerate(table.xpath(_ROWS)):
            self.line = int(row.get(LINE_ATTRIBUTE, self.line))
            if not _is_hidden(row) and not _is_hidden(row.getparent()):
                rows[n] = Location(self.line)
            own, column = [], 0
            for cell in row.iterchildren("td", "th"):
                while taken_until.get(column, 0) > n:
                    column += 1
                height, width = _number(cell, "rowspan"), _number(cell, "colspan")
                text = "" if _is_hidden(cell) else self._text(cell)
                own.append(Cell(text, n, column, height, width))
                taken_until |= dict.fromkeys(range(column, column + width), n + height)
                column += width
            if own and not any(cell.text for cell in own[1:]) and self._is_bold(row):
                # The colon marks a section's name.
                own[0] = own[0]._replace(text=own[0].text.removesuffix(":") + ":" * bool(n))
            cells += own
        marked = [row.find("td") is None for row in table.xpath(_ROWS)[:2]]
        has_header = marked == [True, False] and not table.xpath(f"({_ROWS})[1]/*[@colspan>1]")
        self.blocks.append(Table(table_of(cells, rows).rows, has_header and 0 in rows))

    def _is_bold(self, row: HtmlElement) -> bool:
        blocks = self._inside(row)
        return bool(blocks) and all(isinstance(b, Paragraph) and b.is_bold for b in blocks)


@dataclass(frozen=True, slots=True)
class _TabbedTable(Table):
    """Lines with tab stops or dot leaders. The next such line is its next row."""

    rows: list[TableRow]


def _is_row(text: str) -> bool:
    """Whether a tab stop sets the line's parts apart, and not just a paragraph from its number."""
    first, *others = _TAB_STOP.split(text)
    is_name = sum(map(str.isalpha, first)) > 1 or len(others) > 1
    return bool(others) and is_name and all(others) and max(map(len, others)) < 2 * _WRAPPED


def _with_wraps(lines: list[Line]) -> list[Line]:
    marked, is_full = [], False
    for line in lines:
        text = " ".join(line.text.split())
        marked.append(Line(text, line.location, is_full and not _ENTRY.match(text)))
        is_full = len(text) >= _WRAPPED and not text.endswith("?")
    return marked


def _lines(blocks: list[Block]) -> Iterator[Line]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield from block.lines
        elif isinstance(block, Heading):
            yield Line(block.text, block.location)
        else:
            yield from (Line(" ".join(row.cells), row.location) for row in block.rows)


def _is_hidden(element: HtmlElement) -> bool:
    is_hidden = "hidden" in element.attrib or _HIDING_STYLE.search(element.get("style", ""))
    return element.tag in _UNREAD or bool(is_hidden)


def _is_layout(table: HtmlElement) -> bool:
    """Whether the table only arranges the page: it has one column, or holds tables or headings."""
    return not table.xpath("(tr|*/tr)/*[2]") or bool(table.xpath(".//table|.//h1|.//h2"))


def _number(element: HtmlElement, attribute: str) -> int:
    value = element.get(attribute, "").strip()[:9]
    return min(int(value), _WIDEST_SPAN) or 1 if value.isdecimal() else 1
