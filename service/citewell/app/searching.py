"""A search from start to end."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection

from citewell.answers.extracts import Segment, choose_answers, choose_segments
from citewell.answers.forms import form_of, subject
from citewell.answers.lexical import score_sentences
from citewell.answers.matching import Matcher
from citewell.answers.passages import Passage
from citewell.answers.snippets import Snippet, make_snippet
from citewell.answers.spec import ContentSpec
from citewell.answers.summary import Skipped, Summary, screen, summarize
from citewell.app.answering import classifier, read_hits
from citewell.app.data_stores import get_data_store
from citewell.app.embedding import understand
from citewell.app.installation import Installation, Warn
from citewell.search.neighbours import Neighbours, find_neighbours
from citewell.search.query import Query, parse_query
from citewell.search.retrieve import Hit, Page, Retriever
from citewell_indexer.engines.protocol import Snapshot
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.ingest.follower import catch_up
from citewell_indexer.records import ChunkKey, DataStore
from citewell_indexer.store import changes, data_stores

MAX_QUERY_LENGTH = 4096
_CHUNKS_READ = 3  # Of each document. The chunk with the best BM25 does not always have the best sentence.
_CHUNKS_READ_FIRST = 8  # Of the top result, when answers are wanted.
_ATTEMPTS = 3


@dataclass(frozen=True)
class Search:
    store_id: str
    query: str
    content: ContentSpec
    offset: int = 0
    limit: int = 10
    threshold: float = 0.0  # The least relevance that a result may have.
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
    check_query(request.query)
    store = get_data_store(installation, request.store_id)
    request = replace(request, content=_fit_to_store(request.content, store, warn))
    text = subject(request.query)
    semantic = understand(installation, store, text, warn)
    position = store.awaited
    for attempt in range(1, _ATTEMPTS + 1):
        index = catch_up(installation.database, installation.engine(store), store, position, request.patience)
        behind = not (index.cursor and index.cursor.has_reached(position))
        with installation.database.read() as connection:
            store = data_stores.refresh(connection, store)
            query = parse_query(text, index, _retracted(connection, store, index))
            page = _find(Retriever(connection, store, index, query, semantic), request)
            # A document that was replaced since the index was written is missing from the page.
            stale = bool(query.keywords.hidden) or not page.complete
            if stale and not behind and attempt < _ATTEMPTS:
                position = store.head
                continue
            if behind or stale:
                warn(
                    "The index is catching up with recent writes, so results may be missing. Search "
                    "again soon."
                )
            return _present(installation, connection, request, query, page, warn)
    raise AssertionError("The last attempt returns.")


def check_query(query: str) -> None:
    if len(query) > MAX_QUERY_LENGTH:
        raise InvalidArgumentError(
            f"query has {len(query):,} characters. Shorten it to {MAX_QUERY_LENGTH:,} or fewer."
        )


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


def _retracted(connection: Connection, store: DataStore, index: Snapshot) -> frozenset[int]:
    if index.cursor and index.cursor.position < store.head:
        return changes.retracted_after(connection, store, index.cursor.position)
    return frozenset()


def _find(retriever: Retriever, request: Search) -> Page:
    spec, window = request.content, range(request.offset, request.offset + request.limit)
    if spec.chunk_results:
        return retriever.chunks(window, request.threshold)
    chunks_each = max(_CHUNKS_READ, spec.answer_count, spec.segment_count) if _quotes_text(spec) else 0
    chunks_first = _CHUNKS_READ_FIRST if spec.answer_count or spec.summary else 0
    return retriever.documents(window, request.threshold, chunks_each, chunks_first)


def _quotes_text(spec: ContentSpec) -> bool:
    return bool(spec.snippet or spec.answer_count or spec.segment_count or spec.summary)


def _present(
    installation: Installation, connection: Connection, request: Search, query: Query, page: Page, warn: Warn
) -> Found:
    spec, hits, matcher, form = request.content, page.hits, Matcher(query), form_of(request.query)
    summary: Summary | Skipped | None = None
    if spec.summary:
        summary = screen(request.query, spec.summary, classifier(installation, warn))
    passages = [score_sentences(matcher, hit) if _quotes_text(spec) else [] for hit in hits]
    if spec.answer_count or (spec.summary and not summary):
        passages = read_hits(installation, query.text, form, hits, passages, warn)
    if spec.summary and not summary:
        summary = summarize(hits, passages, form, spec.summary, warn)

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
                make_snippet(matcher, found, hit.document.language, bool(hit.similarities))
                if spec.snippet
                else None,
                tuple(choose_answers(found, spec.answer_count)),
                tuple(replace(s, neighbours=around[ChunkKey(key, s.chunk.ordinal)]) for s in chosen),
                around[ChunkKey(key, hit.chunks[0].ordinal)] if spec.chunk_results else Neighbours(),
            )
        )
    return Found(spec, tuple(results), page.total, summary)
