"""Keeps an index in step with SQL. Any process may follow, one bounded batch at a time."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import Connection

from citewell_indexer.engines.protocol import Batch, Cursor, Engine, Entry, Snapshot
from citewell_indexer.ingest.attributes import indexed_attributes
from citewell_indexer.records import MAX_HEADING_LENGTH, Chunk, DataStore, Document, field_texts
from citewell_indexer.store import changes, chunks, data_stores, documents
from citewell_indexer.store.database import Database
from citewell_indexer.text.analysis import analyze

_BATCH_DOCUMENTS = 2000
_BATCH_CHUNKS = 5000
_LOCK_POLL_SECONDS = 0.1


def catch_up(
    database: Database, engine: Engine, store: DataStore, position: int, patience: float = math.inf
) -> Snapshot:
    """A snapshot that has reached `position`, or the best that could be had in `patience` seconds."""
    deadline = time.monotonic() + patience
    snapshot = engine.snapshot()
    if _in_step(snapshot.cursor, position, store.head):
        return snapshot
    while True:
        snapshot = engine.snapshot(reload=True)
        with database.read() as connection:
            store = data_stores.refresh(connection, store)
        if _in_step(snapshot.cursor, position, store.head) or time.monotonic() >= deadline:
            return snapshot
        # On a timeout, whoever holds the lock is doing the same work.
        with suppress(TimeoutError), engine.lock(_LOCK_POLL_SECONDS):
            _step(database, engine, store)


def _in_step(cursor: Cursor | None, position: int, head: int) -> bool:
    return cursor is not None and cursor.has_reached(position) and cursor.position <= head


def _step(database: Database, engine: Engine, store: DataStore) -> None:
    cursor = engine.snapshot(reload=True).cursor
    with database.read() as connection:
        store = data_stores.refresh(connection, store)
        # An index that is ahead of the log belongs to a database that has since been put back.
        if cursor is None or cursor.position > store.head:
            engine.clear()
            cursor = Cursor(store.head, copied=0)
        pending = _pending(connection, store, cursor)
        if not pending:
            return
        current = documents.by_keys(connection, store, [key for key, _ in pending])
        batch = _bounded(pending, current)
        keys = sorted({key for key, _ in batch})
        texts = chunks.of_documents(connection, [key for key in keys if key in current])
    engine.apply(Batch(keys, [_entry(current[key], found) for key, found in texts.items()], batch[-1][1], 0))


def _pending(connection: Connection, store: DataStore, cursor: Cursor) -> list[tuple[int, Cursor]]:
    """The next documents to index, each with the cursor that follows it."""
    if cursor.copied is None:
        log = changes.after(connection, store, cursor.position, _BATCH_DOCUMENTS)
        return [(key, Cursor(position)) for position, key in log]
    keys = documents.keys_after(connection, store, cursor.copied, _BATCH_DOCUMENTS)
    pending = [(key, Cursor(cursor.position, key)) for key in keys]
    if len(keys) < _BATCH_DOCUMENTS:
        pending.append((0, Cursor(cursor.position)))  # No document has this key. It only ends the copying.
    return pending


def _bounded(pending: list[tuple[int, Cursor]], current: dict[int, Document]) -> list[tuple[int, Cursor]]:
    total = 0
    for count, (key, _) in enumerate(pending, 1):
        total += current[key].chunk_count if key in current else 0
        if total >= _BATCH_CHUNKS:
            return pending[:count]
    return pending


def _entry(document: Document, texts: Sequence[Chunk]) -> Entry:
    language = document.language
    # A record's fields are its text already, and a title counts as the title.
    fields = {
        name: value
        for name, value in document.store.schema.keeping("searchable", document.fields or {}).items()
        if name != "title" or len(str(value)) > MAX_HEADING_LENGTH
    }
    metadata = " ".join(field_texts(fields)) if document.mime_type else ""
    return Entry(
        document.key,
        language,
        analyze(document.title[:MAX_HEADING_LENGTH], language),
        analyze(metadata, language),
        [(analyze(_context(chunk), language), analyze(chunk.text, language)) for chunk in texts],
        indexed_attributes(document),
        document.readers,
    )


def _context(chunk: Chunk) -> str:
    return " ".join([*chunk.headings, chunk.table_header.text if chunk.table_header else ""])
