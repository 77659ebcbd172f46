"""Finds a page of hits in the indexes, and reads them back from SQL, which has the last word."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection

from citewell.search.fusion import fuse
from citewell.search.query import Query
from citewell.search.ranking import by_chunk, by_document, rank
from citewell.search.semantic import Semantic
from citewell_indexer.engines.protocol import Snapshot
from citewell_indexer.records import Chunk, ChunkKey, DataStore, Document
from citewell_indexer.store import chunks, documents


@dataclass(frozen=True)
class Hit:
    document: Document
    relevance: float  # In [0, 1]. It falls with the rank.
    chunks: tuple[Chunk, ...]  # The best first. A chunk result has just the one.
    similarities: Mapping[int, float]  # Of its chunks to the query, by ordinal. Empty with no vectors.


@dataclass(frozen=True)
class Page:
    hits: tuple[Hit, ...]
    total: int
    complete: bool  # False if an index named something that SQL does not hold.


@dataclass(frozen=True)
class Retriever:
    connection: Connection
    store: DataStore
    index: Snapshot
    query: Query
    semantic: Semantic | None

    def documents(self, window: range, threshold: float, chunks_each: int, chunks_first: int = 0) -> Page:
        """With the best `chunks_each` chunks of each, or `chunks_first` of the first if that is more."""
        matches = rank(by_document(self.index), self.query, self.semantic, window, threshold)
        found = documents.by_keys(self.connection, self.store, [key for key, _ in matches.hits])
        near = self._similarities(found if chunks_each else ())
        best = {key: [0] if chunks_each else [] for key in found}
        if chunks_each and not self.query.browses:
            long = [key for key, document in found.items() if document.chunk_count > 1]
            counts = dict.fromkeys(long, chunks_each)
            counts |= {key: max(chunks_each, chunks_first) for key, _ in matches.hits[:1]}
            depth = 3 * max(chunks_each, chunks_first)
            for key, bm25 in self.index.best_chunks(self.query.keywords, long, depth).items():
                scores = fuse(bm25, near.get(key, {}))
                best[key] = sorted(scores, key=lambda n: (-scores[n], n))[: counts[key]] or [0]
        wanted = {key: [ChunkKey(key, ordinal) for ordinal in ordinals] for key, ordinals in best.items()}
        texts = chunks.by_keys(self.connection, [chunk for keys in wanted.values() for chunk in keys])
        hits = tuple(
            Hit(
                found[key],
                score,
                tuple(texts[chunk] for chunk in wanted[key] if chunk in texts),
                near.get(key, {}),
            )
            for key, score in matches.hits
            if key in found
        )
        return Page(hits, matches.total, complete=len(hits) == len(matches.hits))

    def chunks(self, window: range, threshold: float) -> Page:
        matches = rank(by_chunk(self.index), self.query, self.semantic, window, threshold)
        found = documents.by_keys(self.connection, self.store, {key.document for key, _ in matches.hits})
        texts = chunks.by_keys(self.connection, [key for key, _ in matches.hits if key.document in found])
        near = self._similarities(found)
        hits = tuple(
            Hit(found[key.document], score, (texts[key],), near.get(key.document, {}))
            for key, score in matches.hits
            if key in texts
        )
        return Page(hits, matches.total, complete=len(hits) == len(matches.hits))

    def _similarities(self, keys: Collection[int]) -> dict[int, dict[int, float]]:
        return self.semantic.by_document(keys) if self.semantic else {}
