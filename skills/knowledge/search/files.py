"""Keeps the index in step with the files of a folder."""

import logging
import os
import time
from pathlib import Path

from skills.core.tables import TableError
from skills.core.text import storable
from skills.knowledge.search.index import Index
from skills.knowledge.sources import read_passages

log = logging.getLogger(__name__)

_SKIPPED_STARTS = (".", "~$")
_SKIPPED_ENDS = ("~", ".tmp", "Thumbs.db", "desktop.ini")
# A small folder is scanned for every question, a large one at least this often.
_LONGEST_REST = 1.0
_QUICK_SCAN = 0.002


class Files:
    def __init__(self, folder: Path) -> None:
        self.problems: tuple[str, ...] = ()
        self._folder = folder
        self._faulty: dict[str, tuple[str, str]] = {}
        """For each file that was refused, its stamp then and the cause."""
        self._next_scan = 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_scan

    def update(self, index: Index) -> list[str]:
        """Returns the files that were indexed or taken out."""
        began, spent = time.monotonic(), time.thread_time()
        found, problems = _scan(self._folder)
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
        self._next_scan = 0 if is_quick else began + _LONGEST_REST
        return changed

    def _read(self, index: Index, source: str, path: Path, stamp: str) -> None:
        try:
            passages = read_passages(path, source)
        except TableError as error:
            # What it said before may be out of date.
            index.remove(source)
            self._faulty[source] = (stamp, str(error))
        else:
            index.put(source, stamp, passages)

    def _report(self, problems: list[str]) -> None:
        for problem in problems:
            if problem not in self.problems:
                log.warning("Knowledge: %s", problem)
        self.problems = tuple(problems)


def _scan(folder: Path) -> tuple[dict[str, tuple[str, str]], list[str]]:
    """Each file's path and stamp by its source, and the folders that could not be listed."""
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
                found[source] = (entry.path, _stamp(entry))
    return found, problems


def _is_skipped(name: str) -> bool:
    return name.startswith(_SKIPPED_STARTS) or name.endswith(_SKIPPED_ENDS)


def _stamp(entry: os.DirEntry[str]) -> str:
    try:
        status = entry.stat(follow_symlinks=False)
    except OSError:
        return ""  # Reading it will name the cause.
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
