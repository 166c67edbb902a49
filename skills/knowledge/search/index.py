"""The search index, and the `IndexUpdater` that keeps it in step with the folder's files.

The index is a cache in SQLite: each file's passages, their keys in FTS5, and their vectors. One
thread uses it, from opening to closing.
"""

import json
import logging
import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from pathlib import Path

import numpy as np

from skills.documents.text import DocumentError
from skills.knowledge.search.expand import StemIndex
from skills.knowledge.search.items import all_keys, item_of, meanings_of, name_of
from skills.knowledge.search.scope import Scope, Vectors, sketch_of
from skills.knowledge.search.terms import keys_of
from skills.knowledge.sources.formats import read_passages
from skills.knowledge.types import Passage
from skills.language.calendar import short_weekdays, weekdays
from skills.language.locale import DEFAULT_LANGUAGE, LANGUAGES, load_locale
from skills.language.words import storable

log = logging.getLogger(__name__)

_VERSION = 7
"""To be raised whenever the same file would be read or indexed differently."""
_SCHEMA = """
CREATE TABLE files (source TEXT PRIMARY KEY, stamp TEXT NOT NULL);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, source TEXT NOT NULL, line INTEGER NOT NULL, text TEXT NOT NULL,
    title TEXT NOT NULL, cells TEXT NOT NULL, name_length INTEGER NOT NULL, digest BLOB NOT NULL,
    location TEXT NOT NULL
);
CREATE INDEX passages_by_source ON passages (source);
CREATE INDEX passages_by_digest ON passages (digest);
CREATE VIRTUAL TABLE keys USING fts5 (
    name, whole, tokenize = "ascii tokenchars '_.,:'", detail = column
);
CREATE VIRTUAL TABLE known_keys USING fts5vocab (keys, row);
CREATE TABLE vectors (
    digest BLOB PRIMARY KEY, encoder TEXT NOT NULL, sketch BLOB NOT NULL, vectors BLOB NOT NULL
);
"""
_SKIPPED_STARTS = (".", "~$")
_SKIPPED_ENDS = ("~", ".tmp", "Thumbs.db", "desktop.ini")
# A small folder is scanned for every question, a large one at least this often.
_SCAN_INTERVAL = 1.0
_QUICK_SCAN = 0.002


