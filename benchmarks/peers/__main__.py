"""Replays labelled messages through a peer, and writes a trace as `gemerkt eval` does.

All peers but `patterns` run in an environment of their own. Their first start installs it into
the user's cache folder and fetches the encoder.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from benchmarks.peers import environment
from benchmarks.peers.rows import Row, read_rows
from benchmarks.peers.stream import Decision, Peer, replay
from benchmarks.peers.threshold import Thresholded

NAMES = ("patterns", "semantic-router", "tracer-llm", "logistic")


def peer_named(name: str, texts: Sequence[str]) -> Peer:
    # Imported late, because no one environment has every peer's libraries.
    if name == "patterns":
        from benchmarks.peers.patterns import Patterns

        return Patterns()

    from benchmarks.peers.vectors import vectors_of

    vectors = vectors_of(texts)
    if name == "semantic-router":
        from benchmarks.peers.semantic import SemanticRouter

        return Thresholded(SemanticRouter(vectors))
    if name == "tracer-llm":
        from benchmarks.peers.tracer_llm import TracerLlm

        return TracerLlm(vectors)

    from benchmarks.peers.logistic import Logistic

    return Thresholded(Logistic(vectors))


def summary(rows: Sequence[Row], decisions: Sequence[Decision]) -> str:
    pairs = zip(rows, decisions, strict=True)
    wrong = [decision.predicted != row.label for row, decision in pairs if decision.acted]
    return f"{len(rows)} rows, {len(wrong)} handled alone, {sum(wrong)} of those wrong"


def count(text: str) -> int:
    if (number := int(text)) < 0:
        raise argparse.ArgumentTypeError("must not be negative")
    return number


def parsed_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("name", choices=NAMES)
    parser.add_argument("file", type=Path, help="JSON Lines with text and label")
    parser.add_argument("--skip", type=count, default=0, metavar="N", help="leave out N rows first")
    parser.add_argument("--limit", type=count, metavar="N", help="stop after N rows")
    parser.add_argument("--trace", type=Path, required=True, metavar="OUT", help="a line a row")
    return parser.parse_args()


def main() -> None:
    arguments = parsed_arguments()
    try:
        rows = read_rows(arguments.file, arguments.skip, arguments.limit)
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot read {arguments.file}: {error}")
    if not rows:
        sys.exit(f"No rows of {arguments.file} are selected.")
    if arguments.name != "patterns":
        try:
            environment.enter(sys.argv[1:])
        except subprocess.CalledProcessError:
            sys.exit("The peers could not be installed; the cause is above.")
    arguments.trace.parent.mkdir(parents=True, exist_ok=True)
    decisions = list(replay(peer_named(arguments.name, [row.text for row in rows]), rows))
    lines = (json.dumps(asdict(decision)) + "\n" for decision in decisions)
    arguments.trace.write_text("".join(lines), encoding="utf-8")
    print(summary(rows, decisions))


if __name__ == "__main__":
    main()
