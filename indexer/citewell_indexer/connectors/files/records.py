"""Makes a document of each record in a list of them."""

from collections.abc import Iterator
from dataclasses import replace

from citewell_indexer.connectors.files import record_files
from citewell_indexer.connectors.files.options import DataSchema
from citewell_indexer.connectors.files.walk import File
from citewell_indexer.connectors.protocol import Change, Failure, Note
from citewell_indexer.domain.documents import Origin, Submission, field_texts
from citewell_indexer.domain.schema import Schema
from citewell_indexer.errors import (
    InvalidArgumentError,
    PermissionDeniedError,
    UnknownReadersError,
    UnreadableError,
    quoted,
)
from citewell_indexer.ingest import files
from citewell_indexer.ingest.locations import Locator
from citewell_indexer.ingest.sync import Upsert
from citewell_indexer.parsers import mime_type_of
from citewell_indexer.uris import is_remote, local_path

JSON_EXTENSIONS = (".jsonl", ".ndjson", ".json")


def record_changes(
    data: bytes,
    file: File,
    schema: DataSchema,
    id_field: str,
    locator: Locator,
    types: Schema,
    *,
    include_hidden: bool,
) -> Iterator[Change]:
    notes: list[str] = []
    if schema != "csv":
        rows = record_files.json_rows(data)
    elif file.path.lower().endswith(JSON_EXTENSIONS):
        raise UnreadableError("Its name says that it is JSON. Use the data schema custom or document.")
    else:
        rows = record_files.csv_rows(data, id_field, types, notes.append)
    empty = True
    for place, read in rows:
        name, empty, record = f"{file.uri}, {place}", False, None
        try:
            if schema == "document":
                record = _beside(file, record_files.document_record(read(), file.uri))
            else:
                record = record_files.custom_record(read(), id_field, file.uri)
            upsert = upsert_of(name, record, locator)
        except (ValueError, RecursionError) as error:
            yield Failure(name, file.uri, InvalidArgumentError(f"It cannot be used: {error}."), stamp="")
        except UnknownReadersError as error:
            yield Failure(name, file.uri, error, error.document_id)
        except (InvalidArgumentError, PermissionDeniedError) as error:
            yield Failure(name, file.uri, error, record.id if record else "", stamp="")
        else:
            yield upsert._replace(include_hidden=True) if include_hidden else upsert
    yield from (Note(file.uri, note) for note in notes)
    if empty:  # An export that failed often leaves an empty file.
        raise UnreadableError(
            "It holds no records, so any that it held before are kept. Export it again, or delete it."
        )


def upsert_of(name: str, submission: Submission, locator: Locator) -> Upsert:
    """For a document whose content is in it, or at its URI."""
    content = submission.content
    if content is None:
        return Upsert(name, submission, "", sum(map(len, field_texts(submission.fields))))
    mime_type = content.mime_type or mime_type_of(content.uri)
    if not mime_type:
        raise InvalidArgumentError("content.mime_type is empty. Set it, to text/plain for example.")
    if not content.uri:
        return Upsert(name, submission, "", len(content.data))
    location = locator.locate(content.uri)
    try:
        entry = files.describe(location)
    except UnreadableError as error:
        raise UnreadableError(f"content.uri is {quoted(content.uri)}. {error}") from error
    origin = Origin(entry.stamp, modified=entry.modified)
    return Upsert(
        name,
        replace(submission, content=replace(content, mime_type=mime_type), origin=origin),
        location,
        entry.size,
    )


def _beside(file: File, record: Submission) -> Submission:
    """A content URI that is a relative path starts from the list's own folder."""
    content = record.content
    if not (content and content.uri) or "://" in content.uri:
        return record
    folder = file.uri.rpartition("/")[0]
    uri = f"{folder}/{content.uri}" if is_remote(folder) else (local_path(folder) / content.uri).as_uri()
    return replace(record, content=replace(content, uri=uri))
