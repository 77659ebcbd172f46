"""Opens the database, brings its schema up to date, and hands out transactions."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event, inspect
from sqlalchemy.exc import DatabaseError, IntegrityError

from citewell_indexer.errors import FailedPreconditionError, UnavailableError
from citewell_migrations import HEAD

_BUSY_TIMEOUT_SECONDS = 60


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            # The driver's own BEGIN would come too late to give a read one snapshot.
            connect_args={"timeout": _BUSY_TIMEOUT_SECONDS, "isolation_level": None},
            json_serializer=partial(json.dumps, ensure_ascii=False, separators=(",", ":")),
            pool_size=8,
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        # SQLite does not wait for a lock while it switches a new file to WAL, so first runs take turns.
        with FileLock(path.with_suffix(".lock")):
            self._migrate()

    def read(self) -> AbstractContextManager[Connection]:
        """One snapshot of the database. It neither waits for writers nor holds them up."""
        return self._transaction("BEGIN")

    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that holds the write lock from its start, so keep slow work outside it."""
        return self._transaction("BEGIN IMMEDIATE")

    def lock(self, name: str, timeout: float) -> AbstractContextManager[object]:
        """Excludes every other thread and process, and ends with its holder. Raises TimeoutError."""
        return FileLock(self._path.with_name("locks") / f"{name}.lock", timeout=timeout)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except IntegrityError:
            raise
        except DatabaseError as error:
            raise UnavailableError(
                f"The database {self._path.name} could not be used: {error.orig}. "
                "Check the data directory's disk and permissions, then try again."
            ) from error

    def _migrate(self) -> None:
        with self.read() as connection:
            versioned = inspect(connection).has_table("alembic_version")
            query = "SELECT version_num FROM alembic_version"
            current = connection.exec_driver_sql(query).scalar() if versioned else None
        if current == HEAD:
            return
        if current and current > HEAD:
            raise FailedPreconditionError(
                f"{self._path} was written by a newer Citewell (schema {current}). Upgrade Citewell "
                "to open it."
            )
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", "citewell_migrations:.")
        with self.write() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, HEAD)


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")  # An acknowledged write survives a power cut.
    connection.execute("PRAGMA foreign_keys = ON")
