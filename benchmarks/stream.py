"""The stream test: Gemerkt and its peers on the first three blocks of 3,000 rows of each file."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean

from benchmarks.corpus import FILES, parser_for
from bot.cli.eval import read_labelled
from bot.cli.eval_replay import Attempt, Scored, Shares, plot
from bot.config.schema import LearningSettings

BLOCK, LATE = 3000, 2000
SKIPS = (0, 3000, 6000)
_EVAL = ("bot", "eval", "--config", os.devnull)
COMMANDS = {
    "Gemerkt": _EVAL,
    "Gemerkt, half corrected": (*_EVAL, "--corrects", "0.5"),
    "Gemerkt, no encoder": _EVAL,
    "logistic": ("benchmarks.peers", "logistic"),
    "semantic-router": ("benchmarks.peers", "semantic-router"),
    "tracer-llm": ("benchmarks.peers", "tracer-llm"),
    "patterns": ("benchmarks.peers", "patterns"),
}
PLOTTED = ("Gemerkt", "logistic", "semantic-router", "tracer-llm", "patterns")


def run(traces: Path, router: str, file: Path, skip: int) -> list[Scored]:
    trace = traces / f"{router.replace(', ', '-').replace(' ', '-')}-{file.stem}-{skip}.jsonl"
    if not trace.exists():
        unfinished = trace.with_suffix(".unfinished")
        options = (file, "--skip", str(skip), "--limit", str(BLOCK), "--trace", unfinished)
        variables = {k: v for k, v in os.environ.items() if not k.startswith("GEMERKT_")}
        if router.endswith("no encoder"):
            variables["GEMERKT_LEARNING__ENCODER"] = "none"
        command = (sys.executable, "-m", *COMMANDS[router], *options)
        done = subprocess.run(command, env=variables, capture_output=True, text=True)
        if done.returncode or "No encoder" in done.stderr:
            raise SystemExit(done.stderr[-2000:])
        unfinished.rename(trace)
        print(f"ran {trace.stem}", file=sys.stderr)
    attempts = [Attempt(**json.loads(line)) for line in trace.read_text().splitlines()]
    labels = [row.label for row in read_labelled(file)[skip : skip + BLOCK]]
    return list(zip(attempts, labels, strict=True))


def mean_of(runs: list[list[Scored]], start: int) -> Shares:
    return Shares(*map(fmean, zip(*(astuple(Shares.of(r[start:])) for r in runs), strict=True)))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--traces", type=Path, required=True, help="a run found here is reused")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    arguments.traces.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        pending = {
            (name, router): pool.map(
                partial(run, arguments.traces, router, arguments.folder / FILES[name]), SKIPS
            )
            for name, router in product(FILES, COMMANDS)
        }
        results = {key: list(runs) for key, runs in pending.items()}
    print("| Data | Router | Rows 2,001-3,000 | All rows | Among three |\n|---|---|---|---|---|")
    for (name, router), runs in results.items():
        late, whole = mean_of(runs, LATE), mean_of(runs, 0)
        cells = (f"{shares.handled:.1f} % ({shares.wrong:.1f} %)" for shares in (late, whole))
        print(f"| {name} | {router} | {' | '.join(cells)} | {late.among_three:.1f} % |")
    if arguments.plot:
        panels = {name: {router: results[name, router] for router in PLOTTED} for name in FILES}
        plot(arguments.plot, panels, LearningSettings().error_budget)


if __name__ == "__main__":
    main()
