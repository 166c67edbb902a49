"""Whether a sender's model or calibration is out of date, by one look-up."""

from dataclasses import dataclass

from skills.core.storage import OWN, Reader, Table, Writer

TABLES = (Table("learners", moves_with_chat=False, personal=OWN, exported=""),)


@dataclass(frozen=True, slots=True)
class Version:
    """Ids only ever rise, so their number and the highest identify a sender's examples."""

    count: int = 0
    highest: int = 0
    calibration: int = 0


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
