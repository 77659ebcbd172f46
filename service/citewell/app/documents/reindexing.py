"""Making a store's index anew beside the old one, which is searched until the new one takes its place."""

import math
from collections.abc import Callable

from citewell.app.admin.accounts import record_command
from citewell.app.admin.data_stores import refreshed
from citewell.app.installation import Installation, Warn
from citewell_indexer.domain.stores import Build, DataStore, EngineKind
from citewell_indexer.engines.protocol import Engine
from citewell_indexer.errors import CitewellError, FailedPreconditionError
from citewell_indexer.indexing.follower import TargetPosition, catch_up
from citewell_indexer.store import data_stores, documents

Progress = Callable[[float], None]  # About what share of the documents is done.
_REPORT_SECONDS = 1.0


def rebuild_index(
    installation: Installation,
    store_id: str,
    warn: Warn,
    kind: EngineKind | None = None,
    progress: Progress = lambda _: None,
) -> DataStore:
    """In the configured engine, unless `kind` names one. A rebuild that was cut short is resumed."""
    indexes = installation.indexes
    kind = kind or indexes.configured
    indexes.host(kind).names()  # An engine that is out of reach fails before anything is changed.
    former, successor = _begin(installation, store_id, kind)
    for _ in range(2):  # The second pass takes in what was written during the first.
        _fill(installation, refreshed(installation, former), successor, progress)
    with installation.database.write(store_id) as connection:
        store = _still_wanted(data_stores.refresh(connection, former), successor)
        if store.successor == successor:
            store = data_stores.set_builds(connection, store, successor, None)
    record_command(installation, "Reindex", f"dataStores/{store_id}", kind)
    try:
        indexes.sweep({kind, former.build.engine})
    except CitewellError as error:
        warn(f"The former index, named for {store.id}-{store.generation}, could not be removed. {error}")
    return store


def _begin(installation: Installation, store_id: str, kind: EngineKind) -> tuple[DataStore, Build]:
    with installation.database.write(store_id) as connection:
        store = data_stores.get(connection, store_id)
        if store.successor and store.successor.engine is kind:
            return store, store.successor
        successor = Build(kind, (store.successor or store.build).number + 1)
        # A database that was put back to an earlier time may have used this number before.
        with (engine := installation.indexes.engine(store, successor)).lock(math.inf):
            engine.clear()
        return data_stores.set_builds(connection, store, store.build, successor), successor


def _fill(installation: Installation, store: DataStore, successor: Build, progress: Progress) -> None:
    def engine_of(current: DataStore) -> Engine:
        return installation.indexes.engine(_still_wanted(current, successor), successor)

    target = TargetPosition(store.head, store.vector_head)
    with installation.database.read() as connection:
        keys = documents.key_range(connection, store)
    while True:
        cursor = catch_up(installation.database, engine_of, store, target, _REPORT_SECONDS).cursor
        if target.is_met(engine_of(store), cursor, store := refreshed(installation, store)):
            return
        if cursor and cursor.copied is not None and keys:
            progress(min(1.0, max(0, cursor.copied - keys.start) / len(keys)))


def _still_wanted(store: DataStore, successor: Build) -> DataStore:
    if successor not in (store.build, store.successor):
        raise FailedPreconditionError(f"Another `citewell reindex` of {store.id!r} took this one's place.")
    return store
