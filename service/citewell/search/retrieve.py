"""Finds a page of hits in the index, and reads them back from SQL, which has the last word."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from citewell.search.query import Query
from citewell_indexer.engines.protocol import Snapshot
from citewell_indexer.records import Chunk, ChunkKey, DataStore, Document
from citewell_indexer.store import chunks, documents


@dataclass(frozen=True)
class Hit:
    document: Document
    relevance: float  # In [0, 1]. It falls with the rank.
    chunks: tuple[Chunk, ...]  # The best first. A chunk result has just the one.


@dataclass(frozen=True)
class Page:
    hits: tuple[Hit, ...]
    total: int
    complete: bool = True  # False if the index named something that SQL does not hold.


def find_documents(
    connection: Connection, store: DataStore, index: Snapshot, query: Query, window: range, chunks_each: int
) -> Page:
    if not (query.browses or query.keywords.terms):
        return Page((), 0)
    matches = index.documents(query.keywords, window.start, len(window))
    found = documents.by_keys(connection, store, [key for key, _ in matches.hits])
    best: dict[int, Sequence[int]] = {key: [0] if chunks_each else [] for key in found}
    if chunks_each and not query.browses:
        long = [key for key, document in found.items() if document.chunk_count > 1]
        best |= {key: top for key, top in index.best_chunks(query.keywords, long, chunks_each).items() if top}
    wanted = {key: [ChunkKey(key, ordinal) for ordinal in ordinals] for key, ordinals in best.items()}
    texts = chunks.by_keys(connection, [chunk for keys in wanted.values() for chunk in keys])
    hits = tuple(
        Hit(
            found[key],
            _relevance(query, score),
            tuple(texts[chunk] for chunk in wanted[key] if chunk in texts),
        )
        for key, score in matches.hits
        if key in found
    )
    return Page(hits, matches.total, complete=len(hits) == len(matches.hits))


def find_chunks(
    connection: Connection, store: DataStore, index: Snapshot, query: Query, window: range
) -> Page:
    if not (query.browses or query.keywords.terms):
        return Page((), 0)
    matches = index.chunks(query.keywords, window.start, len(window))
    found = documents.by_keys(connection, store, {key.document for key, _ in matches.hits})
    texts = chunks.by_keys(connection, [key for key, _ in matches.hits if key.document in found])
    hits = tuple(
        Hit(found[key.document], _relevance(query, score), (texts[key],))
        for key, score in matches.hits
        if key in texts
    )
    return Page(hits, matches.total, complete=len(hits) == len(matches.hits))


def _relevance(query: Query, bm25: float) -> float:
    """BM25 on a scale that is the same for every query: a text with each word once is near 2/3."""
    return bm25 / (bm25 + sum(query.weights) / 2) if bm25 > 0 else 0.0
