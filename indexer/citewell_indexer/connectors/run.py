"""Applies a connector's changes to a store."""

import hashlib
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from enum import Enum, auto
from typing import Any

from citewell_indexer.connectors.claims import Claims
from citewell_indexer.connectors.moves import Moves
from citewell_indexer.connectors.protocol import (
    Bundle,
    Change,
    Checkpoint,
    Connector,
    Delete,
    Failure,
    Keep,
    Listing,
    Note,
    Readers,
    Skip,
)
from citewell_indexer.connectors.pruning import Pruner, remove
from citewell_indexer.domain.acl import NOBODY
from citewell_indexer.errors import (
    InvalidArgumentError,
    PermissionDeniedError,
    UnknownReadersError,
    UnreadableError,
)
from citewell_indexer.ingest.report import Outcome
from citewell_indexer.ingest.sync import Sync, Upsert
from citewell_indexer.parsers import parser_versions
from citewell_indexer.store import access_maps, containers, departures, documents
from citewell_indexer.store.containers import Stored
from citewell_indexer.uris import outwards


class Mode(Enum):
    MIRROR = auto()  # For saved sources. What has gone is removed, unless that is most of a source.
    CONFIRMED_MIRROR = auto()  # The same, however much it is.
    # ImportDocuments has these two, in which a later document always replaces one with its id.
    INCREMENTAL = auto()
    FULL = auto()  # Every other document of the store is removed.


SaveCheckpoint = Callable[[Mapping[str, Any]], None]


def run(
    sync: Sync,
    connector: Connector,
    mode: Mode,
    save: SaveCheckpoint = lambda _: None,
    *,
    closes_gone: bool = False,
    saves_failures: bool = True,
) -> None:
    """`closes_gone` is for a source that gives all its documents' readers.

    Nobody may read one that has gone and is kept, since its readers are unknown. No map applies to them.
    """
    own = _Run(sync, mode, save, closes_gone)
    own.apply(connector)
    if saves_failures:
        own.save_failures()
    own.save_checkpoint()


