"""The Markdown files' links, and the paths that they name, lead somewhere."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
FOLDERS = (
    "benchmarks",
    "bot",
    "deploy",
    "docs",
    "examples",
    "gemerkt",
    "learning",
    "skills",
    "tests",
)
PAGES = sorted(
    {
        *ROOT.glob("*.md"),
        *ROOT.glob("docs/*.md"),
        *(page for folder in FOLDERS for page in (ROOT / folder).rglob("README.md")),
    }
)
SOURCE_PATH = re.compile(rf"(?<![\w./~-])(?:{'|'.join(FOLDERS)}|\.ci)/[\w./*-]*")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def spans(page):
    return [span for block in blocks(page) for span in block.children or ()]


def links(page):
    targets = (span.attrs.get("href") or span.attrs.get("src") for span in spans(page))
    return [url for url in map(urlsplit, filter(None, targets)) if not url.scheme]


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = blocks(page)
    titles = (tokens[at + 1].content for at, one in enumerate(tokens) if one.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def resolves(page, url):
    target = page.parent / unquote(url.path) if url.path else page
    return target.exists() and (not url.fragment or unquote(url.fragment) in anchors(target))


@each_page
def test_every_relative_link_and_anchor_resolves(page):
    assert [url.geturl() for url in links(page) if not resolves(page, url)] == []


@each_page
def test_every_source_path_in_backticks_exists(page):
    code = " ".join(span.content for span in spans(page) if span.type == "code_inline")
    assert [path for path in SOURCE_PATH.findall(code) if not any(ROOT.glob(path))] == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / url.path for url in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) - linked == set()
