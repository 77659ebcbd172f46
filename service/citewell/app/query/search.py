"""A search from start to end."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from citewell.access.callers import Caller
from citewell.answers.forms import subject
from citewell.answers.generate.protocol import CompletionInfo
from citewell.answers.questions import Question
from citewell.answers.spec import ContentSpec, SummarySpec
from citewell.answers.summary.selection import Skipped, Summary, choose_sources, screen, summary_of
from citewell.answers.summary.sources import Source
from citewell.app.admin.engines import what_to_search
from citewell.app.installation import Installation, Warn
from citewell.app.query.embedding import embed_query
from citewell.app.query.models import classifier
from citewell.app.query.pinned import PinnedAnswer, pinned_answer
from citewell.app.query.promotions import Links, links_of, redirect_of
from citewell.app.query.results import Result, extract, with_answers
from citewell.app.query.rewriting import question_of
from citewell.app.query.summary import generation_request, write
from citewell.app.query.views import INDEX_WAIT_SECONDS, fresh_view
from citewell.search.controls import is_triggered
from citewell.search.facets import Facet
from citewell.search.pages import ChunksPerHit, find_page
from citewell.search.request import Selection
from citewell.search.spelling import correct
from citewell.search.views import View
from citewell.traffic.trace import fall_back, proceed, stage, timed
from citewell_indexer.domain.controls import Control, Target
from citewell_indexer.domain.stores import Chunking, DataStore
from citewell_indexer.errors import IndexGoneError, InvalidArgumentError
from citewell_indexer.models.tokens import BYTES
from citewell_indexer.store import data_stores
from citewell_indexer.text.words import fold, folded_words

MAX_QUERY_LENGTH = 4096
_CHUNKS_READ = 3  # Of each document. The chunk with the best BM25 does not always have the best sentence.
_SNIPPET_SHARE = 0.85  # Of the best chunk's BM25. One with less seldom has the better snippet.
_TOKENS_READ = 5000  # Of each result from which an answer is taken, in its best chunks.
_ATTEMPTS = 3
CATCHING_UP = "The index is catching up with recent writes, so results may be missing. Search again soon."
OUT_OF_DATE = "A result is out of date: its file has changed and cannot be read. No answer is taken from it."


class Spelling(Enum):
    CORRECT = auto()
    SUGGEST = auto()


@dataclass(frozen=True)
class SearchParams:
    target: Target
    query: str
    content: ContentSpec
    caller: Caller
    offset: int = 0
    limit: int = 10
    selection: Selection = field(default_factory=Selection)
    spelling: Spelling = Spelling.CORRECT
    timeout: float = INDEX_WAIT_SECONDS  # Seconds to wait for an index that is behind.
    earlier: Sequence[str] = ()  # The user's questions before this one, which may be a follow-up.
    takes_pinned: bool = True  # Whether a pinned answer will do for its summary.
    stops_at_redirect: bool = False  # If not, a redirect comes with the results.


@dataclass(frozen=True)
class SearchResults:
    content: ContentSpec  # As much of the request's as this store can give.
    results: tuple[Result, ...]
    total: int
    summary: Summary | Skipped | None
    question: Question  # As it was searched for: rewritten and corrected.
    facets: tuple[Facet, ...] = ()
    corrected_query: str = ""
    control_ids: tuple[str, ...] = ()  # Of those that acted.
    pinned: PinnedAnswer | None = None  # If there is one, the summary is made of it.
    links: Links = field(default_factory=Links)

    @property
    def sources(self) -> list[Source]:
        """For a summary."""
        count = self.content.summary.result_count if self.content.summary else 0
        return [result.source for result in self.results[:count]]


def search_and_summarize(installation: Installation, request: SearchParams, warn: Warn) -> SearchResults:
    found = find(installation, request, warn)
    if found.summary or not (spec := found.content.summary):
        return found
    generation = generation_request(found.question.spelt_out, spec)
    sources = choose_sources(found.sources, spec)
    if isinstance(sources, Skipped):
        return replace(found, summary=sources)
    claims = list(write(installation, generation, sources, CompletionInfo(), warn))
    return replace(found, summary=summary_of(sources, claims, spec))


def find(
    installation: Installation, request: SearchParams, warn: Warn, question: Question | None = None
) -> SearchResults:
    """All but the writing of the summary, which may be slow, and so must hold no connection."""
    question = question or read_question(installation, request, warn)
    try:
        return _find(installation, request, question, warn)
    except IndexGoneError:
        return _find(installation, request, question, warn)


def read_question(installation: Installation, request: SearchParams, warn: Warn) -> Question:
    check_query(request.query)
    # A search with no summary has no writer, and does not wait for an LLM.
    version = request.content.summary.model_version if request.content.summary else "extractive"
    return question_of(installation, [*request.earlier, request.query], version, warn)


def _find(installation: Installation, request: SearchParams, question: Question, warn: Warn) -> SearchResults:
    stores, controls = what_to_search(installation, request.target, request.selection.stores)
    spec = _fit_to_stores(request.content, stores, warn)
    if request.selection.order_by.strip() and request.selection.boosts:
        warn("boost_spec was ignored, since order_by decides the order.")
    views = [fresh_view(installation, store, request.caller, request.timeout) for store in stores]
    with stage("spell"):
        corrected = _corrected(installation, question.text, views, controls)
    searched = corrected if corrected and request.spelling is Spelling.CORRECT else question.text
    controls = [c for c in controls if any(is_triggered(c.rule, q) for q in {request.query, searched})]
    if request.stops_at_redirect and (redirect_uri := redirect_of(controls)):
        return SearchResults(ContentSpec(), (), 0, None, question, links=Links(redirect_uri))
    text = searched if searched.startswith(".") else subject(searched)  # The dot of ".NET" counts.
    pinned: PinnedAnswer | None = None
    summary: Summary | Skipped | None = None
    # A follow-up asks more than its own words do.
    if spec.summary and request.takes_pinned and not question.context:
        spellings = question.text, searched
        pinned = pinned_answer(installation, spellings, views, request.selection, controls, warn)
    if spec.summary and not pinned:
        summary = screen(request.query, spec.summary, classifier(installation, warn))
    read_count = 0 if (pinned or summary) and not spec.answer_count else _read_count(spec)
    window = range(request.offset, request.offset + request.limit)
    query_vectors = [
        embed_query(installation, view, text, question.earlier, request.timeout, warn) for view in views
    ]
    for attempt in range(1, _ATTEMPTS + 1):
        proceed()  # Not while it holds a connection.
        with installation.database.read() as connection:
            with timed("retrieve"):
                page = find_page(
                    connection,
                    list(zip(views, query_vectors, strict=True)),
                    text,
                    request.selection,
                    controls,
                    window,
                    _chunks_per_hit(spec, stores),
                    question.earlier,
                )
            behind = any(view.is_behind for view in views)
            if page.complete or behind or attempt == _ATTEMPTS:
                with stage("extract"):
                    extracts = extract(connection, page, spec, read_count)
                links, acted = links_of(connection, request.caller, [view.store for view in views], controls)
                break
            stores = [data_stores.refresh(connection, store) for store in stores]
        views = [fresh_view(installation, s, request.caller, request.timeout, latest=True) for s in stores]
    with timed("retrieve"):
        facets = page.facets()
    if behind or not page.complete:
        fall_back("index", warn, CATCHING_UP)
    for warning in page.warnings:
        warn(warning)
    if any(hit.document.out_of_date for hit in page.hits):
        warn(OUT_OF_DATE)
    question = Question(searched, question.earlier)
    results = with_answers(installation, extracts, question, spec, read_count, warn)
    if pinned and spec.summary:
        summary = pinned.as_summary([hit.document for hit in page.hits], spec.summary.result_count)
    control_ids = tuple(control.id for control in acted)
    return SearchResults(
        spec, results, page.total, summary, question, facets, corrected, control_ids, pinned, links
    )


def audit_search(
    installation: Installation, action: str, request: SearchParams, results: int | None = None
) -> None:
    """Audits a search that came through no RPC, as an RPC's would be."""
    test = request.selection.filter
    detail = f"{request.query} filter={test}" if test else request.query
    installation.audit.record(request.caller, action, str(request.target), detail, results=results)


