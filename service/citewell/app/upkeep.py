"""What a server does between requests, for every store."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from citewell.app.data_stores import list_data_stores
from citewell.app.embedding import embed_store, remove_unused_vectors
from citewell.app.imports import run_pending_import
from citewell.app.installation import Installation
from citewell.app.sessions import remove_expired
from citewell_indexer.errors import CitewellError, NotFoundError
from citewell_indexer.ingest.follower import catch_up
from citewell_indexer.records import DataStore

_log = logging.getLogger(__name__)
_TURN_SECONDS = 1.0  # The pause between rounds, and each store's share of one.
_RETRY_SECONDS = 10.0
_SWEEP_SECONDS = 3600.0


class Upkeep:
    """Following, embedding and importing have a thread each, so that none holds up another."""

    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._stopping = threading.Event()
        self._swept: dict[int, float] = {}
        tasks = {"follower": self._follow, "embedder": self._embed, "importer": self._import}
        self._threads = [threading.Thread(target=self._repeat, args=(t,), name=n) for n, t in tasks.items()]
        self._threads.append(threading.Thread(target=self._expire, name="expiry"))

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def _repeat(self, task: Callable[[DataStore], bool]) -> None:
        """`task` says whether it is finished for now."""
        pause, reported = _TURN_SECONDS, set()
        while not self._stopping.wait(pause):
            pause, failures = _TURN_SECONDS, set()
            for store in self._stores():
                try:
                    if not (self._stopping.is_set() or task(store)):
                        pause = 0
                except NotFoundError:
                    pass  # Deleted meanwhile.
                except Exception as error:  # Whatever it was may pass, and the other stores must go on.
                    failures.add(message := f"Upkeep of the data store {store.id!r} is held up. {error}")
                    if message not in reported:
                        _log.warning(message, exc_info=not isinstance(error, CitewellError))
            reported = failures
            pause = _RETRY_SECONDS if failures and pause else pause

    def _expire(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            with suppress(CitewellError):  # The next round will do it.
                remove_expired(self._installation)
            pause = _SWEEP_SECONDS

    def _stores(self) -> list[DataStore]:
        with suppress(CitewellError):  # Requests report a database that is down.
            return list_data_stores(self._installation)
        return []

    def _follow(self, store: DataStore) -> bool:
        installation = self._installation
        index = catch_up(installation.database, installation.engine(store), store, store.head, _TURN_SECONDS)
        return bool(index.cursor and index.cursor.has_reached(store.head))

    def _import(self, store: DataStore) -> bool:
        return run_pending_import(self._installation, store, self._stopping)

    def _embed(self, store: DataStore) -> bool:
        finished = embed_store(self._installation, store.id, patience=_TURN_SECONDS)
        if (
            finished
            and time.monotonic() >= self._swept.setdefault(store.key, time.monotonic()) + _SWEEP_SECONDS
        ):
            remove_unused_vectors(self._installation, store.id)
            self._swept[store.key] = time.monotonic()
        return finished
