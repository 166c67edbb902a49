"""Replays labelled messages through the real assistant, and summarises and plots the results."""

import random
import tempfile
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import astuple, dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bot.app import App, open_app
from bot.assistant.response import Response, Status
from bot.config.loader import Config
from bot.config.schema import LearningSettings, Settings
from bot.people.access import Access
from learning.requests import request_from
from learning.routing.classifier import MOST_CHOICES
from learning.routing.explanations import is_teachable
from learning.utterances import is_small_talk, parse_utterance
from skills.core.call import Call
from skills.core.message import Message
from skills.core.registry import SkillRegistry
from skills.core.skill import Result, Risk, Skill, Wording
from skills.language.locale import DEFAULT_LANGUAGE, load_locale
from skills.language.reply import Text

SENDER = "simulated"
# Long enough that no message answers or corrects the one before.
_BETWEEN_MESSAGES = timedelta(hours=1)
PLOT_FORMATS = (".png", ".svg", ".pdf")


@dataclass(frozen=True, slots=True)
class Attempt:
    """What the bot did with a message before it got any correction."""

    acted: bool
    predicted: str | None
    top3: list[str]


Scored = tuple[Attempt, str]
"""An attempt, and the label that was right."""


class SimulatedSender:
    """A sender who writes to the real assistant, and corrects it as a person would."""

    def __init__(self, app: App, skills: Sequence[Skill], name: str = SENDER) -> None:
        self._app = app
        self._registry = SkillRegistry(skills)
        self._name = name
        self._now = datetime(2026, 1, 1, tzinfo=UTC)

    async def attempt(self, text: str) -> Attempt:
        turn = await self._app.assistant.begin(self._message(text))
        request = request_from(turn.message)
        ranked = await turn.routing.classifier.ranked(request, turn.call(request))
        ranking = [skill.key for skill in ranked]
        # "thanks" or "forget it" is about the conversation itself, and never reaches a skill.
        response = await self.ask(text) if self.can_teach(text) else Response()
        acted = response.status is Status.DONE
        first = response.skill if acted and response.skill else ranking[0]
        return Attempt(acted, first, list(dict.fromkeys([first, *ranking]))[:MOST_CHOICES])

    async def ask(self, text: str) -> Response:
        self._now += _BETWEEN_MESSAGES
        return await self.say(text)

    async def correct(self, label: str) -> None:
        correction = load_locale(DEFAULT_LANGUAGE).data["typed"]["correction"]
        await self.say(correction.format(skill=self._registry[label].name(DEFAULT_LANGUAGE)))

    async def say(self, text: str) -> Response:
        response = await self._app.assistant.answer(self._message(text))
        if response.status is Status.ERROR:
            raise RuntimeError(f"the assistant failed: {response.text.plain}")
        return response

    def can_teach(self, text: str) -> bool:
        request = request_from(self._message(text))
        return is_teachable(request, self._registry) and not is_small_talk(parse_utterance(text))

    def _message(self, text: str) -> Message:
        return Message(sender=self._name, chat=self._name, text=text, at=self._now)


def skills_for(
    labels: Iterable[str], examples: Mapping[str, Sequence[str]] | None = None
) -> list[Skill]:
    """Return a read-only skill for each label. Names and order reveal nothing about the file."""

    async def run(_: Call) -> Result:
        return Result(Text.of("done"))

    return [
        Skill(
            key=label,
            # Five characters: longer names that differ in one would be taken for a typo.
            wordings={
                DEFAULT_LANGUAGE: Wording(
                    names=(f"q{number:04}",), examples=tuple((examples or {}).get(label, ()))
                )
            },
            risk=Risk.READS,
            run=run,
        )
        for number, label in enumerate(sorted(set(labels)))
    ]


