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
        return self.index.totals([KeywordQuery(phrases=(phrase,), scope=self.scope) for phrase in phrases])

    def has_field(self, name: str) -> bool:
        return self.index.have_matches([KeywordQuery(scope=self.scope).where(having(name))])[0]
