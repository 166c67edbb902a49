"""Storing every patch that was ever tried, and applying the live ones to workflows.

A patch's id is a hash of its workflow and its change. The operator's files are never edited.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

from pydantic import TypeAdapter

from learning.repair import changes, incidents
from learning.repair.changes import AddAlias, MisfitError, PatchChange
from learning.repair.reports import PairedRuns
from learning.repair.signature import Signature
from skills.core.storage import Reader, Table, Writer
from skills.workflows.graph import Workflow

# Only an alias holds a sender's words. One that is or was live is kept as the operator's.
_WITHOUT_INCIDENT = "incident IS NULL AND operator = 'add_alias'"
_REFUSED = "state IN ('rejected', 'rolled_back')"
_ORPHANED = f"{_WITHOUT_INCIDENT} AND NOT was_live AND NOT {_REFUSED}"
TABLES = (
    Table(
        "patches",
        moves_with_chat=False,
        personal=None,
        erasure=(
            # Reopen others' incidents for the same alias, so it is proposed from their words.
            "UPDATE incidents SET ending = NULL, attempts = 0 WHERE report -> 'winner' IN"
            f" (SELECT json(change) FROM patches WHERE {_ORPHANED} AND state = 'waiting')",
            f"DELETE FROM patches WHERE {_ORPHANED}",
            # No sender can erase an admin's refusal, only their own words in it.
            "UPDATE patches SET change = json_set(change, '$.alias.words', ''), id = number"
            f" WHERE {_WITHOUT_INCIDENT} AND {_REFUSED}",
        ),
        expired=_ORPHANED,
    ),
)
_SIGNATURE = TypeAdapter(Signature)
_EVIDENCE = TypeAdapter(PairedRuns)


class PatchState(StrEnum):
    """Whether a patch is in effect, waits for an admin, or has been set aside."""

    LIVE = "live"
    WAITING = "waiting"
    REJECTED = "rejected"
    ROLLED_BACK = "rolled_back"
    RETIRED = "retired"
    LOST = "lost"
    """It failed the gate, or a better candidate won."""


class Retirement(StrEnum):
    """Why the loop retired a patch."""

    OUTDONE = "outdone"
    NOT_NEEDED = "not_needed"
    MISFIT = "misfit"
    SOURCE_GONE = "source_gone"
    FAILS_GATE = "fails_gate"


REFUSED = (PatchState.REJECTED, PatchState.ROLLED_BACK)
"""The states of a patch that an admin has refused."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Patch:
    """A change to one workflow, with its state and the replay results that support it."""

    workflow: str
    change: PatchChange
    signature: Signature
    state: PatchState
    why: str = ""
    """Why it waits, lost or was retired."""
    evidence: PairedRuns
    incident: int | None = None
    number: int | None = None
    """The number that admins know it by. It gets one when it first wins."""
    was_live: bool = False
    checked_workflow: str = ""
    checked_folder: str = ""
    """With `checked_workflow`, the versions against which it was last checked."""

    @property
    def id(self) -> str:
        return changes.id_of(self.workflow, self.change)

    @property
    def is_erased(self) -> bool:
        """Whether it is an alias whose words were erased with their sender's data."""
        return isinstance(self.change, AddAlias) and not self.change.alias.words


async def save(writer: Writer, patch: Patch, *, is_news: bool = False) -> int | None:
    """Stores the patch and returns its number. With `is_news`, the admins are yet to be told."""
    number = patch.number
    if number is None and patch.state is not PatchState.LOST:
        number = await incidents.read_mark(writer, "patch") + 1
        await incidents.write_mark(writer, "patch", number)
    row = {
        "id": patch.id,
        "number": number,
        "workflow": patch.workflow,
        "operator": patch.change.operator,
        "change": changes.as_json(patch.change),
        "signature": _SIGNATURE.dump_json(patch.signature).decode(),
        "state": patch.state,
        "why": patch.why,
        "evidence": _EVIDENCE.dump_json(patch.evidence).decode(),
        "incident": patch.incident,
        "was_live": patch.was_live or patch.state is PatchState.LIVE,
        "checked_workflow": patch.checked_workflow,
        "checked_folder": patch.checked_folder,
    }
    await writer.execute(
        f"INSERT INTO patches ({', '.join(row)}, is_news) VALUES ({'?, ' * len(row)}?)"
        f" ON CONFLICT (id) DO UPDATE SET {', '.join(f'{key} = excluded.{key}' for key in row)},"
        " is_news = is_news OR excluded.is_news",
        *row.values(),
        is_news,
    )
    return number