class Index:
    """The stored passages, keys and vectors of all files."""

    def __init__(self, place: Path | sqlite3.Connection | None) -> None:
        """`place` is a file or another index's `copy`. With None, the index is held in memory."""
        self._db = place if isinstance(place, sqlite3.Connection) else _connect(place)
        self._scopes: dict[str, Scope] = {}
        self._encoder = ""
        self._stem_index = StemIndex()
        try:
            self._stem_index.add(key for (key,) in self._db.execute("SELECT term FROM known_keys"))
            self.stamps: dict[str, str] = dict(self._db.execute("SELECT source, stamp FROM files"))
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    def copy(self) -> sqlite3.Connection:
        """Return an in-memory copy of the database, for use in another thread."""
        copy = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.backup(copy)
        return copy

    @property
    def version(self) -> str:
        """A hash that changes whenever a file does."""
        return blake2b(repr(sorted(self.stamps.items())).encode(), digest_size=8).hexdigest()

    def scope(self, within: str) -> Scope:
        if within not in self._scopes:
            self._scopes[within] = Scope(self._db, self._stem_index, within, self._encoder)
        return self._scopes[within]

    def put(self, source: str, stamp: str, passages: Sequence[Passage]) -> None:
        keys: set[str] = set()
        with self._db:
            self._delete(source)
            self._db.execute("INSERT INTO files VALUES (?, ?)", (source, stamp))
            for passage in passages:
                keys |= self._insert(passage)
        self._stem_index.add(keys)
        self.stamps[source] = stamp

    def remove(self, source: str) -> None:
        with self._db:
            self._delete(source)

    def drop_unused_vectors(self) -> None:
        with self._db:
            self._db.execute(
                "DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)"
            )

    def compact(self) -> None:
        """Rewrite the file, so that no byte of a removed passage is left in it."""
        self._db.executescript(
            "INSERT INTO keys (keys) VALUES ('optimize'); VACUUM; PRAGMA wal_checkpoint(TRUNCATE);"
        )

    def use(self, encoder: str) -> None:
        """Switch to this encoder, and delete the vectors of any other."""
        with self._db:
            self._db.execute("DELETE FROM vectors WHERE encoder != ?", (encoder,))
        self._encoder = encoder
        self._scopes.clear()

    def lacking_vectors(self) -> list[bytes]:
        """Return the digests that have no vectors. Paragraphs come first, as they gain the most."""
        rows = self._db.execute(
            "SELECT digest FROM passages WHERE digest NOT IN (SELECT digest FROM vectors)"
            " ORDER BY name_length > 0, id"
        )
        return list(dict.fromkeys(digest for (digest,) in rows))

    def meanings(self, digests: Iterable[bytes]) -> dict[bytes, list[str]]:
        """Return the texts to encode for each digest that is still in the index."""
        select = "SELECT text, title, cells FROM passages WHERE digest = ? LIMIT 1"
        return {
            digest: meanings_of(
                Passage(source="", line=0, text=text, title=title, cells=Scope.cells(cells))
            )
            for digest in digests
            for text, title, cells in self._db.execute(select, (digest,))
        }

    def put_vectors(self, encoder: str, encoded: Mapping[bytes, Vectors]) -> None:
        if encoder != self._encoder:
            return
        with self._db:
            for digest, vectors in encoded.items():
                sketch = sketch_of(vectors[0])
                self._db.execute(
                    "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)",
                    (digest, encoder, sketch, vectors.astype(np.float16).tobytes()),
                )
                for scope in self._scopes.values():
                    scope.note_sketch(digest, sketch)

    def _insert(self, passage: Passage) -> frozenset[str]:
        name_length = len(item_of(passage).core) + 1 if passage.cells else 0
        digest = blake2b("\0".join(meanings_of(passage)).encode(), digest_size=16).digest()
        texts = (passage.text, passage.title, json.dumps(passage.cells))
        added = self._db.execute(
            "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                passage.source,
                passage.line,
                *texts,
                name_length,
                digest,
                json.dumps(passage.location),
            ),
        )
        keys = all_keys(passage)
        self._db.execute(
            "INSERT INTO keys (rowid, name, whole) VALUES (?, ?, ?)",
            (added.lastrowid, " ".join(keys_of(name_of(passage))), " ".join(keys)),
        )
        return keys

    def _delete(self, source: str) -> None:
        self._scopes.clear()
        self.stamps.pop(source, None)
        for statement in (
            "DELETE FROM keys WHERE rowid IN (SELECT id FROM passages WHERE source = ?)",
            "DELETE FROM passages WHERE source = ?",
            "DELETE FROM files WHERE source = ?",
        ):
            self._db.execute(statement, (source,))


def open_index(path: Path, *, anew: bool = False) -> Index:
    """Open the index. An unusable file is replaced; if that fails, the index is held in memory."""
    if not anew:
        try:
            return Index(path)
        except (sqlite3.Error, OSError) as error:
            log.info("The search index is made anew: %s", error)
    try:
        for suffix in ("", "-wal", "-shm"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        return Index(path)
    except (sqlite3.Error, OSError) as error:
        log.warning("The search index is held in memory, since %s fails: %s", path, error)
        return Index(None)


def _connect(path: Path | None) -> sqlite3.Connection:
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)  # It holds the folder's text.
    db = sqlite3.connect(path or ":memory:")
    try:
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if not version:
            db.executescript(f"BEGIN; {_SCHEMA} PRAGMA user_version = {_format_version()}; COMMIT;")
        elif version != _format_version():
            raise sqlite3.DatabaseError("it is of another version")
    except sqlite3.Error:
        db.close()
        raise
    return db