def check_query(query: str) -> None:
    if len(query) > MAX_QUERY_LENGTH:
        raise InvalidArgumentError(
            f"query has {len(query):,} characters. Shorten it to {MAX_QUERY_LENGTH:,} or fewer."
        )


def _fit_to_stores(spec: ContentSpec, stores: Sequence[DataStore], warn: Warn) -> ContentSpec:
    for store in stores:
        if spec.chunk_results and store.config.chunking is None:
            # Google's ADK falls back to documents only on a message with these two names in this order.
            raise InvalidArgumentError(
                f"content_search_spec.search_result_mode must be DOCUMENTS: the data store {store.id!r} has "
                "no document_processing_config.chunking_config. For CHUNKS, create a store that has one."
            )
    configs = [store.config for store in stores]
    if spec.segment_count and not any(
        config.content_required or "SOLUTION_TYPE_CHAT" in config.solution_types for config in configs
    ):
        warn("max_extractive_segment_count applies only to CONTENT_REQUIRED and SOLUTION_TYPE_CHAT stores.")
        return replace(spec, segment_count=0)
    return spec


def _corrected(
    installation: Installation, query: str, views: Sequence[View], controls: Sequence[Control]
) -> str:
    def is_common(word: str) -> bool:
        named = (text for c in controls for text in (*c.rule.synonyms, *(t for t, _ in c.rule.query_terms)))
        if any(fold(word) in folded_words(text) for text in named):
            return True
        # A tokenizer's vocabulary is a list of some thirty thousand everyday words and names.
        name, count = installation.tokenizer(views[0].store.tokenizer, lambda _: None)
        return name != BYTES and 1 in (count(f" {word.lower()}"), count(f" {word.capitalize()}"))

    return "" if any(view.is_behind for view in views) else correct(query, views, is_common)


def _chunks_per_hit(spec: ContentSpec, stores: Sequence[DataStore]) -> ChunksPerHit | None:
    if spec.chunk_results:
        return None
    each = max(_CHUNKS_READ, spec.answer_count, spec.segment_count) if _quotes_text(spec) else 0
    size = min(((store.config.chunking or Chunking()).size for store in stores), default=_TOKENS_READ)
    is_for_snippets = not (spec.answer_count or spec.segment_count or spec.summary)
    return ChunksPerHit(each, _TOKENS_READ // size, _read_count(spec), _SNIPPET_SHARE * is_for_snippets)


def _read_count(spec: ContentSpec) -> int:
    """How many of the results the models read."""
    return spec.summary.result_count if spec.summary else SummarySpec.result_count * bool(spec.answer_count)


def _quotes_text(spec: ContentSpec) -> bool:
    return bool(spec.snippet or spec.answer_count or spec.segment_count or spec.summary)
