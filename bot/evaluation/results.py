"""Counting a replay's results, and drawing them."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from bot.evaluation.simulation import Attempt

PLOT_FORMATS = (".png", ".svg", ".pdf")

Scored = tuple[Attempt, str]
"""An attempt, and the label that was right."""


@dataclass(frozen=True, slots=True)
class Shares:
    """In per cent."""

    handled: float
    wrong: float
    """Of those handled."""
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
    """In thirds, to show how the learner improves, and in all."""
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
    """A column for each panel and a curve for each of its entries, which pools its runs."""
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
