"""`Scope`, the index restricted to one subfolder, and the `Encoder` protocol with its helpers."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from skills.core.encoder import Encoder
from skills.documents.blocks import Location
from skills.knowledge.save_answer import question_key, saved_number
from skills.knowledge.search.expand import StemIndex, StemMatches
from skills.knowledge.search.ngrams import NgramIndex
from skills.knowledge.types import Passage

Vectors = NDArray[np.float16]
SKETCH_BYTES = 48
Floats = NDArray[np.float64]
Positions = NDArray[np.intp]
_SHORTEST_PART = 4
_KEYS_PER_QUERY = 200


def encode_all(encoder: Encoder, texts: Mapping[bytes, list[str]]) -> dict[bytes, Vectors]:
    return {digest: np.array(list(map(encoder.encode, own))) for digest, own in texts.items()}


def sketch_of(vector: Vectors) -> bytes:
    """Return the vector's signs as bits.

    They are enough to shortlist the nearest passages, and small enough to keep all in memory.
    """
    return np.packbits(vector > 0).tobytes()[:SKETCH_BYTES].ljust(SKETCH_BYTES, b"\0")


class Scope:
    """The passages of one subfolder. Even a word's rarity is counted only among these.

    A passage is identified by its position, in the order of files and lines. Saved answers have
    none, so that no search can find them by their words.
    """

    def __init__(
        self, db: sqlite3.Connection, stem_index: StemIndex, within: str, encoder: str
    ) -> None:
        self._db, self.stem_index = db, stem_index
        prefix = f"{within}/" if within else ""
        rows = db.execute(
            "SELECT id, source, name_length, digest, sketch FROM passages"
            " LEFT JOIN (SELECT digest, sketch FROM vectors WHERE encoder = ?) USING (digest)"
            " WHERE substr(source, 1, ?) = ? ORDER BY source, id",
            (encoder, len(prefix), prefix),
        ).fetchall()
        self._saved_ids = [row[0] for row in rows if saved_number(row[1]) is not None]
        rows = [row for row in rows if saved_number(row[1]) is None]
        self.size = len(rows)
        self._ids = np.array([row[0] for row in rows], np.intp)
        self._by_id = np.argsort(self._ids)
        self._sorted_ids = self._ids[self._by_id]
        numbers: dict[str, int] = {}
        self.files = np.array([numbers.setdefault(row[1], len(numbers)) for row in rows], np.intp)
        self.name_lengths = np.array([row[2] for row in rows], np.intp)
        self.is_row = self.name_lengths > 0
        self._sketches = np.zeros((self.size, SKETCH_BYTES // 8), np.uint64)
        self._has_sketch = np.zeros(self.size, bool)
        self._unsketched: defaultdict[bytes, list[int]] = defaultdict(list)
        for position, (*_, digest, sketch) in enumerate(rows):
            if sketch:
                self._set_sketch(position, sketch)
            else:
                self._unsketched[digest].append(position)

    @staticmethod
    def cells(stored: str) -> tuple[tuple[str, str], ...]:
        return tuple((header, value) for header, value in json.loads(stored))

    @cached_property
    def saved_answers(self) -> dict[tuple[str, ...], Passage]:
        """The newest saved answer for each `question_key`, with all its paragraphs."""
        passages = map(self._passage_with, self._saved_ids)
        by_age = sorted(passages, key=lambda one: (saved_number(one.source), len(one.source)))
        answers = {}
        for (_, title), group in groupby(by_age, lambda one: (one.source, one.title)):
            parts = list(group)
            text = "\n".join(part.text for part in parts)
            answers[question_key(title)] = replace(parts[0], text=text, cells=())
        return {key: answer for key, answer in answers.items() if key}

    @cached_property
    def ngram_index(self) -> NgramIndex:
        keys = dict(self._db.execute("SELECT rowid, whole FROM keys"))
        # Aspects are keys too, and start with an underscore.
        return NgramIndex(
            [key for key in keys[number].split() if key[0] != "_"] for number in self._ids.tolist()
        )

    def passage(self, position: int) -> Passage:
        return self._passage_with(int(self._ids[position]))

    def _passage_with(self, row_id: int) -> Passage:
        source, line, text, title, cells, stored = self._db.execute(
            "SELECT source, line, text, title, cells, location FROM passages WHERE id = ?",
            (row_id,),
        ).fetchone()
        location = Location(*parts) if (parts := json.loads(stored)) else None
        return Passage(
            source=source,
            line=line,
            text=text,
            title=title,
            cells=self.cells(cells),
            location=location,
        )

    def strengths(self, matches: StemMatches, column: str = "whole") -> Floats:
        """Return for each passage an estimate of how well it matches the stem, from 0 to 1."""
        tiers: defaultdict[float, list[str]] = defaultdict(list)
        for key, strength in matches.wholes.items():
            tiers[strength].append(key)
        whole = np.zeros(self.size)
        for strength in sorted(tiers):
            whole[self._positions_with(tiers[strength], column)] = strength
        parts = np.zeros((2, self.size))
        for side, keys in zip(parts, (matches.starts, matches.ends), strict=True):
            for key in sorted(keys, key=len):
                if len(key) >= _SHORTEST_PART:
                    side[self._positions_with([key], column)] = matches.within({key})
        return np.asarray(np.maximum(whole, parts.sum(axis=0).clip(max=0.9)))

    def nearest(self, vector: Vectors, among: NDArray[np.bool_], count: int) -> Positions:
        positions = np.flatnonzero(among & self._has_sketch)
        sketch = np.frombuffer(sketch_of(vector), np.uint64)
        distances = np.bitwise_count(self._sketches[positions] ^ sketch).sum(axis=1)
        return positions[np.argsort(distances, kind="stable")[:count]]

    def cosines(self, position: int, vector: Vectors | None) -> Floats | None:
        """Return the cosine with each text of `meanings_of`, or None if a vector is missing."""
        if vector is None or not self._has_sketch[position]:
            return None
        (stored,) = self._db.execute(
            "SELECT vectors FROM passages JOIN vectors USING (digest) WHERE id = ?",
            (int(self._ids[position]),),
        ).fetchone()
        vectors = np.frombuffer(stored, np.float16).reshape(-1, len(vector))
        return np.asarray(vectors.astype(np.float64) @ vector.astype(np.float64))

    def note_sketch(self, digest: bytes, sketch: bytes) -> None:
        for position in self._unsketched.pop(digest, ()):
            self._set_sketch(position, sketch)

    def _set_sketch(self, position: int, sketch: bytes) -> None:
        self._sketches[position] = np.frombuffer(sketch, np.uint64)
        self._has_sketch[position] = True

    def _positions_with(self, keys: Iterable[str], column: str) -> Positions:
        # Quotes keep FTS5 from reading a key as syntax. A key is made of a word, so it has none.
        quoted = [f'"{key}"' for key in keys]
        found: list[int] = []
        for start in range(0, len(quoted), _KEYS_PER_QUERY):
            (listed,) = self._db.execute(
                "SELECT json_group_array(rowid) FROM keys WHERE keys MATCH ?",
                (f"{column}: ({' OR '.join(quoted[start : start + _KEYS_PER_QUERY])})",),
            ).fetchone()
            found += json.loads(listed)
        ids = np.array(found, np.intp)
        places = np.searchsorted(self._sorted_ids, ids).clip(max=self.size - 1)
        return np.asarray(self._by_id[places[self._sorted_ids[places] == ids]])
