"""The database protocols, and `Table`, which says how rows are moved, exported and erased."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from sqlite3 import Row
from typing import Protocol


class Reader(Protocol):
    """Read access to the database."""

    async def rows(self, sql: str, *parameters: object) -> list[Row]: ...

    async def row(self, sql: str, *parameters: object) -> Row | None: ...


class Writer(Reader, Protocol):
    """An open transaction."""

    async def execute(self, sql: str, *parameters: object) -> None: ...

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    async def insert(self, sql: str, *parameters: object) -> int:
        """Run an INSERT statement and return the new row's id."""


class Store(Reader, Protocol):
    """A database that can be read and can open a write transaction."""

    def transaction(self) -> AbstractAsyncContextManager[Writer]: ...


Write = Callable[[Writer], Awaitable[object]]


OWN = "sender = ?1"
"""The usual value of `Table.personal`."""


@dataclass(frozen=True, slots=True)
class Table:
    """How a table's rows are moved, merged, exported, erased and expired.

    Each module declares its tables, so that no move, export or erasure leaves one out.
    """

    name: str
    moves_with_chat: bool
    """Its `chat_columns` follow the chat to a new id."""
    personal: str | None
    """Which rows are about the sender `?1`. They are exported and erased."""
    exported: str = "*"
    """The columns. Empty for an index, which only repeats another table."""
    erasure: tuple[str | Callable[[Writer, str], Awaitable[None]], ...] | None = None
    """Statements with `?1`, or functions, where deleting the personal rows is not right."""
    chat_columns: tuple[str, ...] = ("chat",)
    expired: str | None = None
    """Which rows are history from before the time `?1`."""
    by_account: bool = False
    """Its rows stay with their account and chat when two accounts are linked."""
    person_columns: tuple[str, ...] = ("sender",)
    """The columns of personal rows that follow a person to a new id."""
    merging: tuple[str | Callable[[Writer, str], Awaitable[None]], ...] = ()
    """Statements to run before the person `?1` becomes `?2`, or functions that are given `?2`.

    When accounts are linked, the rows of both private chats already have the chat `?2`.
    """
    unlinking: tuple[str, ...] = ()
    """Statements that give the account `?2` its share, once `?1` has all of the person's rows."""

    async def move_chat(self, writer: Writer, old: str, new: str) -> None:
        for column in self.chat_columns if self.moves_with_chat else ():
            await writer.execute(
                f"UPDATE OR REPLACE {self.name} SET {column} = ? WHERE {column} = ?", new, old
            )
