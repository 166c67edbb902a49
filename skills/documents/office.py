"""Reads a workbook, a Word file or a PDF in a process of its own, within limits.

A small file can keep its library busy for hours or fill the memory. This way it cannot stall the
bot, and the bot never loads those libraries.
"""

import faulthandler
import io
import os
import pickle
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name
from zipfile import ZipFile

from skills.documents.blocks import Block
from skills.documents.text import DocumentError, read_bytes
from skills.language.locale import load_locale

MAX_SECONDS = 60
MAX_MEMORY_MEGABYTES = 1000
MAX_UNPACKED_MEGABYTES = 100

READERS = {
    ".xlsx": "workbooks:xlsx_blocks",
    ".xlsm": "workbooks:xlsx_blocks",
    ".xls": "workbooks:xls_blocks",
    ".ods": "workbooks:ods_blocks",
    ".docx": "word:docx_blocks",
    ".pdf": "pdf:pdf_blocks",
}
LOCKED = "is locked with a password; save a copy without one"
_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def office_blocks(path: Path, language: str) -> list[Block]:
    """Raises `DocumentError`."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__, path.suffix.lower(), language],
            input=read_bytes(path),
            capture_output=True,
            timeout=MAX_SECONDS,
            # openpyxl imports NumPy, which reserves memory for each core.
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise DocumentError(f"takes over {MAX_SECONDS} seconds to read; split it up") from None
    except (subprocess.CalledProcessError, OSError):
        raise DocumentError("stopped its reader; it is damaged or too large") from None
    result: list[Block] | DocumentError = pickle.loads(done.stdout)
    if isinstance(result, DocumentError):
        raise result
    return result


def read_blocks(data: bytes, suffix: str, language: str) -> list[Block]:
    """Read the file in this process, with no limit on time or memory. Raises `DocumentError`."""
    reader = resolve_name(f"{__package__}.{READERS[suffix]}")
    try:
        _check_container(data)
        blocks = list(reader(data, load_locale(language)))
    except DocumentError:
        raise
    except Exception as error:  # The libraries raise errors of any type for a damaged file.
        if isinstance(error, MemoryError) or isinstance(error.__context__, MemoryError):
            cause = f"needs over {MAX_MEMORY_MEGABYTES} MB of memory to read; split it up"
        elif "encrypted" in str(error) or "PDFPasswordIncorrect" in repr(error):
            cause = LOCKED
        else:
            cause = f"is damaged, or is no {suffix} file; open it and save it anew"
        raise DocumentError(cause) from error
    if not blocks:
        raise DocumentError("has no text; if it is a scan, run text recognition (OCR) on it")
    return blocks


def _check_container(data: bytes) -> None:
    if data.startswith(_COMPOUND) and "EncryptedPackage".encode("utf-16-le") in data:
        raise DocumentError(LOCKED)
    if data.startswith(_ZIP):
        with ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.filelist) > MAX_UNPACKED_MEGABYTES * 10**6:
                raise DocumentError(f"unpacks to over {MAX_UNPACKED_MEGABYTES} MB; split it up")
            manifest = "META-INF/manifest.xml"
            if manifest in archive.namelist() and b"encryption-data" in archive.read(manifest):
                raise DocumentError(LOCKED)


def limit_process(seconds: float) -> None:
    """Limit this process's memory on Linux, and end it after twice the time it is given."""
    # Ends this process even if the bot was killed meanwhile.
    faulthandler.dump_traceback_later(2 * seconds, exit=True)
    if sys.platform == "linux":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        if not 0 <= most < MAX_MEMORY_MEGABYTES * 10**6:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_MEGABYTES * 10**6, most))


def _main(suffix: str, language: str) -> None:
    limit_process(MAX_SECONDS)
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        pickle.dump(read_blocks(sys.stdin.buffer.read(), suffix, language), output)
    except DocumentError as error:
        pickle.dump(error, output)
    output.flush()


if __name__ == "__main__":
    _main(*sys.argv[1:])
