"""Keeps one process's vector index of one store in step with SQL."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait

from citewell_indexer.domain.stores import DataStore, VectorSpace
from citewell_indexer.engines.vectors import VectorIndex
from citewell_indexer.store import data_stores, documents, vectors
from citewell_indexer.store.database import Database

_BATCH_ROWS = 10_000


class VectorFollower:
    def __init__(self, database: Database, space: VectorSpace) -> None:
        self.space = space
        self._database = database
        self._index = VectorIndex()
        self._head = self._vector_head = -1
        self._updating, self._starting = threading.Lock(), threading.Lock()
        self._loading: Future[None] | None = None
        self._is_closed = False

    def has_loaded(self, store: DataStore, timeout: float) -> bool:
        """The first load reads every vector, so it runs aside, and outlasts a caller who cannot wait."""
        with self._starting:
            if self._loading is None:
                thread = ThreadPoolExecutor(1, "vectors")
                self._loading = thread.submit(self._update, store)
                thread.shutdown(wait=False)
            loading = self._loading
        # If it failed, the caller's own catch_up does the work, or tells why it cannot.
        return loading.done() or bool(wait([loading], min(timeout, threading.TIMEOUT_MAX)).done)

    def close(self) -> None:
        self._is_closed = True

    def catch_up(self, store: DataStore) -> VectorIndex:
        """An index that is at least as new as `store`. It never holds the vectors of another space."""
        self._update(store)
        return self._index

    def _update(self, store: DataStore) -> None:
        with self._updating:
            if store.head > self._head or store.vector_head > self._vector_head:
                self._read(store)

    def _read(self, store: DataStore) -> None:
        with self._database.read() as connection:
            store = data_stores.refresh(connection, store)
            if store.space != self.space:
                return
            index, position = self._index, self._vector_head
            if self._head < store.trimmed:  # There is no telling what was removed meanwhile.
                index, position = VectorIndex(), -1
            if index.segments:
                index = index.without(documents.removed_after(connection, store, self._head))
            for batch in vectors.after(connection, store, position, _BATCH_ROWS):
                if self._is_closed:
                    return
                index = index.adding(batch)
        self._index, self._head, self._vector_head = index, store.head, store.vector_head
