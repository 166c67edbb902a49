"""Saved answers: an admin's answer to one question, as a Markdown file in the knowledge folder.

One was written for one person's question, so it is no part of any search. It is given only to
someone who asks the same.
"""

import os
import re
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile

from skills.knowledge.types import Passage
from skills.language.vocabulary import (
    is_content,
    leading_phrase,
    shortest_stem,
    without_fillers,
    word_list,
)
from skills.language.words import words_of

SAVED_FOLDER = "answers"

_SOURCE = re.compile(rf"(?:.*/)?{SAVED_FOLDER}/([0-9]+)(?:-[0-9]+)?\.md")
_MARKUP = re.compile(r"([\\`*_\[\]<>#|&])")
_BLOCK_START = re.compile(r"^([-+~=]|\d+(?=[.)] ))")


def save_answer(folder: Path, number: int, question: str, answer: str) -> Path:
    """Write the file atomically and return its path.

    It never replaces a file with other content. Saving the same answer twice makes one file.
    """
    content = _heading(question) + f"\n{_escaped(answer)}\n".encode()
    folder.mkdir(parents=True, exist_ok=True)
    names = (f"{number}.md" if n == 1 else f"{number}-{n}.md" for n in count(1))
    path = next(
        p for name in names if not (p := folder / name).exists() or p.read_bytes() == content
    )
    with NamedTemporaryFile(dir=folder, prefix=".", delete=False) as draft:
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).chmod(0o644)
    return Path(draft.name).replace(path)


def saved_number(source: str) -> int | None:
    """Return the hand-off's number if the file is named like a saved answer."""
    return int(found[1]) if (found := _SOURCE.fullmatch(source)) else None


def is_saved(passage: Passage) -> bool:
    return saved_number(passage.source) is not None


def saved_files(folder: Path, number: int, question: str) -> list[Path]:
    """Return the files in this `SAVED_FOLDER` that were saved under this number and question."""
    return [
        path
        for path in folder.glob(f"{number}*.md")
        if saved_number(path.as_posix()) == number
        and path.read_bytes().replace(b"\r\n", b"\n").startswith(_heading(question))
    ]


def question_key(question: str) -> tuple[str, ...]:
    """Return what is equal for the same question.

    It ignores a greeting, fillers, articles, endings, case and punctuation, but not word order.
    """
    words = without_fillers(words_of(question))
    return tuple(
        shortest_stem(word.folded)
        for word in words[leading_phrase(words, "greeting") :]
        if is_content(word) or word.folded not in word_list("search_articles")
    )


def _heading(question: str) -> bytes:
    return f"# {_escaped(question)}\n".encode()


def _escaped(text: str) -> str:
    """Return the text as one paragraph, with its Markdown syntax escaped."""
    escaped = _MARKUP.sub(r"\\\1", " ".join(text.split()))
    return _BLOCK_START.sub(lambda m: m[1] + "\\" if m[1][0].isdigit() else "\\" + m[1], escaped)
