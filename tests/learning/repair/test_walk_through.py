"""Runs the commands of docs/repair-walk-through.md, and compares what they print."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.program import clean_environment

ROOT = Path(__file__).parents[3]


def steps():
    page = (ROOT / "docs" / "repair-walk-through.md").read_text(encoding="utf-8")
    session = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
    return [step.split("\n", 1) for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]]


def test_the_walk_through(tmp_path):
    script = [sys.executable, "examples/repair/scripted_model.py", "0"]
    with subprocess.Popen(script, cwd=ROOT, stdout=subprocess.PIPE, text=True) as model:
        try:
            environment = clean_environment(
                PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
                GEMERKT_CONFIG="examples/repair/config.toml",
                GEMERKT_DATA=str(tmp_path),
                GEMERKT_LLM__BASE_URL=model.stdout.readline().strip(),
            )
            for command, expected in steps():
                printed = subprocess.check_output(
                    command, shell=True, cwd=ROOT, env=environment, encoding="utf-8", timeout=120
                )
                assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), (
                    f"{command}\n{printed}"
                )
        finally:
            model.terminate()
    assert len(steps()) == 6
