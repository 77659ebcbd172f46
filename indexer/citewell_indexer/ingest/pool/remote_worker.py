"""A worker's side of shared parsing: it says that it is there, and parses the batches that are offered."""

import logging
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Self

from citewell_indexer.errors import CancelledError, CitewellError
from citewell_indexer.ingest.pool import remote_tasks as messages
from citewell_indexer.ingest.pool.worker import tools_at_hand
from citewell_indexer.ingest.pool.workers import Workers
from citewell_indexer.settings import Settings
from citewell_indexer.store import parse_tasks
from citewell_indexer.store.database import Database

_log = logging.getLogger(__name__)
_BEAT_SECONDS = 3.0
_POLL_SECONDS = 0.2


class RemoteWorker:
    """It works while it is entered."""

    def __init__(self, database: Database, workers: Workers, settings: Settings) -> None:
        self._database, self._workers, self._models_dir = database, workers, settings.models_dir
        self._abilities = messages.abilities(tools_at_hand())
        self._id = secrets.token_hex(8)
        self._stop = threading.Event()
        self._trouble = ""
        self.parsed = 0
        loops = [(self._announce, _BEAT_SECONDS), *[(self._run_batches, _POLL_SECONDS)] * workers.size]
        self._threads = [threading.Thread(target=self._repeat, args=own, name="helper") for own in loops]

    def __enter__(self) -> Self:
        self._announce()
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()
        with suppress(CitewellError), self._database.write(parse_tasks.SCOPE) as connection:
            parse_tasks.leave(connection, self._id)

    def _repeat(self, action: Callable[[], None], pause: float) -> None:
        while not self._stop.wait(pause):
            try:
                action()
            except CancelledError:
                return
            except Exception as error:
                # Under a new name, so that a batch which it claimed and dropped is seen to be lost.
                self._id = secrets.token_hex(8)
                if self._trouble != (trouble := str(error)):
                    _log.warning(
                        "Parsing is held up. %s", error, exc_info=not isinstance(error, CitewellError)
                    )
                self._trouble = trouble

    def _announce(self) -> None:
        with self._database.write(parse_tasks.SCOPE) as connection:
            parse_tasks.announce(connection, self._id, self._abilities, self._workers.size)
        self._trouble = ""

    def _run_batches(self) -> None:
        while not self._stop.is_set():
            with self._database.read() as connection:
                if parse_tasks.next_open(connection, self._abilities) is None:
                    return
            with self._database.write(parse_tasks.SCOPE) as connection:
                if (key := parse_tasks.next_open(connection, self._abilities)) is None:
                    return
                data = parse_tasks.claim(connection, key, self._id)
            job, tasks = messages.read_tasks(data)
            results = self._workers.run(replace(job, models_dir=self._models_dir), tasks, self._stop)
            data = messages.write_results(results)
            with self._database.write(parse_tasks.SCOPE) as connection:
                parse_tasks.finish(connection, key, data)
                self.parsed += len(tasks)
