"""Moves results up and down. Fixed boosts act at any depth, and curves on a few hundred candidates."""

import bisect
import math
import re
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from citewell.search.fields import FieldResolver
from citewell.search.ordering import AttributesOf, Placed
from citewell.search.ranking import K, Ranking, document_of
from citewell.search.tiers import Bonus, best_of_tiers, points_of
from citewell_indexer.domain.controls import Boost, Curve
from citewell_indexer.domain.filters import NOTHING, Attributes, Between, Filter, Not, SortKey, all_of
from citewell_indexer.domain.schema import Field
from citewell_indexer.errors import InvalidArgumentError, quoted

MAX_BOOSTS, _MAX_POINTS = 20, 30
_DEPTH, _FAVOURED = 300, 100
_STRENGTH = 3.0  # What a boost of 1 multiplies by. A match that is better by more than this still wins.
_BASE = 0.01  # Added to relevance, which is 0 for every result of an empty query.
_POINTS = 100_000  # To a boost of 1. Whole numbers add up exactly in the index.
_AMOUNT = r"([0-9]{1,9}(?:\.[0-9]+)?)"
_AGE = re.compile(rf"P?(?=.*[0-9])(?:{_AMOUNT}D)?(?:T(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?)?")


@dataclass(frozen=True)
class CompiledBoost:
    """A boost with its meaning in one store."""

    condition: Filter
    amount: float = 0.0
    field: str = ""
    points: tuple[tuple[float, float], ...] = ()  # The field's values in rising order, with their amounts.
    name: str = "boost_spec"  # Or the id of its control.

    def on_curve(self, attributes: Attributes) -> float:
        numbers = (value for value in attributes.get(self.field, ()) if not isinstance(value, str))
        return max(map(self._at, numbers), default=0.0)

    def _at(self, value: float) -> float:
        after = bisect.bisect(self.points, (value,))
        (x0, y0), (x1, y1) = self.points[max(after - 1, 0)], self.points[min(after, len(self.points) - 1)]
        return y0 + (y1 - y0) * (value - x0) / (x1 - x0) if x1 > x0 else y0


def compile_boost(boost: Boost, resolver: FieldResolver, name: str) -> CompiledBoost:
    """`name` is that of the request's field."""
    condition, curve = resolver.filter(boost.condition, name), boost.curve
    for amount in [boost.amount, *(amount for _, amount in (curve.points if curve else ()))]:
        if not -1 <= amount <= 1:
            raise InvalidArgumentError(f"{name}: a boost is {amount:g}. Use a number from -1 to 1.")
    if curve is None:
        return CompiledBoost(condition, boost.amount)
    points = _points(curve, name)

    def meaning(field: Field) -> CompiledBoost:
        if not field.is_numeric or (field.type == "datetime") != curve.by_age:
            raise ValueError(f"is a {field.type}. FRESHNESS needs a datetime, and NUMERICAL a number")
        return CompiledBoost(condition, 0.0, curve.field, points)

    return resolver.use(curve.field, name, meaning, CompiledBoost(NOTHING))


def boosted(
    ranking: Ranking[Any], boosts: Sequence[CompiledBoost], window: range, attributes_of: AttributesOf
) -> list[Placed]:
    unit = ranking.unit
    boosts = [replace(compiled, condition=unit.index.prepare(compiled.condition)) for compiled in boosts]
    curves, bonuses = (
        [compiled for compiled in boosts if compiled.points],
        [_bonus(compiled) for compiled in boosts if compiled.amount],
    )
    base = sum(min(compiled.amount, 0.0) for compiled in boosts)

    candidates = _candidates(ranking, curves)
    among = replace(ranking.matching, only=frozenset(candidates))
    points = points_of(unit, among, bonuses, len(candidates))
    amounts = _on_curves(ranking, candidates, curves, attributes_of)
    head = [
        by_relevance(key, relevance, base + points.get(key, 0) / _POINTS + amounts[key])
        for key, relevance in candidates.items()
    ]
    # The others get the least that each curve gives, so that none gains by not being looked at.
    least = sum(min(0.0, *(amount for _, amount in curve.points)) for curve in curves)

    def placed(key: Any, bm25: float, points: int) -> Placed:
        return by_relevance(key, ranking.relevance(key, bm25), base + points / _POINTS + least)

    others = replace(ranking.matching, without=frozenset(candidates))
    tail = best_of_tiers(unit, others, bonuses, window.stop, placed)
    return sorted(head + tail, key=lambda own: own.place)[window.start : window.stop]


