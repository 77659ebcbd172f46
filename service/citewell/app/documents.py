"""Writing and reading documents one at a time, or as a list."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from citewell.app.data_stores import get_data_store
from citewell.app.embedding import embed_store, warn_of_languages
from citewell.app.installation import Installation, Warn
from citewell.app.operations import new_operation
from citewell_indexer.errors import (
    AlreadyExistsError,
    CitewellError,
    InvalidArgumentError,
    UnavailableError,
    UnreadableError,
    quoted,
)
from citewell_indexer.ingest.batches import BatchWriter
from citewell_indexer.ingest.prepare import prepare
from citewell_indexer.records import (
    DataStore,
    Document,
    Failure,
    Operation,
    OperationKind,
    Prepared,
    Submission,
)
from citewell_indexer.store import data_stores, documents, operations

MAX_INLINE_BYTES = 1_000_000
_ID = re.compile(r"[A-Za-z0-9_-]{1,128}")
_MAX_FAILURE_SAMPLES = 100
_EMBEDDING_SECONDS = 5.0  # After this an import returns, and the server embeds the rest.


def create_document(
    installation: Installation, store_id: str, submission: Submission, warn: Warn
) -> Document:
    store = get_data_store(installation, store_id)
    prepared = _prepare(installation, store, submission, warn)
    with installation.database.write() as connection:
        store = data_stores.refresh(connection, store)
        if documents.find(connection, store, submission.id):
            raise AlreadyExistsError(
                f"The document {submission.id!r} already exists. Use UpdateDocument, or another document_id."
            )
        documents.put(connection, store, [prepared])
        return documents.get(connection, store, submission.id)


def update_document(
    installation: Installation,
    store_id: str,
    submission: Submission,
    warn: Warn,
    *,
    keep_content: bool = False,
    keep_fields: bool = False,
    allow_missing: bool = False,
) -> Document:
    with installation.database.read() as connection:
        store = data_stores.get(connection, store_id)
        exists = (documents.find if allow_missing else documents.get)(
            connection, store, submission.id
        ) is not None
    # A record's text comes from its fields, so only a file can change them and stay as it is.
    in_place = exists and keep_content and store.config.content_required
    if exists and keep_fields and not store.config.content_required:
        raise InvalidArgumentError(
            "update_mask names content, which a NO_CONTENT store lacks. Name struct_data."
        )
    prepared = None if in_place else _prepare(installation, store, submission, warn)
    with installation.database.write() as connection:
        store = data_stores.refresh(connection, store)
        if not allow_missing:
            documents.get(connection, store, submission.id)
        if prepared:
            documents.put(connection, store, [prepared], keep_fields=keep_fields)
        else:
            documents.set_fields(connection, store, submission)
        return documents.get(connection, store, submission.id)


def get_document(
    installation: Installation, store_id: str, document_id: str
) -> tuple[Document, bytes | None]:
    """The document, and its bytes if they were uploaded."""
    with installation.database.read() as connection:
        document = documents.get(connection, data_stores.get(connection, store_id), document_id)
        return document, documents.original(connection, document)


def list_documents(installation: Installation, store_id: str, after: str, limit: int) -> list[Document]:
    with installation.database.read() as connection:
        return documents.page(connection, data_stores.get(connection, store_id), after, limit)


def delete_document(installation: Installation, store_id: str, document_id: str) -> None:
    with installation.database.write() as connection:
        documents.remove(connection, data_stores.get(connection, store_id), document_id)


def import_documents(
    installation: Installation,
    store_id: str,
    submissions: Sequence[Submission | CitewellError],
    api_version: str,
    warn: Warn,
) -> Operation:
    """Add or replace by id, so a repeat is harmless. A bad document fails alone.

    An error in the list stands for a document that could not even be read from the request.
    """
    store = get_data_store(installation, store_id)
    operation = new_operation(OperationKind.IMPORT_DOCUMENTS, store_id, api_version)
    failures = []
    with BatchWriter(installation.database, installation.engine(store), store) as writer:
        for index, submission in enumerate(submissions):
            try:
                if isinstance(submission, CitewellError):
                    raise submission
                prepared = _prepare(installation, store, submission, warn)
            except CitewellError as error:
                failures.append(Failure(error.code, f"inline_source.documents[{index}]: {error}"))
            else:
                writer.add(prepared)
    warn_of_languages(installation, writer.languages, warn)
    try:
        embedded = embed_store(installation, store_id, patience=_EMBEDDING_SECONDS)
    except UnavailableError as error:
        warn(f"The documents are found by keyword alone until they can be embedded. {error}")
        embedded = True
    operation = replace(
        operation,
        update_time=datetime.now(UTC),
        success_count=len(submissions) - len(failures),
        failure_count=len(failures),
        failure_samples=tuple(failures[:_MAX_FAILURE_SAMPLES]),
    )
    with installation.database.write() as connection:
        operation = replace(operation, awaits=None if embedded else documents.last_key(connection, store))
        operations.add(connection, operation)
    return operation


def _prepare(installation: Installation, store: DataStore, submission: Submission, warn: Warn) -> Prepared:
    _check(store, submission)
    _, count = installation.tokenizer(store.tokenizer, warn)
    try:
        prepared = prepare(submission, store.config, count)
    except UnreadableError as error:
        raise UnreadableError(
            f"content.raw_bytes of the document {submission.id!r} cannot be read. {error}"
        ) from error
    for note in prepared.notes:
        warn(f"Document {submission.id!r}: {note}")
    return prepared


def _check(store: DataStore, submission: Submission) -> None:
    name, content = quoted(submission.id), submission.content
    if not _ID.fullmatch(submission.id):
        raise InvalidArgumentError(
            f"The document_id {name} is not valid. Use 1 to 128 of A-Z, a-z, 0-9, _ and -."
        )
    if store.config.content_required and content is None:
        raise InvalidArgumentError(
            f"The document {name} has no content, and the data store {store.id!r} is CONTENT_REQUIRED. "
            "Set content.raw_bytes and content.mime_type."
        )
    if not store.config.content_required and content is not None:
        raise InvalidArgumentError(
            f"The document {name} has content, and the data store {store.id!r} is NO_CONTENT. Send "
            f"struct_data "
            "alone, or create a store with content_config CONTENT_REQUIRED."
        )
    if content and len(content.data) > MAX_INLINE_BYTES:
        raise InvalidArgumentError(
            f"content.raw_bytes of the document {name} has {len(content.data):,} bytes, and the limit is "
            f"{MAX_INLINE_BYTES:,}. Add larger files with `citewell index`."
        )
