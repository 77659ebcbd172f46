"""Reads a SearchRequest."""

from citewell.access.callers import MAX_USER_ID, Caller
from citewell.answers.spec import ContentSpec, SummarySpec
from citewell.api.wire import names
from citewell.api.wire.paging import count, read_offset
from citewell.api.wire.selection import read_selection
from citewell.app.installation import Warn
from citewell.app.query.search import SearchParams, Spelling
from citewell_indexer.domain.controls import Target
from citewell_indexer.errors import InvalidArgumentError
from citewell_proto.v1.search_service_pb2 import SearchRequest

_Spec = SearchRequest.ContentSearchSpec
_MAX_NEIGHBOURS = 3


def read_search(request: SearchRequest, target: Target, caller: Caller, warn: Warn) -> SearchParams:
    if request.branch and names.branch(request.branch, "branch").target != target and not target.is_engine:
        raise InvalidArgumentError("branch names another data store than serving_config. Leave it unset.")
    for field, value in (
        ("user_pseudo_id", request.user_pseudo_id),
        ("user_info.user_id", request.user_info.user_id),
    ):
        if len(value) > MAX_USER_ID:
            raise InvalidArgumentError(f"{field} has {len(value):,} characters. Keep it to {MAX_USER_ID}.")
    _warn_of_hints(request, warn)
    suggests = request.spell_correction_spec.mode == SearchRequest.SpellCorrectionSpec.SUGGESTION_ONLY
    return SearchParams(
        target,
        request.query,
        _content_spec(request.content_search_spec, warn),
        caller,
        _offset(request, target, warn),
        count(request.page_size, "page_size", 100, warn, default=50),
        read_selection(request, warn),
        Spelling.SUGGEST if suggests else Spelling.CORRECT,
    )


def token_scope(request: SearchRequest, target: Target) -> bytes:
    """The parts of a request that must stay the same from page to page."""
    fixed = SearchRequest()
    fixed.CopyFrom(request)
    fixed.serving_config = str(target)
    for field in ("branch", "page_size", "page_token", "offset", "session"):
        fixed.ClearField(field)
    return fixed.SerializeToString(deterministic=True)


def _offset(request: SearchRequest, target: Target, warn: Warn) -> int:
    if request.offset < 0:
        raise InvalidArgumentError(f"offset is {request.offset}. Use 0 or more.")
    if not request.page_token:
        return request.offset
    if request.offset:
        warn("offset was ignored, since page_token says where the page starts.")
    return read_offset(request.page_token, token_scope(request, target))


def _warn_of_hints(request: SearchRequest, warn: Warn) -> None:
    unused = {
        "query_expansion_spec": request.query_expansion_spec.condition
        == SearchRequest.QueryExpansionSpec.AUTO,
        "safe_search": request.safe_search,
        "language_code": request.language_code,
        "user_info.user_agent": request.user_info.user_agent,
        "user_info.time_zone": request.user_info.time_zone,
        "user_labels": request.user_labels,
    }
    for field, is_set in unused.items():
        if is_set:
            warn(f"{field} is not supported, and was ignored.")


def _content_spec(spec: _Spec, warn: Warn) -> ContentSpec:
    def counted(part: str, field: str, maximum: int) -> int:
        return count(
            getattr(getattr(spec, part), field), f"content_search_spec.{part}.{field}", maximum, warn
        )

    chunk_results = spec.search_result_mode == _Spec.CHUNKS
    segments = counted("extractive_content_spec", "max_extractive_segment_count", 10)
    sides = ("previous", "next")
    segment_sides = [
        counted("extractive_content_spec", f"num_{side}_segments", _MAX_NEIGHBOURS) for side in sides
    ]
    chunk_sides = [counted("chunk_spec", f"num_{side}_chunks", _MAX_NEIGHBOURS) for side in sides]
    if chunk_results and segments:
        warn("max_extractive_segment_count was ignored: in CHUNKS mode each result is a segment.")
    if not chunk_results and any(chunk_sides):
        warn("chunk_spec was ignored: it applies only when search_result_mode is CHUNKS.")
    previous, following = chunk_sides if chunk_results else segment_sides
    # There is one snippet whatever the deprecated count, so no count is too high.
    snippets = counted("snippet_spec", "max_snippet_count", 2**31 - 1)
    summarized = counted("summary_spec", "summary_result_count", 50 if chunk_results else 10)
    return ContentSpec(
        chunk_results=chunk_results,
        snippet=spec.snippet_spec.return_snippet or snippets > 0,
        answer_count=counted("extractive_content_spec", "max_extractive_answer_count", 5),
        segment_count=0 if chunk_results else segments,
        segment_scores=spec.extractive_content_spec.return_extractive_segment_score,
        previous=previous,
        following=following,
        summary=_summary_spec(spec.summary_spec, summarized) if spec.HasField("summary_spec") else None,
    )


def _summary_spec(spec: _Spec.SummarySpec, result_count: int) -> SummarySpec:
    return SummarySpec(
        result_count=result_count or SummarySpec.result_count,
        include_citations=spec.include_citations,
        ignore_adversarial_query=spec.ignore_adversarial_query,
        ignore_non_summary_seeking_query=spec.ignore_non_summary_seeking_query,
        ignore_low_relevant_content=spec.ignore_low_relevant_content,
        ignore_jail_breaking_query=spec.ignore_jail_breaking_query,
        preamble=spec.model_prompt_spec.preamble,
        language_code=spec.language_code,
        model_version=spec.model_spec.version,
        use_semantic_chunks=spec.use_semantic_chunks,
    )
