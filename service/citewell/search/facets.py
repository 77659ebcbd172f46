"""Counts the matching documents by the values of a field."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from citewell.search.fields import FieldResolver
from citewell_indexer.domain.filters import Between, is_shortened
from citewell_indexer.domain.schema import Field
from citewell_indexer.engines.protocol import KeywordQuery, Snapshot


class Interval(NamedTuple):
    low: float | None = None
    high: float | None = None
    excludes_low: bool = False
    excludes_high: bool = False

    def test(self, field: str) -> Between:
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        return Between(
            field,
            math.nextafter(low, math.inf) if self.excludes_low else low,
            math.nextafter(high, -math.inf) if self.excludes_high else high,
        )


@dataclass(frozen=True)
class FacetSpec:
    key: str
    limit: int = 20
    intervals: tuple[Interval, ...] = ()
    restricted_values: tuple[str, ...] = ()
    prefixes: tuple[str, ...] = ()
    contains: tuple[str, ...] = ()
    case_insensitive: bool = False
    order_by: str = ""  # Or "count desc", or "value desc".
    excluded_filter_keys: frozenset[str] = frozenset()


Counts = Counter[str | Interval]


class Facet(NamedTuple):
    key: str
    values: list[tuple[str | Interval, int]]


def count_values(
    spec: FacetSpec, resolver: FieldResolver, index: Snapshot, matching: Callable[[], KeywordQuery]
) -> Counts:
    def fits(field: Field) -> bool:
        if field.is_numeric and not spec.intervals:
            raise ValueError(f"is a {field.type}. Give facet_key.intervals")
        if spec.intervals and not field.is_numeric:
            raise ValueError("holds text. Leave facet_key.intervals out")
        return True

    if not resolver.use(spec.key, "facet_specs", fits, False):
        return Counter()
    query = matching()
    if spec.intervals:
        found = index.range_counts(query, [own.test(spec.key) for own in spec.intervals])
        return Counter(dict(zip(spec.intervals, found, strict=True)))
    counts = index.text_counts(query, spec.key)
    return Counter({value: count for value, count in counts.items() if value and not is_shortened(value)})


def facet_of(spec: FacetSpec, counts: Counts) -> Facet:
    texts = _wanted([value for value in counts if isinstance(value, str)], spec)
    values: list[str | Interval] = [*spec.intervals]
    values += sorted(texts, key=_natural, reverse=spec.order_by == "value desc")
    if spec.order_by == "count desc":
        values.sort(key=counts.__getitem__, reverse=True)
    return Facet(
        spec.key, [(value, counts[value]) for value in values[: max(spec.limit, len(spec.intervals))]]
    )


def _wanted(values: list[str], spec: FacetSpec) -> list[str]:
    fold: Callable[[str], str] = str.casefold if spec.case_insensitive else str
    if spec.restricted_values:
        values = [value for value in values if value in spec.restricted_values]
    if prefixes := tuple(map(fold, spec.prefixes)):
        values = [value for value in values if fold(value).startswith(prefixes)]
    if parts := list(map(fold, spec.contains)):
        values = [value for value in values if any(map(fold(value).__contains__, parts))]
    return values


@lru_cache(maxsize=20_000)
def _natural(value: str) -> str:
    """So that "Q2" comes before "Q10", and "apple" before "Pear". A number is led by its length."""

    def number(run: re.Match[str]) -> str:
        digits = run[0].lstrip("0")
        return f"\1{chr(len(digits))}{digits}"

    return f"{re.sub('[0-9]+', number, value.casefold())}\0{value}"
