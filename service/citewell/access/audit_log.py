"""Writes the audit log. Searches are queued, so that none waits for the disk."""

import logging
import threading
from collections import deque
from datetime import UTC, datetime, timedelta

from citewell.access.callers import Caller
from citewell.access.keys import without_secrets
from citewell_indexer.errors import UnavailableError
from citewell_indexer.store import audit
from citewell_indexer.store.database import Database

_log = logging.getLogger(__name__)
_DELAY_SECONDS = 1.0
_MOST_QUEUED = 100_000
_MAX_TEXT = 1000


class AuditLog:
    def __init__(self, database: Database, days: int) -> None:
        self._database, self._days = database, days
        self._queue: deque[audit.Event] = deque(maxlen=_MOST_QUEUED)
        self._timer: threading.Timer | None = None
        self._scheduling, self._writing = threading.Lock(), threading.Lock()

    def record(
        self,
        caller: Caller,
        action: str,
        resource: str,
        detail: str = "",
        outcome: str = "OK",
        results: int | None = None,
    ) -> None:
        texts = (without_secrets(text[:_MAX_TEXT]).replace("\0", " ") for text in (resource, detail))
        now = datetime.now(UTC)
        self._queue.append(
            audit.Event._make((now, caller.actor, caller.user_id, action, *texts, outcome, results))
        )
        with self._scheduling:
            if self._timer is None:
                self._timer = threading.Timer(_DELAY_SECONDS, self.flush)
                self._timer.daemon = True
                self._timer.start()

    def flush(self) -> None:
        with self._scheduling:
            if self._timer:
                self._timer.cancel()
            self._timer = None
        with self._writing:
            if not (events := [self._queue.popleft() for _ in range(len(self._queue))]):
                return
            try:
                with self._database.write("/audit") as connection:
                    audit.add(connection, events)
                    audit.remove_before(connection, datetime.now(UTC) - timedelta(days=self._days))
            except UnavailableError as error:
                _log.warning("The audit log is held in memory until it can be written. %s", error)
                self._queue.extendleft(reversed(events))
