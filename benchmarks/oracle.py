"""How many wrong drafts the oracle stops, and how many right ones.

The drafts are model-made and model-labelled. The blind ones are counted, but never shown.
"""

import argparse
import json
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from skills.knowledge.oracle import check
from skills.knowledge.sources.formats import read_passages
from skills.knowledge.types import Judgement, Passage, Verdict

ROOT = Path(__file__).parents[1]
DRAFTS = ROOT / "benchmarks" / "drafts"
RIVALS = 8
Tally = Counter[tuple[bool, str, bool]]
"""Drafts by whether they are right, their kind, and whether they were stopped."""


@cache
def passages(business: str, source: str) -> list[Passage]:
    return read_passages(ROOT / "examples" / business / "knowledge" / source, source)


def judge(row: dict[str, Any]) -> Verdict:
    found = passages(row["business"], row["source"])
    evidence = [passage for passage in found if passage.line <= row["line"]][-1]
    others = (passage for passage in found if passage is not evidence)
    rivals = sorted(others, key=lambda passage: abs(passage.line - evidence.line))[:RIVALS]
    return check(row["draft"], row["question"], [evidence], rivals)


def run(name: str, *, show_failures: bool) -> Tally:
    tally = Tally()
    text = (DRAFTS / f"{name}.jsonl").read_text(encoding="utf-8")
    for row in map(json.loads, text.splitlines()):
        verdict = judge(row)
        stopped = verdict.judgement is not Judgement.CORRECT
        tally[row["right"], row["kind"], stopped] += 1
        if show_failures and stopped == row["right"]:
            outcome = f"{verdict.failure or verdict.judgement} {verdict.stated}"
            print(f"{row['kind']}: {row['question']} | {row['draft']} -> {outcome}")
    return tally


def report(name: str, tally: Tally) -> None:
    print(f"\n{name}")
    for right, label in ((False, "wrong (target: at least 99 %)"), (True, "right (at most 3 %)")):
        kinds = sorted({kind for is_right, kind, _ in tally if is_right == right})
        for title, group in ((label, kinds), *((f"  {kind}", [kind]) for kind in kinds)):
            stopped = sum(tally[right, kind, True] for kind in group)
            total = stopped + sum(tally[right, kind, False] for kind in group)
            print(f"  {title:32}{stopped:4} of {total:4} stopped {stopped / max(total, 1):7.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--failures", action="store_true", help="show the development failures")
    parser.add_argument("--blind", action="store_true", help="also count the blind drafts")
    arguments = parser.parse_args()
    report("development", run("development", show_failures=arguments.failures))
    if arguments.blind and (DRAFTS / "blind.jsonl").exists():
        report("blind", run("blind", show_failures=False))


if __name__ == "__main__":
    main()
