"""Gives the fields that a request names their meaning in one store: in filters, and in orders."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from citewell.search.filter_syntax import Test, parse_filter
from citewell_indexer.domain.filters import NOTHING, Between, Filter, OneOf, SortKey, shortened, within_any
from citewell_indexer.domain.schema import Field
from citewell_indexer.errors import InvalidArgumentError, UnimplementedError, quoted
from citewell_indexer.text.times import period

T = TypeVar("T")
MAX_SORT_KEYS = 5
_SORT_KEY = re.compile(r"\s*([\w.-]+|`[^`]+`)(?:\s+(asc|desc))?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class FieldResolver:
    fields: Mapping[str, Field]
    # Whether a field is simply absent, and its misuse no error: it belongs to another store of the engine, or
    # an error would tell of documents that the caller may not read.
    is_excused: Callable[[str], bool] = lambda _: False
    store_id: str = ""  # For messages, where it may be one of several.

    def use(self, name: str, place: str, meaning: Callable[[Field], T], absent: T) -> T:
        """`meaning` raises ValueError, with the rest of a sentence about the field, if it does not fit."""
        field = self.fields.get(name)
        try:
            if field is None:
                raise ValueError("is not in the store's schema", "GetSchema lists the fields.")
            if field.type in ("object", "geolocation"):
                raise ValueError(f"is of the type {field.type}. Name a field inside it")
            if not field.indexable:
                raise ValueError("is not indexable", "Make it so with UpdateSchema.")
            return meaning(field)
        except ValueError as error:
            if self.is_excused(name):
                return absent
            where = f" of the data store {self.store_id!r}" if self.store_id else ""
            problem, *remedy = error.args
            failure = InvalidArgumentError(f"{place}: the field {quoted(name)}{where} {problem}.")
            raise (failure.with_remedy(remedy[0]) if remedy else failure) from error

    def filter(self, text: str, name: str, without: Collection[str] = ()) -> Filter:
        """`without` names fields whose tests are left out."""

        def meaning(test: Test) -> Filter | None:
            if test.field in without:
                return None
            absent: Filter = NOTHING
            return self.use(test.field, test.place, partial(_filter, test), absent)

        return parse_filter(text, name, meaning)

    def order(self, text: str) -> list[SortKey]:
        if "GEO_DISTANCE" in text:
            raise UnimplementedError("order_by: GEO_DISTANCE is not supported. Order by a field.")
        parts = [_SORT_KEY.fullmatch(part) for part in text.split(",")] if text.strip() else []
        if not all(parts) or len(parts) > MAX_SORT_KEYS:
            raise InvalidArgumentError(
                f"order_by is {quoted(text)}. Use up to {MAX_SORT_KEYS} fields, such as: year desc, title"
            )
        keys = []
        for part in filter(None, parts):
            name, descending = part[1].strip("`"), (part[2] or "").lower() == "desc"
            numeric = self.use(name, "order_by", _sorts_as_number, None)
            keys.append(SortKey("" if numeric is None else name, bool(numeric), descending))
        return keys


def _sorts_as_number(field: Field) -> bool:
    if field.repeated:
        raise ValueError("holds lists, which have no order. Name a field with one value")
    return field.is_numeric


def _filter(test: Test, field: Field) -> Filter:
    if field.is_numeric:
        if test.operator == "ANY":
            return within_any(test.field, (_extent(value, field) for value in test.values))
        ends = [_ends(own, field) for own in filter(None, [test, test.upper])]
        return Between(test.field, max(low for low, _ in ends), min(high for _, high in ends))
    texts = [value for value in test.values if isinstance(value, str)]
    if field.type == "boolean":
        if test.operator not in ("ANY", "=") or not set(test.values) <= {"true", "false"}:
            raise ValueError('is a boolean. Write = "true" or = "false"')
    elif test.operator != "ANY" or len(texts) < len(test.values):
        raise ValueError(f'holds text. Write {test.field}: ANY("a", "b")')
    return OneOf(test.field, frozenset(map(shortened, texts)))


def _ends(test: Test, field: Field) -> tuple[float, float]:
    if not test.values:
        return -math.inf, math.inf
    first, last = _extent(test.values[0], field)
    return {
        "=": (first, last),
        ">=": (first, math.inf),
        ">": (math.nextafter(last, math.inf), math.inf),
        "<=": (-math.inf, last),
        "<": (-math.inf, math.nextafter(first, -math.inf)),
    }[test.operator]


def _extent(value: str | float, field: Field) -> tuple[float, float]:
    """A number is a point, and a partial date a period."""
    if not isinstance(value, str):
        return value, value
    if field.type != "datetime":
        raise ValueError("holds numbers. Compare it to one with no quotes, as in >= 5 or IN(1, 10)")
    if found := period(value):
        # Up to the very start of the next period, so that the two can be merged.
        end = found[1] if found[0] == found[1] else math.nextafter(found[1] + 1, -math.inf)
        return float(found[0]), float(end)
    raise ValueError(f"holds datetimes, and {quoted(value)} is none. Use ISO 8601, such as 2025-03-31")
