"""Long-running operations."""

import secrets
from dataclasses import replace
from datetime import UTC, datetime

from citewell.app.installation import Installation
from citewell_indexer.domain.operations import Failure, Operation, OperationKind
from citewell_indexer.store import data_stores, operations, vectors


def new_operation(kind: OperationKind, store_id: str, api_version: str) -> Operation:
    now = datetime.now(UTC)
    # Ids sort by time, so a list is in order of creation.
    return Operation(f"{now:%Y%m%d%H%M%S%f}-{secrets.token_hex(6)}", kind, store_id, api_version, now, now)


def get_operation(installation: Installation, operation_id: str) -> Operation:
    with installation.database.read() as connection:
        return operations.get(connection, operation_id)


def list_operations(
    installation: Installation, store_id: str | None, after: str, limit: int
) -> list[Operation]:
    with installation.database.read() as connection:
        return operations.page(connection, store_id, after, limit)


def cancel_operation(installation: Installation, operation_id: str) -> bool:
    """False if it had already made all its changes. Those that it has made stay."""
    with installation.database.write() as connection:
        operation = operations.get(connection, operation_id)
        error = Failure("CANCELLED", "The import was cancelled. What it had stored until then stays.")
        return operations.save(connection, replace(operation, pending=None, error=error))


def is_done(installation: Installation, operation: Operation) -> bool:
    if operation.pending is not None:
        return False
    if operation.awaits is None or not installation.models.roles.embedder:
        return True
    with installation.database.read() as connection:
        store = data_stores.find(connection, operation.store_id)
        return not (store and vectors.has_backlog(connection, store, through=operation.awaits))
