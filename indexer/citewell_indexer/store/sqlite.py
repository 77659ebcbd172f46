"""SQLite: one file, which the processes of one machine share."""

import sqlite3
import threading
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from pydantic_core import from_json
from sqlalchemy import URL, create_engine, event

from citewell_indexer.locks import file_lock
from citewell_indexer.store.backend import LOCK_SECONDS, to_json

_WAL_BYTES = 64 << 20  # It grows past this during a long read, such as a backup, and shrinks afterwards.


class Sqlite:
    remedy = "Check its disk and permissions, then try again."
    begin_read = "BEGIN"

    def __init__(self, path: Path) -> None:
        self._path = path
        self.label = f"The database {path.name}"
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            # The driver's own BEGIN would come too late to give a read one snapshot.
            connect_args={"timeout": LOCK_SECONDS, "isolation_level": None},
            json_serializer=to_json,
            json_deserializer=from_json,
            hide_parameters=True,
            pool_size=8,
            pool_use_lifo=True,  # The last one used has the warmest page cache.
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", _configure)
        self._watcher: sqlite3.Connection | None = None  # It never writes, so it is told of every commit.
        self._watching = threading.Lock()

    def begin_write(self, scope: str) -> str:
        return "BEGIN IMMEDIATE"

    def lock(self, name: str, timeout: float) -> AbstractContextManager[object]:
        return file_lock(self._path.with_name("locks") / f"{name}.lock", timeout)

    def revision(self) -> Hashable:
        with self._watching, suppress(sqlite3.Error):  # A real read will then tell what is wrong.
            self._watcher = self._watcher or sqlite3.connect(self._path, timeout=0, check_same_thread=False)
            return self._watcher, *self._watcher.execute("PRAGMA data_version").fetchall()
        return None

    def close(self) -> None:
        with self._watching:
            if self._watcher:
                self._watcher.close()
            self._watcher = None
        self.engine.dispose()

    @contextmanager
    def opening(self) -> Iterator[None]:
        # SQLite does not wait for a lock while it switches a new file to WAL, so first runs take turns.
        with file_lock(self._path.with_suffix(".lock"), float("inf")):
            yield


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES}")
    connection.execute("PRAGMA synchronous = FULL")  # An acknowledged write survives a power cut.
    connection.execute("PRAGMA foreign_keys = ON")
