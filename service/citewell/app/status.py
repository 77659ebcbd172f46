"""How a store is doing."""

from dataclasses import dataclass

from citewell.app.data_stores import list_data_stores
from citewell.app.installation import Installation
from citewell_indexer.errors import CitewellError
from citewell_indexer.ingest.indexes import is_whole
from citewell_indexer.records import DataStore, Document
from citewell_indexer.store import data_stores, documents, errands, operations, sources, vectors
from citewell_indexer.store.sources import FailedFile


@dataclass(frozen=True)
class Status:
    store: DataStore
    documents: int
    chunks: int
    backlog: int  # Chunks that wait for their vectors.
    importing: bool
    failure_count: int
    failures: list[FailedFile]
    partly_read: list[Document]

    @property
    def gaps(self) -> list[tuple[str, str]]:
        """Each file, with what could not be read of it."""
        return [
            (document.uri or document.origin.name or document.id, note)
            for document in self.partly_read
            for note in (document.gaps.notes if document.gaps else ())
        ]


def store_status(installation: Installation, store_id: str, limit: int) -> Status:
    """`limit` bounds each list."""
    with installation.database.read() as connection:
        store = data_stores.get(connection, store_id)
        embeds = store.space or installation.models.roles.embedder
        failures, failure_count = sources.failed_files(connection, store, limit)
        return Status(
            store,
            *documents.count(connection, store),
            vectors.backlog(connection, store) if embeds else 0,
            operations.next_pending(connection, store_id) is not None,
            failure_count,
            failures,
            documents.with_gaps(connection, store, limit),
        )


def worker_slots(installation: Installation) -> int:
    with installation.database.read() as connection:
        return errands.slots(connection)


def index_lag(installation: Installation, store: DataStore) -> int:
    """The entries of the change log that the index lacks. All of them, while it is being made."""
    cursor = installation.indexes.engine(store).snapshot(reload=True).cursor
    return max(0, store.head - cursor.position) if cursor and is_whole(cursor) else store.head


def why_not_ready(installation: Installation) -> str:
    """Empty if it is. Anyone may ask, so it names nothing.

    Indexes count only at the start. Later, one store's trouble is no reason to stop serving the others.
    """
    try:
        stores = list_data_stores(installation)
    except CitewellError:
        return "the database does not answer"
    try:
        for store in () if installation.was_ready else stores:
            if store.head and not is_whole(installation.indexes.searched(store).snapshot(reload=True).cursor):
                return "an index is being built"
    except CitewellError:
        return "an index cannot be reached"
    installation.was_ready = True
    return ""
