"""Keeps an index in step with SQL. Any process may follow, one bounded batch at a time."""

import logging
import math
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection

from citewell_indexer.domain.documents import Document
from citewell_indexer.domain.schema import Schema
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.engines.protocol import Batch, Cursor, Engine, Entry, Snapshot
from citewell_indexer.errors import CitewellError, NotFoundError
from citewell_indexer.indexing.entries import entry_of
from citewell_indexer.store import changes, chunks, data_stores, documents, vectors
from citewell_indexer.store.database import Database

_log = logging.getLogger(__name__)
_BATCH_DOCUMENTS = 2000  # These two bound what a step reads from SQL and analyses.
_BATCH_CHUNKS = 5000
_MOST_READY = 25_000  # Log entries that a step takes besides. A replaced document has two.
_LOCK_POLL_SECONDS = 0.1

EngineOf = Callable[[DataStore], Engine]  # Asked at each step, since a store may move to another index.


class ReadyEntry(NamedTuple):
    """Made by the process that wrote the document, so that it need not be read back."""

    entry: Entry
    schema: Schema  # That it was made under.
    position: int  # Of the change log, before the write.


class TargetPosition(NamedTuple):
    position: int  # In the change log.
    embedded: int = 0  # Of the store's vector_head. It matters only to an engine that holds vectors.

    def is_met(self, engine: Engine, cursor: Cursor | None, store: DataStore) -> bool:
        if cursor is None or not (can_follow(cursor, store) and cursor.has_reached(self.position)):
            return False
        return cursor.embedded >= self.embedded or not _holds_vectors(engine, store)


def can_follow(cursor: Cursor, store: DataStore) -> bool:
    """An index that is ahead of the log belongs to a database that has since been put back."""
    return store.trimmed <= cursor.position <= store.head


def catch_up(
    database: Database,
    engine_of: EngineOf,
    store: DataStore,
    target: TargetPosition,
    timeout: float = math.inf,
    *,
    lenient: bool = False,
    ready: Mapping[int, ReadyEntry] | None = None,
) -> Snapshot:
    """A snapshot that has met the goal, or the best that could be had in `timeout` seconds.

    With `lenient`, also the best that there is if the index can be read but not written.
    """
    deadline, engine = time.monotonic() + timeout, engine_of(store)
    if target.is_met(engine, (snapshot := engine.snapshot()).cursor, store):
        return snapshot
    while True:
        snapshot = engine.snapshot(reload=True)
        with database.read() as connection:
            store = data_stores.refresh(connection, store)
        if engine is not (engine := engine_of(store)):
            continue
        if target.is_met(engine, snapshot.cursor, store) or time.monotonic() >= deadline:
            return snapshot
        try:
            # On a timeout, whoever holds the lock is doing the same work.
            with suppress(TimeoutError), engine.lock(_LOCK_POLL_SECONDS):
                _step(database, engine_of, engine, store, dict(ready or {}))
        except CitewellError as error:
            if isinstance(error, NotFoundError) or not (lenient and snapshot.cursor):
                raise
            return snapshot


def _step(
    database: Database, engine_of: EngineOf, engine: Engine, store: DataStore, ready: Mapping[int, ReadyEntry]
) -> None:
    cursor = engine.snapshot(reload=True).cursor
    with database.read() as connection:
        store = data_stores.refresh(connection, store)
        if engine_of(store) is not engine:
            return
        if cursor is None or not can_follow(cursor, store):
            if cursor is not None:
                _log.warning("The index of %r is out of step with the change log, and is rebuilt.", store.id)
            engine.clear()
            cursor = Cursor(store.head, copied=0, embedded=store.vector_head)
        with_vectors = _holds_vectors(engine, store)
        entries = _still_true(connection, store, ready)
        pending = _written(connection, store, cursor, _BATCH_DOCUMENTS + min(2 * len(entries), _MOST_READY))
        if not pending and with_vectors and cursor.embedded < store.vector_head:
            pending = _embedded(connection, store, cursor)
        if not pending:
            return
        unread = [key for key, _ in pending if key not in entries]
        current = documents.by_keys(connection, store, unread[:_BATCH_DOCUMENTS])
        batch = _bounded(pending, current, entries)
        keys = sorted({key for key, _ in batch})
        texts = chunks.of_documents(connection, [key for key in keys if key in current])
        present = [key for key in keys if key in current or key in entries]
        held = vectors.of_documents(connection, present) if with_vectors else {}
    entries |= {key: entry_of(current[key], found) for key, found in texts.items()}
    added = [
        replace(entries[key], vectors=held[key], space=store.space) if key in held else entries[key]
        for key in present
    ]
    engine.apply(Batch(keys, added, batch[-1][1], store.head + store.vector_head))


def _still_true(
    connection: Connection, store: DataStore, ready: Mapping[int, ReadyEntry]
) -> dict[int, Entry]:
    """Those that SQL would give again. Every later change to a document is in the log, as a retraction."""
    since = min((position for _, _, position in ready.values()), default=None)
    if since is None or since < store.trimmed:
        return {}
    changed = changes.retracted_after(connection, store, since)
    return {
        key: entry
        for key, (entry, schema, _) in ready.items()
        if key not in changed and schema.text == store.schema.text
    }


def _holds_vectors(engine: Engine, store: DataStore) -> bool:
    return store.space is not None and engine.vectors(store.space) is not None


def _written(
    connection: Connection, store: DataStore, cursor: Cursor, limit: int
) -> list[tuple[int, Cursor]]:
    """The next documents to index, each with the cursor that follows it."""
    if cursor.copied is None:
        log = changes.after(connection, store, cursor.position, limit)
        return [(key, Cursor(position, None, cursor.embedded)) for position, key in log]
    keys = documents.keys_after(connection, store, cursor.copied, limit)
    return _ending([(key, cursor._replace(copied=key)) for key in keys], cursor._replace(copied=None), limit)


def _embedded(connection: Connection, store: DataStore, cursor: Cursor) -> list[tuple[int, Cursor]]:
    """The next documents to index again, now with their vectors."""
    finished = vectors.finished_after(connection, store, cursor.embedded, _BATCH_DOCUMENTS)
    pending = [(key, cursor._replace(embedded=position)) for position, key in finished]
    return _ending(pending, cursor._replace(embedded=store.vector_head), _BATCH_DOCUMENTS)


def _ending(pending: list[tuple[int, Cursor]], end: Cursor, limit: int) -> list[tuple[int, Cursor]]:
    """No document has the key 0. It only moves the cursor, once there are no more."""
    return pending if len(pending) == limit else [*pending, (0, end)]


def _bounded(
    pending: list[tuple[int, Cursor]], current: Mapping[int, Document], ready: Mapping[int, Entry]
) -> list[tuple[int, Cursor]]:
    read = total = 0
    for count, (key, _) in enumerate(pending, 1):
        read += key not in ready
        total += current[key].chunk_count if key in current else 0
        if read >= _BATCH_DOCUMENTS or total >= _BATCH_CHUNKS:
            return pending[:count]
    return pending
