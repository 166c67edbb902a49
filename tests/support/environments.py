"""Pinned environments for test tools that must stay out of the project's lock file."""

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

    def install(folder):
        _run(uv.find_uv_bin(), "venv", "--no-project", "-p", interpreter, folder)
        options = ("--no-deps", "--compile-bytecode", "-p", folder / "bin" / "python")
        _run(uv.find_uv_bin(), "pip", "install", *options, "-r", requirements)

    identity = requirements.read_bytes() + f"{interpreter} {sys.version}".encode()
    return made_once(name, identity, install, cache) / "bin" / "python"


def node_environment(name):
    """A folder with the packages that `<name>/package-lock.json` pins, made on first use."""

    def install(folder):
        shutil.copytree(PINS / name, folder)
        _run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", cwd=folder)

    return made_once(name, (PINS / name / "package-lock.json").read_bytes(), install)


def made_once(name, identity, install, cache=None):
    cache = cache or platformdirs.user_cache_path("gemerkt-tests")
    folder = cache / f"{name}-{hashlib.sha256(identity).hexdigest()[:16]}"
    finished = folder / "finished"

    cache.mkdir(parents=True, exist_ok=True)
    with (cache / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # The marker comes last, so what an interrupted run left behind is made anew.
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            install(folder)
            finished.touch()
    return folder


def _run(program, *arguments, cwd=None):
    done = subprocess.run([program, *arguments], cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{Path(program).name} {arguments[0]} failed:\n{done.stderr}")
