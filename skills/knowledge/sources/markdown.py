"""Turns Markdown or plain text into passages: paragraphs, lists and table rows with headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from skills.knowledge.sources.sheets import row_passage, title_of
from skills.knowledge.types import Passage

_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n(?:[ -].*\n)*)+---\n")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(r"</?(?:a|b|br|div|em|i|img|li|p|span|strong|sub|sup|u|ul)\b[^<>]*>")
_LISTS = ("bullet_list", "ordered_list")
_BELOW_ALL_HEADINGS = 7
_LONGEST_HEADING = 150
_MOST_LINES = 40
# A line at least this long was probably broken by the editor, not by its author.
_WRAPPED = 60
_ENTRY = re.compile(r"[•·]|[^:]{1,40}: ")


def markdown_passages(text: str, source: str) -> list[Passage]:
    for hidden in (_FRONT_MATTER, _COMMENT):
        text = hidden.sub(lambda found: "\n" * found[0].count("\n"), text)
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    page = _Page(source)
    for node in SyntaxTreeNode(parser.parse(_TAG.sub(" ", text))).children:
        page.read(node)
    return page.passages


@dataclass(slots=True)
class _Page:
    """Collects a document's passages, and tracks the headings above the current block."""

    source: str
    passages: list[Passage] = field(default_factory=list)
    headings: dict[int, str] = field(default_factory=dict)

    def read(self, node: SyntaxTreeNode) -> None:
        if node.type == "heading":
            self._set_heading(int(node.tag[1]), _plain_text(node))
        elif node.type == "table":
            self._read_table(node)
        elif node.type == "blockquote":
            for child in node.children:
                self.read(child)
        elif _acts_as_heading(node):
            self._set_heading(_BELOW_ALL_HEADINGS, _plain_text(node))
        else:
            self._read_prose(node)

    def _set_heading(self, level: int, text: str) -> None:
        self.headings = {n: above for n, above in self.headings.items() if n < level}
        self.headings[level] = " ".join(text.split()).removesuffix(":")

    def _read_prose(self, node: SyntaxTreeNode) -> None:
        lines = list(_lines(node))
        title = title_of(self.headings.values())
        for start in range(0, len(lines), _MOST_LINES):
            text = "\n".join(lines[start : start + _MOST_LINES])
            line = _line_number(node) + start
            self.passages.append(Passage(source=self.source, line=line, text=text, title=title))
        if not self.headings.get(_BELOW_ALL_HEADINGS, "").endswith("?"):
            self.headings.pop(_BELOW_ALL_HEADINGS, None)

    def _read_table(self, node: SyntaxTreeNode) -> None:
        header, *rows = (row for part in node.children for row in part.children)
        headers, section = [_plain_text(cell) for cell in header.children], ""
        for row in rows:
            values = [_plain_text(cell) for cell in row.children]
            if len(values) > 1 and not any(values[1:]) and _is_bold(row.children[0]):
                section = values[0]
            elif any(values):
                title = title_of((*self.headings.values(), section))
                self.passages.append(
                    row_passage(
                        headers, values, source=self.source, line=_line_number(row), title=title
                    )
                )
        self.headings.pop(_BELOW_ALL_HEADINGS, None)


def _acts_as_heading(node: SyntaxTreeNode) -> bool:
    """Whether the paragraph is a question, a lead-in or a bold name on a line of its own."""
    following = node.next_sibling
    if node.type != "paragraph" or following is None or following.type == "heading":
        return False
    text = _plain_text(node)
    if len(text) > _LONGEST_HEADING or "\n" in text or ". " in text:
        return False
    if text.endswith("?"):
        return True
    is_name = _is_bold(node) and not text.endswith((".", "!"))
    return (is_name or text.endswith(":")) and not any(map(str.isdigit, text))


def _is_bold(node: SyntaxTreeNode) -> bool:
    parts = [part for part in node.children[0].children if part.type != "text" or part.content]
    return [part.type for part in parts] == ["strong"]


def _lines(node: SyntaxTreeNode) -> Iterator[str]:
    if node.type in _LISTS:
        for item in node.children:
            for n, line in enumerate(line for child in item.children for line in _lines(child)):
                yield line if n else f"{item.info}. {line}" if item.info else f"- {line}"
        return
    lines: list[str] = []
    is_wrapped = False
    for raw in filter(str.strip, _plain_text(node).split("\n")):
        line = " ".join(raw.split())
        if is_wrapped and not _ENTRY.match(line):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
        is_wrapped = len(line) >= _WRAPPED and not line.endswith("?")
    yield from lines


def _plain_text(node: SyntaxTreeNode) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type in ("image", "s"):  # What is struck out no longer holds.
        return ""
    if not node.children:
        return node.content if node.token else ""
    text = (" " if node.type == "tr" else "").join(map(_plain_text, node.children))
    if node.type == "link" and (url := str(node.attrs["href"])).startswith("http") and url != text:
        return f"{text} ({url})"
    return f"{text}\n" if node.type == "tr" else text


def _line_number(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 1
