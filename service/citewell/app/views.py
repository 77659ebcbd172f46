"""Opens a store's index for a caller, as fresh as it can be had."""

from citewell.access.callers import Caller
from citewell.app.access import reader_of
from citewell.app.installation import Installation
from citewell.search.views import View
from citewell_indexer.engines.protocol import Scope
from citewell_indexer.ingest.follower import Goal, can_follow, catch_up
from citewell_indexer.records import DataStore
from citewell_indexer.store import changes, data_stores

_ATTEMPTS = 3


def open_view(
    installation: Installation, store: DataStore, caller: Caller, patience: float, *, latest: bool = False
) -> View:
    """What the index holds but SQL has since retracted is hidden. `latest` also waits for bulk writes."""
    database, indexes = installation.database, installation.indexes
    position, attempts = store.head if latest else store.awaited, 0
    while True:
        index = catch_up(database, indexes.searched, store, Goal(position), patience, lenient=True)
        behind, hidden = not (index.cursor and index.cursor.has_reached(position)), frozenset[int]()
        if index.cursor and index.cursor.position != store.head:
            with database.read() as connection:
                store = data_stores.refresh(connection, store)
                hidden = changes.retracted_after(connection, store, index.cursor.position)
            if not can_follow(index.cursor, store):  # There is no telling what to hide, so all is.
                return View(store, index, Scope(reader=frozenset()), is_behind=True)
        # A document that was replaced since the index was written would be missing from the results.
        if behind or not hidden or (attempts := attempts + 1) == _ATTEMPTS:
            return View(store, index, Scope(reader_of(store, caller), hidden=hidden), behind or bool(hidden))
        position = store.head
