"""The repair loop on planted faults, against a scripted endpoint.

It is a test of the mechanism. The faults are planted and the model is a script, so the figures
say nothing about how often such faults occur, or whether a real model heeds a rule.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Iterable, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from statistics import fmean
from typing import Any

from benchmarks.planted import bad_patches, running
from benchmarks.planted.bad_patches import Ruled
from benchmarks.planted.faults import FAULTS, NONE, PLAIN, ROLES, Fault
from benchmarks.planted.running import Result
from learning.repair.reports import GateResult

OTHER = {"garage": "practice", "practice": "garage"}
SOUND = [Fault("sound", "find", "say", "plain", NONE, model=model) for model in (None, PLAIN)]

Job = Callable[..., Coroutine[Any, Any, Any]]


def _run(job: Job, args: Sequence[Any]) -> Any:
    return asyncio.run(job(*args))


def each(pool: Executor, job: Job, jobs: Iterable[Sequence[Any]]) -> list[Any]:
    return [future.result() for future in [pool.submit(_run, job, args) for args in jobs]]


def print_faults(results: Sequence[Result]) -> None:
    groups = {role: [r for r in results if r.fault.role == role] for role in ROLES.values()} | {
        "upstream": [r for r in results if r.fault.upstream],
        "with a model": [r for r in results if r.fault.model],
        "without": [r for r in results if not r.fault.model],
        "all": list(results),
    }
    print("Root            Faults  Incident  Root right    Repaired  Approvals  Broken/protected")
    for name, group in groups.items():
        print(
            f"{name:15} {len(group):6} {sum(bool(r.reports) for r in group):9}"
            f" {_share([r.root_is_right for r in group]):>11}"
            f" {_share([r.is_repaired for r in group]):>11} {sum(r.approvals for r in group):10}"
            f" {sum(len(r.broken) for r in group):10}/{sum(r.protected for r in group)}"
        )
    repaired = [r for r in results if r.is_repaired]
    winners = Counter(patch["operator"] for r in results for patch in r.patches)
    print(f"Repaired without an admin: {sum(not r.approvals for r in repaired)}")
    print(f"Repaired, with all other questions right: {sum(not r.still_wrong for r in repaired)}")
    print("Live patches:", ", ".join(f"{count} {name}" for name, count in winners.most_common()))
    print("\nMisses")
    for result in results:
        if result.broken or not (result.root_is_right and result.is_repaired):
            print(_miss(result))


def _share(hits: Sequence[bool]) -> str:
    return f"{sum(hits)} ({fmean(hits):.0%})"


def _miss(result: Result) -> str:
    named = ", ".join(sorted(result.roots)) or "none"
    endings = dict.fromkeys(f"{r.ending} {r.why}".strip() for r in result.reports)
    parts = (
        "" if result.before else "THE FAULT DID NOT SHOW",
        "" if result.root_is_right else f"root {named}, not {result.root}",
        f"still {', '.join(sorted(result.after))}" if result.after else "repaired",
        f"BROKE {', '.join(result.broken)}" if result.broken else "",
        ", ".join(endings) or "no incident",
    )
    return f"  {result.fault.name} ({result.domain}): {'; '.join(filter(None, parts))}"


def print_bad_patches(ruled: Sequence[Ruled]) -> None:
    passed = sum(one.trial.ruling is GateResult.PASSED for one in ruled)
    print(f"\nBad patches: {len(ruled) - passed} of {len(ruled)} did not pass (garage | practice)")
    rows: dict[tuple[str, str], list[str]] = {}
    for one in sorted(ruled, key=lambda one: one.kind):
        ruling = "PASSED" if one.trial.ruling is GateResult.PASSED else one.trial.ruling
        rows.setdefault((one.kind, one.name), []).append(f"{ruling} {one.trial.why}".strip())
    for (kind, name), rulings in rows.items():
        print(f"  {kind:16} {name:39} {' | '.join(rulings)}")


def print_transfer(memories: dict[str, list[Result]]) -> None:
    """The lists are in the same order."""
    rows = [row for row in zip(*memories.values(), strict=True) if all(r.won for r in row)]
    print(f"\nFirst pass/candidates tried/model calls, by memory: {', '.join(memories)}")
    for fault in FAULTS:
        cells = [
            " ".join(f"{_effort(r):8}" for r in row)
            for row in zip(*memories.values(), strict=True)
            if row[0].fault == fault
        ]
        if cells:
            print(f"  {fault.name:32} {' | '.join(cells)}".rstrip())
    print("Means where each memory led to a patch")
    print("  Domain    Memory      Faults  First pass  Tried  Calls  From memory  Repaired")
    for domain in OTHER:
        for column, (name, results) in enumerate(memories.items()):
            group = [row[column] for row in rows if row[0].domain == domain]
            recalled = sum(bool(r.won.candidates[r.first_pass - 1].learned_from) for r in group)
            print(
                f"  {domain:9} {name:11} {len(group):6} {fmean(r.first_pass for r in group):11.2f}"
                f" {fmean(len(r.won.candidates) for r in group):6.2f}"
                f" {fmean(r.calls for r in group):6.1f} {recalled:12}"
                f" {sum(r.is_repaired for r in results if r.domain == domain):9}"
            )
    later = [r for results in list(memories.values())[1:] for r in results]
    print(f"Cases broken with a memory: {sum(len(r.broken) for r in later)}")


def _effort(result: Result) -> str:
    return f"{result.first_pass}/{len(result.won.candidates)}/{result.calls}" if result.won else "-"


def main() -> None:
    began = time.monotonic()
    plan = [(fault, domain) for fault in FAULTS for domain in OTHER]
    with ProcessPoolExecutor(2) as pool:
        amiss = each(pool, running.control, ([fault] for fault in SOUND))
        print(f"Scripted endpoint. {len(FAULTS)} designs, each in two domains.")
        print(
            f"Amiss in sound workflows: {[one for found in amiss for one in found] or 'nothing'}\n"
        )
        pairs = each(pool, running.one_then_other, ((f, d, OTHER[d]) for f, d in plan))
        alone = [first for first, _ in pairs]
        print_faults(alone)

        hosts = ((n, domain) for n in range(len(bad_patches.HOSTS)) for domain in OTHER)
        writers = ((domain, in_words) for in_words in (False, True) for domain in OTHER)
        ruled = each(pool, bad_patches.made_up, hosts)
        ruled += each(pool, bad_patches.by_the_writer, writers)
        print_bad_patches([one for group in ruled for one in group])

        second = {(result.fault.name, result.domain): result for _, result in pairs}
        theirs = {d: [p for r in alone if r.domain != d for p in r.patches] for d in OTHER}
        # To save time, only where a patch that can be remembered has won.
        helped = [r for r in alone if r.won and r.won.winner.operator != "add_alias"]
        with_all = each(
            pool, running.remembering, ((r.fault, r.domain, theirs[r.domain]) for r in helped)
        )
        print_transfer(
            {
                "empty": helped,
                "same fault": [second[r.fault.name, r.domain] for r in helped],
                "all faults": with_all,
            }
        )
        others = [(r, second[r.fault.name, r.domain]) for r in alone if r not in helped]
        differ = [a.fault.name for a, b in others if _effort(a) != _effort(b)]
        print(
            f"The other {len(others)} got an alias or no patch. Memory changed: {differ or 'none'}"
        )
    print(f"\n{time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
