"""Storing what each sender has taught. A forgotten or superseded lesson stays, inactive."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from learning.dialogue import LessonQuery
from learning.patterns import pattern_of
from learning.requests import Request
from learning.similarity import examples, guesses
from skills.core.registry import SkillRegistry
from skills.core.skill import Risk
from skills.core.storage import OWN, Reader, Table, Writer
from skills.language.words import fold, is_question

TABLES = (Table("lessons", moves_with_chat=True, personal=OWN),)


@dataclass(frozen=True, slots=True, kw_only=True)
class Lesson:
    """A phrasing that a sender has taught, and the skill that it means."""

    id: int
    sender: str
    chat: str
    request: str
    text: str
    pattern: str
    key: str
    literal: str
    term: str | None
    """What the skill took from the text as its name argument."""
    term_places: str
    """The positions of the term among the pattern's tokens, as a JSON list."""
    skill: str | None
    """None if the sender taught that no skill is meant."""
    wrong_skill: str | None
    args: str
    """The skill's arguments, as JSON."""
    hits: int
    active: bool
    superseded_by: int | None
    created_at: float


class Lessons:
    """Finds, teaches, forgets and restores lessons."""

    def __init__(self, database: Reader, registry: SkillRegistry) -> None:
        self._database = database
        self._registry = registry

    async def numbered(self, number: int | None) -> Lesson | None:
        return next(iter(await _select(self._database, "id = ?", number)), None)

    async def taught_by(self, request: str) -> Lesson | None:
        return next(iter(await _select(self._database, "request = ? AND active", request)), None)

    async def matching(self, sender: str, keys: Collection[str], literal: str) -> list[Lesson]:
        return await _matching(self._database, sender, keys, literal)

    async def superseded_by(self, lesson: Lesson) -> list[Lesson]:
        return await _select(self._database, "superseded_by = ?", lesson.id)

    async def page(self, selection: LessonQuery, size: int) -> list[Lesson]:
        condition, parameters = _condition(selection)
        return await _select(
            self._database, f"{condition} ORDER BY id DESC LIMIT ?", *parameters, size
        )

    async def count(self, selection: LessonQuery) -> int:
        condition, parameters = _condition(selection)
        [row] = await self._database.rows(
            f"SELECT count(*) FROM lessons WHERE {condition}", *parameters
        )
        return int(row[0])

    async def teach(
        self, writer: Writer, chat: str, request: Request, wrong_skill: str | None, at: float
    ) -> None:
        """Stores that the request's text means its skill from now on."""
        for earlier in await _select(writer, "request = ? AND active", request.id):
            await self.forget(writer, earlier.id)
        skill = self._registry.get(request.skill)
        argument = skill.name_argument if skill else None
        term = str(request.args.get(argument.name, "")) if argument else ""
        pattern = pattern_of(request.text, term)
        places = pattern.places_of(term)
        number = await writer.insert(
            "INSERT INTO lessons (sender, chat, request, text, pattern, key, literal, term,"
            " term_places, skill, wrong_skill, created_at, args)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(request.sender, chat, request.id, request.text),
            *(pattern.text, pattern.key, pattern.literal),
            *(term if places else None, json.dumps(places), request.skill, wrong_skill, at),
            json.dumps(request.shown_args),
        )
        await self._supersede_rivals(writer, number)

    async def restore(self, writer: Writer, number: int) -> None:
        await writer.execute(
            "UPDATE lessons SET active = 1, superseded_by = NULL WHERE id = ?", number
        )
        await self._supersede_rivals(writer, number)

    async def forget(self, writer: Writer, number: int) -> None:
        """Deactivates the lesson. The lessons that it had superseded take its place."""
        await examples.forget_derived(writer, number)
        await writer.execute(
            "UPDATE lessons SET (active, superseded_by) ="
            " (SELECT active, superseded_by FROM lessons WHERE id = ?1) WHERE superseded_by = ?1",
            number,
        )
        await writer.execute(
            "UPDATE lessons SET active = 0, superseded_by = NULL WHERE id = ?", number
        )

    async def forget_all(self, writer: Writer, sender: str, before: int) -> None:
        await examples.forget_weak(writer, sender)
        await guesses.forget_all(writer, sender)
        await writer.execute(
            "UPDATE lessons SET active = 0, superseded_by = NULL WHERE sender = ? AND id < ?",
            *(sender, before),
        )

    async def count_hit(self, writer: Writer, number: int) -> None:
        await writer.execute("UPDATE lessons SET hits = hits + 1 WHERE id = ?", number)

    def writes(self, lesson: Lesson) -> bool:
        skill = self._registry.get(lesson.skill)
        return skill is not None and skill.risk > Risk.READS

    async def _supersede_rivals(self, writer: Writer, number: int) -> None:
        [new] = await _select(writer, "id = ?", number)
        for old in await _matching(writer, new.sender, [new.key], new.literal):
            # "Müller hat bezahlt" may save a note while "Müller hat bezahlt?" searches.
            side_by_side = is_question(old.text) != is_question(new.text) and (
                self.writes(old) or self.writes(new)
            )
            if old.id != new.id and not side_by_side:
                await writer.execute(
                    "UPDATE lessons SET active = 0, superseded_by = ? WHERE id = ?", new.id, old.id
                )


async def _matching(
    database: Reader, sender: str, keys: Collection[str], literal: str
) -> list[Lesson]:
    # Without statistics the planner may scan all of a sender's lessons instead.
    return await _select(
        database,
        "id IN (SELECT id FROM lessons INDEXED BY lessons_by_key"
        "  WHERE active AND sender = ?1 AND key IN (SELECT value FROM json_each(?2))"
        " UNION ALL SELECT id FROM lessons INDEXED BY lessons_by_literal"
        "  WHERE active AND sender = ?1 AND literal = ?3)",
        *(sender, json.dumps(list(keys)), literal),
    )


async def _select(database: Reader, condition: str, *parameters: object) -> list[Lesson]:
    rows = await database.rows(f"SELECT * FROM lessons WHERE {condition}", *parameters)
    return [Lesson(**dict(row)) for row in rows]


def _condition(selection: LessonQuery) -> tuple[str, Sequence[object]]:
    conditions = ["TRUE" if selection.with_inactive else "active"]
    parameters: list[object] = []
    for condition, value in (
        ("sender = ?", selection.sender),
        ("chat = ?", selection.chat),
        ("id < ?", selection.before),
    ):
        if value is not None:
            conditions.append(condition)
            parameters.append(value)
    if selection.search:
        conditions.append(
            "(instr(literal, ?) OR instr(key || ' ' || lower(sender), ?)"
            " OR skill IN (SELECT value FROM json_each(?)))"
        )
        search = fold(selection.search)
        literal = pattern_of(selection.search).literal or search
        parameters += [literal, search, json.dumps(selection.skills)]
    return " AND ".join(conditions), parameters
