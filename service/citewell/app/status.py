"""How a store is doing."""

from dataclasses import dataclass

from citewell.app.installation import Installation
from citewell_indexer.records import DataStore, Document
from citewell_indexer.store import data_stores, documents, operations, sources, vectors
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
