"""Storing what each sender has taught. A forgotten or superseded lesson stays, inactive."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from sqlite3 import Row

from pydantic import TypeAdapter

from learning.actions import Action
from learning.dialogue import LessonQuery
from learning.generalisation import Meaning, generalise
from learning.lesson_match import required_words
from learning.patterns import pattern_of
from learning.requests import Request
from learning.similarity import examples, guesses
from skills.core.call import Args
from skills.core.registry import SkillRegistry
from skills.core.skill import Risk
from skills.core.storage import OWN, Reader, Store, Table, Writer
from skills.language.locale import DEFAULT_LANGUAGE
from skills.language.templates import words_and_symbols
from skills.language.vocabulary import stems
from skills.language.words import Word, fold, is_question, phrase_of

TABLES = (
    Table(
        "lessons",
        moves_with_chat=True,
        personal=OWN,
        exported="id, chat, text, pattern AS template, says AS action, kind, skill, wrong_skill,"
        " args, hits, active, superseded_by, created_at",
    ),
    # These go with their lesson.
    Table("lesson_anchors", moves_with_chat=False, personal=OWN, exported=""),
    Table("lesson_shares", moves_with_chat=True, personal=None),
)
EVERYONE = "*"
"""In place of a group, for a lesson that an admin has shared."""

_MEANING = TypeAdapter(Meaning)
_COLUMNS = (
    "lessons.id, lessons.sender, lessons.chat, request, text, key, literal, kind, meaning, says,"
    " skill, wrong_skill, hits, active, superseded_by, created_at"
)
_MOST_WORDS_LOOKED_UP = 40
_SHORTEST_WITH_TYPO, _LONGEST_WITH_TYPO = 3, 30


class LessonKind(StrEnum):
    PICK = "pick"
    """It says only which skill is meant, or that none is."""
    ACTION = "action"
    """It has values of its own, or several actions."""
    WORD = "word"
    """It stands for other words inside a request."""
    HEARD = "heard"
    """It is what speech recognition makes of another word, when this sender says that."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Lesson:
    """A phrasing that a sender has taught, and what it means."""

    id: int
    sender: str
    chat: str
    request: str
    text: str
    key: str
    """The template in the form in which two are compared."""
    literal: str
    kind: LessonKind
    meaning: Meaning
    says: str
    """What a word stands for; else its actions in words, as its sender was told them."""
    skill: str | None
    """None if the sender taught that no skill is meant."""
    wrong_skill: str | None
    hits: int
    active: bool
    superseded_by: int | None
    created_at: float
    shared_with: str | None = None
    """The group or `EVERYONE`, if it was found as somebody else's."""

    def is_taught_text(self, text: str) -> bool:
        return _spelling(self.text) == _spelling(text)

    def has_skills_in(self, registry: SkillRegistry) -> bool:
        return all(registry.get(action.skill) for action in self.meaning.actions)

    def rank_for(self, sender: str) -> int:
        return 2 if self.sender == sender else int(self.shared_with != EVERYONE)


