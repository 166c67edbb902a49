"""The words that `<name>` can stand for: those of a chat's notes, and the operator's list."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from skills.core.storage import Reader
from skills.core.tables import TableError, read_rows
from skills.core.text import Word, fold, words_of
from skills.core.vocabulary import is_content
from skills.notes.store import Notes


@dataclass(frozen=True, slots=True)
class KnownNames:
    database: Reader
    listed: frozenset[str] = frozenset()

    async def among(self, words: Iterable[Word], chat: str) -> set[str]:
        """The folded words that are names in this chat."""
        folded = {word.folded for word in words if is_content(word) and not word.is_number}
        if not folded:
            return set()
        return (folded & self.listed) | await Notes(self.database, chat).words_among(folded)


def read_names(path: Path, columns: Sequence[str]) -> frozenset[str]:
    """The words of a list or CSV file; of the named columns only, if any are named."""
    rows = [row.cells for row in read_rows(path)]
    if columns:
        wanted = [fold(column.strip()) for column in columns]
        headers = ([fold(cell.strip()) for cell in row] for row in rows)
        # Exports often have a title above the header.
        found = next(((n, h) for n, h in enumerate(headers) if set(wanted) <= set(h)), None)
        if found is None:
            raise TableError(f"{path}: no row is a header with the columns {', '.join(columns)}")
        position, header = found
        rows = [
            tuple(cell for name, cell in zip(header, row, strict=False) if name in wanted)
            for row in rows[position + 1 :]
        ]
    return frozenset(word.folded for row in rows for cell in row for word in words_of(cell))
