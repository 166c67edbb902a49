"""Stores each sender's examples and their vectors, and the version that shows when they changed.

An example is either a lesson, whose row database triggers maintain, or a weak example: a request
that nobody corrected, or a doubt.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from learning.patterns import pattern_of
from learning.requests import Request
from learning.similarity.features import LONGEST_TEXT
from skills.core.call import Value
from skills.core.encoder import Vector
from skills.core.storage import OWN, Reader, Table, Writer

TABLES = (
    Table(
        "examples",
        moves_with_chat=True,
        personal=OWN,
        exported="id, chat, request, origin, lesson, text, skill, args",
    ),
    Table(
        "learners",
        moves_with_chat=False,
        personal=OWN,
        exported="",
        merging=(
            "INSERT INTO learners SELECT ?2, examples, calibration FROM learners WHERE sender = ?1"
            " ON CONFLICT DO UPDATE"
            " SET examples = examples + excluded.examples, calibration = calibration + 1",
        ),
    ),
)
MOST_WEAK = 8000
"""The most weak examples per sender, so that they never crowd out lessons."""
_COLUMNS = f"id, chat, origin, lesson, substr(text, 1, {LONGEST_TEXT}) AS text, skill, args"
# The weak examples that a lesson may have caused, through the scores or the LLM's prompt.
_DERIVED = """origin IN ('model', 'guess') AND after_lesson >= ?1
    AND (sender, skill) = (SELECT sender, skill FROM lessons WHERE id = ?1)"""


class Origin(StrEnum):
    """Where an example came from."""

    SKILL = "skill"
    """One of a skill's own example phrases. These are not stored."""
    TAUGHT = "taught"
    MODEL = "model"
    GUESS = "guess"
    DOUBT = "doubt"
    """The sender undid or declined what this skill did for this text."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Example:
    """A text with the skill and the arguments that it stands for."""

    id: int = 0
    chat: str = ""
    origin: Origin
    lesson: int | None = None
    text: str
    skill: str | None
    args: Mapping[str, Value] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Version:
    """The state of a sender's examples and calibration, used to detect a stale cached model.

    Ids only ever rise, so the count and the highest id identify the set of examples.
    """

    count: int = 0
    highest: int = 0
    calibration: int = 0


async def kinds_of(
    database: Reader, sender: str, after: int, up_to: int
) -> list[tuple[int, str, str | None]]:
    """Return the id, origin and skill of the sender's examples in a range of ids, oldest first."""
    [(kinds,)] = await database.rows(
        "SELECT json_group_array(json_array(id, origin, skill)) FROM examples"
        " WHERE sender = ? AND id > ? AND id <= ?",
        *(sender, after, up_to),
    )
    return sorted(map(tuple, json.loads(kinds)))


async def with_vectors(
    database: Reader, ids: Sequence[int | None], encoder: str = ""
) -> list[tuple[Example, Vector | None]]:
    rows = await database.rows(
        f"SELECT {_COLUMNS}, iif(encoder = ?, vector, NULL) FROM examples"
        " WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id",
        *(encoder, json.dumps(ids)),
    )
    return [
        (
            Example(
                id=number,
                chat=chat,
                origin=Origin(origin),
                lesson=lesson,
                text=text,
                skill=skill,
                args=json.loads(args),
            ),
            None if vector is None else np.frombuffer(vector, "<f2"),
        )
        for number, chat, origin, lesson, text, skill, args, vector in rows
    ]


async def numbered(database: Reader, number: int | None) -> Example | None:
    return next((example for example, _ in await with_vectors(database, [number])), None)


async def kept_from(database: Reader, request: str) -> Example | None:
    row = await database.row(
        "SELECT id FROM examples WHERE request = ? AND lesson IS NULL", request
    )
    return await numbered(database, row["id"]) if row else None


async def without_vector(database: Reader, encoder: str, after: int, most: int) -> list[int]:
    rows = await database.rows(
        "SELECT id FROM examples WHERE id > ? AND encoder IS NOT ? ORDER BY id LIMIT ?",
        *(after, encoder, most),
    )
    return [row["id"] for row in rows]


async def save_vectors(writer: Writer, encoder: str, vectors: Mapping[int, Vector]) -> None:
    await writer.execute_many(
        "UPDATE examples SET encoder = ?, vector = ? WHERE id = ?",
        [(encoder, vector.astype("<f2").tobytes(), number) for number, vector in vectors.items()],
    )


async def keep(writer: Writer, chat: str, request: Request, origin: Origin) -> None:
    """Add a weak example, unless the sender has one with the same text or has too many."""
    literal = pattern_of(request.text).literal
    if not (literal and request.own_words and len(request.text) <= LONGEST_TEXT):
        return
    same = "sender = ?1 AND literal = ?2 AND lesson IS NULL AND (skill = ?3 OR origin <> 'doubt')"
    if origin is Origin.DOUBT:
        await writer.execute(
            f"DELETE FROM examples WHERE {same}", request.sender, literal, request.skill
        )
    await writer.execute(
        "INSERT INTO examples (sender, literal, skill, origin, chat, request, text, args, source,"
        " after_lesson) SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8,"
        " (SELECT id FROM examples WHERE id = ?9), (SELECT max(id) FROM lessons WHERE sender = ?1)"
        f" WHERE NOT EXISTS (SELECT 1 FROM examples WHERE {same}) AND (?4 = 'doubt' OR"
        f" (SELECT count(*) FROM examples WHERE sender = ?1 AND lesson IS NULL) < {MOST_WEAK})",
        *(request.sender, literal, request.skill, origin, chat, request.id, request.text),
        json.dumps(request.shown_args),
        request.reason.example if origin is Origin.GUESS else None,
    )


async def withdraw(writer: Writer, request: Request) -> None:
    """Delete the weak example with this request's text, whichever request created it."""
    await writer.execute(
        "DELETE FROM examples WHERE sender = ? AND literal = ? AND lesson IS NULL AND origin <> ?",
        *(request.sender, pattern_of(request.text).literal, Origin.DOUBT),
    )


async def forget(writer: Writer, example: Example) -> None:
    """Delete an example, and with it the guessed examples that were based on it."""
    await writer.execute("DELETE FROM examples WHERE id = ?", example.id)


async def count_derived(database: Reader, lesson: int) -> int:
    [(count,)] = await database.rows(f"SELECT count(*) FROM examples WHERE {_DERIVED}", lesson)
    return int(count)


async def forget_derived(writer: Writer, lesson: int) -> None:
    await writer.execute(f"DELETE FROM examples WHERE {_DERIVED}", lesson)


async def forget_weak(writer: Writer, sender: str) -> None:
    await writer.execute("DELETE FROM examples WHERE sender = ? AND lesson IS NULL", sender)


async def count_weak(database: Reader, sender: str) -> dict[Origin, int]:
    rows = await database.rows(
        "SELECT origin, count(*) FROM examples WHERE sender = ? AND origin <> ? GROUP BY origin",
        *(sender, Origin.TAUGHT),
    )
    return {Origin(origin): count for origin, count in rows}


async def version_of(database: Reader, sender: str) -> Version:
    row = await database.row(
        "SELECT examples, coalesce((SELECT max(id) FROM examples WHERE sender = ?1), 0),"
        " calibration FROM learners WHERE sender = ?1",
        sender,
    )
    return Version(*row) if row else Version()


async def outdate_calibration(writer: Writer, sender: str) -> None:
    await writer.execute(
        "INSERT INTO learners (sender, calibration) VALUES (?, 1)"
        " ON CONFLICT DO UPDATE SET calibration = calibration + 1",
        sender,
    )
