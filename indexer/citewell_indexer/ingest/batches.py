"""Writes many documents in short transactions, and makes them searchable by the end."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from types import TracebackType
from typing import Self

from citewell_indexer.cores import memory_trimmer
from citewell_indexer.domain.documents import Prepared, Submission
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import ResourceExhaustedError, UnavailableError
from citewell_indexer.indexing.entries import entry_of
from citewell_indexer.indexing.follower import ReadyEntry
from citewell_indexer.indexing.registry import Indexes
from citewell_indexer.store import changes, data_stores, documents

_ROW_CHARACTERS = 1000  # A longer chunk counts as several rows, so that rows also bound memory.
_COMMIT_ROWS = 5000
_COMMIT_SECONDS = 2.0  # The most work that a crash can cost.
_FOLLOW_ROWS = 20_000  # Each time makes a segment, and every search looks in every segment.
_FOLLOW_SECONDS = 1.0  # Between looks at whether the run has ended.
_TRIM_SECONDS = 0.5
_PASSING = UnavailableError, ResourceExhaustedError


class BatchWriter:
    """Until it is left, searches do not wait for what it writes."""

    def __init__(self, indexes: Indexes, store: DataStore) -> None:
        self._database, self._indexes, self._store = indexes.database, indexes, store
        self._batch: list[Prepared] = []
        self._relabelled: list[Submission] = []
        self._ready = indexes.ready(store)
        self._unfollowed_keys: list[int] = []
        self._uncommitted = self._unfollowed = 0
        self._committed_at = time.monotonic()
        # The index is written beside the run, so that the parsers never stand still for it.
        self._follower, self._ended = ThreadPoolExecutor(1, "follow"), threading.Event()
        self._following: Future[None] | None = None
        self._trim = memory_trimmer(_TRIM_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None
    ) -> None:
        self._ended.set()
        self._follower.shutdown()
        try:
            if kind is None:
                self._finish()
        finally:
            self._forget(self._unfollowed_keys)

    def add(self, prepared: Prepared) -> None:
        self._batch.append(prepared)
        self._uncommitted += 1 + sum([1 + len(chunk.text) // _ROW_CHARACTERS for chunk in prepared.chunks])
        self.commit_if_due()

    def relabel(self, submission: Submission, chunk_count: int) -> None:
        self._relabelled.append(submission)
        self._uncommitted += 1 + chunk_count
        self.commit_if_due()

    def commit_if_due(self) -> None:
        self._trim()
        if self._uncommitted >= _COMMIT_ROWS or time.monotonic() - self._committed_at >= _COMMIT_SECONDS:
            self.commit()
        if self._unfollowed >= _FOLLOW_ROWS:
            self._unfollowed = 0
            if self._following:
                self._following.result()  # So that the index never falls far behind.
            keys, self._unfollowed_keys = self._unfollowed_keys, []
            self._following = self._follower.submit(self._follow, self._store, keys)

    def commit(self) -> None:
        if self._uncommitted:
            with self._database.write(self._store.id) as connection:
                store = data_stores.refresh(connection, self._store)
                documents.relabel(connection, store, self._relabelled, bulk=True)
                written = documents.put(connection, store, self._batch, bulk=True)
                self._store = data_stores.refresh(connection, store)
            latest = {prepared.submission.id: prepared for prepared in self._batch}
            for document in written:
                if (prepared := latest[document.id]).tokens is None:
                    continue
                entry = entry_of(document, prepared.chunks, prepared.tokens)
                self._ready[document.key] = ReadyEntry(entry, document.store.schema, store.head)
                self._unfollowed_keys.append(document.key)
        self._batch, self._relabelled = [], []
        self._unfollowed += self._uncommitted
        self._uncommitted = 0
        self._committed_at = time.monotonic()

    def _finish(self) -> None:
        self.commit()
        with self._database.read() as connection:  # An earlier run may have been cut short.
            self._store = data_stores.refresh(connection, self._store)
        try:
            self._indexes.follow(self._store)
            if self._following:
                with (
                    suppress(TimeoutError, *_PASSING),
                    (engine := self._indexes.engine(self._store)).lock(_FOLLOW_SECONDS),
                ):
                    engine.compact()
        except _PASSING as error:
            raise UnavailableError(
                f"The documents are stored, but cannot be searched until the index takes them. {error}"
            ) from error
        finally:
            with self._database.write(self._store.id) as connection:
                changes.end_bulk(connection, self._store)

    def _follow(self, store: DataStore, keys: list[int]) -> None:
        try:
            with suppress(*_PASSING):  # No reason to stop a night's run. Its end tries again.
                while not (self._indexes.follow(store, _FOLLOW_SECONDS) or self._ended.is_set()):
                    pass
        finally:
            self._forget(keys)

    def _forget(self, keys: list[int]) -> None:
        for key in keys:
            del self._ready[key]
