"""A query's meaning, and what is near it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from citewell_indexer.domain.documents import ChunkKey
from citewell_indexer.domain.stores import VectorSpace
from citewell_indexer.engines.protocol import Scope, Vectors

if TYPE_CHECKING:  # The keyword profile never pays for importing the runtime.
    from citewell_indexer.models.runtime import Floats


@dataclass(frozen=True)
class Semantic:
    """Similarities are on one scale for every embedder: 0 is an unrelated text, and 1 a typical answer."""

    space: VectorSpace
    index: Vectors
    vector: "Floats"

    def nearest(self, limit: int, scope: Scope) -> list[tuple[ChunkKey, float]]:
        """The nearest chunks of the documents in scope."""
        found = self.index.nearest(self.vector, limit, scope)
        return [(key, self._similarity(cosine)) for key, cosine in found]

    def by_document(self, documents: Collection[int]) -> dict[int, dict[int, float]]:
        """The similarity of each chunk, by ordinal, for those of the documents that are embedded."""
        found: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for key, cosine in self.index.cosines(self.vector, documents):
            found[key.document][key.ordinal] = self._similarity(cosine)
        return dict(found)

    def _similarity(self, cosine: float) -> float:
        return (cosine - self.space.unrelated) / max(self.space.related - self.space.unrelated, 0.01)
