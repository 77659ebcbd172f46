"""Filling a store from files."""

import os
import shlex
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from citewell.app.admin.accounts import record_command
from citewell.app.admin.data_stores import create_data_store, delete_data_store, get_data_store
from citewell.app.documents.access_maps import reread_access_map, set_access_map, warn_of_closed_uploads
from citewell.app.documents.embedding import warn_of_languages, warn_of_other_embedder
from citewell.app.documents.rereading import reread_uploads
from citewell.app.documents.runs import recording
from citewell.app.installation import Installation, Warn
from citewell_indexer.connectors import pruning
from citewell_indexer.connectors.files import renames, saving
from citewell_indexer.connectors.files.connector import FilesConnector
from citewell_indexer.connectors.files.options import DataSchema, FileOptions, Scopes
from citewell_indexer.connectors.files.roots import Root, root_of, roots_of
from citewell_indexer.connectors.files.saving import IndexRequest
from citewell_indexer.connectors.run import Mode, run
from citewell_indexer.domain.acl import AccessMap
from citewell_indexer.domain.sources import FILES, Source
from citewell_indexer.domain.stores import Chunking, DataStore, StoreConfig
from citewell_indexer.errors import (
    AlreadyExistsError,
    CitewellError,
    FailedPreconditionError,
    InvalidArgumentError,
    NotFoundError,
)
from citewell_indexer.ingest.locations import Locator
from citewell_indexer.ingest.pool.worker import job_for
from citewell_indexer.ingest.report import Report
from citewell_indexer.ingest.sync import Sync
from citewell_indexer.store import containers, data_stores, documents, sources
from citewell_indexer.uris import is_under, outwards


@dataclass(frozen=True)
class RunContext:
    """What a run is told that is not remembered."""

    warn: Warn
    progress: Callable[[Report], None] = lambda _: None
    passwords: Sequence[str] = ()
    counts_files: bool = False  # For a progress bar. It lists each folder once more.


@dataclass(frozen=True)
class Saved:
    store: DataStore
    data_schema: DataSchema
    added: Sequence[Source]
    is_new_store: bool


def index_paths(
    installation: Installation,
    store_id: str,
    request: IndexRequest,
    context: RunContext,
    access: AccessMap | None = None,
) -> Report:
    """Saves the sources and syncs them. A run that fails and stores nothing leaves nothing new behind."""
    saved = save_sources(installation, store_id, request, context.warn, access)
    try:
        report = sync_paths(
            installation, saved.store, replace(request, data_schema=saved.data_schema), context
        )
    except Exception:
        with suppress(CitewellError):
            _drop_unused(installation, saved, saved.added)
        raise
    if failed := {entry.source for entry in report.failures}:
        _drop_unused(installation, saved, [source for source in saved.added if source.uri in failed])
    return report


def save_sources(
    installation: Installation,
    store_id: str,
    request: IndexRequest,
    warn: Warn,
    access: AccessMap | None = None,
) -> Saved:
    """A missing store is created."""
    with installation.database.read() as connection:
        store = data_stores.find(connection, store_id)
        schema = saving.schema_of(request, sources.of(connection, store) if store else ())
        named = sources.find(connection, request.name) if request.name else None
        if named and named[1].type != FILES:
            raise InvalidArgumentError(
                f"The source {request.name!r} has the type {named[1].type}. Use `citewell sources sync`."
            )
        if named and named[0] != store_id:
            raise InvalidArgumentError(
                f"The source {request.name!r} fills the data store {named[0]!r}. Name that one."
            )
    saving.check_request(request, schema)
    is_new = store is None
    store = store or _create_store(installation, store_id, request, schema, warn, guarded=access is not None)
    check_schema_fits(store, schema, has_access_map=access is not None)
    if access is not None:
        store = set_access_map(installation, store, access)
        warn_of_closed_uploads(installation, store, warn)
    else:
        store = reread_access_map(installation, store, request.paths, warn)
    with installation.database.write() as connection:  # Names are unique across stores.
        before = sources.of(connection, store)
        added = saving.save(connection, store, request, schema)
        changed = [source for source in sources.of(connection, store) if source not in before]
    for source in changed:
        record_command(installation, "SetSource", f"sources/{source.name}", source.uri)
    return Saved(store, schema, added, is_new)


