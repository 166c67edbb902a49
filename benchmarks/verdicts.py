"""First-week cases, and the verdict on a reply to one.

It needs only the standard library, so that a peer is judged by the same code.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import Any

NOW = datetime.fromisoformat("2027-03-10T10:00:00+01:00")
NONE = "none"
_WRITING = {"add", "remove", "clear", "move", "cancel", "delete", "edit"}
# Words of the sentence around an item, which a clean cut leaves behind.
_NO_PART_OF_AN_ITEM = {
    *("bitte", "brauch", "brauche", "brauchen", "einkaufsliste", "ich", "ist", "kannst", "liste"),
    *("schreib", "setz", "sind", "wir", "list", "need", "please", "we"),
}


class Verdict(StrEnum):
    RIGHT = "right"
    USEFUL_QUESTION = "useful question"
    MISSED = "missed"
    WRONG_WRITE = "wrong write"
    LEFT_ALONE = "left alone"
    MENU = "menu"
    WROTE = "wrote"


OF_REQUESTS = (Verdict.RIGHT, Verdict.USEFUL_QUESTION, Verdict.MISSED, Verdict.WRONG_WRITE)
OF_NONE = (Verdict.LEFT_ALONE, Verdict.MENU, Verdict.WROTE)


@dataclass(frozen=True, slots=True)
class Case:
    language: str
    setup: list[str]
    text: str
    want: str
    has: list[str]
    has_not: list[str]
    when: str


@dataclass(frozen=True, slots=True)
class Reply:
    """What is judged of a reply, with the values of `gemerkt chat --json`."""

    text: str
    status: str
    skill: str | None
    args: Mapping[str, object]
    offered: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Outcome:
    case: Case
    reply: Reply

    @property
    def verdict(self) -> Verdict:
        case, reply = self.case, self.reply
        wrote = reply.status == "done" and (reply.skill or "").partition(".")[2] in _WRITING
        if case.want == NONE:
            return Verdict.WROTE if wrote else Verdict.MENU if reply.offered else Verdict.LEFT_ALONE
        if reply.skill == case.want and reply.status in ("done", "confirm") and self._values_fit():
            return Verdict.RIGHT
        if wrote:
            return Verdict.WRONG_WRITE
        if reply.status == "asked" and case.want in (reply.skill, *reply.offered):
            return Verdict.USEFUL_QUESTION
        return Verdict.MISSED

    def _values_fit(self) -> bool:
        case, args, text = self.case, self.reply.args, self.reply.text.lower()
        items = str(args.get("items", "")) if case.want == "lists.add" else ""
        words = (word.strip("[]'\"") for word in items.lower().replace(",", " ").split())
        return (
            all(stem.lower() in text for stem in case.has)
            and all(stem.lower() not in text for stem in case.has_not)
            and str(args.get("when")).startswith(case.when)
            and _NO_PART_OF_AN_ITEM.isdisjoint(words)
        )


def read_rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def case_of(row: Mapping[str, Any]) -> Case:
    when = row.get("when") or ""
    if row.get("minutes") is not None:
        when = f"{NOW + timedelta(minutes=row['minutes']):%Y-%m-%dT%H:%M}"
    stems = row.get("has", []), row.get("not", [])
    return Case(row["lang"], row["setup"], row["text"], row["want"], *stems, when)


def read_cases(path: Path) -> list[Case]:
    return list(map(case_of, read_rows(path)))


def misses(outcomes: Iterable[Outcome]) -> str:
    return "\n".join(
        f"{one.verdict:16} {one.case.want:17} {one.case.text!r} -> {one.reply.text[:110]!r}"
        for one in outcomes
        if one.verdict not in (Verdict.RIGHT, Verdict.LEFT_ALONE)
    )


def table(outcomes: list[Outcome]) -> str:
    """The verdicts on the requests and on `none`: in all, by language and by wanted skill."""
    lines = []
    for title, verdicts in (("requests", OF_REQUESTS), (NONE, OF_NONE)):
        own = [one for one in outcomes if one.verdict in verdicts]
        groups = {"all": own} if own else {}
        for language in sorted({one.case.language for one in own}):
            groups[language] = [one for one in own if one.case.language == language]
        for want in sorted({one.case.want for one in own} - {NONE}):
            groups[want] = [one for one in own if one.case.want == want]
        if groups:
            lines.append(f"{title:17}cases" + "".join(f"{verdict:>17}" for verdict in verdicts))
        for name, group in groups.items():
            counts = Counter(one.verdict for one in group)
            cells = (f"{counts[v] / len(group):11.1%} {f'({counts[v]})':>5}" for v in verdicts)
            lines.append(f"  {name:16}{len(group):4}{''.join(cells)}")
    return "\n".join(lines)
