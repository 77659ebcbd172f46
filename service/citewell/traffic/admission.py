"""Where a server's calls begin and end, whichever port they come by."""

import logging
import os
import random
import re
import time

from citewell.traffic.metrics import Metrics
from citewell.traffic.queues import Queue
from citewell.traffic.trace import Trace
from citewell.traffic.transfers import Transfers
from citewell_indexer.cores import usable_cores
from citewell_indexer.settings import Settings

_log = logging.getLogger("citewell.calls")
REQUEST_ID_KEY = "x-request-id"
_MOST_IDLE = 2048
_REQUEST_ID = re.compile(r"[\w.:=+/-]{1,128}", re.ASCII)
_ids = random.Random()  # An id is no secret, and asking the system for one would give up the GIL.


class Admission:
    def __init__(self, settings: Settings) -> None:
        # Threads share one interpreter, so more of them help only while they wait for other machines.
        reads = settings.read_slots or (16 if settings.database_url or settings.opensearch_url else 2)
        # One call's passes through a model already spread over all the cores.
        models = settings.model_slots or max(2, usable_cores() // 4)
        # A write mostly waits, for a parsing process and then for the disk.
        writes = max(8, settings.parse_workers or usable_cores())
        self.queues = self.reads, self.models, self.writes = (
            Queue("reads", reads, settings.queue_length),
            Queue("models", models, settings.queue_length),
            Queue("writes", writes, settings.queue_length),
        )
        self.arriving = Transfers(sum(queue.room for queue in self.queues))
        self.idle_connections = Transfers(_most_idle_connections())
        self.metrics = Metrics(self.queues, self.arriving)

    def finish(self, trace: Trace) -> None:
        seconds = time.monotonic() - trace.began
        try:
            if trace.method:
                self.metrics.record(trace, seconds)
        finally:
            trace.leave()
        if trace.method and _log.isEnabledFor(logging.INFO):
            fields = {
                "request_id": trace.id,
                "method": trace.method,
                "transport": trace.transport,
                "caller": trace.caller,
                "status": trace.status,
                "duration_ms": round(seconds * 1e3, 2),
                "stages_ms": {name: round(spent * 1e3, 2) for name, spent in trace.seconds.items()},
                "skipped": sorted(trace.skipped),
            }
            _log.info("%s %s", trace.method, trace.status, extra={"fields": fields})


def _most_idle_connections() -> int:
    """They must leave files for the database, the indexes and the calls that do arrive."""
    files = os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else -1
    return min(_MOST_IDLE, files // 3) if files > 0 else _MOST_IDLE


def request_id(offered: str) -> str:
    return offered if _REQUEST_ID.fullmatch(offered) else f"{_ids.getrandbits(64):016x}"
