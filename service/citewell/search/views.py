"""A store's index as one caller may see it."""

from collections.abc import Iterable
from dataclasses import dataclass

from citewell_indexer.domain.stores import DataStore
from citewell_indexer.engines.protocol import KeywordQuery, Phrase, Scope, Snapshot
from citewell_indexer.indexing.attributes import having


@dataclass(frozen=True)
class View:
    store: DataStore
    index: Snapshot
    scope: Scope
    is_behind: bool = False  # Whether it lacks writes that have returned.

    def count_phrases(self, phrases: Iterable[Phrase]) -> list[int]:
        """In text that may be shown. A document's words include fields that may not; a chunk's do not."""
        queries = [KeywordQuery(phrases=(phrase,), scope=self.scope) for phrase in phrases]
        if self.store.schema.withholds_any:
            return [self.index.chunks(query, 0, 1).total for query in queries]
        return self.index.totals(queries)

    def has_field(self, name: str) -> bool:
        return self.index.have_matches([KeywordQuery(scope=self.scope).where(having(name))])[0]
