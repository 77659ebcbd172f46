"""Document messages."""

import json

from google.protobuf.json_format import MessageToDict

from citewell.api.wire.names import Name
from citewell_indexer.errors import InvalidArgumentError, quoted
from citewell_indexer.ingest.checks import MAX_FIELDS_BYTES, checked_fields
from citewell_indexer.records import Chunk, Content, Document, Fields, Submission
from citewell_proto.v1 import document_pb2 as pb

SCHEMA_ID = "default_schema"
_MAX_INLINE_BYTES = 1_000_000


def read_submission(message: pb.Document, document_id: str, *, with_content: bool = True) -> Submission:
    if message.id and message.id != document_id:
        raise InvalidArgumentError(
            f"document.id is {quoted(message.id)}, but the request names {quoted(document_id)}. Make "
            f"them agree."
        )
    if message.name and message.name.rpartition("/")[2] != document_id:
        raise InvalidArgumentError(
            f"document.name does not end in the id {quoted(document_id)}. Leave it unset."
        )
    if message.schema_id not in ("", SCHEMA_ID):
        raise InvalidArgumentError(f"document.schema_id is {quoted(message.schema_id)}. Use {SCHEMA_ID}.")
    content = _read_content(message.content) if with_content and message.HasField("content") else None
    fields_json = message.json_data if message.HasField("json_data") else None
    return Submission(document_id, content, _read_fields(message), fields_json)


def write_document(message: pb.Document, name: Name, document: Document) -> None:
    """Fill in what a search result and a stored document share."""
    message.name = name.document(document.id)
    message.id = document.id
    if document.fields is not None:
        message.struct_data.SetInParent()
        message.struct_data.update(document.fields)


def stored_document(name: Name, document: Document, data: bytes | None = None) -> pb.Document:
    message = pb.Document(schema_id=SCHEMA_ID, index_time=document.index_time)
    write_document(message, name, document)
    if document.fields_json is not None:
        message.json_data = document.fields_json
    if document.mime_type:
        message.content.CopyFrom(
            pb.Document.Content(mime_type=document.mime_type, uri=document.uri or None, raw_bytes=data)
        )
    return message


def write_chunk(message: pb.Chunk, name: Name, document: Document, chunk: Chunk) -> None:
    message.name = f"{name.document(document.id)}/chunks/{chunk.id}"
    message.id = chunk.id
    message.content = chunk.content
    metadata = message.document_metadata
    metadata.uri, metadata.title, metadata.mime_type = document.link, document.title, document.mime_type
    metadata.struct_data.update(document.fields or {})
    if chunk.pages:
        message.page_span.page_start, message.page_span.page_end = chunk.pages


def _read_content(content: pb.Document.Content) -> Content:
    if content.uri:
        return Content(content.mime_type, uri=content.uri)
    if not content.HasField("raw_bytes"):
        raise InvalidArgumentError(
            "document.content has no raw_bytes. Put the file's bytes there, or set uri."
        )
    if not content.mime_type:
        raise InvalidArgumentError("document.content.mime_type is empty. Set it, to text/plain for example.")
    if len(content.raw_bytes) > _MAX_INLINE_BYTES:
        raise InvalidArgumentError(
            f"document.content.raw_bytes has {len(content.raw_bytes):,} bytes, and the limit is "
            f"{_MAX_INLINE_BYTES:,}. Add larger files through content.uri, or with `citewell index`."
        )
    return Content(content.mime_type, content.raw_bytes)


def _read_fields(message: pb.Document) -> Fields | None:
    form = message.WhichOneof("data")
    if form is None:
        return None
    size = len(message.json_data.encode()) + message.struct_data.ByteSize()
    if size > MAX_FIELDS_BYTES:
        raise InvalidArgumentError(f"document.{form} has {size:,} bytes. Keep it to {MAX_FIELDS_BYTES:,}.")
    try:
        return checked_fields(
            json.loads(message.json_data) if form == "json_data" else MessageToDict(message.struct_data)
        )
    except (ValueError, RecursionError) as error:
        raise InvalidArgumentError(
            f"document.{form} cannot be used: {error}. Send one JSON object."
        ) from error
