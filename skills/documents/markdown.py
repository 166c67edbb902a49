"""Reads Markdown or plain text, with the HTML in it."""

import re
from html import escape

from lxml.html.defs import tags
from markdown_it import MarkdownIt
from markdown_it.token import Token

from skills.documents.blocks import Block
from skills.documents.html import LINE_ATTRIBUTE, html_blocks

_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n(?:[ -].*\n)*)+---\n")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG_START = re.compile(r"<(/?)([a-z][\w-]*)", re.IGNORECASE)
_TAGS = tags | {"details", "summary", "main", "template", "svg", "path"}
# Without its end tag, one of these would hide the rest of the file.
_SWALLOWING = {"title", "textarea", "select", "script", "style", "iframe"}


def markdown_blocks(text: str) -> list[Block]:
    for hidden in (_FRONT_MATTER, _COMMENT):
        text = hidden.sub(lambda found: "\n" * found[0].count("\n"), text)
    options = {"breaks": True}
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    closed = {name.lower() for slash, name in _TAG_START.findall(text) if slash}
    known = _TAGS - (_SWALLOWING - closed)
    tokens = parser.parse(text)
    for token in tokens:
        _mark(token, token.map[0] + 1 if token.map else 0, known)
    return html_blocks(parser.renderer.render(tokens, parser.options, {}))


def _mark(token: Token, line: int, known: frozenset[str]) -> None:
    """Note the line on each element. A placeholder such as `<Name>` stays text."""

    def marked(text: str, line: int) -> str:
        def tag(found: re.Match[str]) -> str:
            if found[2].lower() not in known:
                return escape(found[0])
            return found[0] if found[1] else f'{found[0]} {LINE_ATTRIBUTE}="{line}"'

        return _TAG_START.sub(tag, text)

    if token.type in ("fence", "code_block"):
        token.type, token.attrs = "code_block", {LINE_ATTRIBUTE: line}
    elif token.type in ("html_block", "html_inline"):
        lines = enumerate(token.content.split("\n"), line)
        token.content = "\n".join(marked(text, number) for number, text in lines)
    elif token.nesting == 1 and token.block and line:
        token.attrs[LINE_ATTRIBUTE] = line
    for child in token.children or ():
        _mark(child, line, known)
        line += child.type in ("softbreak", "hardbreak")
