"""How a store is doing."""

from contextlib import suppress
from dataclasses import dataclass

from citewell.app.admin.data_stores import list_data_stores
from citewell.app.installation import Installation
from citewell.traffic.metrics import Backlogs
from citewell_indexer.domain.documents import Document
from citewell_indexer.domain.sources import Source
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import CitewellError
from citewell_indexer.indexing.registry import is_whole
from citewell_indexer.store import (
    containers,
    data_stores,
    documents,
    operations,
    parse_tasks,
    sources,
    vectors,
)
from citewell_indexer.store.containers import FailedFile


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
    out_of_date: int  # Documents.
    sources: list[Source]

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
        failures, failure_count = containers.failed_files(connection, store, limit)
        return Status(
            store,
            *documents.count(connection, store),
            vectors.backlog(connection, store) if embeds else 0,
            operations.next_pending(connection, store_id) is not None,
            failure_count,
            failures,
            documents.with_gaps(connection, store, limit),
            documents.count_out_of_date(connection, store),
            sources.of_any_type(connection, store),
        )


def worker_slots(installation: Installation) -> int:
    with installation.database.read() as connection:
        return parse_tasks.slots(connection)


def index_lag(installation: Installation, store: DataStore) -> int:
    """The entries of the change log that the index lacks. All of them, while it is being made."""
    if installation.indexes.has_followed(store):  # Or each scrape would open every index.
        return 0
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
            if not store.head or installation.indexes.has_followed(store):
                continue
            if not is_whole(installation.indexes.searched(store).snapshot(reload=True).cursor):
                return "an index is being built"
    except CitewellError:
        return "an index cannot be reached"
    installation.was_ready = True
    return ""


def measure_backlogs(installation: Installation) -> Backlogs:
    embedding, index = {}, {}
    with installation.database.read() as connection:
        stores, backlogs = data_stores.page(connection), vectors.backlogs(connection)
        saved = sources.everywhere(connection)
    for store in stores:
        embeds = store.space or installation.models.roles.embedder
        embedding[store.id] = backlogs.get(store.key, 0) if embeds else 0
        with suppress(CitewellError):  # It was deleted meanwhile, or its engine is down.
            index[store.id] = index_lag(installation, store)
    return Backlogs(embedding, index, saved)
