"""Orders a ranking by the values of fields. Relevance breaks ties, and what lacks a value comes last."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from citewell.search.ranking import K, Ranking
from citewell_indexer.engines.protocol import KeywordQuery
from citewell_indexer.filters import Filter, Has, Not, SortKey, Value, equals
from citewell_indexer.records import ChunkKey


class Placed(NamedTuple):
    place: tuple[Any, ...]  # The lower comes first, whichever store it is from.
    key: int | ChunkKey
    relevance: float


def in_order(ranking: Ranking[K], order: Sequence[SortKey], window: range) -> list[Placed]:
    def descend(
        query: KeywordQuery, keys: Sequence[SortKey], start: int, stop: int, place: tuple[Any, ...]
    ) -> Iterator[Placed]:
        if not keys:
            for key, bm25 in ranking.unit.keyword(query, start, stop - start).hits:
                yield Placed((*place, -(relevance := ranking.relevance(key, bm25))), key, relevance)
            return
        first, before = keys[0], 0
        values = ranking.unit.index.leading_values(query, first, stop, of_chunks=ranking.unit.is_chunk)
        groups: list[tuple[Filter, object, int]] = [
            (equals(first.field, value), _place(value, first), count) for value, count in values
        ]
        for test, own, count in [*groups, (Not(Has(first.field)), (2, ()), stop)]:
            low, high = max(start - before, 0), min(stop - before, count)
            if low < high:
                yield from descend(query.where(test), keys[1:], low, high, (*place, own))
            before += count

    return list(descend(ranking.matching, order, window.start, window.stop, ()))


def _place(value: Value, key: SortKey) -> tuple[int, tuple[float, ...]]:
    numbers = (*map(ord, value), -1) if isinstance(value, str) else (value,)
    return isinstance(value, str), tuple(-number for number in numbers) if key.descending else numbers
