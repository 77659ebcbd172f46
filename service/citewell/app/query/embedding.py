"""Embeds a query. Without an embedder, the search goes on by keyword."""

import math

from citewell.app.documents.embedding import embedder_of
from citewell.app.installation import Installation, Warn
from citewell.search.query import Context
from citewell.search.semantic import Semantic
from citewell.search.views import View
from citewell.traffic.causes import cause_for_caller, with_remedy
from citewell.traffic.trace import fall_back, proceed, stage, time_left, waiting
from citewell_indexer.domain.stores import VectorSpace
from citewell_indexer.engines.protocol import Vectors
from citewell_indexer.errors import UnavailableError
from citewell_indexer.models.profiles import REMOTE
from citewell_indexer.store import vectors

_EMBEDDER_SHARE = 0.5  # Of the time that a call has left.
_VECTORS_SECONDS = 1.0  # For an engine to take in the last of them.


def embed_query(
    installation: Installation, view: View, query: str, earlier: Context, timeout: float, warn: Warn
) -> Semantic | None:
    store = view.store
    if not (installation.models.roles.embedder and query.strip()):
        return None
    from citewell_indexer.indexing.embedding_backlog import check_dimensions

    try:
        if store.space is None:
            installation.models.embedder(installation.models.roles.embedder)  # To tell why it has none.
            semantic = None
        else:
            with (waiting if store.space.embedder.startswith(REMOTE) else stage)("embed"):
                embedder = embedder_of(installation, store.space)
                vector = embedder.embed_query(query, _EMBEDDER_SHARE * time_left())
                for turn, weight in earlier:
                    vector += weight * embedder.embed_query(turn, _EMBEDDER_SHARE * time_left())
                vector /= math.hypot(*vector) if earlier else 1
            proceed()
            check_dimensions(store.space, len(vector))
            semantic = Semantic(store.space, _vectors(installation, view, store.space, timeout), vector)
    except UnavailableError as error:
        fall_back("embed", warn, f"Results are ranked by keyword alone. {cause_for_caller(error)}")
        return None
    behind = installation.database.cached_read(vectors.is_waiting, store.key)
    timeout = min(_VECTORS_SECONDS, _EMBEDDER_SHARE * time_left())
    if behind or not installation.indexes.has_vectors(store, timeout):
        fall_back(
            "vectors",
            warn,
            with_remedy(
                "Some documents are found by keyword alone, until they have been embedded.",
                "A server does that by itself, and so does `citewell index`.",
            ),
        )
    return semantic


def _vectors(installation: Installation, view: View, space: VectorSpace, timeout: float) -> Vectors:
    found = installation.indexes.vectors(view.store, space, view.index, 0)
    if found is None:
        with waiting("index"):
            timeout = min(timeout, _EMBEDDER_SHARE * time_left())
            found = installation.indexes.vectors(view.store, space, view.index, timeout)
        proceed()
    if found is None:
        raise UnavailableError("The server is still loading the store's vectors.")
    return found
