"""The cluster as a host of indexes, and one store's engine in it."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

from citewell_indexer.domain.stores import VectorSpace
from citewell_indexer.engines.opensearch.cluster import Cluster
from citewell_indexer.engines.opensearch.damage import has_lost_shard
from citewell_indexer.engines.opensearch.failures import Json, SupersededError
from citewell_indexer.engines.opensearch.indexes import Bookmark, Indexes, names_in
from citewell_indexer.engines.opensearch.reading import Reader
from citewell_indexer.engines.opensearch.schema import definition
from citewell_indexer.engines.opensearch.snapshot import OpenSearchSnapshot
from citewell_indexer.engines.opensearch.vectors import OpenSearchVectors
from citewell_indexer.engines.opensearch.writing import write
from citewell_indexer.engines.protocol import Batch
from citewell_indexer.errors import IndexGoneError
from citewell_indexer.settings import Settings

Lock = Callable[[str, float], AbstractContextManager[object]]  # Takes a name and a timeout.

_log = logging.getLogger(__name__)
_FRESH_SECONDS = 1.0
_MOST_DROPPED = 3


class OpenSearchHost:
    def __init__(self, settings: Settings, lock: Lock) -> None:
        self._cluster = Cluster(settings)
        self._definition = definition(settings)
        self._lock = lock

    def engine(self, name: str) -> "OpenSearchEngine":
        return OpenSearchEngine(Indexes(self._cluster, name), self._definition, self._lock)

    def names(self) -> set[str]:
        return names_in(self._cluster)

    def close(self) -> None:
        self._cluster.close()


class _Seen(NamedTuple):
    bookmark: Bookmark | None
    snapshot: OpenSearchSnapshot
    at: float


class OpenSearchEngine:
    def __init__(self, indexes: Indexes, definition: Json, lock: Lock) -> None:
        self._indexes, self._definition, self._lock = indexes, definition, lock
        self._seen: _Seen | None = None
        self._dropped = 0  # Batches, since the cursor last moved.
        # A batch continues the cursor that its thread last loaded, so it is good only for that `life`.
        self._thread = threading.local()

    def snapshot(self, *, reload: bool = False) -> OpenSearchSnapshot:
        seen, now = self._seen, time.monotonic()
        if seen and not reload and now - seen.at < _FRESH_SECONDS:
            return seen.snapshot
        bookmark = self._indexes.bookmark()
        life, cursor = bookmark or (None, None)
        if seen and seen.bookmark == bookmark:
            snapshot = seen.snapshot
        else:
            snapshot = OpenSearchSnapshot(Reader(self._indexes, life, self._forget), cursor)
            self._dropped = 0
        self._seen = _Seen(bookmark, snapshot, now)
        if reload:
            self._thread.life = life
        return snapshot

    def vectors(self, space: VectorSpace) -> OpenSearchVectors:
        return OpenSearchVectors(self.snapshot, space)

    def lock(self, timeout: float) -> AbstractContextManager[object]:
        return self._lock(self._indexes.name, timeout)

    def apply(self, batch: Batch) -> None:
        if not hasattr(self._thread, "life"):
            self.snapshot(reload=True)
        self._thread.life = self._thread.life or self._indexes.make(self._definition)
        try:
            write(self._indexes, self._thread.life, batch)
        except SupersededError:
            # Once is a lock that was lost. But a database that was put back would never catch up.
            self._dropped += 1
            if self._dropped > _MOST_DROPPED:
                raise
            _log.warning("A batch for the index %s was dropped: a later one came first.", self._indexes.name)
        except IndexGoneError:
            self._forget()
            raise

    def compact(self) -> None:
        """The cluster merges as it sees fit."""

    def is_damaged(self) -> bool:
        return has_lost_shard(self._indexes)

    def release(self) -> None:
        """A snapshot here holds no thread or file."""

    def clear(self) -> None:
        self._indexes.remove()
        self._thread.life = None
        self._forget()

    def _forget(self) -> None:
        self._seen = None