class _Run:
    def __init__(self, sync: Sync, mode: Mode, save: SaveCheckpoint, closes_gone: bool) -> None:
        self._sync, self._mode, self._save, self._closes_gone = sync, mode, save, closes_gone
        self._checkpoint: Checkpoint | None = None
        with sync.database.read() as connection:
            # Keys only rise, so this tells what came in during the run, whatever the clock does.
            self._last_key = documents.last_key(connection, sync.store) or 0
            has_past = bool(self._last_key) or departures.any_in(connection, sync.store)
        self._watches_moves = sync.store.config.has_access_map and has_past and not closes_gone
        overwrites = mode in (Mode.INCREMENTAL, Mode.FULL)
        self._claims = sync.guard = Claims(sync, overwrites=overwrites, watches_moves=self._watches_moves)
        self._listings: list[Listing] = []
        self._failures: list[Failure] = []
        self._bundles: dict[str, str] = {}  # The stamps of those that were read.
        self._unread: set[str] = set()  # The bundles that had not changed.

    def apply(self, connector: Connector) -> None:
        sync = self._sync
        for change in connector.changes():
            sync.report.files += isinstance(change, Upsert | Bundle | Failure | Readers | Skip)
            self._apply(change)
        sync.flush()
        # A record may have moved from one root to the next, so nothing is removed until all are read.
        pruner = Pruner(sync, self._listings, self._last_key)
        moves = self._find_moves(pruner)
        self._claims.settle(pruner, moves)
        self._mark_out_of_date()
        if self._mode is Mode.FULL:
            pruner.remove_others(self._doubt())
        elif self._mode is not Mode.INCREMENTAL:
            pruner.mirror(confirmed=self._mode is Mode.CONFIRMED_MIRROR)
        for gone in pruner.gone() if self._closes_gone else ():
            sync.set_readers(gone.id, NOBODY, is_counted=False)
        sync.flush()
        if moves:
            moves.finish()
        self._remember_bundles()

    def save_checkpoint(self) -> None:
        if self._checkpoint:
            self._save(self._checkpoint.state)

    def _apply(self, change: Change) -> None:
        sync = self._sync
        match change:
            case Upsert(submission=new):
                if not sync.add(change):
                    self._keep(
                        Failure(change.name, new.source, InvalidArgumentError(), new.id, new.origin.stamp)
                    )
                    if new.readers is not None:  # They cannot be applied, so the old version must go.
                        self._apply(Delete(new.source, new.id))
            case Bundle():
                self._read_bundle(change)
            case Failure():
                sync.fail(change.name, change.source, change.error)
                self._keep(change)
                error = change.error
                if isinstance(error, UnknownReadersError) and (
                    error.has_acl or sync.store.config.acl_enabled
                ):
                    self._apply(Delete(change.source, change.document_id))
                elif change.readers is not None:
                    self._remove_with_other_readers(change)
            case Delete(source, document_id):
                remove(sync, [document.key for document in self._stored(source, document_id)])
            case Readers(source, document_id, readers, stamp):
                sync.seen.keep(source, document_id)
                sync.set_readers(document_id, readers, stamp)
            case Keep(source, document_id):
                sync.seen.keep(source, document_id)
            case Skip(name, reason):
                sync.skip(name, reason)
            case Note(source, text):
                sync.note(source, text, source)
            case Checkpoint(state):
                sync.flush()
                self._checkpoint = change
                if not self._listings and not any(sync.seen.deferred()):  # Those act only at the end.
                    self._save(state)
            case Listing():
                self._listings.append(change)

    def _keep(self, failure: Failure) -> None:
        self._sync.seen.keep(failure.source, failure.document_id)
        self._failures.append(failure._replace(error=InvalidArgumentError()))  # Without its traceback.

    def _remove_with_other_readers(self, failure: Failure) -> None:
        for stored in self._stored(failure.source, failure.document_id):
            with self._sync.database.read() as connection:
                old = documents.find(connection, self._sync.store, stored.id)
            if old and old.own_readers != failure.readers:
                remove(self._sync, [old.key])

    def _read_bundle(self, bundle: Bundle) -> None:
        sync = self._sync
        inputs = bundle.stamp, self._mode is Mode.INCREMENTAL, sync.job.tools, parser_versions()
        stamp = hashlib.sha256(repr(inputs).encode()).hexdigest()
        with sync.database.read() as connection:
            count = containers.unchanged_bundle(connection, sync.store, bundle.source, stamp)
        if count is not None and bundle.stamp:
            sync.seen.keep(bundle.source)
            sync.seen.recognise(bundle.source)
            self._unread.add(bundle.source)
            sync.report.counts[Outcome.UNCHANGED] += count
            return
        with sync.database.write(sync.store.id) as connection:
            containers.remember_bundle(connection, sync.store, bundle.source, None)
        self._bundles[bundle.source] = stamp
        try:
            change = None
            for change in bundle.changes():
                if isinstance(change, Upsert) and change.location:  # Its stamp does not cover that file.
                    self._bundles.pop(bundle.source, None)
                self._apply(change)
            if change is None and self._stored(bundle.source, ""):  # An export that failed may leave it so.
                raise UnreadableError(
                    "It holds no files, so those that it held before are kept. Pack it again, or delete it."
                )
            if change is None:
                sync.skip(bundle.source, "It holds no files.")
        except (InvalidArgumentError, PermissionDeniedError) as error:
            self._apply(Failure(bundle.source, bundle.source, error, stamp=bundle.file_stamp))

    def _find_moves(self, pruner: Pruner) -> Moves | None:
        sync = self._sync
        with sync.database.read() as connection:
            access = access_maps.of(connection, sync.store) if self._watches_moves else None
        if access is None:
            return None
        moves = Moves(sync, access, self._listings, self._last_key)
        if next(sync.seen.deferred(), None):
            moves.match_names(pruner.gone(), sync.seen.deferred())
        return moves

    def _stored(self, source: str, document_id: str) -> list[Stored]:
        with self._sync.database.read() as connection:
            return containers.stored_from(connection, self._sync.store, source, document_id)

    def _mark_out_of_date(self) -> None:
        """The versions that stay only because their successors could not be read."""
        sync = self._sync
        for source, document_id, stamp in {
            (own.source, own.document_id, own.stamp) for own in self._failures
        }:
            for document in self._stored(source, document_id) if stamp is not None else ():
                is_same = bool(stamp) and document.stamp == stamp
                if not is_same and sync.seen.giver_of(document.id) is None:
                    sync.mark_out_of_date(document.key)
        sync.flush()

    def _doubt(self) -> str:
        """What could not be read may be a document that the store has from another source."""
        if any(not failure.document_id for failure in self._failures):
            return "could not be read whole"
        return "" if self._sync.report.succeeded else "gave no documents"

    def _remember_bundles(self) -> None:
        sync = self._sync
        given = sync.seen.counts() if self._bundles else {}
        for source in self._bundles.keys() - sync.troubled:
            with sync.database.write(sync.store.id) as connection:
                # Skipping it would spare those that it no longer gives, should they be removed later.
                is_whole = containers.count(connection, sync.store, source) == given.get(source, 0)
                if is_whole or self._mode is Mode.INCREMENTAL:
                    containers.remember_bundle(connection, sync.store, source, self._bundles[source])

    def save_failures(self) -> None:
        sync, now = self._sync, datetime.now(UTC)
        with sync.database.write(sync.store.id) as connection:
            # Nobody names a mistyped path again, so its failure belongs to no source and lasts for one run.
            typos = {
                listing.name
                for listing in self._listings
                if listing.doubt and not containers.holds_any(connection, sync.store, listing.roots[0])
            }
            failed = [
                containers.FailedFile(
                    "" if entry.name in typos else entry.source, entry.name, entry.text, now
                )
                for entry in sync.report.failures
            ]
            roots = [root for listing in self._listings for root in listing.roots]
            lasting = {
                root for listing in self._listings if listing.name not in typos for root in listing.roots
            }
            # A run of single items has no listing, and so could never forget what it skipped.
            skipped = [
                containers.FailedFile(
                    self._holder(entry.name, lasting), entry.name, entry.text, now, skipped=True
                )
                for entry in sync.report.entries
                if entry.outcome is Outcome.SKIPPED and roots
            ]
            containers.replace_failures(connection, sync.store, roots, failed + skipped, self._unread)

    def _holder(self, name: str, roots: set[str]) -> str:
        """The container of what was skipped, or else a root, whose next run then forgets it."""
        container = next((uri for uri in outwards(name) if uri in self._bundles), name)
        return container if not roots.isdisjoint(outwards(container)) else min(roots, default="")
