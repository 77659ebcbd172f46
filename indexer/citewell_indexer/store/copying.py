"""Copies everything from one database to another, of either kind."""

from collections.abc import Callable

from sqlalchemy import Connection, Table, exists, func, insert, select, update

from citewell_indexer.domain.stores import EngineKind
from citewell_indexer.store import tables
from citewell_indexer.store.data_stores import new_generation

# These serve only running processes and existing indexes.
_LEFT_OUT = {tables.changes, tables.errands, tables.retired, tables.workers}
_COPIED = [table for table in tables.metadata.sorted_tables if table not in _LEFT_OUT]
_ROWS_AT_ONCE = {tables.originals: 1, tables.documents: 100, tables.turns: 100}  # Those with large rows.


def is_empty(connection: Connection) -> bool:
    return not any(connection.scalar(select(exists(select(table)))) for table in _COPIED)


def copy(source: Connection, target: Connection, engine: EngineKind, progress: Callable[[int], None]) -> None:
    """`target` must be empty. Its stores get indexes of their own, so that the two never share one."""
    for table in _COPIED:
        query = select(table).execution_options(yield_per=_ROWS_AT_ONCE.get(table, 2000))
        for rows in source.execute(query).mappings().partitions():
            target.execute(insert(table), list(map(dict, rows)))
            progress(len(rows))
        _continue_keys(target, table)
    stores = tables.data_stores
    for key in target.scalars(select(stores.c.key)).all():
        index = {"generation": new_generation(), "engine": engine, "build": 0, "successor": None}
        log = {"awaited": stores.c.head, "trimmed": stores.c.head}
        target.execute(update(stores).where(stores.c.key == key).values(index | log))


def _continue_keys(connection: Connection, table: Table) -> None:
    """SQLite goes on from the highest key by itself. PostgreSQL must be told, and needs statistics too."""
    if connection.dialect.name == "postgresql":
        if "key" in table.c:
            sequence = func.pg_get_serial_sequence(table.name, "key")
            connection.execute(select(func.setval(sequence, func.max(table.c.key))))
        connection.exec_driver_sql(f"ANALYZE {table.name}")
