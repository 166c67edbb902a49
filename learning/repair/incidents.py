"""Storing incidents, the runs that may have failed, and recognising a disputed answer.

An incident is deleted with its trace, when that is erased or expires. The repair loop's marks are
stored here too: named numbers, such as the id of the last trace that it has read.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from json import dumps

from pydantic import TypeAdapter

from learning.repair.cases import Case, ExpectedSource, from_history, place_of
from learning.repair.reports import RepairResult, Report
from skills.core.message import Message
from skills.core.storage import OWN, Reader, Table, Writer
from skills.language.vocabulary import leading_phrase, without_fillers
from skills.language.words import words_of
from skills.workflows import traces
from skills.workflows.traces import StoredRun

TABLES = (
    # The report may name what a guest must not see.
    Table("incidents", moves_with_chat=False, personal=OWN, exported="workflow, at, cause, ending"),
    Table("repair_marks", moves_with_chat=False, personal=None),
)
MOST_A_DAY = 20
"""Incidents from one sender who is no admin, so that nobody can use up the budget."""
UNREPAIRED = (RepairResult.NO_SURVIVOR, RepairResult.ROOT_UNKNOWN, RepairResult.INCONCLUSIVE)
_CLAIM = TypeAdapter(ExpectedSource)
_REPORT = TypeAdapter(Report)
_LONGEST_OPENING = 120


class Cause(StrEnum):
    """Why a run became an incident."""

    VERDICT = "verdict"
    """The run's own trace shows a fault."""
    DISPUTED = "disputed"
    REPHRASED = "rephrased"
    FOLLOWED = "followed"
    """Another question followed, which may or may not be the same in other words."""
    CHOSEN = "chosen"
    """The sender picked a suggestion."""
    INFERRED = "inferred"
    """The language model chose among the nearest passages."""
    POINTED = "pointed"
    """An admin pointed to the source."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Incident:
    """A run that may have failed, and how far its repair has come."""

    id: int = 0
    run: StoredRun
    cause: Cause
    claim: ExpectedSource | None = None
    vouched: bool = False
    """Whether it comes from an admin."""
    attempts: int = 0
    report: Report | None = None

    @property
    def case(self) -> Case:
        case = from_history(self.run, vouched=self.vouched)
        if self.claim is None:
            return case
        first = self.run.trace.first_finding
        offered = first.matches if first and (first.suggested or first.by_model) else ()
        return replace(
            case,
            wanted=self.claim.place,
            claimed=True,
            # If a reply resolved the miss, the replay must succeed without that reply.
            replies=() if self.run.trace.sources else case.replies,
            # Where the place was on offer already, only an answer at once is a repair.
            takes_suggestion=all(place_of(m.passage) != self.claim.place for m in offered),
            picked=self.cause is Cause.CHOSEN,
        )


async def file(writer: Writer, incident: Incident) -> None:
    """Stores the incident, at most once for each run and cause, and within `MOST_A_DAY`."""
    run, claim = incident.run, incident.claim
    await writer.execute(
        "INSERT OR IGNORE INTO incidents (trace, workflow, sender, at, cause, claim, vouched)"
        " SELECT id, workflow, sender, at, ?2, ?3, ?4 FROM traces t WHERE id = ?1 AND (?4 OR ?5 >"
        " (SELECT count(*) FROM incidents WHERE sender = t.sender AND abs(at - t.at) < 86400))",
        *(run.id, incident.cause, claim and _CLAIM.dump_json(claim).decode()),
        *(incident.vouched, MOST_A_DAY),
    )


async def is_disputed(database: Reader, run: StoredRun) -> bool:
    sql = "SELECT 1 FROM incidents WHERE trace = ? AND cause = ?"
    return await database.row(sql, run.id, Cause.DISPUTED) is not None


async def numbered(database: Reader, number: int | None) -> Incident | None:
    return next(iter(await _select(database, "id = ?", number)), None)


async def due(database: Reader, workflows: Collection[str], now: float) -> list[int]:
    """The ids of the open incidents that may be tried now."""
    rows = await database.rows(
        "SELECT id FROM incidents WHERE ending IS NULL AND retry_at <= ?"
        " AND workflow IN (SELECT value FROM json_each(?)) ORDER BY id",
        *(now, dumps([*workflows])),
    )
    return [row["id"] for row in rows]


async def with_claims(database: Reader, workflow: str, most: int) -> list[Incident]:
    where = "workflow = ? AND claim IS NOT NULL ORDER BY id DESC LIMIT ?"
    return await _select(database, where, workflow, most)


async def unrepaired(database: Reader, most: int) -> list[Incident]:
    where = "ending IN (SELECT value FROM json_each(?)) ORDER BY id DESC LIMIT ?"
    return await _select(database, where, dumps(UNREPAIRED), most)


async def news(database: Reader) -> list[Incident]:
    """The incidents of which the admins are yet to be told."""
    return await _select(database, "is_news")


async def mark_told(writer: Writer) -> None:
    await writer.execute("UPDATE incidents SET is_news = 0 WHERE is_news")


async def counted(database: Reader) -> dict[str | None, int]:
    """The number of incidents for each result. The key None counts the open ones."""
    rows = await database.rows("SELECT ending, count(*) FROM incidents GROUP BY ending")
    return {row[0]: row[1] for row in rows}


async def postpone(writer: Writer, number: int, attempts: int, *, until: float) -> None:
    sql = "UPDATE incidents SET attempts = ?, retry_at = ? WHERE id = ?"
    await writer.execute(sql, attempts, until, number)


async def settle(writer: Writer, incident: Incident, report: Report) -> bool:
    """Stores the report, and closes the incident unless that is inconclusive.

    Returns False if the incident was erased meanwhile.
    """
    # An admin who has pointed to a source waits to hear of it.
    is_news = incident.cause is Cause.POINTED and report.ending in (
        RepairResult.NO_SURVIVOR,
        RepairResult.ROOT_UNKNOWN,
    )
    ending = None if report.ending is RepairResult.INCONCLUSIVE else report.ending
    rows = await writer.rows(
        "UPDATE incidents SET ending = ?, report = ?, is_news = ? WHERE id = ? RETURNING id",
        *(ending, _REPORT.dump_json(report).decode(), is_news, incident.id),
    )
    return bool(rows)


async def give_up(writer: Writer, number: int) -> None:
    sql = "UPDATE incidents SET ending = ? WHERE id = ?"
    await writer.execute(sql, RepairResult.INCONCLUSIVE, number)


async def read_mark(database: Reader, name: str) -> int:
    row = await database.row("SELECT value FROM repair_marks WHERE name = ?", name)
    return int(row["value"]) if row else 0


async def write_mark(writer: Writer, name: str, value: int) -> None:
    await writer.execute("INSERT OR REPLACE INTO repair_marks VALUES (?, ?)", name, value)


def opens_dispute(text: str) -> bool:
    """Whether the text begins by doubting an answer, as "das stimmt nicht" does."""
    words = without_fillers(words_of(text[:_LONGEST_OPENING]))
    after_no = words[leading_phrase(words, "no") :]
    return any(leading_phrase(one, "repair_disputes") for one in (words, after_no))


async def disputed_request(database: Reader, message: Message, request: str | None) -> str | None:
    """The id of the sender's own request whose answer the message doubts, if any.

    `request` is their recent one, which counts unless the message refers to another.
    """
    request = message.request or request
    if message.forwarded or request is None or not opens_dispute(message.text):
        return None
    run = await traces.of_request(database, message.sender, message.chat, request)
    return request if run and run.trace.finding and not run.trace.escalated_by else None


async def _select(database: Reader, where: str, *values: object) -> list[Incident]:
    rows = await database.rows(f"SELECT * FROM incidents WHERE {where}", *values)
    if not rows:
        return []
    runs = {run.id: run for run in await traces.numbered(database, (r["trace"] for r in rows))}
    return [
        Incident(
            id=row["id"],
            run=runs[row["trace"]],
            cause=Cause(row["cause"]),
            claim=row["claim"] and _CLAIM.validate_json(row["claim"]),
            vouched=bool(row["vouched"]),
            attempts=row["attempts"],
            report=row["report"] and _REPORT.validate_json(row["report"]),
        )
        for row in rows
        if row["trace"] in runs
    ]
