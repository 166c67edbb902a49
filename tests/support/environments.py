"""Pinned Python environments for test tools that must stay out of the project's lock file."""

import fcntl
import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs
import uv

PINS = Path(__file__).parent.parent / "environments"


def pinned_environment(name, cache=None, pins=PINS):
    """The Python of an environment with exactly `<name>.txt` in it, made on first use."""
    requirements = pins / f"{name}.txt"
    interpreter = Path(sys.executable).resolve()
    key = hashlib.sha256(requirements.read_bytes() + f"{interpreter} {sys.version}".encode())
    cache = cache or platformdirs.user_cache_path("gemerkt-tests")
    folder = cache / f"{name}-{key.hexdigest()[:16]}"
    python, finished = folder / "bin" / "python", folder / "finished"

    cache.mkdir(parents=True, exist_ok=True)
    with (cache / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # The marker comes last, so what an interrupted run left behind is made anew.
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            _uv("venv", "--no-project", "-p", interpreter, folder)
            _uv(
                "pip",
                "install",
                "--no-deps",
                "--compile-bytecode",
                "-p",
                python,
                "-r",
                requirements,
            )
            finished.touch()
    return python


def _uv(*arguments):
    done = subprocess.run([uv.find_uv_bin(), *arguments], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"uv {arguments[0]} failed:\n{done.stderr}")
