"""All who parse for one run: this machine's processes first, and then any `citewell worker`."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from citewell_indexer.errors import CitewellError
from citewell_indexer.ingest.pool import remote_tasks as messages
from citewell_indexer.ingest.pool.worker import Job, ParseResult, Task
from citewell_indexer.ingest.pool.workers import Workers
from citewell_indexer.store import parse_tasks
from citewell_indexer.store.database import Database
from citewell_indexer.store.parse_tasks import State

_RECOUNT_SECONDS = 2.0
_BATCHES_A_SLOT = 2  # So that a worker's next is waiting when it finishes one.
_MOST_BATCHES = 64
_FIRST_POLL_SECONDS, _LAST_POLL_SECONDS = 0.05, 0.5


class ParseDispatcher:
    def __init__(self, database: Database, workers: Workers) -> None:
        self._database, self._workers = database, workers
        self.size = workers.size  # How many lists of tasks can be under way.
        self._pools = [ThreadPoolExecutor(self.size, "parse")]
        self._idle = threading.Semaphore(workers.size)
        self._stop = threading.Event()
        self._next_count = 0.0

    def submit(self, job: Job, tasks: Sequence[Task], size: int) -> Future[list[ParseResult]]:
        """`size` is that of their content."""
        # Passwords stay out of the database.
        travels = size <= messages.MOST_BYTES and not job.options.passwords
        if travels and time.monotonic() >= self._next_count:
            self._count_workers(job)
        return self._pools[-1].submit(self._run, job, tasks, travels and self.size > self._workers.size)

    def close(self) -> None:
        self._stop.set()
        for pool in self._pools:
            pool.shutdown(cancel_futures=True)

    def _count_workers(self, job: Job) -> None:
        self._next_count = time.monotonic() + _RECOUNT_SECONDS
        with self._database.read() as connection:
            slots = parse_tasks.slots(connection, messages.abilities(job.tools))
        if (size := self._workers.size + min(_BATCHES_A_SLOT * slots, _MOST_BATCHES)) != self.size:
            self._pools[-1].shutdown(wait=False)
            self._pools.append(ThreadPoolExecutor(size, "parse"))
            self.size = size

    def _run(self, job: Job, tasks: Sequence[Task], travels: bool) -> list[ParseResult]:
        known: dict[int, ParseResult] = {}
        if not (has_turn := self._idle.acquire(blocking=not travels)):
            with suppress(CitewellError, ValueError):  # Doing it here will tell what is wrong, if anything.
                known |= self._hand_out(job, tasks)
        left = [at for at in range(len(tasks)) if at not in known]
        if left and not has_turn:
            has_turn = self._idle.acquire()
        try:
            results = self._workers.run(job, [tasks[at] for at in left], self._stop) if left else []
        finally:
            if has_turn:
                self._idle.release()
        known |= zip(left, results, strict=True)
        return [known[at] for at in range(len(tasks))]

    def _hand_out(self, job: Job, tasks: Sequence[Task]) -> messages.ParseResults:
        """It is taken back if its worker dies, or if a process here is free before any worker is."""
        data = messages.write_tasks(job, tasks)
        with self._database.write(parse_tasks.SCOPE) as connection:
            key = parse_tasks.offer(connection, messages.abilities(job.tools), data)
        del data
        pause = _FIRST_POLL_SECONDS
        while not self._stop.wait(pause):
            pause = min(1.3 * pause, _LAST_POLL_SECONDS)
            with self._database.read() as connection:
                state = parse_tasks.state(connection, key)
            if state in (State.DONE, State.LOST) or (state is State.OPEN and self._is_anyone_idle()):
                break
        with self._database.write(parse_tasks.SCOPE) as connection:
            results = parse_tasks.withdraw(connection, key)
        return messages.read_results(results) if results else {}

    def _is_anyone_idle(self) -> bool:
        if idle := self._idle.acquire(blocking=False):
            self._idle.release()
        return idle
