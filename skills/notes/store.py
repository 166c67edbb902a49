"""Note storage, and the known names that come from notes and the operator's name list.

Notes have two indexes: one of trigrams, for parts of words, and one of whole words.
"""

import json
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Row

from skills.core.storage import OWN, Reader, Table, Writer
from skills.documents.csv import read_rows
from skills.documents.text import DocumentError
from skills.language.vocabulary import is_content
from skills.language.words import Word, fold, without_piled_marks, words_of

_REPEATED = (
    "SELECT id FROM notes WHERE chat = ?2"
    " EXCEPT SELECT min(id) FROM notes WHERE chat = ?2 GROUP BY text"
)
TABLES = (
    Table(
        "note_trigrams",
        moves_with_chat=False,
        personal=None,
        erasure=(
            f"DELETE FROM note_trigrams WHERE rowid IN (SELECT id FROM notes WHERE {OWN})",
            # FTS5 only marks what is deleted, until its index is merged.
            "INSERT INTO note_trigrams (note_trigrams) VALUES ('optimize')",
        ),
    ),
    Table(
        "notes",
        moves_with_chat=True,
        personal=OWN,
        merging=(
            f"DELETE FROM note_trigrams WHERE rowid IN ({_REPEATED})",
            f"DELETE FROM notes WHERE id IN ({_REPEATED})",
        ),
    ),
    # Their rows go with their note.
    Table("note_words", moves_with_chat=True, personal=None),
    Table("note_vectors", moves_with_chat=False, personal=None),
    Table("note_word_vectors", moves_with_chat=False, personal=None),
)
_COLUMNS = "id, sender, request, text, created_at, chat"
_TRIGRAM = 3
# The time that FTS5 takes for a phrase grows with the square of its length.
_LONGEST_TERM = 100
_IN_TRIGRAMS = "SELECT rowid FROM note_trigrams WHERE note_trigrams MATCH ?"
_IN_WORDS = (
    "SELECT note FROM note_words WHERE chat IN chats AND word IN (SELECT value FROM json_each(?))"
)


@dataclass(frozen=True, slots=True)
class Note:
    """A saved note."""

    id: int
    """0 until it is saved."""
    sender: str
    request: str
    text: str
    created_at: float
    chat: str
    group: str | None = field(default=None, compare=False)
    """The title of its group, when it is read from a private chat."""


async def save(writer: Writer, note: Note) -> int:
    """Store and index a note, and return its id.

    A note that already has an id keeps it, and so keeps its place in the order.
    """
    note_id = await writer.insert(
        f"INSERT INTO notes ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)",
        *(note.id or None, note.sender, note.request, note.text, note.created_at, note.chat),
    )
    # Both spellings, so that "mueller" and "muller" find "Müller".
    spellings = dict.fromkeys((bare(fold(note.text)), fold(bare(without_piled_marks(note.text)))))
    await writer.execute(
        "INSERT INTO note_trigrams (rowid, text) VALUES (?, ?)", note_id, "\n".join(spellings)
    )
    await writer.execute_many(
        "INSERT INTO note_words (chat, word, note) VALUES (?, ?, ?)",
        [(note.chat, word, note_id) for word in {word.folded for word in words_of(note.text)}],
    )
    return note_id


async def delete(writer: Writer, notes: Sequence[Note]) -> None:
    ids = [(note.id,) for note in notes]
    await writer.execute_many("DELETE FROM note_trigrams WHERE rowid = ?", ids)
    await writer.execute_many("DELETE FROM notes WHERE id = ?", ids)


@dataclass(frozen=True, slots=True)
class Notes:
    """Queries on notes, which return this chat's first, and of those the newest first."""

    database: Reader
    chat: str
    hidden_request: str = ""
    """A request that was saved as a note by mistake must not find itself once corrected."""
    with_groups: bool = False
    """Includes the notes of all groups, whoever is in them."""

    async def all(self) -> list[Note]:
        return await self._select("TRUE")

    async def with_ids(self, ids: Collection[int]) -> list[Note]:
        return await self._select("id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    async def last_by(self, sender: str, since: float) -> list[Note]:
        condition = "chat = ?1 AND sender = ? AND created_at >= ?"
        return await self._select(condition, sender, since, limit=1)

    async def with_symbols(self, text: str) -> list[Note]:
        return await self._select("instr(text, ?) > 0", text)

    async def with_terms(self, terms: Sequence[Sequence[str]], limit: int = -1) -> list[Note]:
        """Return the notes that contain one of the folded forms of each term, also inside a word.

        A number or a very short form must match a whole word.
        """
        conditions = []
        parameters: list[str] = []
        for forms in terms:
            whole = [form for form in forms if len(bare(form)) < _TRIGRAM or form[0].isdigit()]
            # In double quotes, FTS5 reads no operators.
            phrases = " OR ".join(
                '"' + bare(form)[:_LONGEST_TERM].replace('"', '""') + '"'
                for form in set(forms) - set(whole)
            )
            ways = {_IN_WORDS: json.dumps(whole)} if whole else {}
            ways |= {_IN_TRIGRAMS: phrases} if phrases else {}
            conditions.append(f"id IN ({' UNION '.join(ways)})")
            parameters += ways.values()
        return await self._select(" AND ".join(conditions), *parameters, limit=limit)

    async def words_among(self, folded: Collection[str]) -> set[str]:
        rows = await self.database.rows(
            "SELECT value FROM json_each(?) WHERE EXISTS ("
            " SELECT 1 FROM note_words JOIN notes ON notes.id = note"
            " WHERE note_words.chat = ? AND word = value AND request <> ?)",
            *(json.dumps(list(folded)), self.chat, self.hidden_request),
        )
        return {row[0] for row in rows}

    async def select(
        self, columns: str, condition: str, *parameters: object, join: str = ""
    ) -> list[Row]:
        """Return columns of the notes, and of a table that has a row for each."""
        joined = f"JOIN {join} ON note = id" if join else ""
        return await self.database.rows(
            "WITH chats AS (SELECT ?1 UNION SELECT chat FROM groups WHERE ?2)"
            f" SELECT {columns} FROM notes {joined}"
            f" WHERE chat IN chats AND request <> ?3 AND {condition}",
            *(self.chat, self.with_groups, self.hidden_request, *parameters),
        )

    async def _select(self, condition: str, *parameters: object, limit: int = -1) -> list[Note]:
        ordered = f"{condition} ORDER BY chat <> ?1, id DESC LIMIT ?"
        return [Note(*row) for row in await self.select(_COLUMNS, ordered, *parameters, limit)]


def bare(text: str) -> str:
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
