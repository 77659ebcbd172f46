"""A filter as a small tree, which each engine compiles. Here datetimes are numbers, and booleans words."""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Value = str | float
Attributes = Mapping[str, Sequence[Value]]  # What a document can be filtered, counted and ordered by.

MAX_VALUE_LENGTH = 256
_KEPT_LENGTH = 200


@dataclass(frozen=True)
class OneOf:
    field: str
    values: frozenset[Value]


@dataclass(frozen=True)
class Between:
    """Both ends are included."""

    field: str
    low: float = -math.inf
    high: float = math.inf


@dataclass(frozen=True)
class Has:
    field: str


@dataclass(frozen=True)
class Not:
    operand: "Filter"


@dataclass(frozen=True)
class And:
    operands: tuple["Filter", ...] = ()


@dataclass(frozen=True)
class Or:
    operands: tuple["Filter", ...] = ()


@dataclass(frozen=True, eq=False)
class Prepared:
    """A filter in an engine's own form. It is good only for the snapshot that made it."""

    form: object


Filter = OneOf | Between | Has | Not | And | Or | Prepared
EVERYTHING, NOTHING = And(), Or()


class SortKey(NamedTuple):
    field: str
    numeric: bool
    descending: bool = False


def all_of(*filters: Filter) -> Filter:
    operands = tuple(
        operand for each in filters for operand in (each.operands if isinstance(each, And) else [each])
    )
    return operands[0] if len(operands) == 1 else And(operands)


def within_any(field: str, ranges: Iterable[tuple[float, float]]) -> Filter:
    """As few tests as will do: single values are looked up together, and ranges that overlap become one."""
    merged: list[tuple[float, float]] = []
    for low, high in sorted(ranges):
        if merged and low <= math.nextafter(merged[-1][1], math.inf):
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        else:
            merged.append((low, high))
    points = OneOf(field, frozenset(low for low, high in merged if low == high))
    return Or((points, *(Between(field, low, high) for low, high in merged if low < high)))


def shortened(text: str) -> str:
    """A long text as its start and a hash, which still sorts, and still equals only itself."""
    if len(text) <= MAX_VALUE_LENGTH:
        return text
    return f"{text[:_KEPT_LENGTH]}\0{hashlib.sha256(text.encode()).hexdigest()[:32]}"


def is_shortened(text: str) -> bool:
    return text[_KEPT_LENGTH : _KEPT_LENGTH + 1] == "\0"
