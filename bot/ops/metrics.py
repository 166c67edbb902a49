"""Prometheus metrics, read at each scrape. No label holds an id or a text."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from bot.assistant import counters
from bot.channels.base import Channel
from skills.core.storage import Reader


@dataclass(frozen=True, eq=False)
class _Scrape(Collector):
    """Metrics that were read beforehand, since the library collects synchronously."""

    metrics: Sequence[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.metrics


class Metrics:
    """Renders the message, model, backlog and messenger metrics in Prometheus's text format."""

    def __init__(self, database: Reader, channels: Sequence[Channel]) -> None:
        self._database = database
        self._channels = channels
        self._first_seen: dict[int, float] = {}

    async def render(self) -> bytes:
        registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(_Scrape([*await self._totals(), *await self._backlogs(), self._up()]))
        return generate_latest(registry)

    async def _totals(self) -> list[Metric]:
        totals = await counters.totals(self._database)
        messages = CounterMetricFamily(
            "gemerkt_messages", "Messages handled, by the stage that decided", labels=["stage"]
        )
        for name, value in sorted(totals.items()):
            if name.startswith("stage."):
                messages.add_metric([name.removeprefix("stage.")], value)
        calls = CounterMetricFamily(
            "gemerkt_model_calls", "Requests to the model, retries included", totals["calls"]
        )
        tokens = CounterMetricFamily(
            "gemerkt_model_tokens", "Tokens that the model reported", labels=["kind"]
        )
        for kind in ("prompt", "completion"):
            tokens.add_metric([kind], totals[f"{kind}_tokens"])
        return [messages, calls, tokens]

    async def _backlogs(self) -> list[Metric]:
        [(unanswered, oldest)] = await self._database.rows(
            "SELECT count(*), min(received_at) FROM inbox WHERE message IS NOT NULL"
        )
        unsent = await self._database.rows("SELECT position FROM outbox")
        now = time.time()
        # The outbox keeps no times, so a reply's age counts from the first scrape that saw it.
        self._first_seen = {position: self._first_seen.get(position, now) for (position,) in unsent}
        queues = {
            "inbox": (unanswered, oldest or now),
            "outbox": (len(unsent), min(self._first_seen.values(), default=now)),
        }
        size = GaugeMetricFamily("gemerkt_backlog_messages", "Waiting messages", labels=["queue"])
        age = GaugeMetricFamily(
            "gemerkt_backlog_age_seconds", "How long the oldest has waited", labels=["queue"]
        )
        for queue, (count, since) in queues.items():
            size.add_metric([queue], count)
            age.add_metric([queue], max(now - since, 0))
        return [size, age]

    def _up(self) -> Metric:
        up = GaugeMetricFamily(
            "gemerkt_messenger_up", "1 while polling works, else 0", labels=["messenger"]
        )
        for channel in self._channels:
            up.add_metric([channel.name], channel.fault is None)
        return up
