"""Backups. One is a SQLite file, whichever database it was taken from or goes back to."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from citewell.app.admin.accounts import record_command
from citewell.app.admin.data_stores import list_data_stores
from citewell.app.admin.drafts import draft_of, remove_abandoned_drafts
from citewell.app.installation import Installation
from citewell_indexer.domain.stores import DataStore, EngineKind
from citewell_indexer.errors import (
    AlreadyExistsError,
    FailedPreconditionError,
    InvalidArgumentError,
    UnavailableError,
)
from citewell_indexer.store import copying, data_stores
from citewell_indexer.store.database import Database, open_file
from citewell_indexer.store.sqlite import UnnamedSqlite

Progress = Callable[[int], None]  # So many more rows are copied.


def back_up(installation: Installation, path: Path, progress: Progress = lambda _: None) -> list[DataStore]:
    """Everything as it was at one moment, while writes go on. The file appears only once it is whole."""
    if os.path.lexists(path):
        raise AlreadyExistsError(f"{path} exists already. Name a new file.")
    with _writing_in(path.parent), draft_of(path) as draft:
        with (
            closing(open_file(draft)) as backup,
            installation.database.read() as source,
            backup.write() as target,
        ):
            copying.copy(source, target, EngineKind.EMBEDDED, progress)
            stores = data_stores.page(target)
        with closing(sqlite3.connect(draft)) as whole:
            whole.execute("PRAGMA journal_mode = DELETE")  # One file, which can be read from read-only media.
        draft.rename(path)
    record_command(installation, "Backup", "", str(path))
    return stores


def restore(installation: Installation, path: Path, progress: Progress = lambda _: None) -> list[DataStore]:
    """All or nothing, into an empty database. `path` may also be a citewell.db, even one that is in use."""
    _check_empty(installation)
    remove_abandoned_drafts(folder := installation.settings.data_dir)
    # A copy is read, since one from an earlier version has to be migrated.
    with _writing_in(folder), closing(UnnamedSqlite(f"The database {path.name}", folder)) as copy:
        _take_copy(path, copy.connection)
        with Database(copy).read() as source, installation.database.write() as target:
            _check_empty(installation)
            copying.copy(source, target, installation.indexes.configured, progress)
    installation.mend_records()
    record_command(installation, "Restore", "", str(path))
    return list_data_stores(installation)


def _check_empty(installation: Installation) -> None:
    with installation.database.read() as connection:
        if not copying.is_empty(connection):
            shared = installation.settings.database_url
            raise FailedPreconditionError(
                f"{installation.database.label} is not empty, and a restore overwrites nothing. Name "
                + ("an empty database in CITEWELL_DATABASE_URL." if shared else "a new --data-dir.")
            )


def _take_copy(path: Path, target: sqlite3.Connection) -> None:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as source:
            source.execute("SELECT 1 FROM alembic_version, data_stores LIMIT 1")
            source.backup(target)
            (verdict,) = target.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        if error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise OSError(0, str(error)) from error
        verdict = str(error)
    if verdict != "ok":
        raise InvalidArgumentError(
            f"{path} is damaged, or is no backup of Citewell's ({verdict.splitlines()[-1]}). Name a file "
            "that `citewell backup` wrote."
        )


@contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise UnavailableError(
            f"{folder} cannot be written: {cause}. Check that it exists, and has room for the database."
        ) from error
