"""The peers' own environments, which keep PyTorch and their libraries out of uv.lock."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "gemerkt"
REQUIREMENTS = Path(__file__).with_name("requirements.txt")


def folder_for(requirements: Path = REQUIREMENTS) -> Path:
    """Named after its pins, so that changing one makes a new environment."""
    return CACHE / f"peers-{hashlib.sha256(requirements.read_bytes()).hexdigest()[:12]}"


def enter(
    arguments: Sequence[str], module: str = "benchmarks.peers", requirements: Path = REQUIREMENTS
) -> None:
    """Starts this command anew inside the environment; returns only if it already runs there."""
    folder = folder_for(requirements)
    if Path(sys.prefix).resolve() == folder.resolve():
        return
    python = folder / "bin" / "python"
    complete = folder / "complete"
    if not complete.exists():
        print(f"Installing the peers into {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", requirements], check=True)
        complete.touch()
    variables = {"PYTHONPATH": str(Path(__file__).parents[2]), "HF_HUB_DISABLE_TELEMETRY": "1"}
    os.execve(python, [python, "-m", module, *arguments], os.environ | variables)
