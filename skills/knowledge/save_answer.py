"""Saves an admin's answer as a new Markdown file in the knowledge folder."""

import os
import re
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile

SAVED_FOLDER = "answers"

_MARKUP = re.compile(r"([\\`*_\[\]<>#|&])")
_BLOCK_START = re.compile(r"^([-+~=]|\d+(?=[.)] ))")


def save_answer(folder: Path, number: int, question: str, answer: str) -> Path:
    """Write the file atomically and return its path.

    It never replaces a file with other content. Saving the same answer twice makes one file.
    """
    content = f"# {_escaped(question)}\n\n{_escaped(answer)}\n".encode()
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


def _escaped(text: str) -> str:
    """Return the text as one paragraph, with its Markdown syntax escaped."""
    escaped = _MARKUP.sub(r"\\\1", " ".join(text.split()))
    return _BLOCK_START.sub(lambda m: m[1] + "\\" if m[1][0].isdigit() else "\\" + m[1], escaped)
