"""The messages that tie an answer to its sources."""

from collections.abc import Sequence
from dataclasses import replace

from citewell.answers.extract.hits import ExternalDocument
from citewell.answers.summary.citations import Claim
from citewell.answers.summary.sources import Source
from citewell.api.call import Call
from citewell.api.wire.names import Name
from citewell.api.wire.search_request import read_search
from citewell.app.conversation.answer import AnswerRequest
from citewell.app.conversation.sessions import history_of
from citewell.app.documents.fingerprints import fingerprint
from citewell.app.query.results import Result
from citewell.app.query.search import check_query
from citewell_indexer.domain.controls import Target
from citewell_indexer.domain.documents import Document
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.store.sessions import Turn
from citewell_indexer.text.spans import Kind
from citewell_proto.v1 import frontend_service_pb2 as pb
from citewell_proto.v1.search_service_pb2 import SearchRequest

_MAX_TURNS, _MAX_TURNS_LENGTH = 50, 200_000


def read_conversation(
    call: Call, request: pb.StreamAnswerWithEvidenceRequest, target: Target
) -> AnswerRequest:
    if not request.query.strip():
        raise InvalidArgumentError("query is empty. Ask a question.")
    turns = [Turn(0, own.question, own.answer) for own in request.earlier_turns]
    length = sum(len(own.question) + len(own.answer) for own in request.earlier_turns)
    if len(turns) > _MAX_TURNS or length > _MAX_TURNS_LENGTH:
        raise InvalidArgumentError(
            f"earlier_turns is too long. Send the last {_MAX_TURNS} turns at most, with "
            f"{_MAX_TURNS_LENGTH:,} characters in all."
        )
    for turn in turns:
        check_query(turn.question)
    if request.summary_spec.use_semantic_chunks:
        call.warn("use_semantic_chunks was ignored: the evidence says what was drawn on.")
    as_search = SearchRequest(
        query=request.query,
        filter=request.filter,
        user_info=request.user_info,
        user_pseudo_id=request.user_pseudo_id,
        spell_correction_spec=request.spell_correction_spec,
        content_search_spec={"summary_spec": request.summary_spec},
    )
    search = read_search(as_search, target, call.caller, call.warn)
    assert search.content.summary
    return AnswerRequest(
        replace(search, limit=search.content.summary.result_count, earlier=[own.question for own in turns]),
        history=history_of(turns),
        streams=True,
        web_search=request.web_search,
    )


def reference_message(name: Name, source: Source) -> pb.AnswerPart.Reference:
    message = pb.AnswerPart.Reference(title=source.document.title, uri=source.link)
    if source.is_external:
        message.text = "".join(chunk.text for chunk in source.hit.chunks)
    else:
        message.document = name.of(source.stored.document)
    return message


def claim_message(
    claim: Claim, name: Name, documents: Sequence[Document | ExternalDocument], secret: bytes
) -> pb.SummaryClaim:
    """`documents` has that of each reference."""
    message = pb.SummaryClaim(
        text=claim.text, unsupported=claim.is_unsupported, before=claim.before, after=claim.after
    )
    message.quoted, message.pinned = claim.kind is not None, claim.is_pinned
    message.table_row = claim.kind in (Kind.TABLE_HEADER, Kind.TABLE_ROW)
    message.table_header = claim.kind is Kind.TABLE_HEADER
    message.heading, message.code = claim.kind is Kind.HEADING, claim.kind is Kind.CODE
    for support in claim.supports:
        document = documents[support.reference]
        evidence = message.evidence.add(
            link=document.link,
            reference_index=support.reference,
            start=support.span.start,
            end=support.span.end,
            text=support.text,
            page=support.page,
            heading=support.heading,
            paragraph=support.paragraph,
            unchecked=not support.checked,
        )
        if isinstance(document, Document):
            evidence.document, evidence.link = (
                name.of(document),
                document.link_at(support.anchor, support.page),
            )
            evidence.fingerprint = fingerprint(secret, document, support.text)
    return message


def snippet_evidence(name: Name, result: Result, secret: bytes) -> pb.Evidence:
    message = pb.Evidence(document=name.of(result.hit.document), link=result.link)
    if snippet := result.snippet:
        message.start, message.end = snippet.span
        message.text, message.page = snippet.text, snippet.page or 0
        message.fingerprint = fingerprint(secret, result.hit.document, snippet.text)
    return message
