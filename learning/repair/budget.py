"""What the loop may use in a day. It is stored, so a restart does not renew it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from learning.repair import marks
from skills.core.storage import Reader, Writer


@dataclass(frozen=True, slots=True)
class Allowance:
    name: str
    most: float
    today: Callable[[], date]

    async def is_left(self, database: Reader) -> bool:
        return await self._used(database) < self.most

    async def use(self, writer: Writer, amount: int) -> None:
        await marks.write(writer, self.name, await self._used(writer) + amount)
        await marks.write(writer, f"{self.name} day", self.today().toordinal())

    async def _used(self, database: Reader) -> int:
        is_today = await marks.read(database, f"{self.name} day") == self.today().toordinal()
        return await marks.read(database, self.name) if is_today else 0
