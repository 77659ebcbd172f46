"""Finds one page of hits, and the facets, in one store or in several."""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Connection

from citewell.search.boosts import CompiledBoost, boosted, by_relevance, compile_boost
from citewell.search.controls import compile_rule
from citewell.search.explanation import explain
from citewell.search.facets import Counts, Facet, FacetSpec, count_values, facet_of
from citewell.search.fields import FieldResolver
from citewell.search.ordering import Placed, in_order
from citewell.search.query import Context, Query, parse_query
from citewell.search.ranking import MOST_BY_MEANING, THRESHOLD_DEPTH, Ranking
from citewell.search.request import Selection, StoreSpec
from citewell.search.retrieve import Hit, Retriever
from citewell.search.semantic import Semantic
from citewell.search.views import View
from citewell.traffic.causes import with_remedy
from citewell_indexer.domain.controls import Control
from citewell_indexer.domain.filters import Filter, Not, all_of
from citewell_indexer.engines.protocol import KeywordQuery
from citewell_indexer.errors import quoted
from citewell_indexer.indexing.attributes import fields_of, having

_CAPPED = (
    f"With relevance_threshold, only the best {THRESHOLD_DEPTH:,} results of a store are returned and "
    "counted, and more passed. For exact totals and facets, narrow the search or drop the threshold."
)
_UNDERCOUNTED = (
    f"Of the results that share no word with the query, only those of the nearest {MOST_BY_MEANING:,} chunks "
    "are counted, so choosing a facet may show more than its count."
)
_counters = ThreadPoolExecutor(64, "facets")  # Threads start as they are needed, one for a search.


class ChunksPerHit(NamedTuple):
    """How many of its best chunks each document result comes with."""

    each: int
    leading: int = 0  # For the first results, from which an answer is taken.
    leaders: int = 0  # How many those are.
    least_share: float = 0.0  # Of the best one's BM25, where there are no vectors.


@dataclass(frozen=True)
class Page:
    hits: tuple[Hit, ...]
    total: int
    facets: Callable[[], tuple[Facet, ...]]  # Waits for them, since they are counted beside other work.
    queries: dict[str, Query]  # As each store read it.
    complete: bool  # False if an index named something that SQL does not hold.
    warnings: Sequence[str] = ()  # Whole once the facets are.


def find_page(
    connection: Connection,
    sources: Sequence[tuple[View, Semantic | None]],
    text: str,
    selection: Selection,
    controls: Sequence[Control],
    window: range,
    chunks_per_hit: ChunksPerHit | None,
    earlier: Context = (),
) -> Page:
    """With no `chunks_per_hit`, the results are chunks."""
    selection.check_size()
    resolver = partial(_resolver, [view for view, _ in sources], selection)
    warnings: list[str] = []
    searches = [
        _StoreSearch(
            connection,
            view,
            semantic,
            resolver(view),
            text,
            selection,
            controls,
            chunks_per_hit,
            earlier,
            warnings,
        )
        for view, semantic in sources
    ]
    facets = _start_counting(searches, selection) if selection.facets else tuple
    # Any store may fill the page, so each of several is ranked from its top.
    skipped = window.start if len(searches) == 1 else 0
    found = [search.place(range(skipped, window.stop)) for search in searches]
    tagged = [[(own, search) for own in placed] for (placed, _), search in zip(found, searches, strict=True)]
    merged = heapq.merge(*tagged, key=lambda pair: pair[0].place) if tagged[1:] else tagged[0]
    page = list(islice(merged, window.start - skipped, window.stop - skipped))

    hits: dict[Any, Hit] = {}
    leaders = {placed.key for placed, _ in page[: chunks_per_hit.leaders if chunks_per_hit else 0]}
    for search in searches:
        if own := [placed for placed, owner in page if owner is search]:
            read = search.read(own, leaders)
            hits |= search.explained(own, read) if selection.explain else read
    return Page(
        tuple(hits[placed.key] for placed, _ in page if placed.key in hits),
        sum(total for _, total in found),
        facets,
        {search.retriever.view.store.id: search.retriever.query.spelt_out() for search in searches},
        complete=len(hits) == len(page),
        warnings=warnings,
    )


def _start_counting(
    searches: Sequence["_StoreSearch"], selection: Selection
) -> Callable[[], tuple[Facet, ...]]:
    """An engine needs no GIL, so it can count while this thread finds the hits and makes their snippets."""
    for search in searches:
        search.settle()
    return _counters.submit(copy_context().run, _facets, searches, selection).result


def _facets(searches: Sequence["_StoreSearch"], selection: Selection) -> tuple[Facet, ...]:
    @cache  # Facets that differ only in what they list share their counts.
    def counts(spec: FacetSpec) -> Counts:
        total: Counts = Counter()
        for search in searches:
            total.update(search.count(spec))
        return total

    def counted(spec: FacetSpec) -> FacetSpec:
        return FacetSpec(spec.key, intervals=spec.intervals, excluded_filter_keys=selection.left_out(spec))

    return tuple(facet_of(spec, counts(counted(spec))) for spec in selection.facets)


def _resolver(views: Sequence[View], selection: Selection, view: View) -> FieldResolver:
    fields = fields_of(view.store)
    having_it: dict[str, bool] = {}

    def is_excused(name: str) -> bool:
        if name not in having_it:
            having_it[name] = view.has_field(name)
        if having_it[name]:
            return False
        if name in fields:
            return view.scope.reader is not None
        return any(own.scope.reader is not None or name in fields_of(own.store) for own in views)

    return FieldResolver(fields, is_excused, view.store.id if len(views) > 1 or selection.stores else "")