def by_relevance(key: K, relevance: float, boost: float = 0.0) -> Placed:
    return Placed((-(relevance + _BASE) * _STRENGTH**boost,), key, relevance, boost)


def factor_of(placed: Placed) -> float:
    """What its boosts multiplied its score by."""
    return float(_STRENGTH**placed.boost)


def _bonus(compiled: CompiledBoost) -> Bonus:
    """To bury some results is to bury all, and lift the others back."""
    return compiled.condition if compiled.amount > 0 else Not(compiled.condition), round(
        abs(compiled.amount) * _POINTS
    )


def _candidates(ranking: Ranking[K], curves: Sequence[CompiledBoost]) -> dict[K, float]:
    """With their relevances. They include all that are ranked by meaning, and so not in the index's order."""
    top = ranking.window(range(_DEPTH))
    candidates = dict(top.hits)
    for curve in curves if top.total > _DEPTH else ():
        favoured = ranking.matching.where(_favoured(ranking, curve))
        for key, bm25 in ranking.unit.keyword(favoured, 0, _FAVOURED).hits:
            candidates.setdefault(key, ranking.relevance(key, bm25))
    return candidates


def _on_curves(
    ranking: Ranking[K], keys: Collection[K], curves: Sequence[CompiledBoost], attributes_of: AttributesOf
) -> dict[K, float]:
    amounts = dict.fromkeys(keys, 0.0)
    attributes = attributes_of(set(map(document_of, keys))) if curves else {}
    among = replace(ranking.matching, only=frozenset(keys))
    for curve in curves:
        for key, _ in ranking.unit.keyword(among.where(curve.condition), 0, len(keys)).hits:
            amounts[key] += curve.on_curve(attributes.get(document_of(key), {}))
    return amounts


def _favoured(ranking: Ranking[K], compiled: CompiledBoost) -> Filter:
    order = SortKey(compiled.field, numeric=True, descending=compiled.points[-1][1] >= compiled.points[0][1])
    query, taken, values = ranking.matching.where(compiled.condition), 0, list[float]()
    for value, count in ranking.unit.index.leading_values(
        query, order, _FAVOURED, of_chunks=ranking.unit.is_chunk
    ):
        if values and taken + count > _FAVOURED:
            break
        taken += count
        values.append(float(value))
    return (
        all_of(compiled.condition, Between(compiled.field, min(values), max(values))) if values else NOTHING
    )


def _points(curve: Curve, name: str) -> tuple[tuple[float, float], ...]:
    now = math.ceil(time.time() / 60) * 60  # So that the pages of one search agree.
    try:
        points = [
            ((now - _seconds(text)) * 1e6 if curve.by_age else _number(text), amount)
            for text, amount in curve.points
        ]
    except ValueError as error:
        raise InvalidArgumentError(f"{name}: {error}.") from error
    steps = {(b > a) - (b < a) for (a, _), (b, _) in pairwise(points)}
    if not 0 < len(points) <= _MAX_POINTS or steps not in (set(), {1}, {-1}):
        raise InvalidArgumentError(
            f"{name}: control_points needs 1 to {_MAX_POINTS} points, whose values only rise or only fall."
        )
    return tuple(sorted(points))


def _seconds(text: str) -> float:
    if not (age := _AGE.fullmatch(text)):
        raise ValueError(f"the attribute_value {quoted(text)} is no age. Write it as 7D, 2DT12H or T24H")
    return sum(float(own or 0) * unit for own, unit in zip(age.groups(), (86400, 3600, 60, 1), strict=True))


def _number(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    raise ValueError(f"the attribute_value {quoted(text)} is no number. Write it as 4.5")
