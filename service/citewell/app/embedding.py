"""Giving a store its vectors, and a query its meaning. Without an embedder, everything goes on by keyword."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

from citewell.app.data_stores import get_data_store
from citewell.app.installation import Installation, Warn
from citewell.search.semantic import Semantic
from citewell.search.views import View
from citewell.traffic.trace import fall_back, proceed, stage, time_left, waiting
from citewell_indexer.engines.protocol import Vectors
from citewell_indexer.errors import UnavailableError
from citewell_indexer.models.profiles import REMOTE, understands
from citewell_indexer.records import DataStore, VectorSpace
from citewell_indexer.store import data_stores, vectors

if TYPE_CHECKING:  # The keyword profile never pays for importing the runtime.
    from citewell_indexer.models.embedders import Embedder

Progress = Callable[[int, int], None]  # Chunks done, and chunks in all.
_FOREIGN_SHARE = 0.1
_EMBEDDER_SHARE = 0.5  # Of the time that a call has left.
_VECTORS_SECONDS = 1.0  # For an engine to take in the last of them.


def embed_store(
    installation: Installation,
    store_id: str,
    progress: Progress = lambda *_: None,
    patience: float = math.inf,
) -> bool:
    """Work on the backlog, and say whether it is empty. Raises UnavailableError if the embedder fails."""
    if not installation.models.roles.embedder:
        return True
    from citewell_indexer.ingest.backlog import embed_backlog

    with installation.database.read() as connection:
        store = data_stores.get(connection, store_id)
        if not vectors.has_backlog(connection, store):
            return True
        total = vectors.backlog(connection, store)
    space = store.space or _take_up_embedder(installation, store, replacing=False)
    batches = embed_backlog(installation.database, store, space, _embedder(installation, space))
    deadline, done = time.monotonic() + patience, 0
    progress(done, total)
    lock = installation.embedding_lock(store)
    while True:
        # Whoever has the lock may be waiting for an embedder that hangs.
        if not lock.acquire(timeout=min(max(deadline - time.monotonic(), 0), threading.TIMEOUT_MAX)):
            return False
        try:
            count = next(batches, None)
        finally:
            lock.release()
        if count is None:
            return True
        done += count
        progress(done, max(done, total))
        if time.monotonic() >= deadline:
            return False


def change_embedder(installation: Installation, store_id: str) -> VectorSpace:
    """Move the store to the configured embedder. Until a document has its new vectors, it has none."""
    if not installation.models.roles.embedder:
        raise UnavailableError(
            "There is no embedder to move to. Choose another --profile, or set CITEWELL_EMBEDDER."
        )
    return _take_up_embedder(installation, get_data_store(installation, store_id), replacing=True)


def remove_unused_vectors(installation: Installation, store_id: str) -> None:
    with installation.database.write(store_id) as connection:
        vectors.remove_unused(connection, data_stores.get(connection, store_id))


def warn_of_other_embedder(installation: Installation, store: DataStore, warn: Warn) -> None:
    wanted = installation.models.roles.embedder
    if wanted and store.space and store.space.embedder != wanted:
        warn(
            f"The data store {store.id!r} keeps its embedder, {store.space.embedder}. To move it to "
            f"{wanted}, "
            f"run `citewell reindex --store {store.id}`."
        )


def warn_of_languages(installation: Installation, languages: Counter[str], warn: Warn) -> None:
    """`languages` counts the documents that were just written."""
    embedder = installation.models.roles.embedder
    foreign = Counter({code: count for code, count in languages.items() if not understands(embedder, code)})
    if foreign.total() >= max(2, _FOREIGN_SHARE * languages.total()):
        codes = ", ".join(code for code, _ in foreign.most_common(5))
        warn(
            f"{foreign.total():,} of {languages.total():,} documents are not in English ({codes}), "
            f"and are searched "
            "by keyword alone. Set CITEWELL_PROFILE=multilingual, and run `citewell reindex`."
        )


def understand(
    installation: Installation, view: View, query: str, patience: float, warn: Warn
) -> Semantic | None:
    store = view.store
    if not (installation.models.roles.embedder and query.strip()):
        return None
    from citewell_indexer.ingest.backlog import check_dimensions

    try:
        if store.space is None:
            installation.models.embedder(installation.models.roles.embedder)  # To tell why it has none.
            semantic = None
        else:
            with (waiting if store.space.embedder.startswith(REMOTE) else stage)("embed"):
                vector = _embedder(installation, store.space).embed_query(
                    query, _EMBEDDER_SHARE * time_left()
                )
            proceed()
            check_dimensions(store.space, len(vector))
            semantic = Semantic(store.space, _vectors(installation, view, store.space, patience), vector)
    except UnavailableError as error:
        fall_back("embed", warn, f"Results are ranked by keyword alone. {error}")
        return None
    behind = installation.database.recall(vectors.is_waiting, store.key)
    patience = min(_VECTORS_SECONDS, _EMBEDDER_SHARE * time_left())
    if behind or not installation.indexes.has_vectors(store, patience):
        fall_back(
            "vectors",
            warn,
            "Some documents are found by keyword alone, until a server or `citewell index` has "
            "embedded them.",
        )
    return semantic


def _vectors(installation: Installation, view: View, space: VectorSpace, patience: float) -> Vectors:
    found = installation.indexes.vectors(view.store, space, view.index, 0)
    if found is None:
        with waiting("index"):
            patience = min(patience, _EMBEDDER_SHARE * time_left())
            found = installation.indexes.vectors(view.store, space, view.index, patience)
        proceed()
    if found is None:
        raise UnavailableError("The server is still loading the store's vectors.")
    return found


def _embedder(installation: Installation, space: VectorSpace) -> "Embedder":
    embedder = installation.models.embedder(space.embedder)
    if embedder.revision != space.revision:
        raise UnavailableError(
            f"{space.embedder} has changed since it embedded this store. Run `citewell reindex`."
        )
    return embedder


def _take_up_embedder(installation: Installation, store: DataStore, *, replacing: bool) -> VectorSpace:
    from citewell_indexer.models.calibration import calibrate

    name = installation.models.roles.embedder
    embedder = installation.models.embedder(name)
    space = VectorSpace(name, embedder.revision, *calibrate(embedder))
    with installation.database.write(store.id) as connection:
        current = data_stores.refresh(connection, store)
        if current.space is None or (replacing and not current.space.is_like(space)):
            vectors.set_space(connection, current, space)
        return data_stores.refresh(connection, store).space or space