def sync_paths(
    installation: Installation, store: DataStore, request: IndexRequest, context: RunContext
) -> Report:
    """Reads saved sources, or parts of them, and returns once all is searchable. A bad file fails alone."""
    roots = roots_of(list(map(saving.with_password, request.paths)))
    follow_renames(installation, store, roots, context.warn)
    with installation.database.write(store.id) as connection:
        store = data_stores.refresh(connection, store)
        saved = saving.follow_links(connection, store, roots)
        scopes = Scopes(saved, request.data_schema or saving.schema_of(request, saved))
        if not (roots := [root for root in roots if scopes.owner(root.uri)]):
            raise NotFoundError("The source has been removed. Run `citewell index` to add it again.")
        given = [root_of(path) for path in request.paths]
        former = {root.label: uris for root, uris in saving.former_uris(connection, store, given).items()}
        linked = saving.other_targets(connection, store, given)
    near = _overlapping(saved, roots)
    passwords = [os.environ.get(FileOptions(**source.options).password_env, "") for source in near]
    context = replace(context, passwords=[*context.passwords, *filter(None, passwords)])
    installation.indexes.discard_if_damaged(store)
    reread_uploads(installation, store, context.warn)
    entered = {source.key: source for root in roots if (source := scopes.owner(root.uri))}
    with (
        recording(installation, store, _within(near, roots), list(entered.values())) as watch,
        syncing(installation, store, context) as sync,
    ):
        connector = FilesConnector(
            roots,
            scopes,
            locator_for(installation, near, roots),
            sync.job.max_file_bytes,
            sync.job.options,
            {root: former.get(root.label, ()) for root in roots},
            lambda uri: bool(scopes.owner(uri)) or any(is_under(uri, target) for target in linked),
            known=sync,
        )
        watch(sync.report)
        if context.counts_files:  # Listing may take minutes.
            threading.Thread(target=_count_files, args=[connector, sync.report], daemon=True).start()
        if request.excluded:  # At once, and not only when a long run ends.
            remove_excluded(sync, [root.uri for root in roots])
        run(sync, connector, Mode.CONFIRMED_MIRROR if request.prune else Mode.MIRROR)
        follow_renames(installation, store, roots, context.warn, connector.passed_over)
        with installation.database.read() as connection:
            now = _overlapping(sources.of(connection, store), roots)
        if any(source.options not in [known.options for known in near] for source in now):
            remove_excluded(sync, [root.uri for root in roots])  # Those that were added during the run.
    installation.indexes.trim_log(store)  # There may be no server to do it.
    if sync.report.changed:
        detail = f"{sync.report}: {', '.join(root.uri for root in roots)}"
        record_command(installation, "Index", f"dataStores/{store.id}", detail)
    warn_of_other_embedder(installation, store, context.warn)
    return sync.report


def follow_renames(
    installation: Installation, store: DataStore, roots: Sequence[Root], warn: Warn, met: Sequence[str] = ()
) -> None:
    with installation.database.read() as connection:
        near = _overlapping(sources.of(connection, store), roots)
    for rename in renames.follow(installation.database, store, near, met):
        record_command(installation, "SetSource", f"sources/{rename.source}", f"Excluded {rename.pattern}")
        warn(
            f"{rename.old} is now {rename.new}, and stays excluded. To have it read, run "
            f"`citewell sources set {rename.source} --include {shlex.quote(rename.pattern)}`."
        )


def remove_excluded(sync: Sync, uris: Iterable[str]) -> None:
    with sync.database.read() as connection:
        scopes = Scopes(sources.of(connection, sync.store), "content")
        last_key = documents.last_key(connection, sync.store) or 0
    for uri in uris:
        stored = pruning.stored(sync, uri, last_key)
        pruning.remove(
            sync, (own.key for own in stored if scopes.excludes(own.source) or scopes.excludes(own.uri))
        )


