"""Documents. Every write also appends to the change log."""

from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from datetime import UTC, datetime

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, select, update

from citewell_indexer.errors import NotFoundError, quoted
from citewell_indexer.records import DataStore, Document, Prepared, Submission
from citewell_indexer.store import changes, chunks
from citewell_indexer.store.changes import Change
from citewell_indexer.store.tables import changes as log
from citewell_indexer.store.tables import documents, embeddings, originals

_IN_STORE = select(*(documents.c[field.name] for field in fields(Document))).where(
    documents.c.store == bindparam("store")
)
_BY_ID = _IN_STORE.where(documents.c.id == bindparam("id"))
_BY_KEYS = _IN_STORE.where(documents.c.key.in_(bindparam("keys", expanding=True)))
_INSERT = insert(documents).returning(documents.c.key)
_ENQUEUE = insert(embeddings)
_DELETE = (
    delete(documents)
    .where(documents.c.store == bindparam("store"), documents.c.id == bindparam("id"))
    .returning(documents.c.key, documents.c.fields, documents.c.fields_json)
)


def put(
    connection: Connection,
    store: DataStore,
    batch: Sequence[Prepared],
    *,
    bulk: bool = False,
    keep_fields: bool = False,
) -> None:
    """Store documents, in place of any that have their ids. `keep_fields` keeps the metadata of those."""
    entries = []
    for prepared in batch:
        if old := connection.execute(_DELETE, {"store": store.key, "id": prepared.submission.id}).first():
            entries.append(Change(old.key, retracts=True))
            if keep_fields:
                kept = replace(prepared.submission, fields=old.fields, fields_json=old.fields_json)
                prepared = replace(prepared, submission=kept)
        entries.append(Change(_insert(connection, store, prepared), retracts=False))
    changes.append(connection, store, entries, bulk=bulk)


def set_fields(connection: Connection, store: DataStore, submission: Submission) -> None:
    """Change a document's metadata, and leave its content and chunks alone."""
    key = get(connection, store, submission.id).key
    connection.execute(
        update(documents)
        .where(documents.c.key == key)
        .values(fields=submission.fields, fields_json=submission.fields_json, index_time=datetime.now(UTC))
    )
    changes.append(connection, store, [Change(key, retracts=True)])


def remove(connection: Connection, store: DataStore, document_id: str) -> None:
    key = connection.scalar(_DELETE, {"store": store.key, "id": document_id})
    if key is None:
        raise _missing(store, document_id)
    changes.append(connection, store, [Change(key, retracts=True)])


def find(connection: Connection, store: DataStore, document_id: str) -> Document | None:
    row = connection.execute(_BY_ID, {"store": store.key, "id": document_id}).first()
    return Document(*row) if row else None


def get(connection: Connection, store: DataStore, document_id: str) -> Document:
    if document := find(connection, store, document_id):
        return document
    raise _missing(store, document_id)


def by_keys(connection: Connection, store: DataStore, keys: Collection[int]) -> dict[int, Document]:
    """Those of the documents that still exist."""
    rows = connection.execute(_BY_KEYS, {"store": store.key, "keys": list(keys)})
    return {row[0]: Document(*row) for row in rows}


def page(connection: Connection, store: DataStore, after: str, limit: int) -> list[Document]:
    query = _IN_STORE.where(documents.c.id > after).order_by(documents.c.id).limit(limit)
    return [Document(*row) for row in connection.execute(query, {"store": store.key})]


def keys_after(connection: Connection, store: DataStore, key: int, limit: int) -> list[int]:
    query = select(documents.c.key).where(documents.c.store == store.key, documents.c.key > key)
    return list(connection.scalars(query.order_by(documents.c.key).limit(limit)))


def last_key(connection: Connection, store: DataStore) -> int | None:
    key: int | None = connection.scalar(
        select(func.max(documents.c.key)).where(documents.c.store == store.key)
    )
    return key


def removed_after(connection: Connection, store: DataStore, position: int) -> set[int]:
    """The keys that the change log names after `position`, and that no longer exist."""
    gone = ~exists().where(documents.c.key == log.c.document)
    query = select(log.c.document).where(log.c.store == store.key, log.c.position > position, gone)
    return set(connection.scalars(query))


def original(connection: Connection, document: Document) -> bytes | None:
    """The uploaded bytes. A document that came from a file has its URI instead."""
    data: bytes | None = connection.scalar(
        select(originals.c.data).where(originals.c.document == document.key)
    )
    return data


def _insert(connection: Connection, store: DataStore, prepared: Prepared) -> int:
    submission, content = prepared.submission, prepared.submission.content
    row = {
        "store": store.key,
        "id": submission.id,
        "parsed_title": prepared.title,
        "uri": content.uri if content else "",
        "mime_type": content.mime_type if content else "",
        "content_hash": prepared.content_hash,
        "language": prepared.language,
        "fields": submission.fields,
        "fields_json": submission.fields_json,
        "chunk_count": len(prepared.chunks),
        "index_time": datetime.now(UTC),
    }
    key: int = connection.execute(_INSERT, row).scalar_one()
    if content and not content.uri:
        connection.execute(insert(originals), {"document": key, "data": content.data})
    chunks.add(connection, key, prepared.chunks)
    connection.execute(_ENQUEUE, {"document": key, "store": store.key, "chunks": len(prepared.chunks)})
    return key


def _missing(store: DataStore, document_id: str) -> NotFoundError:
    return NotFoundError(
        f"The data store {store.id!r} has no document {quoted(document_id)}. ListDocuments shows "
        f"those it has."
    )
