"""DocumentService.ImportDocuments."""

from typing import Any, get_args

from google.longrunning.operations_pb2 import Operation

from citewell.api.call import Call
from citewell.api.services.operations import operation_message
from citewell.api.wire import names
from citewell.api.wire.documents import read_mask, read_submission
from citewell.app.documents import imports
from citewell.app.documents.imports import Import
from citewell_indexer.connectors.files.options import DataSchema
from citewell_indexer.connectors.files.record_files import AUTO
from citewell_indexer.domain.documents import Submission
from citewell_indexer.errors import CitewellError, InvalidArgumentError, quoted
from citewell_proto.v1.document_pb2 import Document
from citewell_proto.v1.document_service_pb2 import ImportDocumentsRequest

_MAX_URIS, _MAX_URI_LENGTH = 1000, 2000


def import_documents(call: Call, request: ImportDocumentsRequest) -> Operation:
    name = names.branch(request.parent, "parent")
    if request.id_field and request.auto_generate_ids:
        raise InvalidArgumentError("id_field and auto_generate_ids are both set. Set one of them.")
    if (request.id_field or request.auto_generate_ids) and request.gcs_source.data_schema not in (
        "custom",
        "csv",
    ):
        raise InvalidArgumentError(
            "id_field and auto_generate_ids need gcs_source.data_schema custom or csv."
        )
    call.details.extend(request.gcs_source.input_uris or (own.id for own in request.inline_source.documents))
    if request.HasField("gcs_source"):
        operation = imports.begin_import(
            call.installation, name.store_id, _read_source(request), call.package
        )
        return operation_message(call, name, operation)
    if not request.HasField("inline_source"):
        raise InvalidArgumentError("The request has no source. Set inline_source or gcs_source.")
    if request.reconciliation_mode == request.FULL:
        raise InvalidArgumentError(
            "reconciliation_mode is FULL, which inline_source cannot have. Use INCREMENTAL."
        )
    submissions = [_submission_or_error(message) for message in request.inline_source.documents]
    operation = imports.import_documents(
        call.installation, name.store_id, submissions, call.package, call.warn, read_mask(request.update_mask)
    )
    return operation_message(call, name, operation)


def _read_source(request: ImportDocumentsRequest) -> Import:
    uris = request.gcs_source.input_uris
    schema: Any = request.gcs_source.data_schema or "document"
    if schema not in get_args(DataSchema):
        known = ", ".join(get_args(DataSchema))
        raise InvalidArgumentError(f"gcs_source.data_schema is {quoted(schema)}. Use one of: {known}.")
    if not 0 < len(uris) <= _MAX_URIS:
        raise InvalidArgumentError(
            f"gcs_source.input_uris has {len(uris):,} entries. Send 1 to {_MAX_URIS:,}."
        )
    for uri in uris:
        if "://" not in uri or "\0" in uri or len(uri) > _MAX_URI_LENGTH:
            raise InvalidArgumentError(
                f"gcs_source.input_uris has {quoted(uri)}. Use a URL such as file:///srv/docs/* or "
                f"gs://bucket/export.jsonl, of at most {_MAX_URI_LENGTH:,} characters."
            )
    return Import(
        tuple(uris),
        schema,
        AUTO if request.auto_generate_ids else request.id_field or "_id",
        removes="others" if request.reconciliation_mode == request.FULL else "nothing",
        mask=read_mask(request.update_mask),
    )


def _submission_or_error(message: Document) -> Submission | CitewellError:
    try:
        return read_submission(message, message.id)
    except CitewellError as error:
        return type(error)(f"Document {quoted(message.id)}: {error}")
