"""Writes a SearchResponse. The mixed spelling of the Struct keys is what Google's clients read."""

from typing import Any

from google.protobuf.json_format import MessageToJson

from citewell.answers.extract.extracts import Segment
from citewell.answers.spec import ContentSpec
from citewell.answers.summary.citations import byte_spans, cited_link, marked_text, plain_text
from citewell.answers.summary.selection import Skipped, Summary
from citewell.api.wire import names
from citewell.api.wire.controls import promotion_message
from citewell.api.wire.documents import write_chunk, write_document, write_struct
from citewell.api.wire.names import Name
from citewell.api.wire.selection import interval_message
from citewell.app.query.results import Result
from citewell.app.query.search import SearchResults
from citewell_indexer.domain.documents import Chunk
from citewell_proto.v1 import document_pb2
from citewell_proto.v1.search_service_pb2 import SearchResponse

_NO_SNIPPET = {"snippet": "No snippet is available for this page.", "snippet_status": "NO_SNIPPET_AVAILABLE"}


def search_response(name: Name, found: SearchResults) -> SearchResponse:
    spec = found.content
    response = SearchResponse(
        total_size=found.total,
        corrected_query=found.corrected_query,
        applied_controls=[f"{name.owner}/controls/{own}" for own in found.control_ids],
        redirect_uri=found.links.redirect_uri,
        search_link_promotions=[
            promotion_message(Name(name.collection, promoted.store_id), promoted.promotion)
            for promoted in found.links.promoted
        ],
    )
    for facet in found.facets:
        values = response.facets.add(key=facet.key).values
        for value, count in facet.values:
            if isinstance(value, str):
                values.add(value=value, count=count)
            else:
                values.add(interval=interval_message(value), count=count)
    for result in found.results:
        document = result.hit.document
        message = response.results.add(id=document.id)
        if spec.chunk_results:
            _write_chunk_result(message.chunk, name, result)
            if derived := _derived_data(spec, result):
                write_struct(message.chunk.derived_struct_data, derived)
        else:
            write_document(message.document, name, document, document.shown_fields)
            labels = (
                ("title", document.title),
                ("link", result.link),
                ("file_name", document.upload_path),
                ("author", document.author),
                ("date", document.date),
            )
            derived = {key: value for key, value in labels if value} | _derived_data(spec, result)
            write_struct(message.document.derived_struct_data, derived)
    if isinstance(found.summary, Skipped):
        reasons = [reason.name for reason in found.summary.reasons]
        response.summary.CopyFrom(
            SearchResponse.Summary(summary_text=found.summary.text, summary_skipped_reasons=reasons)
        )
    elif found.summary and spec.summary:
        _write_summary(response.summary, name, found.summary, spec.summary.include_citations)
    return response


def search_json(store_id: str, found: SearchResults) -> str:
    return MessageToJson(search_response(names.local(store_id), found), ensure_ascii=False)


def _derived_data(spec: ContentSpec, result: Result) -> dict[str, Any]:
    data: dict[str, Any] = {}
    if spec.snippet:
        snippet = result.snippet
        data["snippets"] = [
            {"snippet": snippet.html(), "snippet_status": "SUCCESS"} if snippet else _NO_SNIPPET
        ]
    if spec.answer_count:
        data["extractive_answers"] = [_extract(answer.text, answer.page) for answer in result.answers]
    if spec.segment_count:
        data["extractive_segments"] = [_segment(spec, segment) for segment in result.segments]
    return data


def _extract(content: str, page: int | None) -> dict[str, Any]:
    return {"content": content} if page is None else {"content": content, "pageNumber": str(page)}


def _segment(spec: ContentSpec, segment: Segment) -> dict[str, Any]:
    def plain(chunk: Chunk) -> dict[str, Any]:
        return _extract(chunk.body, chunk.sentences[0].page) | {"id": chunk.id}

    data = plain(segment.chunk)
    if spec.segment_scores:
        data["relevanceScore"] = segment.score
    if spec.previous:
        data["previous_segments"] = [plain(chunk) for chunk in segment.neighbours.previous]
    if spec.following:
        data["next_segments"] = [plain(chunk) for chunk in segment.neighbours.next]
    return data


def _write_chunk_result(message: document_pb2.Chunk, name: Name, result: Result) -> None:
    document = result.hit.document
    write_chunk(message, name, document, result.hit.chunks[0])
    message.relevance_score = result.hit.relevance
    for chunk in result.neighbours.previous:
        write_chunk(message.chunk_metadata.previous_chunks.add(), name, document, chunk)
    for chunk in result.neighbours.next:
        write_chunk(message.chunk_metadata.next_chunks.add(), name, document, chunk)


def _write_summary(message: SearchResponse.Summary, name: Name, summary: Summary, cite: bool) -> None:
    text = plain_text(summary.claims)
    message.summary_text = marked_text(summary.claims) if cite else text
    details = message.summary_with_metadata
    details.summary = text
    for at, reference in enumerate(summary.references):
        document = reference.document
        link = cited_link(document, at, summary.claims) or document.link
        entry = details.references.add(title=document.title, document=name.of(document), uri=link)
        for chunk in reference.chunks:
            entry.chunk_contents.add(
                content=chunk.content, page_identifier=str(chunk.sentences[0].page or "")
            )
    for claim, (start, end) in byte_spans(summary.claims):
        if cite and claim.supports:
            sources = [{"reference_index": index} for index in claim.references]
            details.citation_metadata.citations.add(start_index=start, end_index=end, sources=sources)
