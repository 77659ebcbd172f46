"""A query's meaning, and what is near it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from citewell_indexer.domain.stores import VectorSpace
from citewell_indexer.engines.protocol import Scope, Scored, Vectors

if TYPE_CHECKING:  # The keyword profile never pays for importing the runtime.
    from citewell_indexer.models.runtime import Floats


@dataclass(frozen=True)
class Semantic:
    """Similarities are on one scale for every embedder: 0 is an unrelated text, and 1 a typical answer."""

    space: VectorSpace
    index: Vectors
    vector: "Floats"

    def nearest(self, limit: int, scope: Scope) -> Scored:
        """The nearest chunks of the documents in scope."""
        return self._on_scale(self.index.nearest(self.vector, limit, scope))

    def chunks_of(self, documents: Collection[int]) -> Scored:
        """Every chunk of those of the documents that are embedded."""
        return self._on_scale(self.index.cosines(self.vector, documents)) if documents else Scored()

    def by_document(self, documents: Collection[int]) -> dict[int, dict[int, float]]:
        """The same, by document and ordinal."""
        found: dict[int, dict[int, float]] = {}
        for document, ordinal, similarity in zip(*self.chunks_of(documents), strict=True):
            found.setdefault(document, {})[ordinal] = similarity
        return found

    def _on_scale(self, cosines: Scored) -> Scored:
        zero, unit = self.space.unrelated, max(self.space.related - self.space.unrelated, 0.01)
        return cosines._replace(scores=[(cosine - zero) / unit for cosine in cosines.scores])
