"""A pool of parsing processes, so that a file that hangs or crashes its parser costs that file only."""

import math
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil

from citewell_indexer.cores import usable_cores
from citewell_indexer.errors import CancelledError, UnreadableError
from citewell_indexer.ingest.pool.worker import Job, ParseResult, Task
from citewell_indexer.settings import Settings

_MOST_WORKERS = 8  # By default. Beyond this, writing to the store is the slower part.
_IDLE_SECONDS = 120
_WATCH_SECONDS = 0.2
_CRASHED = "Its parser crashed. Save the file again from the program that made it."


class _Worker:
    def __init__(self) -> None:
        # -P keeps the working directory, which may be a shared drive, out of the import path.
        command = [sys.executable, "-P", "-c", "from citewell_indexer.ingest.pool.worker import main; main()"]
        self.process = subprocess.Popen(
            command,
            bufsize=1 << 20,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
        )
        self.since = time.monotonic()  # Of its last request or answer.
        self.stop: threading.Event | None = None  # Set while it works.
        self.cause = _CRASHED

    def family(self) -> list[psutil.Process]:
        """With LibreOffice, if it has started that."""
        with suppress(psutil.Error):
            own = psutil.Process(self.process.pid)
            return [own, *own.children(recursive=True)] if self.process.poll() is None else []
        return []

    def memory(self) -> int:
        with suppress(psutil.Error):
            return sum(process.memory_info().rss for process in self.family())
        return 0

    def kill(self, cause: str = _CRASHED) -> None:
        self.cause = cause
        for process in self.family():
            with suppress(psutil.Error):
                process.kill()

    def close(self) -> None:
        self.kill(self.cause)
        with suppress(OSError), self.process:
            pass


class Workers:
    """They start when there is work, and end when there has been none for a while."""

    def __init__(self, settings: Settings) -> None:
        self.size = settings.parse_workers or min(usable_cores(), _MOST_WORKERS)
        self._settings = settings
        self._slots = threading.Semaphore(self.size)
        self._workers: list[_Worker] = []
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="workers", daemon=True).start()

    def run(self, job: Job, tasks: Sequence[Task], stop: threading.Event | None = None) -> list[ParseResult]:
        """Blocks until each task has its answer. Raises CancelledError soon after `stop` is set."""
        stop = stop or threading.Event()
        results: list[ParseResult] = []
        may_hold = len(tasks) > 1 and not any(task.submission.content for task in tasks)
        with self._slots:
            while len(results) < len(tasks):
                if stop.is_set() or self._closed.is_set():
                    raise CancelledError("Parsing was stopped.")
                worker = self._take(stop)
                assert worker.process.stdin and worker.process.stdout
                try:
                    pickle.dump((job, tasks[len(results) :], may_hold), worker.process.stdin)
                    worker.process.stdin.flush()
                    unpickler = pickle.Unpickler(worker.process.stdout)
                    while len(results) < len(tasks):
                        results.append(unpickler.load())
                        worker.since = time.monotonic()
                except (EOFError, OSError, pickle.UnpicklingError):
                    worker.close()
                    if not (may_hold or stop.is_set() or self._closed.is_set()):
                        results.append(UnreadableError(worker.cause))
                    may_hold = False  # Only then is the first task with no answer the one to blame.
                finally:
                    with self._lock:
                        worker.stop = None
        return results

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            for worker in self._workers:
                (worker.kill if worker.stop else worker.close)()

    def _take(self, stop: threading.Event) -> _Worker:
        with self._lock:
            self._retire(math.inf)
            worker = next((worker for worker in self._workers if worker.stop is None), None)
            if worker is None:
                self._workers.append(worker := _Worker())
            worker.stop, worker.since = stop, time.monotonic()
            return worker

    def _retire(self, idle_seconds: float) -> None:
        for worker in [worker for worker in self._workers if worker.stop is None]:
            if worker.process.poll() is not None or time.monotonic() - worker.since > idle_seconds:
                self._workers.remove(worker)
                worker.close()

    def _watch(self) -> None:
        seconds, megabytes = self._settings.parse_seconds, self._settings.parse_memory_mb
        while not self._closed.wait(_WATCH_SECONDS):
            with self._lock:
                self._retire(_IDLE_SECONDS)
                for worker in self._workers:
                    if worker.stop is None:
                        continue
                    busy = time.monotonic() - worker.since
                    if worker.stop.is_set() or busy > seconds:
                        worker.kill(
                            f"Parsing it took more than {seconds:g} seconds. Split it, or raise "
                            "CITEWELL_PARSE_SECONDS."
                        )
                    elif busy > _WATCH_SECONDS and worker.memory() > megabytes * 10**6:
                        worker.kill(
                            f"Parsing it took more than {megabytes:,} MB of memory. Split it, or raise "
                            "CITEWELL_PARSE_MEMORY_MB."
                        )
