"""Document messages."""

import json
from collections.abc import Mapping
from typing import Any

from google.protobuf.field_mask_pb2 import FieldMask
from google.protobuf.json_format import MessageToDict
from google.protobuf.struct_pb2 import Struct

from citewell.access.callers import Caller
from citewell.api.wire.names import SCHEMA_ID, Name
from citewell.app.access import is_readable
from citewell_indexer.connectors.files.record_files import read_acl
from citewell_indexer.domain.acl import EVERYONE, Acl
from citewell_indexer.domain.documents import Chunk, Content, Document, Submission
from citewell_indexer.domain.schema import Fields
from citewell_indexer.errors import InvalidArgumentError, quoted
from citewell_indexer.ingest.checks import MAX_FIELDS_BYTES, checked_fields
from citewell_proto.v1 import document_pb2 as pb

MAX_INLINE_BYTES = 1_000_000
PARTS = ("struct_data", "content", "acl_info", "parent_document_id")


def read_mask(mask: FieldMask) -> tuple[str, ...]:
    """Those of PARTS that it names. Empty if it names the whole document."""
    paths = {"struct_data" if path == "json_data" else path for path in mask.paths} - {"*"}
    if unknown := paths.difference(PARTS):
        raise InvalidArgumentError(
            f"update_mask names {quoted(min(unknown))}. Use any of: json_data, {', '.join(PARTS)}."
        )
    return tuple(sorted(paths))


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
    readers = _read_readers(message.acl_info) if message.HasField("acl_info") else None
    return Submission(
        document_id,
        content,
        _read_fields(message),
        fields_json,
        readers,
        parent_id=message.parent_document_id,
    )


def write_document(message: pb.Document, name: Name, document: Document, fields: Fields | None) -> None:
    """Fill in what a search result and a stored document share."""
    message.name = name.of(document)
    message.id, message.parent_document_id = document.id, document.parent_id
    _mark_out_of_date(message, document)
    if fields is not None:
        write_struct(message.struct_data, fields)


def write_struct(message: Struct, values: Mapping[str, Any]) -> None:
    """As `update` does, in half the time for the text and the lists of objects that a result is made of."""
    message.SetInParent()
    fields = message.fields
    for name, value in values.items():
        if type(value) is str:
            fields[name].string_value = value
        elif type(value) is list and value and all(type(item) is dict for item in value):
            items = fields[name].list_value.values
            for item in value:
                write_struct(items.add().struct_value, item)
        else:
            message[name] = value


def stored_document(caller: Caller, name: Name, document: Document, data: bytes | None = None) -> pb.Document:
    """Only an admin who reads as no user sees its readers, and the fields that are not retrievable."""
    if not is_readable(document, caller):  # The reply to a write.
        return pb.Document(name=name.of(document), id=document.id)
    sees_all = caller.principals is None
    message = pb.Document(schema_id=SCHEMA_ID, index_time=document.index_time)
    fields = document.returned_fields if sees_all else document.shown_fields
    write_document(message, name, document, fields)
    # Readers from the access map would come back in an update or an import as the document's own.
    if sees_all and document.own_readers is not None:
        write_readers(message.acl_info, document.own_readers)
    if document.fields_json is not None and fields == document.fields:
        message.json_data = document.fields_json
    if document.mime_type:
        message.content.CopyFrom(
            pb.Document.Content(mime_type=document.mime_type, uri=document.uri or None, raw_bytes=data)
        )
    return message


def write_chunk(message: pb.Chunk, name: Name, document: Document, chunk: Chunk) -> None:
    message.name = f"{name.of(document)}/chunks/{chunk.id}"
    message.id = chunk.id
    message.content = chunk.content
    _mark_out_of_date(message, document)
    metadata = message.document_metadata
    metadata.uri = document.link_to(chunk)
    metadata.title, metadata.mime_type = document.title, document.mime_type
    metadata.struct_data.update(document.shown_fields or {})
    if chunk.pages:
        message.page_span.page_start, message.page_span.page_end = chunk.pages


def _mark_out_of_date(message: pb.Document | pb.Chunk, document: Document) -> None:
    if document.out_of_date:
        message.derived_struct_data["out_of_date"] = True


def _read_readers(message: pb.Document.AclInfo) -> Acl:
    try:
        return read_acl(MessageToDict(message))
    except ValueError as error:
        raise InvalidArgumentError(f"document.acl_info cannot be used: {error}.") from error


def write_readers(message: pb.Document.AclInfo, readers: Acl) -> None:
    message.SetInParent()
    for principals in readers:
        entry = message.readers.add(idp_wide=EVERYONE in principals)
        for kind, _, own in (principal.partition(":") for principal in principals if principal != EVERYONE):
            entry.principals.add(**{f"{kind}_id": own})


def _read_content(content: pb.Document.Content) -> Content:
    if content.uri:
        return Content(content.mime_type, uri=content.uri)
    if not content.HasField("raw_bytes"):
        raise InvalidArgumentError(
            "document.content has no raw_bytes. Put the file's bytes there, or set uri."
        )
    if not content.mime_type:
        raise InvalidArgumentError("document.content.mime_type is empty. Set it, to text/plain for example.")
    if len(content.raw_bytes) > MAX_INLINE_BYTES:
        raise InvalidArgumentError(
            f"document.content.raw_bytes has {len(content.raw_bytes):,} bytes, and the limit is "
            f"{MAX_INLINE_BYTES:,}. Add larger files with UploadDocument, content.uri or `citewell index`."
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
