"""Reads a PDF's headings, paragraphs and tables from where its words stand on the page."""

import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import pdfplumber
from pdfplumber.page import Page
from pdfplumber.utils.clustering import cluster_objects
from pdfplumber.utils.text import extract_words

from skills.documents.blocks import Block, Cell, Heading, Line, Location, Paragraph, table_of
from skills.documents.pdf_tables import (
    PRICE,
    Chunk,
    Grid,
    PrintedLine,
    by_columns,
    joined_lines,
    unruled_table,
    with_names_joined,
)
from skills.documents.text import DocumentError
from skills.language.locale import Locale

MAX_PAGES = 200

_MARGIN = 0.12
"""The share of a page's height, at its top and bottom, in which headers and footers stand."""
_HEADING_SIZE = 1.12
_DEEPEST_HEADING = 6
_BOLD = re.compile("bold|black|heavy|demi", re.IGNORECASE)
_LEADER = re.compile(r"(?:[._…·] ?){4,}")
_MARK = re.compile(r"[•·▪●◦■\-–*\ue000-\uf8ff]|§? ?\(?(?:\d\d?(?:\.\d\d?)*|[a-z])[.)]|§ ?\d+")
_BULLET = re.compile(r"^[•·▪●◦■\ue000-\uf8ff] ?")
_ENTRY = re.compile(rf"(?:{_MARK.pattern}) |[^:]{{1,25}}: ")
_CURRENCY = re.compile(r"[€$£]|[A-Z]{3}")

_Item = PrintedLine | Grid


