"""Running totals of messages, model calls and tokens, for /statistik and the metrics.

They hold no text.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum

from skills.core.llm import Completion
from skills.core.storage import Reader, Table, Writer

TABLES = (Table("counters", moves_with_chat=False, personal=None),)

UNPLACED = "unplaced"


class FolderOutcome(StrEnum):
    """What a question for the folder led to. A suggestion may lead to either of the others."""

    ANSWERED = "answered"
    SUGGESTED = "suggested"
    PASSED_ON = "passed_on"


async def count_outcome(writer: Writer, outcome: FolderOutcome) -> None:
    await _add(writer, {f"folder.{outcome}": 1})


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
    await _add(writer, amounts)


async def _add(writer: Writer, amounts: Mapping[str, int]) -> None:
    await writer.execute_many(
        "INSERT INTO counters (name, value) VALUES (?, ?)"
        " ON CONFLICT DO UPDATE SET value = value + excluded.value",
        [(name, amount) for name, amount in amounts.items() if amount],
    )


async def totals(database: Reader) -> Counter[str]:
    rows = await database.rows("SELECT name, value FROM counters")
    return Counter({row["name"]: row["value"] for row in rows})