def locator_for(installation: Installation, saved: Sequence[Source], given: Sequence[Root] = ()) -> Locator:
    """A setting comes before what a source remembers, and so does a password that is given."""
    settings, urls = installation.settings, []
    for source in saved:
        with suppress(FailedPreconditionError):  # Its variable is not set, which its own sync reports.
            urls.append(saving.with_password(source.location))
    remembered = [entry for source in saved for entry in FileOptions(**source.options).uri_map]
    settings = settings.model_copy(update={"uri_map": (*settings.uri_map, *remembered)})
    return Locator.of(settings, confined=False).signing_in([*urls, *(root.name for root in given)])


@contextmanager
def syncing(installation: Installation, store: DataStore, context: RunContext) -> Iterator[Sync]:
    with Sync(
        installation.indexes,
        store,
        installation.workers,
        job_for(store, installation.settings, context.passwords),
        lambda: installation.tokenizer(store.tokenizer, context.warn)[0],
        context.progress,
    ) as sync:
        yield sync
    installation.mend_records()  # The schema may have changed meanwhile.
    warn_of_languages(installation, sync.report.languages, context.warn)


def ensure_store(
    installation: Installation,
    store_id: str,
    warn: Warn,
    *,
    content_required: bool = True,
    acl_enabled: bool = False,
    chunk_size: int = Chunking.size,
) -> DataStore:
    """The store with this id, created with chunking if it is missing."""
    with suppress(NotFoundError):
        return get_data_store(installation, store_id)
    with suppress(AlreadyExistsError):  # Another process got there first.
        config = StoreConfig(store_id, content_required, Chunking(chunk_size), acl_enabled=acl_enabled)
        create_data_store(installation, store_id, config, "", warn)
    return get_data_store(installation, store_id)


def check_schema_fits(store: DataStore, schema: DataSchema, *, has_access_map: bool = False) -> None:
    holds_files = store.config.content_required
    if schema != "document" and (schema == "content") != holds_files:
        holds, fitting = ("files", "content") if holds_files else ("records", "custom, csv")
        raise InvalidArgumentError(
            f"The data store {store.id!r} holds {holds}, which the data schema {schema} does "
            f"not give. Use {fitting} or document, or name another data store."
        )
    if (
        store.config.acl_enabled
        and not (store.config.has_access_map or has_access_map)
        and schema != "document"
    ):
        raise InvalidArgumentError(
            f"The data store {store.id!r} has acl_enabled, so nobody could read these documents. Use the "
            "data schema document with acl_info, or `citewell index --acl FILE`."
        )


def _create_store(
    installation: Installation,
    store_id: str,
    request: IndexRequest,
    schema: DataSchema,
    warn: Warn,
    *,
    guarded: bool,
) -> DataStore:
    holds_files = schema == "content"
    if schema == "document":
        roots = roots_of(list(map(saving.with_password, request.paths)))
        unsaved = saving.unsaved(roots, schema, request.id_field, request.excluded)
        locator = locator_for(installation, ())
        first = FilesConnector(roots, Scopes(unsaved, schema), locator, 0).first_document()
        holds_files, guarded = first.content is not None, guarded or first.readers is not None
    return ensure_store(installation, store_id, warn, content_required=holds_files, acl_enabled=guarded)


def _drop_unused(installation: Installation, saved: Saved, failed: Sequence[Source]) -> None:
    """A source that excludes something stays, since its path may only be out of reach."""
    with installation.database.write(saved.store.id) as connection:
        is_empty = not containers.holds_any(connection, saved.store, None)
        is_ours = len(sources.of(connection, saved.store)) == len(saved.added)
        for source in failed:
            if not (source.options["excluded"] or containers.holds_any(connection, saved.store, source.uri)):
                sources.remove(connection, source)
    if saved.is_new_store and is_empty and is_ours:
        delete_data_store(installation, saved.store.id, "")


def _count_files(connector: FilesConnector, report: Report) -> None:
    report.expected = connector.count_files()


def _overlapping(saved: Sequence[Source], roots: Sequence[Root]) -> list[Source]:
    uris = {root.uri for root in roots}
    around = {outer for uri in uris for outer in outwards(uri)}
    return [source for source in saved if source.uri in around or not uris.isdisjoint(outwards(source.uri))]


def _within(near: Sequence[Source], roots: Sequence[Root]) -> list[Source]:
    uris = {root.uri for root in roots}
    return [source for source in near if not uris.isdisjoint(outwards(source.uri))]
