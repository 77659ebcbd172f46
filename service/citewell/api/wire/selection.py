"""Reads the parts of a SearchRequest that choose, order and count its results."""

import math
from collections.abc import Sized
from typing import Any

from citewell.api.wire import names
from citewell.api.wire.paging import count
from citewell.app.installation import Warn
from citewell.search.boosts import MAX_BOOSTS
from citewell.search.facets import FacetSpec, Interval
from citewell.search.request import Selection, StoreSpec
from citewell_indexer.domain.controls import Boost, Curve
from citewell_indexer.errors import InvalidArgumentError, quoted
from citewell_proto.v1 import search_service_pb2 as pb

_THRESHOLDS = {pb.SearchRequest.LOW: 0.2, pb.SearchRequest.MEDIUM: 0.4, pb.SearchRequest.HIGH: 0.55}
_TEXT_OPTIONS = ("restricted_values", "prefixes", "contains")


def read_selection(request: pb.SearchRequest, warn: Warn) -> Selection:
    _check_count(request.facet_specs, "facet_specs", 100)
    _check_count(request.data_store_specs, "data_store_specs", 50)
    stores = {
        names.store_id(spec.data_store, "data_store_specs.data_store"): StoreSpec(
            spec.filter, _read_boosts(spec.boost_spec, warn)
        )
        for spec in request.data_store_specs
    }
    if len(stores) < len(request.data_store_specs):
        raise InvalidArgumentError("data_store_specs names a data store twice. Give each one entry.")
    return Selection(
        request.filter,
        _read_boosts(request.boost_spec, warn),
        request.order_by,
        tuple(_read_facet(spec, f"facet_specs[{at}]", warn) for at, spec in enumerate(request.facet_specs)),
        _THRESHOLDS.get(request.relevance_threshold, 0.0),
        stores,
    )


def read_curve(spec: Any, field: str) -> Curve:
    """From a request's BoostControlSpec, or a control's InterpolationBoostSpec."""
    if not spec.attribute_type:
        raise InvalidArgumentError(f"{field} has no attribute_type. Use NUMERICAL or FRESHNESS.")
    points = tuple((point.attribute_value, point.boost_amount) for point in spec.control_points)
    return Curve(spec.field_name, spec.attribute_type == spec.FRESHNESS, points)


def interval_message(interval: Interval) -> pb.Interval:
    low = "exclusive_minimum" if interval.excludes_low else "minimum"
    high = "exclusive_maximum" if interval.excludes_high else "maximum"
    return pb.Interval(**{low: interval.low, high: interval.high})


def _read_boosts(message: pb.SearchRequest.BoostSpec, warn: Warn) -> tuple[Boost, ...]:
    _check_count(message.condition_boost_specs, "condition_boost_specs", MAX_BOOSTS)
    boosts = []
    for spec in message.condition_boost_specs:
        curve = (
            read_curve(spec.boost_control_spec, "boost_control_spec")
            if spec.boost_control_spec.ByteSize()
            else None
        )
        if curve and spec.boost:
            warn("A boost was ignored, since its boost_control_spec takes its place.")
        boosts.append(Boost(spec.condition, spec.boost, curve))
    return tuple(boosts)


def _read_facet(spec: pb.SearchRequest.FacetSpec, field: str, warn: Warn) -> FacetSpec:
    key = spec.facet_key
    _check_count(key.intervals, f"{field}.facet_key.intervals", 30)
    _check_count(spec.excluded_filter_keys, f"{field}.excluded_filter_keys", 100)
    for option in _TEXT_OPTIONS:
        _check_count(getattr(key, option), f"{field}.facet_key.{option}", 10)
        if key.intervals and getattr(key, option):
            raise InvalidArgumentError(f"{field} has intervals and {option}, which is for text. Drop one.")
    order = " ".join(key.order_by.lower().split())
    if order not in ("", "count desc", *(() if key.intervals else ["value desc"])):
        raise InvalidArgumentError(
            f"{field}.facet_key.order_by is {quoted(key.order_by)}. Use count desc, or for text value desc."
        )
    return FacetSpec(
        key.key,
        count(spec.limit, f"{field}.limit", 300, warn, default=FacetSpec.limit),
        tuple(_read_interval(interval, field) for interval in key.intervals),
        tuple(key.restricted_values),
        tuple(key.prefixes),
        tuple(key.contains),
        key.case_insensitive,
        order,
        frozenset(spec.excluded_filter_keys),
    )


def _read_interval(message: pb.Interval, field: str) -> Interval:
    low_name, high_name = message.WhichOneof("min"), message.WhichOneof("max")
    low, high = (getattr(message, name) if name else None for name in (low_name, high_name))
    if not (-math.inf if low is None else low) <= (math.inf if high is None else high):
        raise InvalidArgumentError(
            f"{field} has an interval from {low} to {high}. Put the lower number first."
        )
    return Interval(low, high, low_name == "exclusive_minimum", high_name == "exclusive_maximum")


def _check_count(items: Sized, field: str, maximum: int) -> None:
    if len(items) > maximum:
        raise InvalidArgumentError(f"{field} has {len(items):,} entries. Keep to {maximum}.")
