"""One-time codes, with which a person becomes an admin, is let in, or links two accounts."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.people.access import AccessRole
from skills.core.storage import OWN, Reader, Table, Writer

TABLES = (
    Table(
        "codes",
        moves_with_chat=False,
        personal="issuer = ?1",
        exported="role, expires_at",
        expired="expires_at < ?1",
        by_account=True,
    ),
    Table("wrong_codes", moves_with_chat=False, personal=OWN, expired="at < ?1", by_account=True),
)

_LINK = "link"
"""Stored as the role of a code that links accounts, and grants nothing."""

MOST_WRONG = 5
WRONG_COUNT_FOR = timedelta(hours=1)

# Crockford's letters: none that looks like another. Twelve of them are 60 bits.
_LETTERS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LOOKALIKES = str.maketrans({"O": "0", "I": "1", "L": "1", "-": "", " ": ""})
_GROUPS, _GROUP_LENGTH = 3, 4
SHAPE = re.compile(r"[^\W_]{4}(?:-[^\W_]{4}){2}")


@dataclass(frozen=True, slots=True)
class Invitation:
    """The role that a valid code grants, and who issued the code."""

    role: AccessRole | None
    """None for a code that links accounts."""
    issuer: str


def new_code() -> str:
    groups = (
        "".join(secrets.choice(_LETTERS) for _ in range(_GROUP_LENGTH)) for _ in range(_GROUPS)
    )
    return "-".join(groups)


async def save(
    writer: Writer,
    code: str,
    role: str,
    *,
    issuer: str,
    until: datetime,
    for_strangers: bool,
) -> None:
    """Store the code's hash. `issuer` is empty for the pairing code that `gemerkt run` prints."""
    await writer.execute(
        "INSERT INTO codes (digest, role, issuer, for_strangers, expires_at)"
        " VALUES (?, ?, ?, ?, ?)",
        *(_digest(code), role, issuer, for_strangers, until.timestamp()),
    )


async def save_for_link(writer: Writer, code: str, issuer: str, until: datetime) -> None:
    """Store the code in place of the issuer's earlier one."""
    await writer.execute("DELETE FROM codes WHERE issuer = ? AND role = ?", issuer, _LINK)
    await save(writer, code, _LINK, issuer=issuer, until=until, for_strangers=False)


async def withdraw(writer: Writer, issuer: str) -> None:
    await writer.execute("DELETE FROM codes WHERE issuer = ?", issuer)


async def find(database: Reader, code: str, at: datetime, *, to_link: bool) -> Invitation | None:
    row = await database.row(
        "SELECT role, issuer FROM codes WHERE digest = ? AND expires_at > ? AND (role = ?) = ?",
        *(_digest(code), at.timestamp(), _LINK, to_link),
    )
    if row is None:
        return None
    return Invitation(None if to_link else AccessRole(row["role"]), row["issuer"])


async def use_up(writer: Writer, code: str) -> None:
    await writer.execute("DELETE FROM codes WHERE digest = ?", _digest(code))


async def wrong_tries(writer: Writer, sender: str, at: datetime) -> int:
    """Count the sender's wrong codes within `WRONG_COUNT_FOR`, and delete all older ones."""
    await writer.execute("DELETE FROM wrong_codes WHERE at < ?", (at - WRONG_COUNT_FOR).timestamp())
    [(count,)] = await writer.rows("SELECT count(*) FROM wrong_codes WHERE sender = ?", sender)
    return int(count)


async def count_wrong(writer: Writer, sender: str, at: datetime) -> None:
    await writer.execute(
        "INSERT INTO wrong_codes (sender, at) VALUES (?, ?)", sender, at.timestamp()
    )


def _digest(code: str) -> str:
    return hashlib.sha256(code.upper().translate(_LOOKALIKES).encode()).hexdigest()
