"""Note storage, and the known names that come from notes and the operator's name list.

Notes have two indexes: one of trigrams, for parts of words, and one of whole words.
"""

import json
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from skills.core.storage import OWN, Reader, Table, Writer
from skills.documents.csv import read_rows
from skills.documents.text import DocumentError
from skills.language.vocabulary import is_content
from skills.language.words import Word, fold, without_piled_marks, words_of

TABLES = (
    Table(
        "note_trigrams",
        moves_with_chat=False,
        personal=None,
        erasure=(
            f"DELETE FROM note_trigrams WHERE rowid IN (SELECT id FROM notes WHERE {OWN})",
            # FTS5 only marks what is deleted, until its index is merged.
            "INSERT INTO note_trigrams (note_trigrams) VALUES ('rebuild')",
        ),
    ),
    Table("notes", moves_with_chat=True, personal=OWN),
    # Its rows go with their note.
    Table("note_words", moves_with_chat=True, personal=None),
)
_COLUMNS = "id, sender, request, text, created_at"
_TRIGRAM = 3
# The time that FTS5 takes for a phrase grows with the square of its length.
_LONGEST_TERM = 100


@dataclass(frozen=True, slots=True)
class Note:
    """A saved note."""

    id: int | None
    sender: str
    request: str
    text: str
    created_at: float


async def save(writer: Writer, chat: str, note: Note) -> int:
    """Store and index a note, and return its id.

    A note that already has an id keeps it, and so keeps its place in the order.
    """
    note_id = await writer.insert(
        f"INSERT INTO notes (chat, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)",
        *(chat, note.id, note.sender, note.request, note.text, note.created_at),
    )
    # Both spellings, so that "mueller" and "muller" find "Müller".
    spellings = dict.fromkeys((_bare(fold(note.text)), fold(_bare(without_piled_marks(note.text)))))
    await writer.execute(
        "INSERT INTO note_trigrams (rowid, text) VALUES (?, ?)", note_id, "\n".join(spellings)
    )
    await writer.execute_many(
        "INSERT INTO note_words (chat, word, note) VALUES (?, ?, ?)",
        [(chat, word, note_id) for word in {word.folded for word in words_of(note.text)}],
    )
    return note_id


async def delete(writer: Writer, notes: Sequence[Note]) -> None:
    ids = [(note.id,) for note in notes]
    await writer.execute_many("DELETE FROM note_trigrams WHERE rowid = ?", ids)
    await writer.execute_many("DELETE FROM notes WHERE id = ?", ids)


@dataclass(frozen=True, slots=True)
class Notes:
    """Queries on one chat's notes, which return the newest first."""

    database: Reader
    chat: str
    hidden_request: str = ""
    """A request that was saved as a note by mistake must not find itself once corrected."""

    async def all(self) -> list[Note]:
        return await self._select("TRUE")

    async def with_ids(self, ids: Collection[int]) -> list[Note]:
        return await self._select("id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    async def with_symbols(self, text: str) -> list[Note]:
        return await self._select("instr(text, ?) > 0", text)

    async def with_term(self, folded: str) -> list[Note]:
        """Return the notes that contain the term, also inside a longer word.

        A number or a very short term must match a whole word.
        """
        if len(_bare(folded)) < _TRIGRAM or folded[0].isdigit():
            return await self._select(
                "id IN (SELECT note FROM note_words WHERE chat = ? AND word = ?)", self.chat, folded
            )
        # In double quotes, FTS5 reads no operators.
        phrase = '"' + _bare(folded)[:_LONGEST_TERM].replace('"', '""') + '"'
        return await self._select(
            "id IN (SELECT rowid FROM note_trigrams WHERE note_trigrams MATCH ?)", phrase
        )

    async def words_among(self, folded: Collection[str]) -> set[str]:
        rows = await self.database.rows(
            "SELECT value FROM json_each(?) WHERE EXISTS ("
            " SELECT 1 FROM note_words JOIN notes ON notes.id = note"
            " WHERE note_words.chat = ? AND word = value AND request <> ?)",
            *(json.dumps(list(folded)), self.chat, self.hidden_request),
        )
        return {row[0] for row in rows}

    async def _select(self, condition: str, *parameters: object) -> list[Note]:
        rows = await self.database.rows(
            f"SELECT {_COLUMNS} FROM notes WHERE chat = ? AND request <> ? AND {condition}"
            " ORDER BY id DESC",
            *(self.chat, self.hidden_request, *parameters),
        )
        return [Note(*row) for row in rows]


def _bare(text: str) -> str:
    """Return the text without accents on Latin letters. Other scripts need their marks."""
    letters = (c for c in unicodedata.normalize("NFD", text) if not "\u0300" <= c <= "\u036f")
    return unicodedata.normalize("NFC", "".join(letters))


@dataclass(frozen=True, slots=True)
class KnownNames:
    """The words that count as names: those in a chat's notes or in the operator's name list."""

    database: Reader
    listed: frozenset[str] = frozenset()

    async def among(self, words: Iterable[Word], chat: str) -> set[str]:
        """Return the folded words that are names in this chat."""
        folded = {word.folded for word in words if is_content(word) and not word.is_number}
        if not folded:
            return set()
        return (folded & self.listed) | await Notes(self.database, chat).words_among(folded)


def read_names(path: Path, columns: Sequence[str]) -> frozenset[str]:
    """Return the folded words of a list or CSV file, only from `columns` if any are given."""
    rows = [row.cells for row in read_rows(path)]
    if columns:
        wanted = [fold(column.strip()) for column in columns]
        headers = ([fold(cell.strip()) for cell in row] for row in rows)
        # Exports often have a title above the header.
        found = next(((n, h) for n, h in enumerate(headers) if set(wanted) <= set(h)), None)
        if found is None:
            raise DocumentError(f"{path}: no row is a header with the columns {', '.join(columns)}")
        position, header = found
        rows = [
            tuple(cell for name, cell in zip(header, row, strict=False) if name in wanted)
            for row in rows[position + 1 :]
        ]
    return frozenset(word.folded for row in rows for cell in row for word in words_of(cell))
