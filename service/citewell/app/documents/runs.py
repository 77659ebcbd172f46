"""Keeps how each source's run is going, and how it ended, where every process can see it."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from citewell.app.installation import Installation
from citewell_indexer.domain.sources import LastRun, PermissionSync, Progress, Source
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import CancelledError, CitewellError
from citewell_indexer.ingest.report import Outcome, Report
from citewell_indexer.settings import Settings
from citewell_indexer.store import sources

_BEAT_SECONDS = 2.0
_FIRST_BEAT_SECONDS = 0.5  # A run that is over by then needs no progress.


class _Recorder:
    def __init__(
        self, installation: Installation, store: DataStore, read: Sequence[Source], entered: Sequence[Source]
    ) -> None:
        self._database, self._store, self._read = installation.database, store, read
        self._active = [*read, *(source for source in entered if source not in read)]
        self._started, self._ended = time.time(), threading.Event()
        self._has_beaten = False
        self.report = Report()
        self._beating = threading.Thread(target=self._beat, name="progress", daemon=True)
        self._beating.start()

    def watch(self, report: Report) -> None:
        self.report = report

    def end(self, error: str | None) -> None:
        """With None it was stopped, which does not count as a run."""
        self._ended.set()
        self._beating.join()
        if error is None and not self._has_beaten:
            return
        counts = {str(outcome): count for outcome in Outcome if (count := self.report.counts[outcome])}
        with suppress(CitewellError), self._database.write(self._store.id) as connection:
            for source in self._active:
                if error is not None and source in self._read:
                    now = time.time()
                    sources.record_run(connection, source, LastRun(now, counts, error, now - self._started))
                elif self._has_beaten:
                    sources.record_progress(connection, source, None)

    def _beat(self) -> None:
        first = min(_FIRST_BEAT_SECONDS, _BEAT_SECONDS)
        while self._active and not self._ended.wait(_BEAT_SECONDS if self._has_beaten else first):
            progress, self._has_beaten = Progress(self._started, time.time(), *self.report.progress), True
            with suppress(CitewellError), self._database.write(self._store.id) as connection:
                for source in self._active:
                    sources.record_progress(connection, source, progress)


@contextmanager
def recording(
    installation: Installation, store: DataStore, read: Sequence[Source], entered: Sequence[Source] = ()
) -> Iterator[Callable[[Report], None]]:
    """Give the run's report to the function at the start.

    `read` are the sources that it reads whole. Those that it has only `entered` show progress, but no run.
    """
    recorder, error = _Recorder(installation, store, read, entered), None
    try:
        yield recorder.watch
        error = ""
    except CitewellError as failure:
        error = None if isinstance(failure, CancelledError) else str(failure)
        raise
    finally:
        recorder.end(error)


@contextmanager
def recording_permissions(
    installation: Installation, store: DataStore, source: Source | None, *, readers_only: bool
) -> Iterator[Callable[[Report], None]]:
    """They count as synced unless the source failed as a whole. An item that failed has been closed."""
    reports: list[Report] = []
    if not (source and (before := source.permissions)):
        yield reports.append
        return

    def record(error: str) -> None:
        after = permissions_after(installation.settings, started)
        # A run may fail at a download, and a sync of permissions alone would still succeed.
        kept = before._replace(due=after.due if readers_only else before.due, error=error)
        with installation.database.write(store.id) as connection:
            sources.record_permissions(connection, source, kept if error else after)

    started = time.time()
    try:
        yield reports.append
    except Exception as error:
        if not isinstance(error, CancelledError):  # Or it would be tried again without pause.
            record(str(error) or type(error).__name__)
        raise
    failures = (entry for report in reports for entry in report.failures if entry.source == source.uri)
    record(next((entry.text for entry in failures), ""))


def permissions_after(settings: Settings, synced: float | None) -> PermissionSync:
    now, period = time.time(), 60 * settings.permissions_minutes
    return PermissionSync(
        synced, now + period, now + max(60 * settings.permissions_stale_minutes, 2 * period)
    )
