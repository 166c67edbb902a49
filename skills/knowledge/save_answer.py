"""An admin's answer as a new file in the folder."""

import os
import re
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile

SAVED_FOLDER = "answers"

_MARKUP = re.compile(r"([\\`*_\[\]<>#|&])")
_BLOCK_START = re.compile(r"^([-+~=]|\d+(?=[.)] ))")


def save_answer(folder: Path, number: int, question: str, answer: str) -> Path:
    """Never in place of another file, and never half written. Saving it twice makes one file."""
    content = f"# {_as_text(question)}\n\n{_as_text(answer)}\n".encode()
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


def _as_text(text: str) -> str:
    """One paragraph that Markdown reads as typed."""
    escaped = _MARKUP.sub(r"\\\1", " ".join(text.split()))
    return _BLOCK_START.sub(lambda m: m[1] + "\\" if m[1][0].isdigit() else "\\" + m[1], escaped)
