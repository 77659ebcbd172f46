"""A row's attributes and readers in tantivy, and the queries that test them.

Each is a term of the field `labels`. Numbers are also in a fast JSON field, for ranges and for order.
"""

from collections.abc import Collection
from functools import cache, lru_cache
from typing import Any, cast

import tantivy
from tantivy import Occur, Query

from citewell_indexer.domain import filters
from citewell_indexer.domain.acl import Principals
from citewell_indexer.engines.embedded.schema import SCHEMA, all_of, any_of, of_documents, unscored
from citewell_indexer.engines.labels import column, entry_label, label, labels_of, reader_label, sortable
from citewell_indexer.engines.protocol import Entry, Scope

_VALUES_IN_A_PASS = 50
_FEW_LABELS = 16  # A set query lists all its rows before it starts, while a union can skip.


def label_fields(entry: Entry) -> dict[str, Any]:
    # As integers, since in a JSON field tantivy would make 2.0 an integer, and 2.5 not.
    numbers = {
        column(field): own
        for field, values in entry.attributes.items()
        if (own := [sortable(value) for value in values if not isinstance(value, str)])
    }
    return {"labels": labels_of(entry), "numbers": numbers}


def restrictions(scope: Scope, slots: int) -> list[tuple[Occur, Query]]:
    """`slots` is the most entries that any document's readers have."""
    clauses = []
    if scope.reader is not None:
        clauses.append((Occur.Must, _readable(scope.reader, slots)))
    if scope.filter != filters.EVERYTHING:
        clauses.append((Occur.Must, unscored(compile_filter(scope.filter))))
    if scope.hidden:
        clauses.append((Occur.MustNot, of_documents(list(scope.hidden))))
    return clauses


def scored_by(query: Query, points: Collection[tuple[filters.Filter, int]]) -> Query:
    tests = [(Occur.Should, Query.const_score_query(compile_filter(test), score)) for test, score in points]
    return Query.boolean_query([(Occur.Must, unscored(query)), *tests])


def range_text(test: filters.Between) -> str:
    """Only the parser can make a range over a path of a JSON field."""
    return f"numbers.{column(test.field)}:[{sortable(test.low)} TO {sortable(test.high)}]"


def cost(test: filters.Filter) -> float:
    """Roughly, in passes over a field."""
    match test:
        case filters.OneOf(_, values):
            return 1 + len(values) / _VALUES_IN_A_PASS
        case filters.Not(operand):
            return cost(operand)
        case filters.And(operands) | filters.Or(operands):
            return sum(map(cost, operands))
    return 1


@lru_cache(maxsize=256)
def _readable(principals: Principals, slots: int) -> Query:
    def meets(slot: int) -> Query:
        return _labelled([reader_label(slot, principal) for principal in principals])

    failed = [_but(_labelled([entry_label(slot)]), meets(slot)) for slot in range(1, slots)]
    return unscored(_but(meets(0), *failed))


def compile_filter(test: filters.Filter) -> Query:
    match test:
        case filters.OneOf(field, values):
            return _labelled([label(field, value) for value in values])
        case filters.Between(field, low, high) if low == high:
            return _labelled([label(field, low)])
        case filters.Between(field, low, high) if low < high:
            return _parser().parse_query(range_text(test))
        case filters.Prepared(form):
            return cast(Query, form)
        case filters.Has(field):
            return _labelled([column(field)])
        case filters.Not(operand):
            return _but(Query.all_query(), compile_filter(operand))
        case filters.And(operands):
            return all_of(*map(compile_filter, operands)) if operands else Query.all_query()
        case filters.Or(operands) if operands:
            return any_of(*map(compile_filter, operands))
    return Query.empty_query()


def _labelled(labels: Collection[str]) -> Query:
    if len(labels) > _FEW_LABELS:
        return Query.term_set_query(SCHEMA, "labels", list(labels))
    return any_of(*(Query.term_query(SCHEMA, "labels", own, "basic") for own in labels))


def _but(query: Query, *excluded: Query) -> Query:
    clauses = [(Occur.MustNot, own) for own in excluded]
    return Query.boolean_query([(Occur.Must, query), *clauses]) if clauses else query


@cache
def _parser() -> tantivy.Index:
    return tantivy.Index(SCHEMA)
