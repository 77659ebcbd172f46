"""FrontendService."""

from dataclasses import replace

from citewell.answers.summary import Summary
from citewell.api.call import Call
from citewell.api.links import link_url
from citewell.api.services.search import run_search
from citewell.api.wire import names
from citewell.api.wire.documents import read_submission, stored_document
from citewell.app import documents, originals
from citewell.app.passages import get_excerpt
from citewell.app.status import store_status
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.records import Content
from citewell_indexer.text.spans import Span
from citewell_proto.v1 import frontend_service_pb2 as pb
from citewell_proto.v1.document_pb2 import Document
from citewell_proto.v1.search_service_pb2 import SearchRequest

_CONTEXT = 1000
_PIECE_BYTES = 3_000_000
_MOST_PROBLEMS = 1000


def search_with_evidence(call: Call, request: SearchRequest) -> pb.SearchWithEvidenceResponse:
    response, found = run_search(call, request)
    reply = pb.SearchWithEvidenceResponse(response=response)
    references = response.summary.summary_with_metadata.references
    for claim in found.summary.claims if isinstance(found.summary, Summary) else ():
        message = reply.claims.add(text=claim.text, unsupported=claim.is_unsupported)
        for support in claim.supports:
            message.evidence.add(
                document=references[support.reference].document,
                reference_index=support.reference,
                start=support.span.start,
                end=support.span.end,
                text=support.text,
                page=support.page,
                heading=support.heading,
                paragraph=support.paragraph,
                unchecked=not support.checked,
            )
    return reply


def get_passage(call: Call, request: pb.GetPassageRequest) -> pb.Passage:
    name, span = names.document(request.name, "name"), Span(request.start, request.end)
    context = request.context if request.HasField("context") else _CONTEXT
    excerpt = get_excerpt(call.installation, call.caller, name.store_id, name.leaf, span, context)
    return pb.Passage(
        before=excerpt.before,
        text=excerpt.text,
        after=excerpt.after,
        page=excerpt.page,
        headings=excerpt.headings,
        title=excerpt.document.title,
        link=excerpt.document.link,
        document_length=excerpt.document_length,
    )


def get_original(call: Call, request: pb.GetOriginalRequest) -> pb.Original:
    name = names.document(request.name, "name")
    if min(request.offset, request.length) < 0:
        raise InvalidArgumentError("offset or length is negative. Use 0 or more.")
    piece = slice(request.offset, request.offset + (request.length or _PIECE_BYTES))
    document, data, size = originals.get_original(
        call.installation, call.caller, name.store_id, name.leaf, piece
    )
    return pb.Original(
        data=data, size=size, mime_type=originals.mime_type(document), file_name=originals.file_name(document)
    )


def create_original_link(call: Call, request: pb.CreateOriginalLinkRequest) -> pb.OriginalLink:
    name = names.document(request.name, "name")
    document, link = originals.link_to(call.installation, call.caller, name.store_id, name.leaf)
    return pb.OriginalLink(url=link_url(call.http_url, document, link), expire_time=link.expire_time)


def upload_document(call: Call, request: pb.UploadDocumentRequest) -> Document:
    name = names.branch(request.parent, "parent")
    if request.document.content.WhichOneof("content"):
        raise InvalidArgumentError("document.content has raw_bytes or a uri. Send the file as data alone.")
    submission = read_submission(request.document, request.document.id, with_content=False)
    submission = replace(submission, content=Content(request.document.content.mime_type, request.data))
    document = documents.upload_file(
        call.installation, name.store_id, request.file_name, submission, call.warn
    )
    call.details.append(document.id)
    return stored_document(call.caller, name, document)


def get_store_status(call: Call, request: pb.GetStoreStatusRequest) -> pb.StoreStatus:
    status = store_status(call.installation, names.store(request.name, "name").store_id, _MOST_PROBLEMS)
    return pb.StoreStatus(
        document_count=status.documents,
        chunk_count=status.chunks,
        embedding_backlog=status.backlog,
        importing=status.importing,
        failure_count=status.failure_count,
        failures=[{"file": failure.name, "cause": failure.cause} for failure in status.failures],
        partly_read=[{"file": file, "cause": cause} for file, cause in status.gaps],
    )
