"""Searches the vectors that the chunks' rows hold, by scanning all of those in scope."""

import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from citewell_indexer.domain.stores import VectorSpace
from citewell_indexer.engines.opensearch.scoring_script import LIFT, by_cosine
from citewell_indexer.engines.opensearch.snapshot import OpenSearchSnapshot
from citewell_indexer.engines.protocol import KeywordQuery, Scope, Scored

if TYPE_CHECKING:
    from citewell_indexer.models.runtime import Floats


@dataclass(frozen=True)
class OpenSearchVectors:
    snapshot: Callable[[], OpenSearchSnapshot]
    space: VectorSpace

    def nearest(self, query: "Floats", limit: int, scope: Scope) -> Scored:
        return self._best(query, KeywordQuery(scope=scope), limit)

    def cosines(self, query: "Floats", documents: Collection[int]) -> Scored:
        return (
            self._best(query, KeywordQuery(only=frozenset(documents)), sys.maxsize) if documents else Scored()
        )

    def _best(self, query: "Floats", among: KeywordQuery, limit: int) -> Scored:
        snapshot = self.snapshot()
        hits, _ = snapshot.reader.hits(
            "chunks", by_cosine(query, self.space, snapshot.matching(among)), 0, limit
        )
        return Scored(*zip(*((*key, score - LIFT) for score, *key in hits), strict=True))
