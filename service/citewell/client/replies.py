"""Reads the server's messages into plain values."""

import html
import re
from collections.abc import Iterable
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.struct_pb2 import Struct

from citewell.client.results import (
    Answer,
    Chunk,
    Claim,
    Evidence,
    Found,
    Passage,
    Problem,
    Promotion,
    Result,
    Status,
    Summary,
)
from citewell_proto.v1 import frontend_service_pb2 as pb
from citewell_proto.v1.search_service_pb2 import SearchLinkPromotion, SearchResponse

_MAX_EXACT = 2**53  # Above this, a double is whole whatever was stored.


def found(reply: pb.SearchWithEvidenceResponse, warnings: tuple[str, ...]) -> Found:
    response = reply.response
    return Found(
        results=tuple(map(_result, response.results)),
        total=response.total_size,
        facets={facet.key: {own.value: own.count for own in facet.values} for facet in response.facets},
        corrected_query=response.corrected_query or None,
        summary=_summary(reply) if response.summary.HasField("summary_with_metadata") else None,
        warnings=warnings,
        promotions=tuple(map(_promotion, response.search_link_promotions)),
        redirect=response.redirect_uri or None,
    )


def passage(reply: pb.Passage) -> Passage:
    return Passage(
        before=reply.before,
        text=reply.text,
        after=reply.after,
        page=reply.page or None,
        headings=tuple(reply.headings),
        title=reply.title,
        link=reply.link,
        out_of_date=reply.out_of_date,
    )


def status(reply: pb.StoreStatus) -> Status:
    return Status(
        document_count=reply.document_count,
        chunk_count=reply.chunk_count,
        embedding_backlog=reply.embedding_backlog,
        importing=reply.importing,
        failure_count=reply.failure_count,
        failures=_problems(reply.failures),
        partly_read=_problems(reply.partly_read),
        out_of_date_count=reply.out_of_date_count,
    )


def _result(message: SearchResponse.SearchResult) -> Result:
    derived: dict[str, Any]
    if message.HasField("chunk"):
        own, labels = message.chunk, message.chunk.document_metadata
        name, fields = own.name, labels.struct_data
        derived = _plain(own.derived_struct_data) | {"title": labels.title, "link": labels.uri}
        chunk = Chunk(id=own.id, text=own.content, page=own.page_span.page_start or None)
    else:
        name, fields = message.document.name, message.document.struct_data
        derived, chunk = _plain(message.document.derived_struct_data), None
    snippets = (own["snippet"] for own in derived.get("snippets", ()) if own["snippet_status"] == "SUCCESS")
    snippet = next(snippets, "")
    store, document_id = _ids(name)
    return Result(
        document_id=document_id,
        store=store,
        title=derived.get("title", ""),
        link=derived.get("link", ""),
        snippet=html.unescape(re.sub("</?b>", "", snippet)),
        snippet_html=snippet,
        answers=tuple(
            Answer(text=answer["content"], page=int(answer.get("pageNumber", 0)) or None)
            for answer in derived.get("extractive_answers", ())
        ),
        fields=_plain(fields),
        chunk=chunk,
        out_of_date=derived.get("out_of_date", False),
    )


def _promotion(message: SearchLinkPromotion) -> Promotion:
    store, document_id = _ids(message.document) if message.document else (None, None)
    return Promotion(
        title=message.title,
        link=message.uri,
        description=message.description,
        image_link=message.image_uri,
        document_id=document_id,
        store=store,
    )


def _summary(reply: pb.SearchWithEvidenceResponse) -> Summary:
    summary = reply.response.summary
    claims = (
        Claim(text=claim.text, evidence=tuple(_evidence(own, summary) for own in claim.evidence))
        for claim in reply.claims
        if not claim.heading  # It claims nothing, and callers count on evidence for the first claim.
    )
    pinned = any(claim.pinned for claim in reply.claims)
    return Summary(text=summary.summary_text, claims=tuple(claims), pinned=pinned)


def _evidence(message: pb.Evidence, summary: SearchResponse.Summary) -> Evidence:
    reference = summary.summary_with_metadata.references[message.reference_index]
    store, document_id = _ids(message.document)
    return Evidence(
        marker=message.reference_index + 1,
        document_id=document_id,
        store=store,
        title=reference.title,
        link=message.link or reference.uri,
        start=message.start,
        end=message.end,
        text=message.text,
        page=message.page or None,
        heading=message.heading,
        checked=not message.unchecked,
    )


def _problems(messages: Iterable[pb.StoreStatus.Problem]) -> tuple[Problem, ...]:
    return tuple(Problem(file=message.file, cause=message.cause) for message in messages)


def _ids(name: str) -> tuple[str, str]:
    """The store's and the document's. A name alternates between kinds and ids."""
    parts = name.split("/")
    ids = dict(zip(parts[::2], parts[1::2], strict=True))
    return ids["dataStores"], ids["documents"]


def _plain(struct: Struct) -> dict[str, Any]:
    return {key: _with_integers(value) for key, value in MessageToDict(struct).items()}


def _with_integers(value: Any) -> Any:
    """A Struct holds only doubles, so the year 2024 would come back as 2024.0."""
    if isinstance(value, dict):
        return {key: _with_integers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_integers(item) for item in value]
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) <= _MAX_EXACT
    return int(value) if is_whole else value
