"""Running totals of messages, model calls and tokens, for /statistik and the metrics.

They hold no text.
"""

from collections import Counter
from collections.abc import Sequence

from skills.core.llm import Completion
from skills.core.storage import Reader, Table, Writer

TABLES = (Table("counters", moves_with_chat=False, personal=None),)

UNPLACED = "unplaced"


async def count_message(writer: Writer, stage: str, completions: Sequence[Completion]) -> None:
    usages = [completion.usage for completion in completions]
    amounts = {
        "messages": 1,
        f"stage.{stage}": 1,
        "with_model": int(any(usage.calls for usage in usages)),
        "calls": sum(usage.calls for usage in usages),
        "prompt_tokens": sum(usage.prompt_tokens for usage in usages),
        "completion_tokens": sum(usage.completion_tokens for usage in usages),
    }
    await writer.execute_many(
        "INSERT INTO counters (name, value) VALUES (?, ?)"
        " ON CONFLICT DO UPDATE SET value = value + excluded.value",
        [(name, amount) for name, amount in amounts.items() if amount],
    )


async def totals(database: Reader) -> Counter[str]:
    rows = await database.rows("SELECT name, value FROM counters")
    return Counter({row["name"]: row["value"] for row in rows})
