"""DocumentService, but for its imports, and ChunkService."""

from dataclasses import replace
from functools import partial

from google.longrunning.operations_pb2 import Operation
from google.protobuf.empty_pb2 import Empty

from citewell.api.call import Call
from citewell.api.services.operations import operation_message
from citewell.api.wire import names
from citewell.api.wire.documents import (
    MAX_INLINE_BYTES,
    PARTS,
    read_mask,
    read_submission,
    stored_document,
    write_chunk,
)
from citewell.api.wire.paging import count, list_page, make_token, read_offset
from citewell.app.documents import crud
from citewell_indexer.errors import InvalidArgumentError, quoted
from citewell_proto.v1 import document_service_pb2 as pb
from citewell_proto.v1.chunk_service_pb2 import GetChunkRequest, ListChunksRequest, ListChunksResponse
from citewell_proto.v1.document_pb2 import Chunk, Document


def create_document(call: Call, request: pb.CreateDocumentRequest) -> Document:
    name = names.branch(request.parent, "parent")
    submission = read_submission(request.document, request.document_id or request.document.id)
    call.details.extend([] if request.document_id else [submission.id])
    return stored_document(
        call.caller, name, crud.create_document(call.installation, name.store_id, submission, call.warn)
    )


def get_document(call: Call, request: pb.GetDocumentRequest) -> Document:
    name = names.document(request.name, "name")
    return stored_document(
        call.caller,
        name,
        *crud.get_document(call.installation, call.caller, name.store_id, name.leaf, MAX_INLINE_BYTES),
    )


def update_document(call: Call, request: pb.UpdateDocumentRequest) -> Document:
    name = names.document(request.document.name, "document.name")
    paths = read_mask(request.update_mask) or PARTS
    call.details.extend(request.update_mask.paths)
    keep_content = "content" not in paths
    # With allow_missing the document may be new, and then the mask does not apply.
    with_content = not keep_content or (request.allow_missing and request.document.HasField("content"))
    submission = read_submission(request.document, name.leaf, with_content=with_content)
    # One who reads as a user was never shown acl_info, so leaving it out is no wish to remove it.
    unseen = (
        call.caller.user_id and submission.readers is None and "acl_info" not in request.update_mask.paths
    )
    keep_readers = "acl_info" not in paths or bool(unseen)
    document = crud.update_document(
        call.installation,
        name.store_id,
        replace(submission, keep_fields="struct_data" not in paths, keep_readers=keep_readers),
        call.warn,
        keep_content=keep_content,
        keep_parent="parent_document_id" not in paths,
        allow_missing=request.allow_missing,
    )
    return stored_document(call.caller, name, document)


def delete_document(call: Call, request: pb.DeleteDocumentRequest) -> Empty:
    name = names.document(request.name, "name")
    crud.delete_document(call.installation, name.store_id, name.leaf)
    return Empty()


def list_documents(call: Call, request: pb.ListDocumentsRequest) -> pb.ListDocumentsResponse:
    name = names.branch(request.parent, "parent")
    fetch = partial(crud.list_documents, call.installation, call.caller, name.store_id)
    page, token = list_page(request, f"documents/{name.store_id}", (100, 1000), fetch, call.warn)
    return pb.ListDocumentsResponse(
        documents=[stored_document(call.caller, name, item) for item in page], next_page_token=token
    )


def purge_documents(call: Call, request: pb.PurgeDocumentsRequest) -> Operation:
    name = names.branch(request.parent, "parent")
    ids = None
    if request.HasField("inline_source"):
        named = [names.document(text, "inline_source.documents") for text in request.inline_source.documents]
        if any(document.store_id != name.store_id for document in named):
            raise InvalidArgumentError(
                "inline_source.documents names a document of another data store than parent."
            )
        ids = [document.leaf for document in named]
        call.details.extend(ids)
    if request.filter != "*" and (request.filter or ids is None):
        raise InvalidArgumentError(
            f"filter is {quoted(request.filter)}. Use * for every document, or name them in inline_source."
        )
    operation = crud.purge_documents(call.installation, name.store_id, ids, call.package, force=request.force)
    return operation_message(call, name, operation)


def get_chunk(call: Call, request: GetChunkRequest) -> Chunk:
    parent, _, chunk_id = request.name.rpartition("/chunks/")
    name = names.document(parent or request.name + "/", "name")
    message = Chunk()
    write_chunk(
        message,
        name,
        *crud.get_chunk(call.installation, call.caller, name.store_id, name.leaf, chunk_id),
    )
    return message


def list_chunks(call: Call, request: ListChunksRequest) -> ListChunksResponse:
    name = names.document(request.parent, "parent")
    scope = f"chunks/{name.store_id}/{name.leaf}".encode()
    first = read_offset(request.page_token, scope) if request.page_token else 0
    end = first + count(request.page_size, "page_size", 1000, call.warn, default=100)
    document, found = crud.get_chunks(
        call.installation, call.caller, name.store_id, name.leaf, range(first, end)
    )
    response = ListChunksResponse(
        next_page_token=make_token(str(end), scope) if end < document.chunk_count else ""
    )
    for chunk in found:
        write_chunk(response.chunks.add(), name, document, chunk)
    return response
