"""Inserts many rows at once. SQLAlchemy's work on each row would take longer than SQLite's."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any

from sqlalchemy import Column, Connection, Dialect, Table, insert

from citewell_indexer.store.columns import UtcTime

# The driver gives up the GIL for each statement, and in a busy server it must wait to get it back.
_ROWS_A_STATEMENT = 100


def insert_rows(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """All the rows name the same columns."""
    dialect = connection.dialect
    whole = len(rows) - len(rows) % _ROWS_A_STATEMENT if dialect.name == "sqlite" else 0
    if whole:
        names = list(rows[0])
        columns = (_bound(table.c[name], dialect, map(itemgetter(name), rows[:whole])) for name in names)
        values = chain.from_iterable(zip(*columns, strict=True))
        listed = ", ".join(map(dialect.identifier_preparer.quote, names))
        marks = ", ".join([f"({', '.join('?' * len(names))})"] * _ROWS_A_STATEMENT)
        statements = list(zip(*[values] * (len(names) * _ROWS_A_STATEMENT), strict=True))
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({listed}) VALUES {marks}", statements)
    if rest := rows[whole:]:
        connection.execute(insert(table), rest)


def _bound(column: Column[Any], dialect: Dialect, values: Iterable[Any]) -> Iterable[Any]:
    """The values as the driver takes them."""
    if (process := column.type.dialect_impl(dialect).bind_processor(dialect)) is None:
        return values
    return map(lru_cache(1)(process) if isinstance(column.type, UtcTime) else process, values)
