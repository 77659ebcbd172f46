"""A query's meaning, and what is near it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from citewell_indexer.engines.protocol import WHOLE_STORE, KeywordQuery, Scope, Snapshot
from citewell_indexer.records import ChunkKey, VectorSpace

if TYPE_CHECKING:  # The keyword profile never pays for importing faiss.
    from citewell_indexer.engines.vectors import VectorIndex
    from citewell_indexer.models.runtime import Floats

_FEW_DOCUMENTS = 2000
_FURTHER = 8


@dataclass(frozen=True)
class Semantic:
    """Similarities are on one scale for every embedder: 0 is an unrelated text, and 1 a typical answer."""

    space: VectorSpace
    index: "VectorIndex"
    vector: "Floats"

    def nearest(self, limit: int, keywords: Snapshot, scope: Scope) -> list[tuple[ChunkKey, float]]:
        """The nearest chunks of the documents in scope."""
        found = self._nearest(limit, keywords, scope)
        return [(key, self._similarity(cosine)) for key, cosine in found]

    def by_document(self, documents: Collection[int]) -> dict[int, dict[int, float]]:
        """The similarity of each chunk, by ordinal, for those of the documents that are embedded."""
        found: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for key, cosine in self.index.cosines(self.vector, documents):
            found[key.document][key.ordinal] = self._similarity(cosine)
        return dict(found)

    def _nearest(self, limit: int, keywords: Snapshot, scope: Scope) -> list[tuple[ChunkKey, float]]:
        if scope == WHOLE_STORE:
            return self.index.nearest(self.vector, limit)
        allowed = keywords.documents(KeywordQuery(scope=scope), 0, _FEW_DOCUMENTS)
        if allowed.total > _FEW_DOCUMENTS:
            # Listing a wide scope costs more than looking further and sifting, which usually finds enough.
            near = self.index.nearest(self.vector, _FURTHER * limit)
            among = KeywordQuery(scope=scope, only=frozenset(key.document for key, _ in near))
            passed = dict(keywords.documents(among, 0, max(1, len(near))).hits)
            kept = [hit for hit in near if hit[0].document in passed]
            if len(kept) >= limit or len(near) < _FURTHER * limit:
                return kept[:limit]
            allowed = keywords.documents(KeywordQuery(scope=scope), 0, allowed.total)
        return self.index.nearest(self.vector, limit, [key for key, _ in allowed.hits])

    def _similarity(self, cosine: float) -> float:
        return (cosine - self.space.unrelated) / max(self.space.related - self.space.unrelated, 0.01)