class Lessons:
    """Finds, teaches, forgets and restores lessons."""

    def __init__(self, database: Reader, registry: SkillRegistry) -> None:
        self._database = database
        self._registry = registry

    async def numbered(self, number: int | None) -> Lesson | None:
        return next(iter(await _select(self._database, "id = ?", number)), None)

    async def taught_by(self, request: str) -> Lesson | None:
        newest = "request = ? AND active ORDER BY id DESC"
        return next(iter(await _select(self._database, newest, request)), None)

    async def mishearings(self, sender: str) -> list[Lesson]:
        condition = "active AND sender = ? AND kind = ?"
        return await _select(self._database, condition, sender, LessonKind.HEARD)

    async def near(self, sender: str, chat: str | None, text: str) -> list[Lesson]:
        """Return the active lessons that the text may fit: the sender's, and those shared here."""
        words = words_and_symbols(text)[:_MOST_WORDS_LOOKED_UP]
        anchors = json.dumps(list({one for word in words for one in _spellings(word)}))
        # Without statistics the planner may scan all of a sender's lessons instead.
        rows = await self._database.rows(
            f"SELECT {_COLUMNS}, NULL AS shared_with FROM lessons WHERE active AND id IN ("
            " SELECT lesson FROM lesson_anchors INDEXED BY lesson_anchors_by_sender"
            "  WHERE sender = ?1 AND anchor IN (SELECT value FROM json_each(?2))"
            " UNION ALL SELECT id FROM lessons INDEXED BY lessons_by_literal"
            "  WHERE active AND sender = ?1 AND literal = ?3)"
            f" UNION ALL SELECT {_COLUMNS}, share.chat FROM lesson_shares share"
            " CROSS JOIN lessons ON id = lesson"
            " WHERE ?4 IS NOT NULL AND share.chat IN (?4, ?5) AND active AND sender <> ?1"
            " AND (literal = ?3 OR EXISTS (SELECT 1 FROM lesson_anchors own"
            "  WHERE own.lesson = id AND +anchor IN (SELECT value FROM json_each(?2))))",
            *(sender, anchors, pattern_of(text).literal, chat, EVERYONE),
        )
        return [lesson for lesson in map(_lesson, rows) if lesson.kind is not LessonKind.HEARD]

    async def shared_with(self, sender: str, chat: str, most: int) -> list[Lesson]:
        """Return the newest of other people's lessons that apply in this chat."""
        condition = (
            "active AND sender <> ? AND id IN (SELECT lesson FROM lesson_shares"
            " WHERE lesson_shares.chat IN (?, ?)) ORDER BY id DESC LIMIT ?"
        )
        return await _select(self._database, condition, sender, chat, EVERYONE, most)

    async def is_shared(self, lesson: Lesson, chat: str) -> bool:
        sql = "SELECT 1 FROM lesson_shares WHERE lesson = ? AND chat IN (?, ?)"
        return await self._database.row(sql, lesson.id, chat, EVERYONE) is not None

    async def share(self, writer: Writer, number: int, chat: str, *, on: bool) -> None:
        add = "INSERT OR IGNORE INTO lesson_shares (chat, lesson) VALUES (?, ?)"
        remove = "DELETE FROM lesson_shares WHERE chat = ? AND lesson = ?"
        await writer.execute(add if on else remove, chat, number)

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
        self,
        writer: Writer,
        chat: str,
        request: Request,
        wrong_skill: str | None,
        at: float,
        meaning: Meaning | None = None,
        kind: LessonKind = LessonKind.PICK,
        says: str = "",
    ) -> None:
        """Store what the request's text means from now on: by default, just its skill."""
        for earlier in await _select(writer, "request = ? AND active", request.id):
            # One request may have several misheard words, and a meaning besides.
            if LessonKind.HEARD not in (kind, earlier.kind):
                await self.forget(writer, earlier.id)
        meaning = meaning or self._pick(request.text, request.skill, request.shown_args)
        number = await writer.insert(
            "INSERT INTO lessons (sender, chat, request, text, pattern, key, literal, term_places,"
            " skill, wrong_skill, created_at, args, kind, says)"
            " VALUES (?, ?, ?, ?, '', '', ?, '[]', ?, ?, ?, ?, ?, ?)",
            *(request.sender, chat, request.id, request.text, pattern_of(request.text).literal),
            *(request.skill, wrong_skill, at, json.dumps(request.shown_args), kind, says),
        )
        await _store_meaning(writer, number, request.sender, meaning)
        await self._supersede_rivals(writer, number)
        await writer.execute(
            "INSERT OR IGNORE INTO lesson_shares (chat, lesson) SELECT share.chat, ?1"
            " FROM lesson_shares share JOIN lessons ON id = lesson"
            " WHERE share.chat = ?2 AND superseded_by = ?1",
            *(number, chat),
        )

    async def upgrade(self, database: Store) -> None:
        """Give each lesson from before there were templates its own."""
        while rows := await database.rows("SELECT * FROM lessons WHERE meaning IS NULL LIMIT 500"):
            async with database.transaction() as writer:
                for row in rows:
                    skill = self._registry.get(row["skill"])
                    argument = skill.name_argument if skill else None
                    args = {argument.name: row["term"]} if argument and row["term"] else {}
                    meaning = self._pick(row["text"], row["skill"], args)
                    await _store_meaning(writer, row["id"], row["sender"], meaning)
                    says = skill.name(DEFAULT_LANGUAGE) if skill else row["skill"] or ""
                    await writer.execute(
                        "UPDATE lessons SET says = ? WHERE id = ?", says, row["id"]
                    )

    def _pick(self, text: str, key: str | None, args: Args) -> Meaning:
        return generalise(text, [Action(key, dict(args))] if key else [], self._registry.get(key))

    async def restore(self, writer: Writer, number: int) -> None:
        await writer.execute(
            "UPDATE lessons SET active = 1, superseded_by = NULL WHERE id = ?", number
        )
        await self._supersede_rivals(writer, number)

    async def settle_rivals(self, writer: Writer, sender: str) -> None:
        """Of two lessons for one wording, as linked accounts may bring, keep the newer in force."""
        rows = await writer.rows(
            "SELECT id FROM (SELECT id, count(*) OVER (PARTITION BY key) AS same_key,"
            " count(*) OVER (PARTITION BY literal) AS same_text FROM lessons"
            " WHERE active AND sender = ?) WHERE same_key > 1 OR same_text > 1 ORDER BY id DESC",
            sender,
        )
        for (number,) in rows:
            if await _select(writer, "id = ? AND active", number):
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
        skills = (self._registry.get(action.skill) for action in lesson.meaning.actions)
        return any(skill and skill.risk > Risk.READS for skill in skills)

    async def _supersede_rivals(self, writer: Writer, number: int) -> None:
        [new] = await _select(writer, "id = ?", number)
        rivals = await _select(
            writer,
            "id IN (SELECT id FROM lessons INDEXED BY lessons_by_key"
            "  WHERE active AND sender = ?1 AND key = ?2"
            " UNION ALL SELECT id FROM lessons INDEXED BY lessons_by_literal"
            "  WHERE active AND sender = ?1 AND literal = ?3)",
            *(new.sender, new.key, new.literal),
        )
        for old in (one for one in rivals if one.key == new.key or one.is_taught_text(new.text)):
            # "Müller hat bezahlt" may save a note while "Müller hat bezahlt?" searches.
            side_by_side = is_question(old.text) != is_question(new.text) and (
                self.writes(old) or self.writes(new)
            )
            # "Tee fertig" may set a timer while "Kaffee fertig" adds to a list.
            differs = old.meaning.actions != new.meaning.actions and not old.is_taught_text(
                new.text
            )
            side_by_side = side_by_side or (differs and LessonKind.ACTION in (old.kind, new.kind))
            if LessonKind.HEARD in (old.kind, new.kind):
                side_by_side = old.kind is not new.kind or not old.is_taught_text(new.text)
            if old.id != new.id and not side_by_side:
                await writer.execute(
                    "UPDATE lessons SET active = 0, superseded_by = ? WHERE id = ?", new.id, old.id
                )


