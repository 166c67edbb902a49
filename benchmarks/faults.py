"""`gemerkt run` under kill -9 and server faults: what is lost, doubled or out of order.

The real program talks to the tests' fake Bot API and to a real Synapse, both on loopback.
"""

import argparse
import asyncio
import logging
import sys
import tempfile
import time
from dataclasses import asdict
from functools import partial
from pathlib import Path

from tests.support.chaos.running import Outcome, Size, run
from tests.support.synapse import running_synapse


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=2000, help="through each messenger")
    parser.add_argument("--senders", type=int, default=50, help="on each messenger")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--restarts", type=int, default=3, help="of each server")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a new folder for the data and the logs")
    options = parser.parse_args()
    size = Size(options.messages, options.senders, options.kills, options.restarts)
    # The proxy and the people's clients complain of every restart.
    logging.disable(logging.ERROR)
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        (folder / "synapse").mkdir(parents=True)
        with running_synapse(folder / "synapse") as synapse:
            tell = partial(print, file=sys.stderr)
            outcome = asyncio.run(run(folder, synapse, size, options.seed, tell))
    print(f"{size}, seed {options.seed}, {time.monotonic() - started:.0f} s")
    report(outcome, size)
    return 1 if outcome.faults else 0


def report(outcome: Outcome, size: Size) -> None:
    columns = {
        name: asdict(findings) | {"server_faults_met": outcome.faults_met[name]}
        for name, findings in outcome.findings.items()
    }
    print(" " * 20 + "".join(f"{name:>10}" for name in columns))
    for row in next(iter(columns.values())):
        cells = "".join(f"{column[row]:>10}" for column in columns.values())
        print(f"{row.replace('_', ' '):20}{cells}")
    print(f"kills with work in hand: {outcome.kills_with_work} of {size.kills}")
    print(f"integrity check: {outcome.integrity}")
    print(f"FAILED: {outcome.faults}" if outcome.faults else "every guarantee held")


if __name__ == "__main__":
    sys.exit(main())
