"""Orders a ranking by the values of fields. Relevance breaks ties, and what lacks a value comes last."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from citewell.search.ranking import Ranking, document_of
from citewell_indexer.domain.documents import ChunkKey
from citewell_indexer.domain.filters import Attributes, Filter, Has, Not, OneOf, SortKey, Value
from citewell_indexer.engines.protocol import KeywordQuery

AttributesOf = Callable[[Collection[int]], Mapping[int, Attributes]]
_Place = tuple[Any, ...]

_MISSING = (2, ())
_SMALL_GROUP = 200  # So few results with one value are sorted here, which is cheaper than more queries.


class Placed(NamedTuple):
    place: _Place  # The lower comes first, whichever store it is from.
    key: int | ChunkKey
    relevance: float
    boost: float = 0.0  # The sum of those that acted on it.


def in_order(
    ranking: Ranking[Any], order: Sequence[SortKey], window: range, attributes_of: AttributesOf
) -> list[Placed]:
    found = _Sorter(ranking, attributes_of).window(ranking.matching, order, window, ())
    # Stable, and blind to relevance, so that ties stay in the index's order on every page.
    return sorted(found, key=lambda own: own.place[:-1])


@dataclass(frozen=True)
class _Sorter:
    ranking: Ranking[Any]
    attributes_of: AttributesOf

    def window(
        self, query: KeywordQuery, keys: Sequence[SortKey], window: range, place: _Place
    ) -> Iterator[Placed]:
        """Those in a window of the order, but not yet in that order."""
        if not keys:
            yield from self._read(query, (), window, place)
            return
        first, unit, before = keys[0], self.ranking.unit, 0
        small: dict[Value, int] = {}

        def descend(test: Filter, own: object, count: int) -> Iterator[Placed]:
            if part := range(max(window.start - before, 0), min(window.stop - before, count)):
                yield from self.window(query.where(test), keys[1:], part, (*place, own))

        for value, count in unit.index.leading_values(query, first, window.stop, of_chunks=unit.is_chunk):
            if count <= _SMALL_GROUP and window.start <= before <= window.stop - count:
                small[value] = count
            elif window.start - count < before < window.stop:
                yield from descend(OneOf(first.field, frozenset([value])), _place(value, first), count)
            before += count
        yield from descend(Not(Has(first.field)), _MISSING, window.stop)
        if small:
            among = query.where(OneOf(first.field, frozenset(small)))
            yield from self._read(among, keys, range(sum(small.values())), place)

    def _read(
        self, query: KeywordQuery, keys: Sequence[SortKey], window: range, place: _Place
    ) -> Iterator[Placed]:
        hits = self.ranking.unit.keyword(query, window.start, len(window)).hits
        attributes = self.attributes_of({document_of(key) for key, _ in hits}) if keys else {}
        for key, bm25 in hits:
            own, relevance = attributes.get(document_of(key), {}), self.ranking.relevance(key, bm25)
            places = (min((_place(v, by) for v in own.get(by.field, ())), default=_MISSING) for by in keys)
            yield Placed((*place, *places, -relevance), key, relevance)


def _place(value: Value, key: SortKey) -> tuple[int, tuple[float, ...]]:
    numbers = (*map(ord, value), -1) if isinstance(value, str) else (value,)
    return isinstance(value, str), tuple(-number for number in numbers) if key.descending else numbers
