"""Keeps one process's vector index of one store in step with SQL."""

import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path

from citewell_indexer.domain.stores import DataStore, VectorSpace
from citewell_indexer.engines import vector_files
from citewell_indexer.engines.vector_segments import SKETCHED_FROM
from citewell_indexer.engines.vectors import SEGMENT_ROWS, VectorIndex
from citewell_indexer.errors import UnavailableError
from citewell_indexer.locks import file_lock
from citewell_indexer.store import data_stores, documents, vectors
from citewell_indexer.store.database import Database

_log = logging.getLogger(__name__)
_SAVED_AFTER = SKETCHED_FROM  # Changed rows.
_FIRST_LOCK_SECONDS, _LOCK_SECONDS = 120.0, 2.0  # Then it does without the files.


class VectorFollower:
    """At its start, and after many changes, it takes up the index that the machine's processes share in
    files, and saves what that lacks. In between, it keeps the changes in memory."""

    def __init__(self, database: Database, space: VectorSpace, folder: Path) -> None:
        self.space, self.folder = space, folder
        self._database = database
        self._index = VectorIndex()
        self._head = self._vector_head = -1
        self._unsaved = 0
        self._updating, self._starting = threading.Lock(), threading.Lock()
        self._loading: Future[None] | None = None
        self._is_closed = False

    def has_loaded(self, store: DataStore, timeout: float) -> bool:
        """The first load may read every vector, so it runs aside, and outlasts a caller who cannot wait."""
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
            if store.head <= self._head and store.vector_head <= self._vector_head:
                return
            if self._head >= 0 and self._unsaved + store.vector_head - self._vector_head < _SAVED_AFTER:
                self._read(store, None)
                if self._unsaved < _SAVED_AFTER:  # Only now is it known how many were deleted.
                    return
            self._read_and_save(store)

    def _read_and_save(self, store: DataStore) -> None:
        self._unsaved, seconds = 0, _FIRST_LOCK_SECONDS if self._head < 0 else _LOCK_SECONDS
        with ExitStack() as stack:
            folder: Path | None = None
            try:
                stack.enter_context(file_lock((wanted := self.folder) / vector_files.LOCK, seconds))
                folder = wanted
            except (TimeoutError, UnavailableError) as error:
                _log.warning("This process keeps vectors of %r in its own memory. %s", store.id, error)
            self._read(store, folder)

    def _read(self, store: DataStore, folder: Path | None) -> None:
        """`folder` is given if it is locked."""
        with self._database.read() as connection:
            store = data_stores.refresh(connection, store)
            if store.space != self.space:
                return
            index, position = self._index, self._vector_head
            # Files that are ahead of SQL belong to a database that has since been put back.
            usable = range(position, store.vector_head + 1)
            if saved := folder and vector_files.load(folder, self.space, usable, index):
                index, position = saved
            if index.segments and (saved or self._head < store.trimmed):
                index = index.only(vectors.finished(connection, store))
            elif index.segments:
                index = index.without(removed := documents.removed_after(connection, store, self._head))
                self._unsaved += len(removed)
            for batch in vectors.after(connection, store, position, SEGMENT_ROWS):
                if self._is_closed:
                    return
                index = index.adding(batch)
                if not folder:
                    self._unsaved += len(batch)
                elif len(batch) == SEGMENT_ROWS:
                    index = vector_files.mapped(folder, index)  # So that memory holds one batch at most.
        if folder and any(segment.sketch for segment in index.segments):
            index = vector_files.save(folder, self.space, store.vector_head, index)
        elif folder:
            vector_files.remove(folder)  # They may hold deleted documents, or another embedder's vectors.
        self._index, self._head, self._vector_head = index, store.head, store.vector_head
