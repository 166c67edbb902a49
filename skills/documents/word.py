"""Reads the body of a Word file, with tracked changes accepted and without hidden text."""

import io
from zipfile import ZipFile

import mammoth
from lxml import etree

from skills.documents.blocks import Block
from skills.documents.html import html_blocks
from skills.language.locale import Locale

_STYLES = "p[style-name='Title'] => h1:fresh"
_NAMESPACES = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
_HIDDEN_RUNS = (
    "//w:r[w:rPr/*[self::w:vanish or self::w:dstrike][not(@w:val='0' or @w:val='false')]]"
)


def docx_blocks(data: bytes, language: Locale) -> list[Block]:
    converted = mammoth.convert_to_html(
        _without_hidden_text(data),
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=lambda image: [],
    )
    return html_blocks(converted.value, has_tabs=True)


def _without_hidden_text(data: bytes) -> io.BytesIO:
    copy = io.BytesIO()
    with ZipFile(io.BytesIO(data)) as source, ZipFile(copy, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name.startswith("word/") and name.endswith(".xml"):
                root = etree.fromstring(content)
                for run in root.xpath(_HIDDEN_RUNS, namespaces=_NAMESPACES):
                    run.clear()
                content = etree.tostring(root)
            target.writestr(name, content)
    return copy
