"""Runs compiled queries, and pages through hits and values beyond what one reply can hold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from citewell_indexer.engines.opensearch.cluster import Search
from citewell_indexer.engines.opensearch.failures import Json
from citewell_indexer.engines.opensearch.indexes import Indexes, Part
from citewell_indexer.engines.opensearch.schema import WINDOW
from citewell_indexer.errors import IndexGoneError

# The key breaks ties, so that pages never overlap. It also saves reading anything else of a hit.
BEST_FIRST: Json = {"sort": ["_score", "document", "ordinal"], "stored_fields": "_none_"}
_FIRST_VALUES, _GROWTH = 128, 16


@dataclass(frozen=True)
class Reader:
    indexes: Indexes
    life: str | None  # None if nothing has been written. Every reply is then empty.
    on_gone: Callable[[], None]

    def search(self, part: Part, bodies: Sequence[Json], affinity: str = "") -> list[Json]:
        if not (self.life and bodies):
            return [{} for _ in bodies]
        alias, plain = self.indexes.alias(part, self.life), {"size": 0, "track_total_hits": False}
        try:
            return self.indexes.cluster.search([Search(alias, plain | body, affinity) for body in bodies])
        except IndexGoneError:
            self.on_gone()
            raise

    def counts(self, part: Part, queries: Sequence[Json], up_to: int | None = None) -> list[int]:
        bodies = [{"query": query, "track_total_hits": up_to or True} for query in queries]
        return list(map(_total, self.search(part, bodies)))

    def aggregate(self, part: Part, query: Json, aggregations: Json, affinity: str = "") -> Json:
        (reply,) = self.search(part, [{"query": query, "aggs": aggregations}], affinity)
        found = reply.get("aggregations", {})
        return {name: found.get(name, {}) for name in aggregations}

    def hits(
        self, part: Part, query: Json, offset: int, limit: int, affinity: str = ""
    ) -> tuple[list[list[Any]], int]:
        """The score, document and ordinal of each, and the number of all matches."""
        body, stop = BEST_FIRST | {"query": query}, offset + limit
        at = offset if stop <= WINDOW else min(offset, WINDOW - 1)
        first = {"from": at, "size": min(stop, WINDOW) - at, "track_total_hits": True}
        (reply,) = self.search(part, [body | first], affinity)
        total, found = _total(reply), list[list[Any]]()
        while page := sort_values(reply):
            found += page[max(0, offset - at) :]
            at += len(page)
            if at >= min(stop, total) or offset >= total:
                break
            following = {"search_after": page[-1], "size": min(stop - at, WINDOW)}
            (reply,) = self.search(part, [body | following], affinity)
        return found, total

    def values(
        self, part: Part, query: Json, field: str, after: str, *, descending: bool = False
    ) -> Iterator[tuple[str, int]]:
        """A field's values from there on, each with its exact number of matches. Fetched as they are used."""
        sources = [{"value": {"terms": {"field": field, "order": "desc" if descending else "asc"}}}]
        size = _FIRST_VALUES
        while True:
            page = {"composite": {"sources": sources, "size": size, "after": {"value": after}}}
            buckets = self.aggregate(part, query, {"page": page})["page"].get("buckets", [])
            yield from ((bucket["key"]["value"], bucket["doc_count"]) for bucket in buckets)
            if len(buckets) < size:
                return
            after, size = buckets[-1]["key"]["value"], min(size * _GROWTH, WINDOW)


def sort_values(reply: Json) -> list[list[Any]]:
    return [hit["sort"] for hit in reply.get("hits", {}).get("hits", ())]


def _total(reply: Json) -> int:
    return int(reply["hits"]["total"]["value"]) if reply else 0
