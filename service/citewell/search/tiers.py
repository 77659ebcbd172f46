"""Finds the best results under fixed boosts, at any depth.

Results that meet the same conditions are a tier, and within a tier the index's order is right. So the best of
all are among the best of each tier.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from citewell.search.ordering import Placed
from citewell.search.ranking import Unit
from citewell_indexer.domain.filters import Filter, Not
from citewell_indexer.engines.protocol import KeywordQuery

Bonus = tuple[Filter, int]  # A test, and the points for passing it, which are never negative.

# More conditions than these make too many tiers to ask for one by one, so a set this small is read whole.
_FEW_BONUSES, _READ_WHOLE = 3, 20_000


def best_of_tiers(
    unit: Unit[Any],
    query: KeywordQuery,
    bonuses: Sequence[Bonus],
    limit: int,
    placed: Callable[[Any, float, int], Placed],
) -> list[Placed]:
    """`placed` takes a key, its BM25 and its points. A higher `limit` only adds to the end of the list."""
    best: list[Placed] = []

    def keep(found: list[Placed]) -> None:
        best[:] = sorted(best + found, key=lambda own: own.place)[:limit]

    def visit(query: KeywordQuery, bonuses: Sequence[Bonus], points: int) -> None:
        top = unit.keyword(query, 0, limit)
        if not top.hits:
            return
        most = max(points_of(unit, query, bonuses, 1).values(), default=0)
        if len(best) == limit and placed(*top.hits[0], points + most).place >= best[-1].place:
            return
        if not most:
            keep([placed(*hit, points) for hit in top.hits])
        elif len(bonuses) > _FEW_BONUSES and top.total <= _READ_WHOLE:
            more, hits = points_of(unit, query, bonuses, top.total), unit.keyword(query, 0, top.total).hits
            keep([placed(key, bm25, points + more[key]) for key, bm25 in hits])
        else:
            (test, gain), *others = bonuses
            visit(query.where(test), others, points + gain)
            visit(query.where(Not(test)), others, points)

    visit(query, sorted(bonuses, key=lambda bonus: -bonus[1]), 0)
    return best


def points_of(unit: Unit[Any], query: KeywordQuery, bonuses: Sequence[Bonus], limit: int) -> dict[Any, int]:
    """Of the matches that have the most."""
    hits = unit.keyword(replace(query, points=tuple(bonuses)), 0, limit).hits if bonuses else ()
    return {key: round(score) for key, score in hits}
