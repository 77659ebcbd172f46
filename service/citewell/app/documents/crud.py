"""Writing and reading documents one at a time, or as a list."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from citewell.access.callers import Caller
from citewell.app.access import readable_document, require_admin
from citewell.app.admin.data_stores import get_data_store
from citewell.app.admin.operations import new_operation
from citewell.app.installation import Installation, Warn
from citewell_indexer.connectors.files.records import upsert_of
from citewell_indexer.domain.documents import Chunk, ChunkKey, Document, Prepared, Submission
from citewell_indexer.domain.operations import Operation, OperationKind
from citewell_indexer.domain.sources import Deletion
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import (
    AlreadyExistsError,
    CitewellError,
    InvalidArgumentError,
    InvalidDocumentError,
    NotFoundError,
    PermissionDeniedError,
    UnreadableError,
    quoted,
)
from citewell_indexer.ingest.checks import check_labels, check_submission
from citewell_indexer.ingest.locations import Locator
from citewell_indexer.ingest.pool.worker import Task, job_for
from citewell_indexer.store import chunks, data_stores, documents, operations, sources

_PURGE_BATCH = 500
_PURGE_SAMPLES = 100


def create_document(
    installation: Installation, store_id: str, submission: Submission, warn: Warn
) -> Document:
    store = get_data_store(installation, store_id)
    prepared = prepare_document(installation, store, submission, warn)
    with installation.database.write(store_id) as connection:
        store = documents.admit(connection, store, submission.fields)
        if documents.find(connection, store, submission.id):
            raise AlreadyExistsError(
                f"The document {submission.id!r} already exists. Use UpdateDocument, or another document_id."
            )
        documents.put(connection, store, [prepared])
        return documents.get(connection, data_stores.refresh(connection, store), submission.id)


def update_document(
    installation: Installation,
    store_id: str,
    submission: Submission,
    warn: Warn,
    *,
    keep_content: bool = False,
    keep_parent: bool = False,
    allow_missing: bool = False,
) -> Document:
    with installation.database.read() as connection:
        store = data_stores.get(connection, store_id)
        exists = (documents.find if allow_missing else documents.get)(
            connection, store, submission.id
        ) is not None
    if not exists:  # Then there is nothing to keep.
        submission = replace(submission, keep_fields=False, keep_readers=False)
    elif keep_parent:
        submission = replace(submission, parent_id=None)
    check_labels(store, submission)
    # A record's text comes from its fields, so only a file can change them and stay as it is.
    in_place = exists and keep_content and (store.config.content_required or submission.keep_fields)
    if exists and submission.keep_fields and not keep_content and not store.config.content_required:
        raise InvalidArgumentError(
            "update_mask names content, which a NO_CONTENT store lacks. Name struct_data."
        )
    prepared = None if in_place else prepare_document(installation, store, submission, warn)
    with installation.database.write(store_id) as connection:
        store = documents.admit(connection, store, None if submission.keep_fields else submission.fields)
        if prepared:
            if not allow_missing:
                documents.get(connection, store, submission.id)
            documents.put(connection, store, [prepared])
        else:
            old = documents.get(connection, store, submission.id)
            documents.relabel(connection, store, [replace(submission, origin=old.origin)])
        return documents.get(connection, data_stores.refresh(connection, store), submission.id)


def get_document(
    installation: Installation, caller: Caller, store_id: str, document_id: str, max_bytes: int
) -> tuple[Document, bytes | None]:
    """The document, and its bytes if they were uploaded and are few enough."""
    with installation.database.read() as connection:
        document = readable_document(connection, caller, store_id, document_id)
        return document, documents.original(connection, document, max_bytes)


def list_documents(
    installation: Installation, caller: Caller, store_id: str, after: str, limit: int
) -> list[Document]:
    with installation.database.read() as connection:
        store = data_stores.get(connection, store_id)
        if store.config.acl_enabled:
            require_admin(caller, "Listing a store with access control")
            if caller.user_id:
                raise PermissionDeniedError(
                    f"This call reads as the user {quoted(caller.user_id)}, who may not list a store with "
                    "access control. Use Search, or an admin key with no user."
                )
        return documents.page(connection, store, after, limit)


def delete_document(installation: Installation, store_id: str, document_id: str) -> None:
    with installation.database.write(store_id) as connection:
        store = data_stores.get(connection, store_id)
        document = documents.get(connection, store, document_id)
        documents.remove(connection, store, [document.key])
        sources.add_deletions(connection, store, _deletions([document]))


def purge_documents(
    installation: Installation, store_id: str, ids: Sequence[str] | None, api_version: str, *, force: bool
) -> Operation:
    """Those with the ids, or all. Without `force` it only counts them."""
    store = get_data_store(installation, store_id)
    wanted = None if ids is None else sorted(set(ids))
    count, samples, last, offset = 0, list[str](), "", 0
    while offset < len(wanted) if wanted is not None else offset == count:
        with installation.database.write(store_id) if force else installation.database.read() as connection:
            if wanted is None:
                found = documents.page(connection, store, last, _PURGE_BATCH)
            else:
                found = list(
                    documents.by_ids(connection, store, wanted[offset : offset + _PURGE_BATCH]).values()
                )
            if force:
                documents.remove(connection, store, [document.key for document in found])
                if wanted is not None:  # To purge all is to start afresh.
                    sources.add_deletions(connection, store, _deletions(found))
        samples += [document.id for document in found[: 0 if force else _PURGE_SAMPLES - len(samples)]]
        count, offset, last = count + len(found), offset + _PURGE_BATCH, found[-1].id if found else last
    operation = replace(
        new_operation(OperationKind.PURGE_DOCUMENTS, store_id, api_version),
        success_count=count,
        failure_count=len(wanted) - count if wanted else 0,
        id_samples=tuple(samples),
    )
    with installation.database.write(store_id) as connection:
        operations.add(connection, operation)
    return operation


def get_chunks(
    installation: Installation, caller: Caller, store_id: str, document_id: str, ordinals: range
) -> tuple[Document, list[Chunk]]:
    """Those of the chunks that exist."""
    with installation.database.read() as connection:
        document = readable_document(connection, caller, store_id, document_id)
        keys = [ChunkKey(document.key, n) for n in ordinals if n < document.chunk_count]
        found = chunks.by_keys(connection, keys)
    return document, [found[key] for key in keys]


def get_chunk(
    installation: Installation, caller: Caller, store_id: str, document_id: str, chunk_id: str
) -> tuple[Document, Chunk]:
    number = int(chunk_id[1:]) if re.fullmatch("c[1-9][0-9]{0,8}", chunk_id) else 0
    document, found = get_chunks(
        installation, caller, store_id, document_id, range(max(0, number - 1), number)
    )
    if not found:
        raise NotFoundError(f"The document {document_id!r} has no chunk {quoted(chunk_id)}.").with_remedy(
            "ListChunks shows its chunks."
        )
    return document, found[0]


def _deletions(deleted: Sequence[Document]) -> list[Deletion]:
    now = datetime.now(UTC)
    return [Deletion(own.id, own.uri, own.source, own.content_hash, now) for own in deleted if own.source]


def prepare_document(
    installation: Installation, store: DataStore, submission: Submission, warn: Warn
) -> Prepared:
    check_submission(store, submission)
    item = upsert_of(submission.id, submission, Locator.of(installation.settings, confined=True))
    tokenizer, _ = installation.tokenizer(store.tokenizer, warn)
    job = replace(job_for(store, installation.settings), tokenizer=tokenizer)
    (result,) = installation.workers.run(job, [Task(item.submission, item.location)])
    if isinstance(result, UnreadableError):
        field = "content.uri" if item.location else "content.raw_bytes"
        raise InvalidDocumentError(submission.id, f"cannot be read. {result}", field)
    if isinstance(result, CitewellError):
        raise result
    assert result is not None
    for note in result.gaps.notes if result.gaps else ():
        warn(f"Document {submission.id!r}: {note}")
    return result
