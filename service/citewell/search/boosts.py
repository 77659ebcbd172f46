"""Moves results up and down. The best few hundred, and the best of those that each boost favours, compete."""

import bisect
import math
import re
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from citewell.search.catalogue import Catalogue
from citewell.search.ordering import Placed
from citewell.search.ranking import K, Ranking, document_of
from citewell_indexer.errors import InvalidArgumentError, quoted
from citewell_indexer.filters import NOTHING, Attributes, Between, Filter, Not, SortKey, all_of, holds
from citewell_indexer.schema import Field
from citewell_indexer.serving import Boost, Curve

MAX_BOOSTS, _MAX_POINTS = 20, 30
_DEPTH, _FAVOURED = 300, 100
_STRENGTH = 3.0  # What a boost of 1 multiplies by. A match that is better by more than this still wins.
_BASE = 0.01  # Added to relevance, which is 0 for every result of an empty query.
_AMOUNT = r"([0-9]{1,9}(?:\.[0-9]+)?)"
_AGE = re.compile(rf"P?(?=.*[0-9])(?:{_AMOUNT}D)?(?:T(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?)?")


@dataclass(frozen=True)
class Lift:
    """A boost with its meaning in one store."""

    condition: Filter
    amount: float = 0.0
    field: str = ""
    points: tuple[tuple[float, float], ...] = ()  # The field's values in rising order, with their amounts.

    def of(self, attributes: Attributes) -> float:
        if not holds(self.condition, attributes):
            return 0.0
        if not self.points:
            return self.amount
        numbers = (value for value in attributes.get(self.field, ()) if not isinstance(value, str))
        return max(map(self._at, numbers), default=0.0)

    def _at(self, value: float) -> float:
        after = bisect.bisect(self.points, (value,))
        (x0, y0), (x1, y1) = self.points[max(after - 1, 0)], self.points[min(after, len(self.points) - 1)]
        return y0 + (y1 - y0) * (value - x0) / (x1 - x0) if x1 > x0 else y0


def lift_of(boost: Boost, catalogue: Catalogue, name: str) -> Lift:
    """`name` is that of the request's field."""
    condition, curve = catalogue.filter(boost.condition, name), boost.curve
    for amount in [boost.amount, *(amount for _, amount in (curve.points if curve else ()))]:
        if not -1 <= amount <= 1:
            raise InvalidArgumentError(f"{name}: a boost is {amount:g}. Use a number from -1 to 1.")
    if curve is None:
        return Lift(condition, boost.amount)
    points = _points(curve, name)

    def meaning(field: Field) -> Lift:
        if not field.is_numeric or (field.type == "datetime") != curve.by_age:
            raise ValueError(f"is a {field.type}. FRESHNESS needs a datetime, and NUMERICAL a number")
        return Lift(condition, 0.0, curve.field, points)

    return catalogue.use(curve.field, name, meaning, Lift(NOTHING))


def boosted(
    ranking: Ranking[K],
    lifts: Sequence[Lift],
    window: range,
    attributes_of: Callable[[Collection[int]], Mapping[int, Attributes]],
) -> list[Placed]:
    """Below those that compete, the keyword order goes on."""
    top = ranking.window(range(_DEPTH))
    candidates = dict(top.hits)
    for lift in lifts if top.total > _DEPTH else ():
        favoured = ranking.matching.where(_favoured(ranking, lift))
        for key, bm25 in ranking.unit.keyword(favoured, 0, _FAVOURED).hits:
            candidates.setdefault(key, ranking.relevance(key, bm25))
    attributes = attributes_of(set(map(document_of, candidates)))

    def placed(key: K, relevance: float) -> Placed:
        amount = sum(lift.of(attributes.get(document_of(key), {})) for lift in lifts)
        return by_relevance(key, relevance, amount)

    head = sorted((placed(*hit) for hit in candidates.items()), key=lambda own: own.place)
    start, stop = max(window.start - len(head), 0), min(window.stop, top.total) - len(head)
    rest = replace(ranking.matching, without=frozenset(candidates))
    tail = ranking.unit.keyword(rest, start, stop - start).hits if start < stop else []
    return head[window.start : window.stop] + [by_relevance(k, ranking.relevance(k, s)) for k, s in tail]


def by_relevance(key: K, relevance: float, boost: float = 0.0) -> Placed:
    return Placed((-(relevance + _BASE) * _STRENGTH**boost,), key, relevance)


def _favoured(ranking: Ranking[K], lift: Lift) -> Filter:
    if not lift.points:
        return lift.condition if lift.amount >= 0 else Not(lift.condition)
    order = SortKey(lift.field, numeric=True, descending=lift.points[-1][1] >= lift.points[0][1])
    query, taken, values = ranking.matching.where(lift.condition), 0, list[float]()
    for value, count in ranking.unit.index.leading_values(
        query, order, _FAVOURED, of_chunks=ranking.unit.is_chunk
    ):
        if values and taken + count > _FAVOURED:
            break
        taken += count
        values.append(float(value))
    return all_of(lift.condition, Between(lift.field, min(values), max(values))) if values else NOTHING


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
