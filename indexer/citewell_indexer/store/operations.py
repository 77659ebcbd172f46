"""Long-running operations, kept so that any server can answer a poll."""

from typing import Any

from sqlalchemy import Connection, RowMapping, insert, select, update

from citewell_indexer.domain.operations import Failure, Operation, OperationKind
from citewell_indexer.errors import NotFoundError, quoted
from citewell_indexer.store.tables import operations


def add(connection: Connection, operation: Operation) -> None:
    connection.execute(insert(operations), vars(operation))


def save(connection: Connection, operation: Operation) -> bool:
    """Record the progress of an import. False if it has ended meanwhile, by being cancelled."""
    running = update(operations).where(operations.c.id == operation.id, operations.c.pending.is_not(None))
    return bool(connection.execute(running.values(vars(operation))).rowcount)


def next_pending(connection: Connection, store_id: str) -> Operation | None:
    query = select(operations).where(operations.c.store_id == store_id, operations.c.pending.is_not(None))
    row = connection.execute(query.order_by(operations.c.id).limit(1)).mappings().first()
    return _operation(row) if row else None


def end_pending(connection: Connection, store_id: str, error: Failure) -> None:
    running = update(operations).where(operations.c.store_id == store_id, operations.c.pending.is_not(None))
    connection.execute(running.values(pending=None, error=error))


def get(connection: Connection, operation_id: str) -> Operation:
    row = connection.execute(select(operations).where(operations.c.id == operation_id)).mappings().first()
    if row is None:
        raise NotFoundError(f"There is no operation {quoted(operation_id)}. Use the name as it was returned.")
    return _operation(row)


def page(connection: Connection, store_id: str | None, after: str, limit: int) -> list[Operation]:
    query = select(operations).where(operations.c.id > after).order_by(operations.c.id).limit(limit)
    if store_id is not None:
        query = query.where(operations.c.store_id == store_id)
    return [_operation(row) for row in connection.execute(query).mappings()]


def _operation(row: RowMapping) -> Operation:
    values: dict[str, Any] = dict(row)
    values["kind"] = OperationKind(row["kind"])
    values["failure_samples"] = tuple(Failure(*sample) for sample in row["failure_samples"])
    values["error"] = row["error"] and Failure(*row["error"])
    values["id_samples"] = tuple(row["id_samples"] or ())
    return Operation(**values)