async def stored(database: Reader, workflow: str, change: PatchChange) -> Patch | None:
    return next(iter(await _select(database, "id = ?", changes.id_of(workflow, change))), None)


async def numbered(database: Reader, number: int | None) -> Patch | None:
    return next(iter(await _select(database, "number = ?", number)), None)


async def winners(database: Reader) -> list[Patch]:
    """The patches that have ever won, whatever their state is now."""
    return await _select(database, "number IS NOT NULL")


async def has_winners(database: Reader) -> bool:
    return await database.row("SELECT 1 FROM patches WHERE number IS NOT NULL LIMIT 1") is not None


async def in_states(database: Reader, workflow: str, states: Collection[PatchState]) -> list[Patch]:
    slots = ", ".join("?" * len(states))
    return await _select(database, f"workflow = ? AND state IN ({slots})", workflow, *states)


async def proven(database: Reader) -> list[Patch]:
    """The patches that have been live and are not refused, except for aliases.

    They may belong to any workflow, even one that is gone.
    """
    where = "was_live AND operator != 'add_alias' AND state NOT IN (?, ?)"
    return await _select(database, where, *REFUSED)


async def live_numbers(database: Reader, workflow: str) -> str:
    """The live patches' numbers, as a cache key that changes whenever they do."""
    [(numbers,)] = await database.rows(
        "SELECT group_concat(number) FROM patches WHERE workflow = ? AND state = 'live'", workflow
    )
    return str(numbers or "")


async def news(database: Reader) -> list[Patch]:
    """The patches of which the admins are yet to be told."""
    return await _select(database, "is_news")


async def mark_told(writer: Writer, patch: Patch) -> None:
    sql = "UPDATE patches SET is_news = 0 WHERE id = ? AND state = ?"
    await writer.execute(sql, patch.id, patch.state)


async def _select(database: Reader, where: str, *values: object) -> list[Patch]:
    rows = await database.rows(f"SELECT * FROM patches WHERE {where} ORDER BY number", *values)
    return [
        Patch(
            workflow=row["workflow"],
            change=changes.from_json(row["change"]),
            signature=_SIGNATURE.validate_json(row["signature"]),
            state=PatchState(row["state"]),
            why=row["why"],
            evidence=_EVIDENCE.validate_json(row["evidence"]),
            incident=row["incident"],
            number=row["number"],
            was_live=bool(row["was_live"]),
            checked_workflow=row["checked_workflow"],
            checked_folder=row["checked_folder"],
        )
        for row in rows
    ]


class Overlay:
    """A cache of workflows with their live patches applied.

    It is checked against the database at each use, since another process may approve or roll back.
    """

    def __init__(self, database: Reader) -> None:
        self._database = database
        self._patched: dict[str, tuple[str, Workflow]] = {}

    async def patched(self, workflow: Workflow) -> Workflow:
        if not (numbers := await live_numbers(self._database, workflow.key)):
            return workflow
        known, patched = self._patched.get(workflow.key, ("", workflow))
        if known != numbers:
            live = await in_states(self._database, workflow.key, [PatchState.LIVE])
            patched = with_patches(workflow, live)
            self._patched[workflow.key] = (numbers, patched)
        return patched


def with_patches(workflow: Workflow, patches: Iterable[Patch]) -> Workflow:
    """The workflow with the patches applied.

    A patch that no longer fits is skipped, so it has no effect even before the loop retires it.
    """
    for patch in patches:
        with suppress(MisfitError):
            workflow = patch.change.applied_to(workflow)
    return workflow