@asynccontextmanager
async def scratch_app(learning: LearningSettings, skills: Sequence[Skill]) -> AsyncIterator[App]:
    """Open an app with an empty database, only these skills, and no language model."""
    settings = Settings(learning=learning.model_copy(update={"names_file": None}))
    with tempfile.TemporaryDirectory(prefix="gemerkt-eval-") as folder:
        config, access = Config(settings, Path(folder)), Access([], [f"{SENDER}*"])
        async with open_app(config, access, skills, built_in=False) as app:
            yield app


async def replay(
    sender: SimulatedSender, rows: Iterable[tuple[str, str]], corrects: float, seed: int
) -> AsyncIterator[Attempt]:
    """Send each row and yield its attempt.

    If the bot did not act, it is told the label. If it acted wrongly, it is corrected with the
    probability `corrects`.
    """
    rng = random.Random(seed)
    for text, label in rows:
        attempt = await sender.attempt(text)
        yield attempt
        is_corrected = attempt.predicted != label and rng.random() < corrects
        if sender.can_teach(text) and (is_corrected or not attempt.acted):
            await sender.correct(label)


@dataclass(frozen=True, slots=True)
class Shares:
    """The percentages of messages handled alone, handled wrongly and ranked in the top three."""

    handled: float
    wrong: float
    """As a share of the messages that were handled."""
    among_three: float

    @classmethod
    def of(cls, rows: Sequence[Scored]) -> "Shares":
        acted = [attempt.predicted != label for attempt, label in rows if attempt.acted]
        offered = sum(label in attempt.top3 for attempt, label in rows)
        return cls(
            100 * len(acted) / len(rows),
            100 * sum(acted) / max(len(acted), 1),
            100 * offered / len(rows),
        )


def summary(rows: Sequence[Scored]) -> str:
    """Return a table of the shares for each third of the rows, to show learning, and for all."""
    third = -(-len(rows) // 3)
    spans = [(start, min(start + third, len(rows))) for start in range(0, len(rows), third)]
    lines = [f"{'rows':<16}{'handled alone':>14}{'wrong of those':>16}{'among three':>13}"]
    for name, part in (*((f"{a + 1:,}-{b:,}", rows[a:b]) for a, b in spans), ("all", rows)):
        handled, wrong, among_three = astuple(Shares.of(part))
        lines.append(f"{name:<16}{handled:>12.1f} %{wrong:>14.1f} %{among_three:>11.1f} %")
    return "\n".join(lines)


def plot(
    path: Path, panels: Mapping[str, Mapping[str, Sequence[Sequence[Scored]]]], budget: float
) -> None:
    """Save the learning curves: a column for each panel, a curve for each entry's pooled runs."""
    # Slow to import, and needed by nothing else.
    from matplotlib.figure import Figure

    figure = Figure(figsize=(1.5 + 4.5 * len(panels), 5), layout="constrained")
    axes = figure.subplots(2, len(panels), sharex=True, squeeze=False, height_ratios=(2, 1))
    for (title, curves), handled, wrong in zip(panels.items(), *axes, strict=True):
        for name, runs in curves.items():
            ends, shares = _rolling(runs)
            handled.plot(ends, [share.handled for share in shares], label=name)
            # A share of a handful of actions would only be noise.
            wrong.plot(ends, [s.wrong if s.handled >= 5 else float("nan") for s in shares])
        handled.set_title(title, parse_math=False)
        handled.set(ylabel="handled alone, %", ylim=(0, 100))
        wrong.axhline(100 * budget, color="grey", linestyle=":")
        wrong.set(xlabel="messages", ylabel="wrong of those, %", ylim=(0, None))
        for panel in (handled, wrong):
            panel.grid(alpha=0.3)
    axes[0][0].legend(loc="upper left")
    figure.savefig(path, dpi=110)


def _rolling(runs: Sequence[Sequence[Scored]]) -> tuple[list[int], list[Shares]]:
    length = min(map(len, runs))
    window, step = max(length // 8, 10), max(length // 100, 1)
    ends = list(range(length, 0, -step))[::-1]
    windows = ([row for run in runs for row in run[max(end - window, 0) : end]] for end in ends)
    return ends, [Shares.of(rows) for rows in windows]