async def _store_meaning(writer: Writer, number: int, sender: str, meaning: Meaning) -> None:
    """Store the template, and index it by the word that the sender's others have least often."""
    parsed = meaning.parsed
    kinds = sorted(f"{slot.after} {meaning.slots[str(slot.name)].kind}" for slot in parsed.slots)
    await writer.execute(
        "UPDATE lessons SET meaning = ?, pattern = ?, key = ? WHERE id = ?",
        *(_MEANING.dump_json(meaning).decode(), parsed.shown),
        *(" ".join((phrase_of(parsed.words), *kinds)), number),
    )
    words = {word.folded: word for word in required_words(meaning)[: _MOST_WORDS_LOOKED_UP // 2]}
    row = await writer.row(
        "SELECT value FROM json_each(?) ORDER BY (SELECT count(*) FROM (SELECT 1 FROM"
        " lesson_anchors WHERE sender = ? AND anchor = value LIMIT 100)), length(value) DESC",
        *(json.dumps(list(words)), sender),
    )
    await writer.execute_many(
        "INSERT INTO lesson_anchors (lesson, anchor, sender) VALUES (?, ?, ?)",
        [(number, anchor, sender) for anchor in (_spellings(words[row[0]]) if row else ())],
    )


def _spellings(word: Word) -> set[str]:
    """Two words that differ by an ending or one typo have one of these in common."""
    folded = word.folded
    if not (folded.isalpha() and _SHORTEST_WITH_TYPO < len(folded) <= _LONGEST_WITH_TYPO):
        return {folded}
    return {folded, *stems(folded), *(folded[:n] + folded[n + 1 :] for n in range(len(folded)))}


def _spelling(text: str) -> str:
    return phrase_of(words_and_symbols(text))


async def _select(database: Reader, condition: str, *parameters: object) -> list[Lesson]:
    rows = await database.rows(f"SELECT {_COLUMNS} FROM lessons WHERE {condition}", *parameters)
    return list(map(_lesson, rows))


def _lesson(row: Row) -> Lesson:
    columns = dict(row)
    columns.update(kind=LessonKind(row["kind"]), meaning=_MEANING.validate_json(row["meaning"]))
    return Lesson(**columns)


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
