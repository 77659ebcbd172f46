"""Finds one page of hits, and the facets, in one store or in several."""

import heapq
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Connection

from citewell.search.boosts import boosted, by_relevance, lift_of
from citewell.search.catalogue import Catalogue
from citewell.search.facets import Counts, Facet, count_values, facet_of
from citewell.search.ordering import Placed, in_order
from citewell.search.query import Query, parse_query
from citewell.search.request import Narrowing, Selection
from citewell.search.retrieve import Hit, Retriever
from citewell.search.semantic import Semantic
from citewell.search.views import View
from citewell_indexer.engines.protocol import KeywordQuery
from citewell_indexer.filters import Filter, all_of
from citewell_indexer.ingest.attributes import fields_of
from citewell_indexer.serving import Boost, Control


class Reach(NamedTuple):
    """How many of its best chunks each document result comes with."""

    each: int
    first: int


@dataclass(frozen=True)
class Page:
    hits: tuple[Hit, ...]
    total: int
    facets: tuple[Facet, ...]
    queries: dict[str, Query]  # As each store read it.
    complete: bool  # False if an index named something that SQL does not hold.


def find_page(
    connection: Connection,
    sources: Sequence[tuple[View, Semantic | None]],
    text: str,
    selection: Selection,
    controls: Sequence[Control],
    window: range,
    reach: Reach | None,
) -> Page:
    """With no `reach`, the results are chunks."""
    views = [view for view, _ in sources]
    searches = [
        _StoreSearch(connection, view, semantic, _catalogue(view, views), text, selection, controls, reach)
        for view, semantic in sources
    ]
    # Any store may fill the page, so each of several is ranked from its top.
    skipped = window.start if len(searches) == 1 else 0
    found = [search.place(range(skipped, window.stop)) for search in searches]
    tagged = [[(own, search) for own in placed] for (placed, _), search in zip(found, searches, strict=True)]
    merged = heapq.merge(*tagged, key=lambda pair: pair[0].place)
    page = list(islice(merged, window.start - skipped, window.stop - skipped))

    hits: dict[Any, Hit] = {}
    for search in searches:
        if own := [placed for placed, owner in page if owner is search]:
            hits |= search.read(own, first=page[0][0].key)
    facets = [
        facet_of(spec, sum((search.count(at) for search in searches), Counter()))
        for at, spec in enumerate(selection.facets)
    ]
    return Page(
        tuple(hits[placed.key] for placed, _ in page if placed.key in hits),
        sum(total for _, total in found),
        tuple(facets),
        {search.retriever.view.store.id: search.retriever.query for search in searches},
        complete=len(hits) == len(page),
    )


def _catalogue(view: View, views: Sequence[View]) -> Catalogue:
    fields = fields_of(view.store)

    def is_excused(name: str) -> bool:
        if name in fields:
            return view.scope.reader is not None and not view.has_field(name)
        return any(own.scope.reader is not None or name in fields_of(own.store) for own in views)

    return Catalogue(fields, is_excused)


class _StoreSearch:
    def __init__(
        self,
        connection: Connection,
        view: View,
        semantic: Semantic | None,
        catalogue: Catalogue,
        text: str,
        selection: Selection,
        controls: Sequence[Control],
        reach: Reach | None,
    ) -> None:
        self._catalogue, self._selection, self._reach = catalogue, selection, reach
        self._narrowing = selection.stores.get(view.store.id, Narrowing())
        rules = [control.rule for control in controls if control.rule.store_id in ("", view.store.id)]
        # A control must not make every search fail once its field has left the schema.
        tolerant = replace(catalogue, is_excused=lambda _: True)
        self._imposed = [tolerant.filter(rule.filter, "A control") for rule in rules if rule.kind == "filter"]
        self._lifts = [
            *(lift_of(boost, catalogue, f"boost_spec[{n}]") for n, boost in enumerate(selection.boosts)),
            *(lift_of(boost, catalogue, "data_store_specs.boost_spec") for boost in self._narrowing.boosts),
            *(
                lift_of(Boost(rule.filter, rule.amount, rule.curve), tolerant, "A control")
                for rule in rules
                if rule.kind == "boost"
            ),
        ]
        scope = replace(view.scope, filter=self._filter(()))
        query = parse_query(text, view.index, scope, [rule.synonyms for rule in rules if rule.synonyms])
        self.retriever = Retriever(connection, view, query, semantic)
        self._ranking = self.retriever.ranking(selection.threshold, of_chunks=reach is None)
        self._matching: dict[Filter, KeywordQuery] = {}

    def place(self, window: range) -> tuple[list[Placed], int]:
        """A window of this store's order, and its number of results."""
        order = self._catalogue.order(self._selection.order_by)
        if not (order or self._lifts):
            matches = self._ranking.window(window)
            return [by_relevance(*hit) for hit in matches.hits], matches.total
        total = self._ranking.window(range(1)).total
        if not (window := range(window.start, min(window.stop, total))):
            return [], total
        if order:
            return in_order(self._ranking, order, window), total
        return boosted(self._ranking, self._lifts, window, self.retriever.attributes), total

    def read(self, page: Sequence[Placed], first: object) -> dict[Any, Hit]:
        relevances: dict[Any, float] = {placed.key: placed.relevance for placed in page}
        if self._reach is None:
            return self.retriever.chunks(relevances)
        counts = {key: max(self._reach) if key == first else self._reach.each for key in relevances}
        return self.retriever.documents(relevances, counts)

    def count(self, facet: int) -> Counts:
        spec = self._selection.facets[facet]
        matching = partial(self._documents_matching, spec.excluded_filter_keys)
        return count_values(spec, self._catalogue, self.retriever.view.index, matching)

    def _documents_matching(self, without: Collection[str]) -> KeywordQuery:
        query = self.retriever.query
        test = self._filter(without) if without else query.keywords.scope.filter
        if self._reach and test == query.keywords.scope.filter:
            return self._ranking.matching
        if test not in self._matching:
            keywords = replace(query.keywords, scope=replace(query.keywords.scope, filter=test))
            wider = replace(self.retriever, query=replace(query, keywords=keywords))
            self._matching[test] = wider.ranking(self._selection.threshold, of_chunks=False).matching
        return self._matching[test]

    def _filter(self, without: Collection[str]) -> Filter:
        return all_of(
            self._catalogue.filter(self._selection.filter, "filter", without),
            self._catalogue.filter(self._narrowing.filter, "data_store_specs.filter", without),
            *self._imposed,
        )
