"""Filling a store from files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from citewell.app.data_stores import create_data_store, get_data_store
from citewell.app.embedding import warn_of_languages, warn_of_other_embedder
from citewell.app.installation import Installation, Warn
from citewell_indexer.errors import AlreadyExistsError, InvalidArgumentError, NotFoundError
from citewell_indexer.ingest.importing import Import, Importer, holds_content
from citewell_indexer.ingest.jobs import job_for
from citewell_indexer.ingest.locations import Locator
from citewell_indexer.ingest.report import Report
from citewell_indexer.ingest.sync import Sync
from citewell_indexer.records import Chunking, DataStore, StoreConfig

Progress = Callable[[Report], None]


def index_paths(
    installation: Installation,
    store_id: str,
    request: Import,
    warn: Warn,
    progress: Progress = lambda _: None,
    passwords: Sequence[str] = (),
) -> Report:
    """Returns once everything is searchable. A missing store is created, and a bad file fails alone."""
    locator = Locator.of(installation.settings, confined=False)
    try:
        store = get_data_store(installation, store_id)
    except NotFoundError:
        store = ensure_store(installation, store_id, warn, content_required=holds_content(request, locator))
    check_schema_fits(store, request)
    with syncing(installation, store, warn, progress, passwords) as sync:
        Importer(sync, request, locator, lambda _: None).run()
    warn_of_other_embedder(installation, store, warn)
    return sync.report


@contextmanager
def syncing(
    installation: Installation,
    store: DataStore,
    warn: Warn,
    progress: Progress = lambda _: None,
    passwords: Sequence[str] = (),
) -> Iterator[Sync]:
    with Sync(
        installation.database,
        installation.engine(store),
        store,
        installation.workers,
        job_for(store, installation.settings, passwords),
        lambda: installation.tokenizer(store.tokenizer, warn)[0],
        progress,
    ) as sync:
        yield sync
    warn_of_languages(installation, sync.report.languages, warn)


def ensure_store(
    installation: Installation, store_id: str, warn: Warn, *, content_required: bool = True
) -> DataStore:
    """The store with this id, created with chunking if it is missing."""
    with suppress(NotFoundError):
        return get_data_store(installation, store_id)
    with suppress(AlreadyExistsError):  # Another process got there first.
        create_data_store(
            installation, store_id, StoreConfig(store_id, content_required, Chunking()), "", warn
        )
    return get_data_store(installation, store_id)


def check_schema_fits(store: DataStore, request: Import) -> None:
    holds_files = store.config.content_required
    if request.data_schema != "document" and (request.data_schema == "content") != holds_files:
        holds, fitting = ("files", "content") if holds_files else ("records", "custom, csv")
        raise InvalidArgumentError(
            f"The data store {store.id!r} holds {holds}, which the data schema {request.data_schema} does "
            f"not give. Use {fitting} or document, or name another data store."
        )