def _format_version() -> int:
    """Return a checksum of `_VERSION` and of the language data, on which the keys depend too."""
    lists = [load_locale(code).data["hear"] for code in LANGUAGES]
    shared = ("search_", "function_words", "fillers", "negations", "abbreviations", "doubtful_")
    used = [value for hear in lists for key, value in hear.items() if key.startswith(shared)]
    stemmers = load_locale(DEFAULT_LANGUAGE).data["stemmers"]
    return (
        zlib.crc32(repr((_VERSION, used, stemmers, weekdays(), short_weekdays())).encode()) >> 1
        or 1
    )


class IndexUpdater:
    """Scans the folder, indexes the files that have changed, and lists those it cannot read."""

    def __init__(self, folder: Path, language: str) -> None:
        self.problems: tuple[str, ...] = ()
        self._folder = folder
        self._language = language
        self._faulty: dict[str, tuple[str, str]] = {}
        """For each file that was refused, its stamp then and the cause."""
        self._next_scan = 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_scan

    def update(self, index: Index) -> list[str]:
        """Bring the index up to date and return the files that were indexed or removed."""
        began, spent = time.monotonic(), time.thread_time()
        found, problems = _scan(self._folder, self._language)
        is_quick = time.thread_time() - spent < _QUICK_SCAN
        self._faulty = {
            source: fault
            for source, fault in self._faulty.items()
            if source in found and found[source][1] == fault[0]
        }
        changed = sorted(index.stamps.keys() - found.keys())
        for source in changed:
            index.remove(source)
        for source, (path, stamp) in sorted(found.items()):
            if index.stamps.get(source) != stamp and source not in self._faulty:
                self._read(index, source, Path(path), stamp)
                changed.append(source)
        if changed:
            index.drop_unused_vectors()
        self._report(sorted(problems + [cause for _, cause in self._faulty.values()]))
        self._next_scan = 0 if is_quick else began + _SCAN_INTERVAL
        return changed

    def _read(self, index: Index, source: str, path: Path, stamp: str) -> None:
        try:
            passages = read_passages(path, source, self._language)
        except DocumentError as error:
            # The passages indexed earlier may be out of date.
            index.remove(source)
            self._faulty[source] = (stamp, str(error))
        else:
            index.put(source, stamp, passages)

    def _report(self, problems: list[str]) -> None:
        for problem in problems:
            if problem not in self.problems:
                log.warning("Knowledge: %s", problem)
        self.problems = tuple(problems)


def _scan(folder: Path, language: str) -> tuple[dict[str, tuple[str, str]], list[str]]:
    """Return each file's path and stamp by its source, and a line for each unreadable folder."""
    found: dict[str, tuple[str, str]] = {}
    problems = []
    pending = [(str(folder), "")]
    while pending:
        path, prefix = pending.pop()
        try:
            with os.scandir(path) as listing:
                entries = [entry for entry in listing if not _is_skipped(entry.name)]
        except OSError as error:
            problems.append(f"{prefix or folder}: the folder cannot be read: {error.strerror}")
            continue
        # No link is followed: its target is either outside, or read under its own name.
        for entry in entries:
            source = prefix + (entry.name if entry.name.isascii() else storable(entry.name))
            if entry.is_dir(follow_symlinks=False):
                pending.append((entry.path, f"{source}/"))
            elif entry.is_file(follow_symlinks=False):
                found[source] = (entry.path, f"{_stamp(entry)} {language}")
    return found, problems


def _is_skipped(name: str) -> bool:
    return name.startswith(_SKIPPED_STARTS) or name.endswith(_SKIPPED_ENDS)


def _stamp(entry: os.DirEntry[str]) -> str:
    """Return a string that changes whenever the file does."""
    try:
        status = entry.stat(follow_symlinks=False)
    except OSError:
        return ""  # Reading it will name the cause.
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
