"""Reads an AnswerQueryRequest."""

from citewell.answers.spec import ContentSpec, SummarySpec
from citewell.answers.summary.sources import ExternalText
from citewell.api.call import Call
from citewell.api.wire.paging import count
from citewell.api.wire.selection import read_selection
from citewell.app.conversation.answer import AnswerRequest
from citewell.app.query.search import SearchParams, Spelling
from citewell_indexer.domain.controls import Target
from citewell_proto.v1.conversational_search_service_pb2 import AnswerQueryRequest
from citewell_proto.v1.search_service_pb2 import SearchRequest

OwnResult = AnswerQueryRequest.SearchSpec.SearchResultList.SearchResult
_LEVELS = AnswerQueryRequest.GroundingSpec
_LEAST_SCORES = {_LEVELS.FILTERING_LEVEL_LOW: 0.5, _LEVELS.FILTERING_LEVEL_HIGH: 0.8}


def read_asking(call: Call, request: AnswerQueryRequest, target: Target, question: str) -> AnswerRequest:
    spec, given = request.answer_generation_spec, request.search_spec.search_params
    limit = count(given.max_return_results, "max_return_results", 25, call.warn, default=10)
    summary = SummarySpec(
        # By default it draws on as many results as a summary does, and so comes to the same verdict.
        result_count=limit if given.max_return_results else SummarySpec.result_count,
        ignore_adversarial_query=spec.ignore_adversarial_query,
        ignore_non_summary_seeking_query=spec.ignore_non_answer_seeking_query,
        ignore_low_relevant_content=spec.ignore_low_relevant_content,
        ignore_jail_breaking_query=spec.ignore_jail_breaking_query,
        preamble=spec.prompt_spec.preamble,
        language_code=spec.answer_language_code,
        model_version=spec.model_spec.model_version,
    )
    as_search = SearchRequest(
        filter=given.filter,
        boost_spec=given.boost_spec,
        order_by=given.order_by,
        data_store_specs=given.data_store_specs,
    )
    search = SearchParams(
        target,
        question,
        ContentSpec(given.search_result_mode == SearchRequest.ContentSearchSpec.CHUNKS, summary=summary),
        call.caller,
        limit=limit,
        selection=read_selection(as_search, call.warn),
        spelling=Spelling.SUGGEST
        if request.query_understanding_spec.disable_spell_correction
        else Spelling.CORRECT,
    )
    own = request.search_spec.search_result_list.search_results
    return AnswerRequest(
        search,
        list(map(_outside, own)) if request.search_spec.HasField("search_result_list") else None,
        least_score=_LEAST_SCORES.get(request.grounding_spec.filtering_level, 0.0),
    )


def pieces_of(result: OwnResult) -> list[tuple[str, str]]:
    """The text and the page of each."""
    info = result.unstructured_document_info
    groups = info.document_contexts, info.extractive_segments, info.extractive_answers
    return list(dict.fromkeys((own.content, own.page_identifier) for group in groups for own in group))


def _outside(result: OwnResult) -> ExternalText:
    if result.HasField("chunk_info"):
        metadata = result.chunk_info.document_metadata
        return ExternalText(metadata.title, metadata.uri, result.chunk_info.content)
    info = result.unstructured_document_info
    return ExternalText(info.title, info.uri, "\n\n".join(text for text, _ in pieces_of(result)))
