"""ImportDocuments: documents in the request at once, and documents in files in the background."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal

from citewell.app.admin.data_stores import get_data_store
from citewell.app.admin.operations import new_operation
from citewell.app.documents.embedding import embed_store
from citewell.app.documents.indexing import RunContext, check_schema_fits, syncing
from citewell.app.documents.masked_imports import MaskedConnector, apply_mask
from citewell.app.documents.recrawls import awaits_crawl, recrawl
from citewell.app.installation import Installation, Warn
from citewell.traffic.trace import fall_back
from citewell_indexer.connectors.files import saving
from citewell_indexer.connectors.files.connector import FilesConnector
from citewell_indexer.connectors.files.options import DataSchema, Scopes
from citewell_indexer.connectors.files.records import upsert_of
from citewell_indexer.connectors.files.roots import roots_of
from citewell_indexer.connectors.protocol import Connector
from citewell_indexer.connectors.run import Mode, run
from citewell_indexer.domain.documents import Submission
from citewell_indexer.domain.operations import Failure, Operation, OperationKind
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import CancelledError, CitewellError, UnavailableError, quoted
from citewell_indexer.ingest.locations import Locator
from citewell_indexer.ingest.report import Outcome, Report
from citewell_indexer.store import documents, operations

_log = logging.getLogger(__name__)
_MAX_FAILURE_SAMPLES = 100
_EMBEDDING_SECONDS = 5.0  # After this an import returns, and the server embeds the rest.
_SAVE_SECONDS = 1.0


@dataclass(frozen=True)
class Import:
    """It is stored with its operation until it is done."""

    names: tuple[str, ...]  # URLs, which may have * in them.
    data_schema: DataSchema = "content"
    id_field: str = ""
    removes: Literal["nothing", "others"] = "nothing"
    mask: tuple[str, ...] = ()  # The parts to change in documents that exist. Empty for all.


def import_documents(
    installation: Installation,
    store_id: str,
    submissions: Sequence[Submission | CitewellError],
    api_version: str,
    warn: Warn,
    mask: Sequence[str] = (),
) -> Operation:
    """Add or replace by id, so a repeat is harmless. A bad document fails alone.

    An error in the list stands for a document that could not even be read from the request.
    """
    store = get_data_store(installation, store_id)
    operation = new_operation(OperationKind.IMPORT_DOCUMENTS, store_id, api_version)
    locator = Locator.of(installation.settings, confined=True)
    positions = {_inline_name(index, submission): index for index, submission in enumerate(submissions)}
    with syncing(installation, store, RunContext(warn)) as sync:
        for name, submission in zip(positions, submissions, strict=True):
            try:
                if isinstance(submission, CitewellError):
                    raise submission
                item = upsert_of(name, submission, locator)
            except CitewellError as error:
                sync.fail(name, "", error)
            else:
                if rest := apply_mask(sync, item, mask):
                    sync.add(rest)
    for entry in sync.report.entries:
        if not entry.code:
            warn(f"{entry.name}: {entry.text}")
    sync.report.entries.sort(key=lambda entry: positions[entry.name])
    operation = _finished(installation, store, _counted(operation, sync.report), warn)
    with installation.database.write(store_id) as connection:
        operations.add(connection, operation)
    return operation


def _inline_name(index: int, submission: Submission | CitewellError) -> str:
    name = f"inline_source.documents[{index}]"
    return name if isinstance(submission, CitewellError) else f"{name} ({quoted(submission.id)})"


def begin_import(installation: Installation, store_id: str, request: Import, api_version: str) -> Operation:
    """Only records it. Any server then carries it out."""
    check_schema_fits(get_data_store(installation, store_id), request.data_schema)
    locator = Locator.of(installation.settings, confined=True)
    for root in roots_of(request.names):
        locator.locate(root.name)
    operation = new_operation(OperationKind.IMPORT_DOCUMENTS, store_id, api_version)
    operation = replace(operation, pending=asdict(request))
    with installation.database.write(store_id) as connection:
        operations.add(connection, operation)
    return operation


def run_pending_import(installation: Installation, store: DataStore, stopping: threading.Event) -> bool:
    """Carry out the store's oldest import or recrawl, unless another server is at it. False if it did.

    One that is cut short starts again from its beginning, and passes quickly over what is done.
    """
    with installation.database.read() as connection:
        if not operations.next_pending(connection, store.id):
            return True
    with suppress(TimeoutError), installation.database.lock(f"import-{store.key}", 0):
        with installation.database.read() as connection:
            operation = operations.next_pending(connection, store.id)
        is_recrawl = operation and operation.kind is OperationKind.RECRAWL_URIS
        if operation and not (is_recrawl and awaits_crawl(installation, store.id)):
            with suppress(CancelledError):
                _run(installation, store, operation, stopping)
            return False
    return True


def _run(
    installation: Installation, store: DataStore, operation: Operation, stopping: threading.Event
) -> None:
    is_recrawl = operation.kind is OperationKind.RECRAWL_URIS
    saved_at = time.monotonic()

    def save(state: Operation) -> None:
        with installation.database.write(store.id) as connection:
            if not operations.save(connection, state):
                raise CancelledError("The import was cancelled.")

    def progress(report: Report) -> None:
        nonlocal saved_at
        if stopping.is_set():
            raise CancelledError("The server is stopping.")
        if time.monotonic() - saved_at >= _SAVE_SECONDS:
            save(
                replace(operation, success_count=report.succeeded)
                if is_recrawl
                else _counted(operation, report)
            )
            saved_at = time.monotonic()

    try:
        done = (
            recrawl(installation, operation, progress)
            if is_recrawl
            else _import(installation, store, operation, progress)
        )
    except (CancelledError, UnavailableError):
        raise  # It is tried again, unless it was cancelled.
    except Exception as error:  # Trying again would only hold up the imports behind it.
        _log.exception("The import %s failed", operation.id)
        known = isinstance(error, CitewellError)
        failure = Failure(
            "INTERNAL", str(error) if known else "The import failed. The server's log has the details."
        )
        save(replace(operation, pending=None, error=failure))
    else:
        save(_finished(installation, store, done, _log.warning))


def _import(
    installation: Installation, store: DataStore, operation: Operation, progress: Callable[[Report], None]
) -> Operation:
    stored: dict[str, Any] = dict(operation.pending or {})
    request = Import(
        tuple(stored["names"]),
        stored["data_schema"],
        stored["id_field"],
        stored["removes"],
        tuple(stored.get("mask", ())),
    )
    roots = roots_of(request.names)
    scopes = Scopes(saving.unsaved(roots, request.data_schema, request.id_field), request.data_schema)
    locator = Locator.of(installation.settings, confined=True)
    with syncing(installation, store, RunContext(_log.warning, progress)) as sync:
        connector: Connector = FilesConnector(
            roots, scopes, locator, sync.job.max_file_bytes, sync.job.options, known=sync
        )
        if request.mask:
            connector = MaskedConnector(connector, sync, request.mask)
        run(sync, connector, Mode.FULL if request.removes == "others" else Mode.INCREMENTAL)
    return replace(_counted(operation, sync.report), pending=None)


def _counted(operation: Operation, report: Report) -> Operation:
    """A caller sees only error samples, so what was skipped or partly read is named there too."""
    entries = sorted(report.entries, key=lambda entry: not entry.code)
    if operation.pending is None:
        entries = report.failures
    samples = [
        Failure(r.code or "INVALID_ARGUMENT", f"{r.name}: {r.text}") for r in entries[:_MAX_FAILURE_SAMPLES]
    ]
    return replace(
        operation,
        update_time=datetime.now(UTC),
        success_count=report.succeeded,
        failure_count=report.counts[Outcome.FAILED] + report.counts[Outcome.SKIPPED],
        failure_samples=tuple(samples),
    )


def _finished(installation: Installation, store: DataStore, operation: Operation, warn: Warn) -> Operation:
    try:
        if embed_store(installation, store.id, timeout=_EMBEDDING_SECONDS):
            return operation
    except UnavailableError as error:
        fall_back(
            "embed", warn, f"The documents are found by keyword alone until they can be embedded. {error}"
        )
        return operation
    with installation.database.read() as connection:
        return replace(operation, awaits=documents.last_key(connection, store))
