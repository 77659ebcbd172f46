"""DocumentService."""

from functools import partial

from google.longrunning.operations_pb2 import Operation
from google.protobuf.empty_pb2 import Empty

from citewell.api.call import Call
from citewell.api.services.operations import operation_message
from citewell.api.wire import names
from citewell.api.wire.documents import read_submission, stored_document
from citewell.api.wire.paging import list_page
from citewell.app import documents
from citewell_indexer.errors import CitewellError, InvalidArgumentError, quoted
from citewell_indexer.records import Submission
from citewell_proto.v1 import document_service_pb2 as pb
from citewell_proto.v1.document_pb2 import Document

_FIELD_PATHS = {"struct_data", "json_data"}


def create_document(call: Call, request: pb.CreateDocumentRequest) -> Document:
    name = names.branch(request.parent, "parent")
    submission = read_submission(request.document, request.document_id or request.document.id)
    return stored_document(
        name, documents.create_document(call.installation, name.store_id, submission, call.warn)
    )


def get_document(call: Call, request: pb.GetDocumentRequest) -> Document:
    name = names.document(request.name, "name")
    return stored_document(name, *documents.get_document(call.installation, name.store_id, name.leaf))


def update_document(call: Call, request: pb.UpdateDocumentRequest) -> Document:
    name = names.document(request.document.name, "document.name")
    paths = set(request.update_mask.paths) - {"*"} or {"content", *_FIELD_PATHS}
    if unknown := sorted(paths - {"content", *_FIELD_PATHS}):
        raise InvalidArgumentError(
            f"update_mask names {quoted(unknown[0])}. Use struct_data, json_data or content, each as a whole."
        )
    keep_content = "content" not in paths
    # With allow_missing the document may be new, and then the mask does not apply.
    with_content = not keep_content or (
        request.allow_missing and request.document.content.HasField("raw_bytes")
    )
    document = documents.update_document(
        call.installation,
        name.store_id,
        read_submission(request.document, name.leaf, with_content=with_content),
        call.warn,
        keep_content=keep_content,
        keep_fields=not paths & _FIELD_PATHS,
        allow_missing=request.allow_missing,
    )
    return stored_document(name, document)


def delete_document(call: Call, request: pb.DeleteDocumentRequest) -> Empty:
    name = names.document(request.name, "name")
    documents.delete_document(call.installation, name.store_id, name.leaf)
    return Empty()


def list_documents(call: Call, request: pb.ListDocumentsRequest) -> pb.ListDocumentsResponse:
    name = names.branch(request.parent, "parent")
    fetch = partial(documents.list_documents, call.installation, name.store_id)
    page, token = list_page(request, f"documents/{name.store_id}", (100, 1000), fetch, call.warn)
    return pb.ListDocumentsResponse(
        documents=[stored_document(name, item) for item in page], next_page_token=token
    )


def import_documents(call: Call, request: pb.ImportDocumentsRequest) -> Operation:
    name = names.branch(request.parent, "parent")
    if not request.HasField("inline_source"):
        raise InvalidArgumentError("The request has no source. Put the documents in inline_source.")
    if request.reconciliation_mode == pb.ImportDocumentsRequest.FULL:
        raise InvalidArgumentError(
            "reconciliation_mode is FULL, which inline_source cannot have. Use INCREMENTAL."
        )
    submissions = [_submission_or_error(message) for message in request.inline_source.documents]
    operation = documents.import_documents(
        call.installation, name.store_id, submissions, call.package, call.warn
    )
    return operation_message(call, name, operation)


def _submission_or_error(message: Document) -> Submission | CitewellError:
    try:
        return read_submission(message, message.id)
    except CitewellError as error:
        return type(error)(f"Document {quoted(message.id)}: {error}")
