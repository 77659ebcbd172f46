"""Long-running operations, kept so that any server can answer a poll."""

from typing import Any

from sqlalchemy import Connection, RowMapping, insert, select

from citewell_indexer.errors import NotFoundError, quoted
from citewell_indexer.records import Failure, Operation, OperationKind
from citewell_indexer.store.tables import operations


def add(connection: Connection, operation: Operation) -> None:
    connection.execute(insert(operations), vars(operation))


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
    return Operation(**values)
