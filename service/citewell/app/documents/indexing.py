"""Filling a store from files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from citewell.app.admin.accounts import record_command
from citewell.app.admin.data_stores import create_data_store, get_data_store
from citewell.app.documents.embedding import warn_of_languages, warn_of_other_embedder
from citewell.app.installation import Installation, Warn
from citewell_indexer.connectors.files.importing import Import, Importer, first_document
from citewell_indexer.connectors.files.roots import roots_of
from citewell_indexer.domain.acl import AccessMap
from citewell_indexer.domain.stores import Chunking, DataStore, StoreConfig
from citewell_indexer.errors import (
    AlreadyExistsError,
    FailedPreconditionError,
    InvalidArgumentError,
    NotFoundError,
)
from citewell_indexer.ingest.locations import Locator
from citewell_indexer.ingest.pool.worker import job_for
from citewell_indexer.ingest.report import Report
from citewell_indexer.ingest.sync import Sync
from citewell_indexer.store import access_maps, data_stores, documents

Progress = Callable[[Report], None]


def index_paths(
    installation: Installation,
    store_id: str,
    request: Import,
    warn: Warn,
    progress: Progress = lambda _: None,
    passwords: Sequence[str] = (),
    access: AccessMap | None = None,
) -> Report:
    """Returns once everything is searchable. A missing store is created, and a bad file fails alone."""
    locator = Locator.of(installation.settings, confined=False)
    try:
        store = get_data_store(installation, store_id)
    except NotFoundError:
        files, guarded = request.data_schema == "content", access is not None
        if request.data_schema == "document":
            first = first_document(request, locator)
            files, guarded = first.content is not None, guarded or first.readers is not None
        store = ensure_store(installation, store_id, warn, content_required=files, acl_enabled=guarded)
    if access is not None:
        store = set_access_map(installation, store, access)
    check_schema_fits(store, request)
    installation.indexes.discard_if_damaged(store)
    with syncing(installation, store, warn, progress, passwords) as sync:
        Importer(sync, request, locator).run()
    installation.indexes.trim_log(store)  # There may be no server to do it.
    if sync.report.changed:
        roots = ", ".join(root.uri for root in roots_of(request.names))
        record_command(installation, "Index", f"dataStores/{store.id}", f"{sync.report}: {roots}")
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
        installation.indexes,
        store,
        installation.workers,
        job_for(store, installation.settings, passwords),
        lambda: installation.tokenizer(store.tokenizer, warn)[0],
        progress,
    ) as sync:
        yield sync
    warn_of_languages(installation, sync.report.languages, warn)


def ensure_store(
    installation: Installation,
    store_id: str,
    warn: Warn,
    *,
    content_required: bool = True,
    acl_enabled: bool = False,
) -> DataStore:
    """The store with this id, created with chunking if it is missing."""
    with suppress(NotFoundError):
        return get_data_store(installation, store_id)
    with suppress(AlreadyExistsError):  # Another process got there first.
        create_data_store(
            installation,
            store_id,
            StoreConfig(store_id, content_required, Chunking(), acl_enabled=acl_enabled),
            "",
            warn,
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
    if store.config.acl_enabled and not store.config.has_access_map and request.data_schema != "document":
        raise InvalidArgumentError(
            f"The data store {store.id!r} has acl_enabled, so nobody could read these documents. Use the "
            "data schema document with acl_info, or `citewell index --acl FILE`."
        )


def get_access_map(installation: Installation, store_id: str) -> AccessMap | None:
    with installation.database.read() as connection:
        return access_maps.of(connection, data_stores.get(connection, store_id))


def set_access_map(
    installation: Installation, store: DataStore, access: AccessMap, *, replacing: AccessMap | None = None
) -> DataStore:
    """It acts on the whole store at once. With `replacing`, only if the store still has that map."""
    with installation.database.write(store.id) as connection:
        store = data_stores.refresh(connection, store)
        if (current := access_maps.of(connection, store)) == access:
            return store
        if replacing is not None and current != replacing:
            raise FailedPreconditionError(
                f"The data store {store.id!r} was given another map meanwhile. Save the file again to use it."
            )
        store = access_maps.put(connection, store, access)
        count = documents.apply_access_map(connection, store)
    detail = f"{len(access.rules):,} rules changed the readers of {count:,} documents"
    record_command(installation, "SetAccessMap", f"dataStores/{store.id}", detail)
    return store
