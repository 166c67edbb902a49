"""The backup's format: a gzipped tar of the data folder's files, after a manifest of their sums."""

import hashlib
import io
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import IO

from pydantic import BaseModel, ValidationError

from bot.operating.databases import UnusableError, refuse_newer
from bot.operating.files import private_file
from bot.operating.folder import DATABASE_FILE, MATRIX_FOLDER

FORMAT = 1
MANIFEST = "manifest.json"

_LARGEST_MANIFEST = 1_000_000
_NO_BACKUP = "is not an archive made by `gemerkt backup`"


class _Versioned(BaseModel):
    """All that a later format has to keep."""

    format: int


class Manifest(_Versioned):
    created: datetime
    database_format: int
    sha256: dict[str, str]


def pack(folder: Path, database_format: int, out: IO[bytes]) -> None:
    files = {p.relative_to(folder).as_posix(): p for p in sorted(folder.rglob("*")) if p.is_file()}
    sums = {}
    for name, path in files.items():
        with path.open("rb") as file:
            sums[name] = _digest(file)
    now = datetime.now(UTC).replace(microsecond=0)
    manifest = Manifest(format=FORMAT, created=now, database_format=database_format, sha256=sums)
    with tarfile.open(fileobj=out, mode="w:gz", compresslevel=6) as tar:
        _add(tar, MANIFEST, io.BytesIO(manifest.model_dump_json(indent=2).encode()), now)
        for name, path in files.items():
            with path.open("rb") as file:
                _add(tar, name, file, now)


@contextmanager
def verified(path: Path) -> Iterator["Archive"]:
    """Reads all of it and writes nothing. Raises `UnusableError` or `OSError`."""
    with path.open("rb") as file:
        try:
            tar = tarfile.open(fileobj=file)  # noqa: SIM115
        except (tarfile.TarError, EOFError, zlib.error):
            raise UnusableError(f"{_NO_BACKUP}, or is damaged") from None
        with tar:
            try:
                archive = Archive(tar)
            except (tarfile.TarError, EOFError, zlib.error, OSError) as error:
                raise UnusableError(f"is damaged or cut off ({error})") from None
            yield archive


class Archive:
    def __init__(self, tar: tarfile.TarFile) -> None:
        self._tar = tar
        self._members = _members(tar)
        self.manifest = self._read_manifest()
        refuse_newer(self.manifest.database_format)
        listed = self.manifest.sha256
        if DATABASE_FILE not in listed:
            raise UnusableError("holds no database")
        for name in sorted({*listed, *self._members} - {MANIFEST}):
            if name != DATABASE_FILE and not name.startswith(f"{MATRIX_FOLDER}/"):
                raise UnusableError(f"holds {name!r}, which belongs in no backup")
            if name not in self._members or _digest(self._open(name)) != listed.get(name):
                raise UnusableError(f"is damaged: {name!r} does not match the manifest")

    def unpack(self, folder: Path) -> None:
        """Takes only the bytes: no owner, mode or link comes from the archive."""
        for name in self.manifest.sha256.keys() - {MANIFEST}:
            for parent in reversed(PurePosixPath(name).parents):
                (folder / parent).mkdir(mode=0o700, exist_ok=True)
            with private_file(folder / name) as file:
                shutil.copyfileobj(self._open(name), file)

    def _read_manifest(self) -> Manifest:
        if MANIFEST not in self._members:
            raise UnusableError(f"{_NO_BACKUP}: it has no {MANIFEST}")
        raw = self._open(MANIFEST).read(_LARGEST_MANIFEST)
        try:
            if _Versioned.model_validate_json(raw).format > FORMAT:
                raise UnusableError("was written by a newer Gemerkt; please upgrade")
            return Manifest.model_validate_json(raw)
        except ValidationError:
            raise UnusableError(f"{_NO_BACKUP}: its {MANIFEST} is unreadable") from None

    def _open(self, name: str) -> IO[bytes]:
        return self._tar.extractfile(self._members[name]) or io.BytesIO()


def _members(tar: tarfile.TarFile) -> dict[str, tarfile.TarInfo]:
    members = {}
    for member in tar:
        path = PurePosixPath(member.name)
        if path.is_absolute() or ".." in path.parts or not (member.isfile() or member.isdir()):
            raise UnusableError(f"holds the unsafe path {member.name!r}")
        if member.isfile():
            members[str(path)] = member
    return members


def _add(tar: tarfile.TarFile, name: str, file: IO[bytes], moment: datetime) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode, member.mtime = file.seek(0, io.SEEK_END), 0o600, moment.timestamp()
    file.seek(0)
    tar.addfile(member, file)


def _digest(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while block := file.read(1 << 20):
        digest.update(block)
    return digest.hexdigest()
