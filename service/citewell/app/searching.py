"""A search from start to end."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection

from citewell.answers import intent_rules
from citewell.answers.extracts import Segment, choose_answers, choose_segments
from citewell.answers.lexical import score_sentences
from citewell.answers.matching import Matcher
from citewell.answers.passages import Passage
from citewell.answers.snippets import Snippet, make_snippet
from citewell.answers.spec import ContentSpec
from citewell.answers.summary import Skipped, Summary, screen, summarize
from citewell.app.data_stores import get_data_store
from citewell.app.installation import Installation, Warn
from citewell.search.neighbours import Neighbours, find_neighbours
from citewell.search.query import Query, parse_query
from citewell.search.retrieve import Hit, Page, find_chunks, find_documents
from citewell_indexer.engines.protocol import Snapshot
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.ingest.follower import catch_up
from citewell_indexer.records import ChunkKey, DataStore
from citewell_indexer.store import changes, data_stores

MAX_QUERY_LENGTH = 4096
_CHUNKS_READ = 3  # Of each document. The chunk with the best BM25 does not always have the best sentence.
_ATTEMPTS = 3


@dataclass(frozen=True)
class Search:
    store_id: str
    query: str
    content: ContentSpec
    offset: int = 0
    limit: int = 10
    patience: float = 5.0  # Seconds to wait for an index that is behind.


@dataclass(frozen=True)
class Result:
    hit: Hit
    snippet: Snippet | None
    answers: tuple[Passage, ...]
    segments: tuple[Segment, ...]
    neighbours: Neighbours  # Of a chunk result.


@dataclass(frozen=True)
class Found:
    content: ContentSpec  # As much of the request's as this store can give.
    results: tuple[Result, ...]
    total: int
    summary: Summary | Skipped | None


def search(installation: Installation, request: Search, warn: Warn) -> Found:
    if len(request.query) > MAX_QUERY_LENGTH:
        raise InvalidArgumentError(
            f"query has {len(request.query):,} characters. Shorten it to {MAX_QUERY_LENGTH:,} or fewer."
        )
    store = get_data_store(installation, request.store_id)
    request = replace(request, content=_fit_to_store(request.content, store, warn))
    for attempt in range(1, _ATTEMPTS + 1):
        index = catch_up(
            installation.database, installation.engine(store), store, store.awaited, request.patience
        )
        behind = not (index.cursor and index.cursor.has_reached(store.awaited))
        with installation.database.read() as connection:
            now = data_stores.refresh(connection, store)
            query, page = _find(connection, now, index, request)
            # A document that was replaced since the index was read would be missing from the page.
            replaced = not page.complete or (query.keywords.hidden and now.awaited > store.awaited)
            if replaced and not behind and attempt < _ATTEMPTS:
                store = now
                continue
            if behind or replaced or query.keywords.hidden:
                warn(
                    "The index is catching up with recent writes, so results may be missing. Search "
                    "again soon."
                )
            return _present(connection, query, page, request.content, warn)
    raise AssertionError("The last attempt returns.")


def _fit_to_store(spec: ContentSpec, store: DataStore, warn: Warn) -> ContentSpec:
    config = store.config
    if spec.chunk_results and config.chunking is None:
        # Google's ADK falls back to documents only on a message with these two names in this order.
        raise InvalidArgumentError(
            f"content_search_spec.search_result_mode must be DOCUMENTS: the data store {store.id!r} has no "
            "document_processing_config.chunking_config. For CHUNKS, create a store that has one."
        )
    if spec.segment_count and not (config.content_required or "SOLUTION_TYPE_CHAT" in config.solution_types):
        warn("max_extractive_segment_count applies only to CONTENT_REQUIRED and SOLUTION_TYPE_CHAT stores.")
        return replace(spec, segment_count=0)
    return spec


def _find(connection: Connection, store: DataStore, index: Snapshot, request: Search) -> tuple[Query, Page]:
    spec = request.content
    position = index.cursor.position if index.cursor else store.head
    hidden = changes.retracted_after(connection, store, position) if position < store.head else frozenset()
    query = parse_query(request.query, index, hidden)
    window = range(request.offset, request.offset + request.limit)
    if spec.chunk_results:
        return query, find_chunks(connection, store, index, query, window)
    chunks_each = max(_CHUNKS_READ, spec.answer_count, spec.segment_count) if _quotes_text(spec) else 0
    return query, find_documents(connection, store, index, query, window, chunks_each)


def _quotes_text(spec: ContentSpec) -> bool:
    return bool(spec.snippet or spec.answer_count or spec.segment_count or spec.summary)


def _present(connection: Connection, query: Query, page: Page, spec: ContentSpec, warn: Warn) -> Found:
    hits, matcher = page.hits, Matcher(query)
    passages = [score_sentences(matcher, hit) if _quotes_text(spec) else [] for hit in hits]
    segments = [
        choose_segments(hit, found, spec.segment_count) for hit, found in zip(hits, passages, strict=True)
    ]
    if spec.chunk_results:
        centres = [ChunkKey(hit.document.key, hit.chunks[0].ordinal) for hit in hits]
    else:
        centres = [
            ChunkKey(hit.document.key, segment.chunk.ordinal)
            for hit, chosen in zip(hits, segments, strict=True)
            for segment in chosen
        ]
    around = find_neighbours(connection, centres, spec.previous, spec.following)

    results = []
    for hit, found, chosen in zip(hits, passages, segments, strict=True):
        key = hit.document.key
        results.append(
            Result(
                hit,
                make_snippet(matcher, found, hit.document.language) if spec.snippet else None,
                tuple(choose_answers(found, spec.answer_count)),
                tuple(replace(s, neighbours=around[ChunkKey(key, s.chunk.ordinal)]) for s in chosen),
                around[ChunkKey(key, hit.chunks[0].ordinal)] if spec.chunk_results else Neighbours(),
            )
        )
    summary: Summary | Skipped | None = None
    if spec.summary:
        summary = screen(query.text, spec.summary, intent_rules.classify)
        summary = summary or summarize(hits, passages, spec.summary, warn)
    return Found(spec, tuple(results), page.total, summary)
