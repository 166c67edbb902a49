"""Dates and times as people typed them, each inside a request for a reminder.

Rows with an even index were used in development. Those with an odd index are held out: their
figures are shown, but never their text.
"""

import argparse
import asyncio
import json
from collections import Counter
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zoneinfo import ZoneInfo

from bot.app import App, open_app
from bot.config.loader import Config
from bot.config.schema import Settings
from bot.people.access import Access
from skills.core.message import Message

FILE = "times_de.jsonl"
ZONE = ZoneInfo("Europe/Berlin")


class Verdict(StrEnum):
    RIGHT = "right"
    ASKED = "asked"
    WRONG = "silently wrong"


async def judge(app: App, sender: str, row: dict[str, Any]) -> Verdict:
    now = datetime.fromisoformat(row["now"]).replace(tzinfo=ZONE)
    text = f"Erinnere mich {row['text']} an den Test"
    response = await app.assistant.answer(Message(sender=sender, chat=sender, text=text, at=now))
    if response.status != "done":
        return Verdict.ASKED
    if response.skill != "reminders.add":
        return Verdict.WRONG
    when = datetime.fromisoformat(str(response.args["when"])).astimezone(ZONE)
    is_right = f"{when:%Y-%m-%d}" == row["date"] and row["time"] in (None, f"{when:%H:%M}")
    return Verdict.RIGHT if is_right else Verdict.WRONG


async def judge_all(rows: list[dict[str, Any]]) -> list[Verdict]:
    # Each row has a sender of its own, so that none answers the question of the row before.
    senders = [f"test:{index}" for index in range(len(rows))]
    settings = Settings.model_validate({"learning": {"encoder": "none"}})
    with TemporaryDirectory() as folder:
        async with open_app(Config(settings, Path(folder)), Access([], senders)) as app:
            return [await judge(app, *pair) for pair in zip(senders, rows, strict=True)]


def summary(verdicts: list[Verdict]) -> str:
    counts = Counter(verdicts)
    shares = (f"{counts[one] / len(verdicts):.1%} {one} ({counts[one]})" for one in Verdict)
    return f"{len(verdicts)} rows: {', '.join(shares)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds {FILE}")
    lines = (parser.parse_args().folder / FILE).read_text(encoding="utf-8").splitlines()
    verdicts = asyncio.run(judge_all([json.loads(line) for line in lines]))
    print("development", summary(verdicts[0::2]))
    print("held out   ", summary(verdicts[1::2]))
    print("total      ", summary(verdicts))


if __name__ == "__main__":
    main()
