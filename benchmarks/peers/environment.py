"""The peers' own environment, which keeps PyTorch and their libraries out of uv.lock."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "gemerkt"
REQUIREMENTS = Path(__file__).with_name("requirements.txt")
# Named after its pins, so that changing one makes a new environment.
FOLDER = CACHE / f"peers-{hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()[:12]}"


def enter(arguments: Sequence[str]) -> None:
    """Starts this command anew inside the environment; returns only if it already runs there."""
    if Path(sys.prefix).resolve() == FOLDER.resolve():
        return
    python = FOLDER / "bin" / "python"
    complete = FOLDER / "complete"
    if not complete.exists():
        print(f"Installing the peers into {FOLDER}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", FOLDER], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", REQUIREMENTS], check=True)
        complete.touch()
    variables = {"PYTHONPATH": str(Path(__file__).parents[2]), "HF_HUB_DISABLE_TELEMETRY": "1"}
    os.execve(python, [python, "-m", "benchmarks.peers", *arguments], os.environ | variables)
