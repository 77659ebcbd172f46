"""What Prometheus is told. Each server has a registry of its own, and no label holds a caller's text."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Metric,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from citewell.traffic.queues import Queue
from citewell.traffic.trace import Trace
from citewell.traffic.transfers import Transfers
from citewell_indexer.domain.sources import Source

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_SOURCE_GAUGES = {
    "last_run_timestamp_seconds": "When a source's last run ended.",
    "last_run_seconds": "How long that run took.",
    "failures": "What failed in that run: items, or the source as a whole.",
    "next_run_timestamp_seconds": "When a source with a schedule is due.",
    "running": "Whether a source is being synced.",
    "done_items": "How many items that run has done.",
    "expected_items": "How many it has in all, if that is known.",
    "permissions_timestamp_seconds": "When a source's permissions were last synced.",
    "permissions_stale": "Whether that is too long ago.",
}


@dataclass(frozen=True)
class Backlogs(Collector):
    """By store. One that could not be measured is left out."""

    embedding: Mapping[str, int]
    index: Mapping[str, int]
    sources: Sequence[tuple[str, Source]] = ()  # Each with the id of its store.

    def collect(self) -> Iterator[Metric]:
        for name, meaning, counts in (
            ("citewell_embedding_backlog_chunks", "Chunks that wait for their vectors.", self.embedding),
            ("citewell_index_lag_changes", "Entries of the change log that are not indexed.", self.index),
        ):
            family = GaugeMetricFamily(name, meaning, labels=["store"])
            for store_id, count in counts.items():
                family.add_metric([store_id], count)
            yield family
        now = time.time()
        measured = [([store_id, own.name, own.type], _measures(own, now)) for store_id, own in self.sources]
        for name, meaning in _SOURCE_GAUGES.items():
            family = GaugeMetricFamily(f"citewell_source_{name}", meaning, labels=["store", "source", "type"])
            for labels, values in measured:
                if (value := values.get(name)) is not None:
                    family.add_metric(labels, value)
            yield family


def _measures(source: Source, now: float) -> dict[str, float | None]:
    values = {"running": source.is_running(now), "next_run_timestamp_seconds": source.next_run(now)}
    if run := source.last_run:
        values["last_run_timestamp_seconds"], values["last_run_seconds"] = run.time, run.seconds
        values["failures"] = run.counts.get("failed", 0) + bool(run.error)
    if source.permissions:
        values["permissions_timestamp_seconds"] = source.permissions.synced
        values["permissions_stale"] = source.has_stale_permissions(now)
    if source.progress and source.is_running(now):
        values["done_items"], values["expected_items"] = source.progress.done, source.progress.total
    return values


class _Processes(Collector):
    """The `process_` figures of all the server's processes. Each has a file in the folder."""

    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)

    def collect(self) -> Iterator[Metric]:
        pids = {path.stem.rpartition("_")[2] for path in self._folder.glob("*.db")}
        each = (list(ProcessCollector(pid=partial(str, pid), registry=None).collect()) for pid in pids)
        for families in zip(*filter(None, each), strict=False):
            first, values = families[0], [family.samples[0].value for family in families]
            value = min(values) if first.name == "process_start_time_seconds" else sum(values)
            first.samples[0] = first.samples[0]._replace(value=value)
            yield first


class Metrics:
    def __init__(self, queues: Sequence[Queue], arriving: Transfers) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        own = self._registry = CollectorRegistry()
        ProcessCollector(registry=own)
        if folder := os.environ.get(
            "PROMETHEUS_MULTIPROC_DIR"
        ):  # Any process may be asked, so each tells the sum.
            self._registry = CollectorRegistry()
            self._registry.register(_Processes(folder))
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]

        # Each gives the series for its labels, which is worth remembering: a search looks up ten.
        def counter(name: str, meaning: str, *labels: str) -> Callable[..., Counter]:
            return cache(Counter(name, meaning, labels, "citewell", registry=own).labels)

        def histogram(name: str, meaning: str, label: str) -> Callable[[str], Histogram]:
            return cache(Histogram(name, meaning, [label], "citewell", registry=own, buckets=_SECONDS).labels)

        self._calls = counter("calls", "Calls that have ended.", "method", "transport", "status")
        self._skipped = counter("skipped_stages", "Calls that did without a stage, or part of it.", "stage")
        self._refusals = counter("queue_refusals", "Calls that a queue had no room for.", "queue")
        self._durations = histogram("call_seconds", "How long the calls took that were let in.", "method")
        self._stages = histogram("stage_seconds", "How long a call spent in a stage.", "stage")
        self._waits = histogram("queue_wait_seconds", "How long a call waited for slots.", "queue")
        self._queues = queues
        self._depth, self._running, self._present = (
            Gauge(name, meaning, ["queue"], "citewell", registry=own, multiprocess_mode="sum")
            for name, meaning in (
                ("queue_depth", "Calls that wait for a slot."),
                ("queue_running", "Calls that have a slot."),
                ("queue_calls", "Calls that have a place, whatever they are doing."),
            )
        )
        self._arriving = arriving
        self._arriving_requests = Gauge(
            "arriving_requests",
            "Requests whose body has not all come.",
            namespace="citewell",
            registry=own,
            multiprocess_mode="sum",
        )
        for queue in queues:  # Or the first refusals would show in no rate.
            self._refusals(queue.name)

    def record(self, trace: Trace, seconds: float) -> None:
        self._calls(trace.method, trace.transport, trace.status).inc()
        if trace.refused_by:
            self._refusals(trace.refused_by).inc()
            return  # Quick refusals would make an overloaded server look fast.
        self._durations(trace.method).observe(seconds)
        for stage, spent in trace.seconds.items():
            if stage != "queue":
                self._stages(stage).observe(spent)
            elif trace.ticket:
                self._waits(trace.ticket.queue.name).observe(spent)
        for name in trace.skipped:
            self._skipped(name).inc()

    def sample(self) -> None:
        self._arriving_requests.set(len(self._arriving))
        for queue in self._queues:
            self._depth.labels(queue.name).set(queue.depth)
            self._running.labels(queue.name).set(queue.running)
            self._present.labels(queue.name).set(queue.present)

    def text(self, backlogs: Backlogs) -> bytes:
        self.sample()
        return generate_latest(self._registry) + generate_latest(backlogs)
