"""The journal of calls with an outside effect, which must not be repeated after a crash."""

from skills.core.message import Message
from skills.core.storage import OWN, Store, Table, Writer

TABLES = (Table("effects", moves_with_chat=True, personal=OWN),)


async def begin(database: Store, message: Message, skill: str) -> bool:
    """False if this message has begun one before, and never reached its commit."""
    if not message.id:
        # Only the inbox hands a message over again, and that goes by its id.
        return True
    async with database.transaction() as writer:
        added = await writer.row(
            "INSERT OR IGNORE INTO effects (chat, sender, message_id, skill) VALUES (?, ?, ?, ?)"
            " RETURNING 1",
            *(message.chat, message.sender, message.id, skill),
        )
    return added is not None


async def end(writer: Writer, message: Message) -> None:
    await writer.execute(
        "DELETE FROM effects WHERE chat = ? AND message_id = ?", message.chat, message.id
    )
