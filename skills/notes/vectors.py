"""The encoder's vectors of each note: one for its text, and one for each of its first words."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from skills.core.encoder import Encoder
from skills.core.storage import Store, Writer
from skills.language.vocabulary import is_content
from skills.language.words import words_of
from skills.notes.store import Notes

_MOST_WORDS = 8
_ENCODED_AT_ONCE = 20


@dataclass(frozen=True, slots=True)
class Encoded:
    """A note's vectors, as they are stored."""

    encoder: str
    text: bytes
    words: bytes


async def encode(encoder: Encoder | None, text: str) -> Encoded | None:
    return await asyncio.to_thread(_encode, encoder, text) if encoder else None


async def save(writer: Writer, note_id: int, encoded: Encoded | None) -> None:
    """Store a note's vectors, unless the note has been deleted in the meantime."""
    if encoded is None:
        return
    await writer.execute(
        "INSERT OR REPLACE INTO note_vectors SELECT id, ?, ? FROM notes WHERE id = ?",
        *(encoded.encoder, encoded.text, note_id),
    )
    await writer.execute(
        "INSERT OR REPLACE INTO note_word_vectors SELECT id, ? FROM notes WHERE id = ?",
        *(encoded.words, note_id),
    )


async def fill_in(database: Store, encoder: Encoder) -> None:
    """Encode the notes that have no vectors from this encoder."""
    last = 0
    while rows := await database.rows(
        "SELECT id, text FROM notes LEFT JOIN note_vectors ON note = id"
        " WHERE id > ? AND encoder IS NOT ? ORDER BY id LIMIT ?",
        *(last, encoder.name, _ENCODED_AT_ONCE),
    ):
        encoded = {note_id: await encode(encoder, text) for note_id, text in rows}
        async with database.transaction() as writer:
            for note_id, vectors in encoded.items():
                await save(writer, note_id, vectors)
        last = rows[-1]["id"]


async def similarities(notes: Notes, encoder: Encoder, text: str) -> dict[int, float]:
    """Return the cosine of the text with each note, by the note's id."""
    rows = await notes.select("id, vector", "encoder = ?", encoder.name, join="note_vectors")
    if not rows:
        return {}
    cosines = await asyncio.to_thread(_cosines, encoder, text, [row["vector"] for row in rows])
    return dict(zip((row["id"] for row in rows), cosines.tolist(), strict=True))


async def word_similarities(
    notes: Notes, encoder: Encoder, word: str, ids: Sequence[int]
) -> dict[int, float]:
    """Return the cosine of the word with the nearest word of each of these notes."""
    rows = await notes.select(
        "id, vectors", f"id IN ({', '.join('?' * len(ids))})", *ids, join="note_word_vectors"
    )
    vector = (await asyncio.to_thread(encoder.encode, word)).astype(np.float32)
    return {i: float((_matrix(words, len(vector)) @ vector).max(initial=0)) for i, words in rows}


def _encode(encoder: Encoder, text: str) -> Encoded:
    words = dict.fromkeys(w.text for w in words_of(text) if is_content(w) and w.text.isalpha())
    vectors = [encoder.encode(one).tobytes() for one in (text, *list(words)[:_MOST_WORDS])]
    return Encoded(encoder.name, vectors[0], b"".join(vectors[1:]))


def _cosines(encoder: Encoder, text: str, vectors: Sequence[bytes]) -> NDArray[np.float32]:
    vector = encoder.encode(text).astype(np.float32)
    return _matrix(b"".join(vectors), len(vector)) @ vector


def _matrix(data: bytes, width: int) -> NDArray[np.float32]:
    return np.frombuffer(data, np.float16).reshape(-1, width).astype(np.float32)
