"""A store's index as one caller may see it."""

from dataclasses import dataclass

from citewell_indexer.engines.protocol import KeywordQuery, Phrase, Scope, Snapshot
from citewell_indexer.ingest.attributes import having
from citewell_indexer.records import DataStore


@dataclass(frozen=True)
class View:
    store: DataStore
    index: Snapshot
    scope: Scope
    is_behind: bool = False  # Whether it lacks writes that have returned.

    def count_phrase(self, phrase: Phrase) -> int:
        return self.index.documents(KeywordQuery(phrases=(phrase,), scope=self.scope), 0, 1).total

    def has_field(self, name: str) -> bool:
        return self.index.has_match(KeywordQuery(scope=self.scope).where(having(name)))