def pdf_blocks(data: bytes, language: Locale) -> Iterator[Block]:
    with pdfplumber.open(io.BytesIO(data)) as pdf:
        if len(pdf.pages) > MAX_PAGES:
            raise DocumentError(f"has more than {MAX_PAGES} pages; split it up")
        pages = [_items(page) for page in pdf.pages]
    items = [
        item
        for page in _without_margins(pages)
        for item in with_names_joined(list(by_columns(page)))
    ]
    sizes = Counter[float]()
    for item in items:
        sizes[item.size] += len(item.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    larger = sorted((size for size in sizes if size >= body * _HEADING_SIZE), reverse=True)
    levels = {size: min(level, _DEEPEST_HEADING) for level, size in enumerate(larger, 1)}
    for part in _with_tables_joined(list(_parts(items, levels))):
        yield part.table if isinstance(part, Grid) else part


def _items(page: Page) -> list[_Item]:
    """The page's ruled tables and the lines outside them, from top to bottom."""
    # Some programs make bold type by printing a letter twice. `dedupe_chars` is far slower.
    letters = {(c["text"], round(c["x0"]), round(c["top"])): c for c in page.chars if c["upright"]}
    words = extract_words(list(letters.values()), return_chars=True, x_tolerance_ratio=0.15)
    words = [word for word in words if _is_within(word, page.bbox)]
    items: list[_Item] = []
    for table in page.find_tables():
        if grid := _ruled_table(table, words, page):
            items.append(grid)
            words = [word for word in words if not _is_within(word, table.bbox)]
    items += _lines(words, page)
    page.close()
    return sorted(items, key=lambda item: item.top)


def _is_within(word: dict[str, Any], box: Sequence[float]) -> bool:
    x, y = (word["x0"] + word["x1"]) / 2, (word["top"] + word["bottom"]) / 2
    return bool(box[0] <= x < box[2] and box[1] <= y < box[3])


def _ruled_table(table: Any, words: list[dict[str, Any]], page: Page) -> Grid | None:
    """None if the rules are only a frame or shading, and do not part every row and column."""
    words = [word for word in words if _is_within(word, table.bbox)]
    xs, ys = (sorted({box[n] for box in table.cells} | {table.bbox[n + 2]}) for n in (0, 1))
    inside = {box: _lines([w for w in words if _is_within(w, box)], page) for box in table.cells}
    lines = [line for own in inside.values() for line in own]
    figures = (sum(line.is_figure for line in own) for own in inside.values())
    is_parted = max(figures) <= max(2, len(ys) - 2) and (
        sum(len(line.chunks) > 1 for line in lines) <= len(lines) / 4
    )
    if len(xs) < 3 or len(ys) < 3 or not lines or not is_parted:
        return None
    cells = []
    for (left, top, right, bottom), own in inside.items():
        row, column = ys.index(top), xs.index(left)
        height, width = sum(top <= y < bottom for y in ys), sum(left <= x < right for x in xs)
        cells.append(Cell(joined_lines([line.text for line in own]), row, column, height, width))
    rows = dict.fromkeys(range(len(ys) - 1), Location(page=page.page_number))
    first = min(lines, key=lambda line: line.top)
    return Grid(table_of(cells, rows), list(pairwise(xs)), first)


def _lines(words: list[dict[str, Any]], page: Page) -> list[PrintedLine]:
    lines = []
    for own in cluster_objects(words, lambda word: word["bottom"], 3):
        letters = [letter for word in own for letter in word["chars"]]
        size = Counter(round(letter["size"], 1) for letter in letters).most_common(1)[0][0]
        if chunks := _chunks(sorted(own, key=lambda word: word["x0"]), size):
            top = min(word["top"] for word in own)
            is_in_margin = not _MARGIN < (top - page.bbox[1]) / page.height < 1 - _MARGIN
            lines.append(PrintedLine(chunks, page.page_number, top, size, is_in_margin))
    return lines


def _chunks(words: list[dict[str, Any]], size: float) -> tuple[Chunk, ...]:
    """Join a line's words, up to each wide gap or dot leader."""
    parts = [part for word in words for part in _without_leaders(word)]
    gaps = sorted(b.left - a.right for a, b in pairwise(parts))
    # Justified text has wide spaces, but all of one width.
    is_even = len(gaps) > 3 and gaps[-1] < gaps[0] * 1.3 and gaps[0] < size * 2
    chunks: list[Chunk] = []
    for part in parts:
        if chunks and (
            is_even
            or part.left - chunks[-1].right < size * 0.8
            or (len(chunks) == 1 and _MARK.fullmatch(chunks[0].text))
            or (
                _CURRENCY.fullmatch(part.text)
                and part.left - chunks[-1].right < size * 2
                and chunks[-1].text[-1].isdigit()
            )
        ):
            last = chunks.pop()
            part = Chunk(
                f"{last.text} {part.text}", last.left, part.right, last.is_bold and part.is_bold
            )
        chunks.append(part)
    return tuple(chunks)


def _without_leaders(word: dict[str, Any]) -> Iterator[Chunk]:
    letters = word["chars"]
    text = "".join(letter["text"][:1] or " " for letter in letters)
    for found in re.finditer(r"\S+", _LEADER.sub(lambda dots: " " * len(dots[0]), text)):
        own = letters[found.start() : found.end()]
        spelled = re.sub(r"\(cid:\d+\)", "", "".join(letter["text"] for letter in own))
        spelled = re.sub("[ﬀ-ﬆ]", lambda m: unicodedata.normalize("NFKC", m[0]), spelled)
        if spelled not in ("", "."):
            is_bold = bool(_BOLD.search(str(own[0]["fontname"])))
            yield Chunk(unicodedata.normalize("NFC", spelled), own[0]["x0"], own[-1]["x1"], is_bold)


def _without_margins(pages: list[list[_Item]]) -> Iterator[list[_Item]]:
    """Leave out the lines that stand at the same height in the margin of most pages."""

    def keys(line: PrintedLine) -> list[tuple[str, int]]:
        is_numbered = str(line.page) in re.findall(r"\d+", line.text) and not PRICE.search(
            line.text
        )
        texts = [line.text, re.sub(r"\d+", "", line.text)] if is_numbered else [line.text]
        return [(text, round(line.top / 4)) for text in texts]

    seen = defaultdict[tuple[str, int], set[int]](set)
    for line in (item for page in pages for item in page if isinstance(item, PrintedLine)):
        for key in keys(line) if line.is_in_margin else ():
            seen[key].add(line.page)
    running = {key for key, found in seen.items() if len(found) >= max(2, len(pages) / 2)}
    for page in pages:
        kept: list[_Item] = []
        for item in reversed(page):
            if isinstance(item, PrintedLine) and running.intersection(keys(item)):
                below = kept[-1] if kept else None
                is_table_header = isinstance(below, PrintedLine) and item.heads(below)
                if not is_table_header:
                    continue
            kept.append(item)
        yield kept[::-1]


def _parts(items: list[_Item], levels: dict[float, int]) -> Iterator[Heading | Paragraph | Grid]:
    at = 0
    while at < len(items):
        first, end = items[at], at + 1
        if isinstance(first, Grid):
            yield first
        elif len(first.chunks) > 1:
            grid, end = unruled_table(items, at)
            yield grid
        else:
            lines = [first]
            while end < len(items) and _goes_on(first, lines[-1], following := items[end]):
                assert isinstance(following, PrintedLine)
                lines.append(following)
                end += 1
            text = joined_lines([line.text for line in lines])
            if first.size in levels and len(lines) < 3 and not text.endswith("."):
                yield Heading(levels[first.size], text, Location(page=first.page))
            else:
                yield _paragraph(lines)
        at = end


def _goes_on(first: PrintedLine, last: PrintedLine, item: _Item) -> bool:
    if isinstance(item, Grid) or len(item.chunks) > 1:
        return False
    if item.size != last.size or item.is_bold != last.is_bold:
        return False
    if _BULLET.match(first.text) and _BULLET.match(item.text):
        return True
    if item.page != last.page or item.top < last.top:
        return not last.text.endswith((".", "!", "?", ":"))
    return item.is_right_below(last)


def _paragraph(printed: list[PrintedLine]) -> Paragraph:
    widest = max(line.width for line in printed)
    lines: list[Line] = []
    for above, line in zip([None, *printed], printed, strict=False):
        text = _BULLET.sub("- ", line.text)
        is_wrapped = False
        if above and not (_ENTRY.match(text) and not text[0].isdigit()):
            word = line.width * (len(text.split()[0]) + 2) / len(text)
            is_wrapped = above.width + word > widest * 0.9 and widest > line.size * 14
        if is_wrapped and lines[-1].text.endswith("-"):
            lines[-1] = lines[-1]._replace(text=joined_lines([lines[-1].text, text]))
        else:
            lines.append(Line(text, Location(page=line.page), is_wrapped))
    return Paragraph(lines, printed[0].is_bold)


def _with_tables_joined(
    parts: list[Heading | Paragraph | Grid],
) -> list[Heading | Paragraph | Grid]:
    """Join each table to the one that it continues, after a page break or a section's name."""
    joined: list[Heading | Paragraph | Grid] = []
    for part in parts:
        match part, joined[-2:]:
            case Grid(), [*_, Grid() as above] if above.is_continued_by(part):
                joined[-1] = above.joined(part)
            case Grid(), [Grid() as above, Paragraph([line], is_bold=True)] if (
                above.is_continued_by(part)
            ):
                joined[-2:] = [above.joined(part, line.text)]
            case Grid(), [Grid() as above, Heading()] if (
                above.is_continued_by(part) and above.has_header
            ):
                joined += [above.header_only().joined(part)]
            case _:
                joined.append(part)
    return joined
