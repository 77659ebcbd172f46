"""Parses Vertex AI Search's filter language. What a test means is left to the caller, who knows the types."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import accumulate, count
from typing import TYPE_CHECKING, Any, NamedTuple

from citewell_indexer.domain.filters import EVERYTHING, And, Filter, Not, Or
from citewell_indexer.errors import InvalidArgumentError, UnimplementedError, quoted

if TYPE_CHECKING:
    from lark import Lark

MAX_LENGTH, MAX_DEPTH, MAX_TESTS = 50_000, 20, 500

_GRAMMAR = r"""
    ?either: both ("OR" both)*
    ?both: term ("AND" term)*
    ?term: atom | ("NOT" | "-") atom -> negation
    ?atom: "(" either ")"
        | FIELD ":" "ANY" "(" value ("," value)* ")" -> any
        | FIELD ":" "IN" "(" bound "," bound ")" -> between
        | FIELD ":" "GEO_DISTANCE" "(" value ("," value)* ")" -> near
        | FIELD COMPARISON value -> comparison
    bound: STAR | value END?
    ?value: STRING | NUMBER

    FIELD: /\w[\w.-]*/ | /`[^`]+`/
    COMPARISON: "<=" | ">=" | "<" | ">" | "="
    STRING: /"(?:[^"\\]|\\.)*"/s
    NUMBER: /[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?/
    STAR: "*"
    END: "i" | "e"
    %ignore /\s+/
"""
_EXPECTED = {
    "FIELD": "a field's name",
    "COMPARISON": "a comparison such as >=",
    "STRING": "a string in double quotes",
    "NUMBER": "a number",
    "END": "i or e",
    "$END": "the end",
    "LPAR": "(",
    "RPAR": ")",
    "COLON": ":",
    "COMMA": "a comma",
    "MINUS": "-",
    "STAR": "*",
}


class Test(NamedTuple):
    field: str
    operator: str  # "ANY", or a comparison. IN is two comparisons of one value.
    values: tuple[str | float, ...]
    place: str  # For messages.
    upper: "Test | None" = None  # The other end of an IN.


def parse_filter(text: str, name: str, meaning: Callable[[Test], Filter | None]) -> Filter:
    """`name` is that of the request's field. A test whose meaning is None is left out."""
    if len(text) > MAX_LENGTH:
        raise InvalidArgumentError(f"{name} has {len(text):,} characters. Keep it to {MAX_LENGTH:,}.")
    outside_strings = re.sub(r'"(?:[^"\\]|\\.)*+"?', "", text, flags=re.DOTALL)
    if max(accumulate((c == "(") - (c == ")") for c in outside_strings), default=0) > MAX_DEPTH:
        raise InvalidArgumentError(f"{name} has parentheses more than {MAX_DEPTH} deep. Flatten it.")
    tests = count(1)

    def meaning_of(node: Any) -> Filter | None:
        if next(tests) > MAX_TESTS:
            raise InvalidArgumentError(
                f"{name} has more than {MAX_TESTS} tests. List values in one ANY(...)."
            )
        return meaning(_test(node, name))

    return (_build(_tree(text, name), meaning_of) if text.strip() else None) or EVERYTHING


def _build(node: Any, meaning_of: Callable[[Any], Filter | None]) -> Filter | None:
    # A closure that called itself would be a cycle, and keep the search's index open until it is collected.
    if node.data not in ("either", "both", "negation"):
        return meaning_of(node)
    operands = tuple(own for child in node.children if (own := _build(child, meaning_of)) is not None)
    if node.data == "negation":
        return Not(operands[0]) if operands else None
    return (Or if node.data == "either" else And)(operands) if operands else None


def fields_named(text: str, name: str) -> frozenset[str]:
    found: set[str] = set()
    parse_filter(text, name, lambda test: found.add(test.field))
    return frozenset(found)


@lru_cache(maxsize=32)
def _tree(text: str, name: str) -> Any:
    from lark import UnexpectedInput

    try:
        return _parser().parse(text)
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        at = len(text) if token is not None and token.type == "$END" else error.pos_in_stream or 0
        found = quoted(text[at:], 20) if text[at:] else "the end"
        kinds = getattr(error, "accepts", None) or getattr(error, "allowed", None) or ()
        expected = " or ".join(sorted(_EXPECTED.get(kind, kind) for kind in kinds))
        remedy = (
            "Write NOT before the test: there is no !=" if text.startswith("!=", at) else f"Use {expected}"
        )
        raise InvalidArgumentError(f"{name} has {found} at position {at + 1}. {remedy}.") from None


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, start="either", parser="lalr")


def _test(node: Any, name: str) -> Test:
    token, *rest = node.children
    field, place = token.strip("`"), f"{name}, at position {token.start_pos + 1}"
    if node.data == "near":
        raise UnimplementedError(
            f"{place}: GEO_DISTANCE is not supported. Compare the coordinates as numbers, as in "
            "place.latitude: IN(46.9, 47.0) AND place.longitude: IN(7.4, 7.5)."
        )
    if node.data == "any":
        return Test(field, "ANY", tuple(map(_value, rest)), place)
    if node.data == "comparison":
        return Test(field, str(rest[0]), (_value(rest[1]),), place)
    (low, *low_end), (high, *high_end) = (bound.children for bound in rest)
    upper = Test(field, "<=" if high_end == ["i"] else "<", () if high == "*" else (_value(high),), place)
    return Test(field, ">" if low_end == ["e"] else ">=", () if low == "*" else (_value(low),), place, upper)


def _value(token: Any) -> str | float:
    return re.sub(r'\\(["\\])', r"\1", token[1:-1]) if token.type == "STRING" else float(token)
