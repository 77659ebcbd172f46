"""Waits for an index that is behind, within the call's deadline and without its slot."""

import threading
import time
from weakref import WeakValueDictionary

from citewell.access.callers import Caller
from citewell.app.installation import Installation
from citewell.app.views import open_view
from citewell.search.views import View
from citewell.traffic.trace import next_pause, stage, time_left, waiting
from citewell_indexer.records import DataStore

PATIENCE_SECONDS = 5.0
_SHARE = 0.4  # Of the time that a call has left.
_turns: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()


def fresh_view(
    installation: Installation, store: DataStore, caller: Caller, patience: float, *, latest: bool = False
) -> View:
    with stage("index"):
        view = open_view(installation, store, caller, 0, latest=latest)
    if not view.is_behind:
        return view
    with waiting("index"):
        deadline = time.monotonic() + min(patience, _SHARE * time_left())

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
