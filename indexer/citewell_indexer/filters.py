"""A filter as a small tree, which each engine compiles. Here datetimes are numbers, and booleans words."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Value = str | float
Attributes = Mapping[str, Sequence[Value]]  # What a document can be filtered, counted and ordered by.

MAX_VALUE_LENGTH = 256
_KEPT_LENGTH = 200


@dataclass(frozen=True)
class OneOf:
    field: str
    values: frozenset[str]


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


Filter = OneOf | Between | Has | Not | And | Or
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


def equals(field: str, value: Value) -> Filter:
    return OneOf(field, frozenset([value])) if isinstance(value, str) else Between(field, value, value)


def holds(test: Filter, attributes: Attributes) -> bool:
    match test:
        case OneOf(field, values):
            return not values.isdisjoint(attributes.get(field, ()))
        case Between(field, low, high):
            return any(not isinstance(v, str) and low <= v <= high for v in attributes.get(field, ()))
        case Has(field):
            return bool(attributes.get(field))
        case Not(operand):
            return not holds(operand, attributes)
        case And(operands):
            return all(holds(operand, attributes) for operand in operands)
        case Or(operands):
            return any(holds(operand, attributes) for operand in operands)


def shortened(text: str) -> str:
    """A long text as its start and a hash, which still sorts, and still equals only itself."""
    if len(text) <= MAX_VALUE_LENGTH:
        return text
    return f"{text[:_KEPT_LENGTH]}\0{hashlib.sha256(text.encode()).hexdigest()[:32]}"


def is_shortened(text: str) -> bool:
    return text[_KEPT_LENGTH : _KEPT_LENGTH + 1] == "\0"
