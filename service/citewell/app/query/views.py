"""Opens a store's index for a caller, as fresh as it can be had."""

import threading
import time
from weakref import WeakValueDictionary

from citewell.access.callers import Caller
from citewell.app.access import reader_of
from citewell.app.installation import Installation
from citewell.search.views import View
from citewell.traffic.trace import next_pause, stage, time_left, waiting
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.engines.protocol import Scope
from citewell_indexer.indexing.follower import TargetPosition, can_follow, catch_up
from citewell_indexer.store import changes, data_stores

INDEX_WAIT_SECONDS = 5.0
_SHARE = 0.4  # Of the time that a call has left.
_turns: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()


def open_view(
    installation: Installation, store: DataStore, caller: Caller, timeout: float, *, latest: bool = False
) -> View:
    """What the index holds, but SQL had retracted by the time of `store`, is hidden.

    Later writes are not chased, or a busy store would keep a search waiting. `latest` also waits for bulk
    writes.
    """
    database, target = installation.database, TargetPosition(store.head if latest else store.awaited)
    index = catch_up(database, installation.indexes.searched, store, target, timeout, lenient=True)
    if (cursor := index.cursor) is None:
        return View(store, index, Scope(reader_of(store, caller)), is_behind=True)
    behind, hidden, now = not cursor.has_reached(target.position), frozenset[int](), store
    if cursor.position != store.head:
        with database.read() as connection:
            now = data_stores.refresh(connection, store)
            if cursor.position < store.head:
                hidden = changes.retracted_after(connection, now, cursor.position)
    if not can_follow(cursor, now):  # There is no telling what to hide, so all is.
        return View(now, index, Scope(reader=frozenset()), is_behind=True)
    if hidden and not behind:  # A document that a bulk write replaced would be missing from the results.
        return open_view(installation, store, caller, timeout, latest=True)
    return View(now, index, Scope(reader_of(now, caller), hidden=hidden), behind)


def fresh_view(
    installation: Installation, store: DataStore, caller: Caller, timeout: float, *, latest: bool = False
) -> View:
    with stage("index"):
        view = open_view(installation, store, caller, 0, latest=latest)
    if not view.is_behind:
        return view
    with waiting("index"):
        deadline = time.monotonic() + min(timeout, _SHARE * time_left())

        def left() -> float:
            return max(deadline - time.monotonic(), 0)

        # One at a time, or those who poll the index would take the CPU from the one who writes it.
        turn = _turns.setdefault(store.generation, threading.Lock())
        while not (has_turn := turn.acquire(timeout=min(next_pause(), left()))) and left():
            pass
        try:
            return open_view(installation, store, caller, left(), latest=latest)
        finally:
            if has_turn:
                turn.release()
