"""Statements that every search runs. For ten rows, SQLAlchemy's work would cost more than the database's."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import BindParameter, Connection, Dialect, Select, bindparam
from sqlalchemy.exc import DBAPIError

_AT_ONCE = 200  # Even, so that pairs stay together.
_Decoders = list[tuple[int, Callable[[Any], Any]]]  # Each after the index of its column.


class Lookup:
    """Finds rows by integers. `build` gets a parameter for each, and must use them once and in order."""

    def __init__(self, build: Callable[[list[BindParameter[int]]], Select[Any]]) -> None:
        self._build = build
        self._compiled = lru_cache(256)(self._compile)

    def rows(self, connection: Connection, numbers: Sequence[int]) -> list[list[Any]]:
        if len(numbers) > _AT_ONCE:
            batches = (numbers[start : start + _AT_ONCE] for start in range(0, len(numbers), _AT_ONCE))
            return [row for batch in batches for row in self.rows(connection, batch)]
        if not numbers:
            return []
        dialect = connection.dialect
        statement, decoders = self._compiled(dialect, len(numbers))
        try:
            cursor = connection.connection.cursor()
            cursor.execute(
                statement, numbers if dialect.positional else {f"n{at}": n for at, n in enumerate(numbers)}
            )
            rows = list(map(list, cursor.fetchall()))
        except dialect.loaded_dbapi.Error as error:
            raise DBAPIError(None, None, error) from error
        for at, decode in decoders:
            for row in rows:
                if row[at] is not None:
                    row[at] = decode(row[at])
        return rows

    def _compile(self, dialect: Dialect, count: int) -> tuple[str, _Decoders]:
        statement = self._build([bindparam(f"n{at}") for at in range(count)])
        types = (column.type.dialect_impl(dialect) for column in statement.selected_columns)
        decoders = enumerate(own.result_processor(dialect, None) for own in types)
        return str(statement.compile(dialect=dialect)), [(at, decode) for at, decode in decoders if decode]
