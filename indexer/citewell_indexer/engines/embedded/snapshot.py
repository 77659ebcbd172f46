"""Reads the embedded engine's two indexes, as they were at one moment."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import groupby
from typing import Any, cast

import tantivy
from tantivy import Query

from citewell_indexer.domain.acl import Principals
from citewell_indexer.domain.documents import ChunkKey
from citewell_indexer.domain.filters import EVERYTHING, Between, Filter, Prepared, SortKey, Value
from citewell_indexer.engines.embedded import labels as labels
from citewell_indexer.engines.embedded.queries import compile_query, phrases_first
from citewell_indexer.engines.embedded.schema import SENTINEL, all_of, of_documents
from citewell_indexer.engines.embedded.stems import Stems
from citewell_indexer.engines.labels import FURTHER_ENTRY, column, number_of, reader_label, value_prefix
from citewell_indexer.engines.protocol import WHOLE_STORE, Cursor, KeywordQuery, Matches, Scope, Term, Token
from citewell_indexer.engines.weights import term_idf

_SHARED_ROOM = 2  # Hits, for each that is wanted.
_MOST_BUCKETS = 60_000  # tantivy refuses an aggregation with more than 65,000.
_READERS_REMEMBERED = _PREFIXES_REMEMBERED = 256
_PROBES_REMEMBERED, _LARGEST_SCOPE_REMEMBERED = 4096, 50
# A filter that costs more is run once and replaced by a list of its documents, unless that is too long.
_COSTLY, _MOST_LISTED = 64, 20_000
_Compiler = Callable[[KeywordQuery], Query]


class EmbeddedSnapshot:
    def __init__(self, documents: tantivy.Searcher, chunks: tantivy.Searcher) -> None:
        self._documents = documents
        self._chunks = chunks
        self._document_stems, self._chunk_stems = Stems(documents), Stems(chunks)
        self._vocabulary = lru_cache(_PREFIXES_REMEMBERED)(partial(_vocabulary, documents))
        # The chunks are committed first, so they may be a batch ahead. Applying that again is harmless.
        self.cursor = _cursor(chunks) and _cursor(documents)
        further = (
            term for own in (documents, chunks) for term, _ in own.terms_with_prefix("labels", FURTHER_ENTRY)
        )
        self._slots = 1 + max((int(term[1:]) for term in further), default=0)
        self._languages = self._document_stems.languages
        # A cache of a method would make a cycle, and keep an old snapshot's files open until it is collected.
        self._compile = partial(_compile, self._document_stems, self._slots)
        self._compile_for_chunks = partial(_compile, self._chunk_stems, self._slots)
        self._languages_of = lru_cache(_READERS_REMEMBERED)(partial(_languages_of, documents, self._compile))
        self._widest = lru_cache(_READERS_REMEMBERED)(partial(_widest, documents))
        self._cached_match = lru_cache(_PROBES_REMEMBERED)(partial(_has_match, documents, self._compile))

    def languages(self, reader: Principals | None) -> frozenset[str]:
        if reader is None or len(self._languages) < 2:
            return self._languages
        return self._languages_of(reader)

    def prepare(self, test: Filter) -> Filter:
        if test == EVERYTHING:
            return test
        query = labels.compile_filter(test)
        if labels.cost(test) > _COSTLY:
            _, addresses, total = _search(self._documents, query, 0, _MOST_LISTED)
            if total <= _MOST_LISTED:
                query = of_documents(_values(self._documents, "document", addresses))
        return Prepared(query)

    def documents(self, query: KeywordQuery, offset: int, limit: int) -> Matches[int]:
        scores, addresses, total = _search(self._documents, self._compile(query), offset, limit)
        keys = _values(self._documents, "document", addresses)
        return Matches(list(zip(keys, scores, strict=True)), total)

    def chunks(self, query: KeywordQuery, offset: int, limit: int) -> Matches[ChunkKey]:
        scores, addresses, total = _search(self._chunks, self._compile_for_chunks(query), offset, limit)
        keys = map(ChunkKey, *(_values(self._chunks, name, addresses) for name in ("document", "ordinal")))
        return Matches(list(zip(keys, scores, strict=True)), total)

    def have_matches(self, queries: Sequence[KeywordQuery]) -> list[bool]:
        return list(map(self._has_match, queries))

    def have_terms(self, terms: Sequence[Term], scope: Scope) -> list[bool]:
        stems, sees_all = self._document_stems, scope == WHOLE_STORE
        # Whoever is fewer principals reads less, and a probe for one is far quicker than for a union of them.
        narrower = [replace(scope, reader=self._widest(scope.reader))] if scope.reader else []
        return [
            (sees_all and stems.surely_matches(term))
            or any(self._has_match(KeywordQuery((term,), scope=own)) for own in (*narrower, scope))
            for term in terms
        ]

    def totals(self, queries: Sequence[KeywordQuery]) -> list[int]:
        return [self.documents(query, 0, 1).total for query in queries]

    def best_chunks(
        self, query: KeywordQuery, documents: Collection[int], limit: int
    ) -> dict[int, dict[int, float]]:
        if not documents:
            return {}
        loose = phrases_first(query, self._chunk_stems)
        best: dict[int, dict[int, float]] = {document: {} for document in documents}
        # Setting a search up costs more than running it. So all share one, and only those that long
        # documents have crowded out of it share another.
        waiting = list(best)
        while waiting:
            room = min(_SHARED_ROOM * limit * len(waiting), self._chunks.num_docs + 1)
            hits = self._chunks.search(all_of(loose, of_documents(waiting)), room, count=False).hits
            addresses = [address for _, address in hits]
            keys = zip(
                *(_values(self._chunks, name, addresses) for name in ("document", "ordinal")), strict=True
            )
            for (score, _), (document, ordinal) in zip(hits, keys, strict=True):
                if len(best[document]) < limit:
                    best[document][ordinal] = score
            waiting = [own for own in waiting if len(best[own]) < limit] if len(hits) == room else []
        return best

    def idfs(self, terms: Sequence[Term]) -> list[float]:
        return [term_idf(term, self._chunk_stems.idf) for term in terms]

    def frequencies(self, terms: Sequence[Term]) -> list[int]:
        count = self._chunk_stems.frequency
        return [max([count(stem.text) for stem in term.stems], default=0) for term in terms]

    def known(self, tokens: Collection[Token]) -> set[Token]:
        return {token for token in tokens if self._chunk_stems.has(*token)}

    def text_counts(self, query: KeywordQuery, field: str) -> dict[str, int]:
        return self._label_counts(self._documents, query, value_prefix(field, numeric=False))

    def range_counts(self, query: KeywordQuery, ranges: Sequence[Between]) -> list[int]:
        # A range aggregation would round the bounds, refuse overlaps, and count a list once for each value.
        tests = {
            str(at): {"filter": labels.range_text(own)}
            for at, own in enumerate(ranges)
            if own.low <= own.high
        }
        found = self._documents.aggregate(self._compile(query), tests) if tests else {}
        return [found.get(str(at), {}).get("doc_count", 0) for at in range(len(ranges))]

    def leading_values(
        self, query: KeywordQuery, order: SortKey, limit: int, *, of_chunks: bool
    ) -> list[tuple[Value, int]]:
        searcher = self._chunks if of_chunks else self._documents
        if order.numeric and limit <= _MOST_BUCKETS:
            terms = {
                "field": f"numbers.{column(order.field)}",
                "size": limit,
                "segment_size": limit,
                "order": {"_key": "desc" if order.descending else "asc"},
            }
            buckets = searcher.aggregate(self._compile(query), {"values": {"terms": terms}})["values"][
                "buckets"
            ]
            return [(number_of(int(bucket["key"])), bucket["doc_count"]) for bucket in buckets]
        counts = self._label_counts(searcher, query, value_prefix(order.field, numeric=order.numeric))
        values = [(number_of(int(own)) if order.numeric else own, n) for own, n in counts.items()]
        return sorted(values, reverse=order.descending)[:limit]

    def words(self, prefix: str, query: KeywordQuery, limit: int) -> list[tuple[str, int]]:
        return self._documents.terms_with_prefix("words", prefix, self._compile(query), limit)

    def vocabulary(self, prefix: str, lengths: range) -> Sequence[str]:
        by_length = self._vocabulary(prefix)
        return [word for length in lengths for word in by_length.get(length, "").split()]

    def _has_match(self, query: KeywordQuery) -> bool:
        """Remembered, since tantivy cannot stop at the first match, and so common words cost the most."""
        if len(query.scope.reader or ()) + len(query.scope.hidden) > _LARGEST_SCOPE_REMEMBERED:
            return _has_match(self._documents, self._compile, query)
        return self._cached_match(query)

    def _label_counts(self, searcher: tantivy.Searcher, query: KeywordQuery, prefix: str) -> dict[str, int]:
        found = searcher.terms_with_prefix("labels", prefix, self._compile(query))
        return {label[len(prefix) :]: count for label, count in found}


def _compile(stems: Stems, slots: int, query: KeywordQuery) -> Query:
    compiled = compile_query(query, stems, labels.restrictions(query.scope, slots))
    return compiled if query.points is None else labels.scored_by(compiled, query.points)


def _has_match(searcher: tantivy.Searcher, compiler: _Compiler, query: KeywordQuery) -> bool:
    return bool(searcher.search(compiler(query), 1, count=False).hits)


def _widest(searcher: tantivy.Searcher, reader: Principals) -> Principals:
    """The one that the most documents name."""
    return frozenset([max(reader, key=lambda own: searcher.doc_freq("labels", reader_label(0, own)))])


def _languages_of(searcher: tantivy.Searcher, compiler: _Compiler, reader: Principals) -> frozenset[str]:
    readable = compiler(KeywordQuery(scope=Scope(reader)))
    return frozenset(code for code, _ in searcher.terms_with_prefix("language", "", readable))


def _search(
    searcher: tantivy.Searcher, query: Query, offset: int, limit: int
) -> tuple[list[float], list[tantivy.DocAddress], int]:
    # tantivy sets memory aside for offset + limit hits, however few rows there are.
    beyond, limit = offset >= searcher.num_docs, min(limit, searcher.num_docs)
    result: Any = searcher.search(query, 1 if beyond else limit, offset=0 if beyond else offset)
    hits = [] if beyond else result.hits
    return [score for score, _ in hits], [address for _, address in hits], result.count


def _vocabulary(searcher: tantivy.Searcher, prefix: str) -> dict[int, str]:
    """The words of each length. Joined, they take a sixth of the memory."""
    words = sorted((word for word, _ in searcher.terms_with_prefix("words", prefix)), key=len)
    return {length: " ".join(own) for length, own in groupby(words, len)}


def _values(searcher: tantivy.Searcher, field: str, addresses: list[tantivy.DocAddress]) -> list[int]:
    return cast(list[int], searcher.fast_field_values(field, addresses))


def _cursor(searcher: tantivy.Searcher) -> Cursor | None:
    hits = searcher.search(of_documents([SENTINEL]), 1).hits
    return Cursor(*json.loads(searcher.doc(hits[0][1])["cursor"][0])) if hits else None
