"""Puts documents or chunks in one order, of which a page is a slice.

The top of the keyword and vector rankings is fused, to a fixed depth. Below it the keyword order goes on. So
the order never depends on the page, and pages neither overlap nor skip.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from citewell.search.fusion import fuse
from citewell.search.query import Query
from citewell.search.semantic import Semantic
from citewell_indexer.engines.protocol import KeywordQuery, Matches, Snapshot
from citewell_indexer.records import ChunkKey

K = TypeVar("K", int, ChunkKey)

DEPTH = 100
# A text that shares no word with the query needs this similarity, so that nonsense finds nothing.
SIMILARITY_FLOOR = 0.6
_SHARE_OF_NEAREST = 0.6  # And this much of the best similarity, so that it is no mere afterthought.
_CHUNKS_SCANNED = 4 * DEPTH  # Several of the nearest chunks may belong to one document.
_THRESHOLD_DEPTH = 1000
_MOST_EXACT = 20  # An identifier that more texts have is a topic.


@dataclass(frozen=True)
class Unit(Generic[K]):
    """What is being ranked."""

    keyword: Callable[[KeywordQuery, int, int], Matches[K]]
    of_chunk: Callable[[ChunkKey], K]


def by_document(index: Snapshot) -> Unit[int]:
    return Unit(index.documents, lambda key: key.document)


def by_chunk(index: Snapshot) -> Unit[ChunkKey]:
    return Unit(index.chunks, lambda key: key)


def rank(
    unit: Unit[K], query: Query, semantic: Semantic | None, window: range, threshold: float
) -> Matches[K]:
    """A window of the ranking. Its scores are relevances: from 0 to 1, and comparable between queries."""
    if not (query.browses or query.keywords.terms):
        return Matches([], 0)
    if threshold and not query.browses:
        top = rank(unit, query, semantic, range(_THRESHOLD_DEPTH), 0).hits
        kept = [hit for hit in top if hit[1] >= threshold]
        return Matches(kept[window.start : window.stop], len(kept))
    if semantic is None:
        matches = unit.keyword(query.keywords, window.start, len(window))
        return Matches(
            [(key, _keyword_relevance(query, score)) for key, score in matches.hits], matches.total
        )

    top_keyword = unit.keyword(query.keywords, 0, DEPTH)
    head, added = _fused(unit, query, semantic, dict(top_keyword.hits))
    hits, total = head[window.start : window.stop], top_keyword.total + added
    if max(window.start, len(head)) < min(window.stop, total):
        fused = dict(head)
        below = unit.keyword(query.keywords, DEPTH, min(window.stop, total) - DEPTH).hits
        scale = head[-1][1] / top_keyword.hits[-1][1]
        tail = [(key, score * scale) for key, score in below if key not in fused]
        hits = (head + tail)[window.start : window.stop]
    return Matches(hits, total)


def _fused(
    unit: Unit[K], query: Query, semantic: Semantic, bm25: dict[K, float]
) -> tuple[list[tuple[K, float]], int]:
    """The head of the ranking, and how many of its hits match by meaning alone."""
    near: dict[K, float] = {}
    for chunk, score in semantic.nearest(_CHUNKS_SCANNED):
        if len(near) < DEPTH and chunk.document not in query.keywords.hidden:
            near.setdefault(unit.of_chunk(chunk), score)
    if len(bm25) == DEPTH and (unscored := [key for key in near if key not in bm25]):
        bm25 |= dict(unit.keyword(replace(query.keywords, only=frozenset(unscored)), 0, DEPTH).hits)
    exact = _exact(unit, query, bm25)
    floor = max(SIMILARITY_FLOOR, _SHARE_OF_NEAREST * max(near.values(), default=0.0))
    floor = floor if query.admits_by_meaning else float("inf")
    similarity = {key: score for key, score in near.items() if key in bm25 or score >= floor}
    similarity |= _similarities(unit, semantic, [key for key in bm25 if key not in near])

    scores = fuse(bm25, similarity, exact)
    order = sorted(scores, key=lambda key: (-scores[key], key))
    if not order:
        return [], 0
    # Fused scores are relative to the best hit. Its own evidence says what they are worth.
    best = order[0]
    words = _keyword_relevance(query, bm25.get(best, 0.0))
    meaning = min(1.0, max(0.0, 0.75 * similarity[best])) if best in similarity else words
    worth = max(words, (words + meaning) / 2, meaning - 0.2) / max(scores[best], 1e-9)
    return [(key, scores[key] * worth) for key in order], len(scores) - len(bm25)


def _exact(unit: Unit[K], query: Query, candidates: Collection[K]) -> set[K]:
    """The candidates that have a rare identifier from the query. Vectors cannot tell XK-4471 from XK-4417."""
    if not query.exact_identifiers:
        return set()
    matches = unit.keyword(
        replace(query.keywords, terms=(), identifiers=query.exact_identifiers), 0, _MOST_EXACT
    )
    return {key for key, _ in matches.hits if key in candidates} if matches.total <= _MOST_EXACT else set()


def _similarities(unit: Unit[K], semantic: Semantic, keys: Collection[K]) -> dict[K, float]:
    wanted = set(keys)
    found: dict[K, float] = {}
    documents = {key.document if isinstance(key, ChunkKey) else key for key in keys}
    for document, chunks in semantic.by_document(documents).items():
        for ordinal, score in chunks.items():
            if (key := unit.of_chunk(ChunkKey(document, ordinal))) in wanted:
                found[key] = max(score, found.get(key, score))
    return found


def _keyword_relevance(query: Query, bm25: float) -> float:
    """BM25 on a scale that is the same for every query: a text with each word once is near 2/3."""
    return bm25 / (bm25 + sum(query.weights) / 2) if bm25 > 0 else 0.0