class _StoreSearch:
    def __init__(
        self,
        connection: Connection,
        view: View,
        semantic: Semantic | None,
        resolver: FieldResolver,
        text: str,
        selection: Selection,
        controls: Sequence[Control],
        chunks_per_hit: ChunksPerHit | None,
        earlier: Context,
        warnings: list[str],
    ) -> None:
        self._resolver, self._selection, self._chunks_per_hit = resolver, selection, chunks_per_hit
        self._store_spec = selection.stores.get(view.store.id, StoreSpec())
        self._view = view
        self.warnings = warnings
        self._boosts: list[CompiledBoost] = [
            *(compile_boost(boost, resolver, f"boost_spec[{n}]") for n, boost in enumerate(selection.boosts)),
            *(
                compile_boost(boost, resolver, "data_store_specs.boost_spec")
                for boost in self._store_spec.boosts
            ),
        ]
        own = [control for control in controls if control.rule.store_id == view.store.id]
        self._boosts += [self._compile(control) for control in own if control.rule.kind == "boost"]
        imposed = (self._compile(control).condition for control in own if control.rule.kind == "filter")
        self._imposed = view.index.prepare(all_of(*imposed))
        scope = replace(view.scope, filter=self._filter(frozenset()))
        query = parse_query(
            text, view.index, scope, [c.rule.synonyms for c in controls if c.rule.synonyms], earlier
        )
        self.retriever = Retriever(connection, view, query, semantic)
        self._ranking = self._rank(self.retriever, of_chunks=chunks_per_hit is None)
        self._matching: dict[frozenset[str], KeywordQuery] = {}

    def settle(self) -> None:
        """Decides what matches, or else two threads would each work that out."""
        if self._chunks_per_hit:
            self._matching[frozenset()] = self._ranking.matching

    def place(self, window: range) -> tuple[list[Placed], int]:
        """A window of this store's order, and its number of results."""
        order = self._resolver.order(self._selection.order_by)
        if not (order or self._boosts):
            matches = self._ranking.window(window)
            return [by_relevance(*hit) for hit in matches.hits], matches.total
        total = self._ranking.window(range(1)).total
        if not (window := range(window.start, min(window.stop, total))):
            return [], total
        if order:
            return in_order(self._ranking, order, window, self.retriever.attributes), total
        return boosted(self._ranking, self._boosts, window, self.retriever.attributes), total

    def read(self, page: Sequence[Placed], leaders: Collection[object]) -> dict[Any, Hit]:
        relevances: dict[Any, float] = {placed.key: placed.relevance for placed in page}
        if self._chunks_per_hit is None:
            return self.retriever.chunks(relevances)
        each, leading, _, least_share = self._chunks_per_hit
        counts = {key: max(each, leading) if key in leaders else each for key in relevances}
        return self.retriever.documents(relevances, counts, least_share)

    def explained(self, page: Sequence[Placed], hits: dict[Any, Hit]) -> dict[Any, Hit]:
        by_field = bool(self._selection.order_by.strip())
        explanations = explain(self._ranking, page, self._boosts, by_field=by_field)
        return {key: replace(hit, explanation=explanations[key]) for key, hit in hits.items()}

    def count(self, spec: FacetSpec) -> Counts:
        matching = partial(self._documents_matching, spec.excluded_filter_keys)
        return count_values(spec, self._resolver, self._view.index, matching)

    def _compile(self, control: Control) -> CompiledBoost:
        """A field may turn up in the data in a form that the control cannot test. That is no error, which
        would fail every search and tell of unreadable documents. But a filter lets no such document by."""
        compiled, unusable = compile_rule(control.rule, self._resolver.fields)
        is_filter = control.rule.kind == "filter"
        self.warnings += [
            with_remedy(
                f"The control {control.id!r} cannot test the field {quoted(name)}, so documents that have it "
                f"{'were left out' if is_filter else 'may be misplaced'}.",
                "Correct the control or the schema.",
            )
            for name in sorted(unusable)
            if self._view.has_field(name)
        ]
        return (
            CompiledBoost(all_of(compiled.condition, *(Not(having(name)) for name in unusable)))
            if is_filter
            else replace(compiled, name=control.id)
        )

    def _rank(self, retriever: Retriever, *, of_chunks: bool) -> Ranking[Any]:
        ranking = retriever.ranking(self._selection.threshold, of_chunks=of_chunks)
        if self._selection.explain:
            ranking = replace(ranking, noted={})
        if ranking.is_capped:
            self.warnings.append(_CAPPED)
        if self._selection.facets and ranking.lacks_neighbours:
            self.warnings.append(_UNDERCOUNTED)
        return ranking

    def _documents_matching(self, without: frozenset[str]) -> KeywordQuery:
        if without not in self._matching:
            query = self.retriever.query
            scope = query.keywords.scope
            scope = replace(scope, filter=self._filter(without)) if without else scope
            wider = replace(
                self.retriever, query=replace(query, keywords=replace(query.keywords, scope=scope))
            )
            self._matching[without] = self._rank(wider, of_chunks=False).matching
        return self._matching[without]

    def _filter(self, without: frozenset[str]) -> Filter:
        if not (self._selection.filter or self._store_spec.filter):
            return self._imposed
        asked = all_of(
            self._resolver.filter(self._selection.filter, "filter", without),
            self._resolver.filter(self._store_spec.filter, "data_store_specs.filter", without),
        )
        return all_of(self._view.index.prepare(asked), self._imposed)
