"""One fault's story: history, the failure, somebody's reaction, a round, and the admin's yes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from benchmarks.planted.asking import Flaws, ask, converse, is_broken, leave, probe
from benchmarks.planted.faults import Fault, Sign
from benchmarks.planted.installation import Site, installed
from bot.assistant.response import Status
from learning.repair.reports import GateResult, Report

Row = dict[str, Any]


@dataclass
class Result:
    fault: Fault
    domain: str
    root: str
    before: Flaws = frozenset()
    after: Flaws = frozenset()
    reports: list[Report] = field(default_factory=list)
    calls: int = 0
    approvals: int = 0
    protected: int = 0
    broken: list[str] = field(default_factory=list)
    still_wrong: list[str] = field(default_factory=list)
    """Of the other questions."""
    patches: list[Row] = field(default_factory=list)

    @property
    def roots(self) -> set[str]:
        return {report.root for report in self.reports if report.root}

    @property
    def root_is_right(self) -> bool:
        """Every incident that got a root got this one."""
        return self.roots == {self.root}

    @property
    def is_repaired(self) -> bool:
        return bool(self.before) and not self.after

    @property
    def won(self) -> Report | None:
        return next((report for report in self.reports if report.winner), None)

    @property
    def first_pass(self) -> int:
        rulings = [one.trial.ruling for one in self.won.candidates] if self.won else []
        return rulings.index(GateResult.PASSED) + 1 if rulings else 0


async def one_then_other(fault: Fault, first: str, second: str) -> tuple[Result, Result]:
    """The second domain's loop remembers what the first one's has done."""
    async with installed(fault) as sites:
        alone = await _story(sites[first])
        # As on another day: a fresh budget, and nothing left over.
        await sites[second].execute("DELETE FROM repair_marks WHERE name = 'tokens'")
        await sites[second].execute("DELETE FROM spending")
        await sites[second].execute("DELETE FROM incidents WHERE ending IS NULL")
        return alone, await _story(sites[second])


async def remembering(fault: Fault, domain: str, patches: Sequence[Row]) -> Result:
    """With patches of workflows that are gone, as other installations stored them."""
    async with installed(fault) as sites:
        for number, patch in enumerate(patches):
            gone = {"id": f"p{number}", "workflow": f"gone-{number}", "state": "retired"}
            row = patch | gone | {"number": None, "incident": None, "is_news": 0}
            sql = f"INSERT INTO patches ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
            await sites[domain].execute(sql, *row.values())
        return await _story(sites[domain])


async def _story(site: Site) -> Result:
    domain, talk = site.domain, site.talk
    result = Result(site.fault, domain.key, site.node(site.fault.root))
    earlier = {case: await probe(site, case) for case in domain.unseen}
    earlier |= {case: await ask(site, case) for case in domain.history}
    result.before = await fail(site)
    calls = site.endpoint.calls
    result.reports = await talk.repair()
    for number in await talk.column("SELECT number FROM patches WHERE state = 'waiting'"):
        await talk.say(f"/freigeben {number}", "admin")
        result.approvals += 1
    result.calls = site.endpoint.calls - calls
    result.after = await probe(site, domain.cases[site.fault.case])
    for case, before in earlier.items():
        after = await probe(site, case)
        result.protected += not before
        result.broken += [case.words] * is_broken(before, after)
        result.still_wrong += [case.words] * bool(after)
    sql = "SELECT * FROM patches WHERE state = 'live' AND workflow = ?"
    result.patches = [dict(row) for row in await talk.app.database.rows(sql, site.workflow)]
    return result


async def fail(site: Site) -> Flaws:
    case, say = site.domain.cases[site.fault.case], site.talk.say
    # /offen shows only the first twenty.
    await site.execute("DELETE FROM hand_offs")
    flaws, response = await converse(site, case, "anna")
    match site.fault.sign:
        case Sign.DISPUTE:
            response = await say("das stimmt nicht")
        case Sign.MEANT:
            response = await say(f"nein, ich meinte {case.listed_as}")
        case Sign.REPHRASE:
            response = await say(f"{site.prefix} {site.domain.question(case.listed_as)}")
        case Sign.REPLY:
            response = await say(case.listed_as)
        case Sign.SOURCE:
            if response.status is Status.ASKED:
                # The admin hears of a question only once its suggestions are declined.
                response = await say("nein")
            listing = (await say("/offen", "admin")).text.plain.splitlines()
            [line] = [line for line in listing if line.startswith("Nr.") and case.words in line]
            await say(f"/quelle {line.split()[1]} {case.listed_as}", "admin")
            await say("ja", "admin")
            if not await site.talk.column("SELECT id FROM incidents WHERE cause = 'pointed'"):
                raise ValueError(f"{site.fault.name}: /quelle was not taken")
    await leave(site, response, "anna")
    return flaws


async def control(fault: Fault) -> list[str]:
    """What the judge or the loop finds amiss in a sound workflow."""
    amiss = []
    async with installed(fault) as sites:
        for site in sites.values():
            domain = site.domain
            listed = ("plain", "from", "unit", "twin", "vague", "slip", "neither", "unknown")
            for case in (*domain.history, *domain.unseen, *map(domain.cases.get, listed)):
                amiss += [f"{case.words}: {flaw}" for flaw in await ask(site, case)]
            amiss += [f"incident: {report.ending}" for report in await site.talk.repair()]
    return amiss
