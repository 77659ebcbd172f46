"""Reads everything under some paths into a store, and removes what has gone from them."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import PurePath
from typing import Literal
from urllib.parse import quote

from citewell_indexer.errors import (
    CitewellError,
    FailedPreconditionError,
    InvalidArgumentError,
    PermissionDeniedError,
    UnreadableError,
    quoted,
)
from citewell_indexer.ingest import files, record_files
from citewell_indexer.ingest.locations import Locator
from citewell_indexer.ingest.report import Outcome
from citewell_indexer.ingest.sidecars import read_sidecar
from citewell_indexer.ingest.sync import Item, Sync
from citewell_indexer.ingest.walk import File, Root, roots_of, walk
from citewell_indexer.parsers import ZIP, mime_type_of
from citewell_indexer.parsers.parsed import Options
from citewell_indexer.records import Content, Origin, Submission
from citewell_indexer.store import sources
from citewell_indexer.uris import MEMBER, is_remote, local_path

DataSchema = Literal["content", "document", "custom", "csv"]

_NO_PARSER = "There is no parser for its type."
_JSON = (".jsonl", ".ndjson", ".json")
_EXTENSIONS = {"document": _JSON, "custom": _JSON, "csv": (".csv", ".tsv")}


@dataclass(frozen=True)
class Import:
    names: tuple[str, ...]  # Paths, URLs, or URLs with * in them.
    data_schema: DataSchema = "content"
    id_field: str = record_files.GUESS
    excluded: tuple[str, ...] = ()
    link_base: str = ""
    # What to remove: what has gone from these paths, or all in the store that they do not hold.
    removes: Literal["nothing", "gone", "others"] = "nothing"


class Importer:
    def __init__(self, sync: Sync, request: Import, locator: Locator) -> None:
        self._sync, self._request, self._locator = sync, request, locator

    def run(self) -> None:
        sync, roots = self._sync, roots_of(self._request.names)
        # A record may have moved from one root to the next, so nothing is removed until all are read.
        doubts = [self._read_root(root) for root in roots]
        sync.flush()
        if self._request.removes == "gone":
            for root, doubt in zip(roots, doubts, strict=True):
                self._remove(root.uri, root.uri, doubt, root.covers)
        elif self._request.removes == "others":
            # What could not be read may be a document that the store has from another source.
            doubt = next(filter(None, doubts), "could not be read whole" if sync.lost_track else "")
            self._remove(roots[0].uri, None, doubt or ("" if sync.report.succeeded else "gave no documents"))
        now = datetime.now(UTC)
        failed = [sources.FailedFile(r.source, r.name, r.text, now) for r in sync.report.failures]
        with sync.database.write() as connection:
            sources.replace_failures(connection, sync.store, [root.uri for root in roots], failed)

    def _remove(
        self, name: str, root: str | None, doubt: str, covers: Callable[[str], bool] = lambda _: True
    ) -> None:
        sync = self._sync
        with sync.database.read() as connection:
            holds_any = bool(sources.held(connection, sync.store, root, sync.began, 0, 1))
        if not doubt:
            sync.remove_unseen(root, covers)
        elif holds_any:
            error = FailedPreconditionError(
                f"Nothing was removed, since the source {doubt}. Check that it is mounted and readable. To "
                "remove its documents all the same, use DeleteDocument or PurgeDocuments."
            )
            sync.fail(name, name, error)

    def _read_root(self, root: Root) -> str:
        """Returns why its listing cannot be trusted, if it cannot."""
        sync, doubt, empty = self._sync, "", True

        def unlisted(uri: str, error: CitewellError) -> None:
            nonlocal doubt
            doubt = "could not be listed"
            sync.fail(uri, uri, error)

        for file in walk(root, self._locator, self._request.excluded, unlisted):
            empty = False
            sync.report.files += 1
            try:
                self._read_file(file, named=file.uri == root.uri)
            except (InvalidArgumentError, PermissionDeniedError) as error:
                sync.fail(file.uri, file.uri, error)
        return doubt or ("is empty" if empty else "")

    def _read_file(self, file: File, *, named: bool) -> None:
        sync, schema = self._sync, self._request.data_schema
        mime_type = mime_type_of(file.path)
        if file.entry.kind == "link":
            return sync.skip(file.uri, "Links to folders are not followed.")
        if schema == "content" and mime_type is None:
            return sync.skip(file.uri, _NO_PARSER)
        if schema != "content" and not (named or PurePath(file.path).suffix.lower() in _EXTENSIONS[schema]):
            return sync.skip(
                file.uri, f"The data schema {schema} reads {', '.join(_EXTENSIONS[schema])} files."
            )
        if self._locator.roots is not None:  # A link among the files may lead outside.
            for uri in (
                file.uri,
                *([file.uri + file.sidecar.name[len(file.entry.name) :]] if file.sidecar else []),
            ):
                self._locator.locate(uri)
        labels = Submission("", source=file.uri, keep_readers=schema != "document")
        if schema != "content":
            return self._read_bundle(file, labels, partial(self._records, file, labels))
        link, fields = read_sidecar(file.sidecar) if file.sidecar else ("", None)
        if self._request.link_base and not link:
            link = f"{self._request.link_base.rstrip('/')}/{quote(file.path)}"
        origin = Origin(file.entry.stamp, link, file.folder, file.entry.modified, bool(file.sidecar))
        labels = replace(labels, fields=fields, origin=origin, keep_fields=not file.sidecar)
        if mime_type == ZIP:
            return self._read_bundle(file, labels, partial(self._members, file.uri, labels, sync.job.options))
        submission = replace(
            labels, id=files.document_id(file.uri), content=Content(mime_type or "", uri=file.uri)
        )
        return sync.add(Item(file.uri, submission, file.entry.location, file.entry.size))

    def _read_bundle(self, file: File, labels: Submission, items: Callable[[bytes], Iterator[Item]]) -> None:
        """Skip a file of many documents if nothing that they depend on has changed."""
        sync, request = self._sync, self._request
        inputs = (
            file.entry.stamp,
            labels,
            request.data_schema,
            request.id_field,
            request.removes,
            sync.job.tools,
        )
        stamp = hashlib.sha256(repr(inputs).encode()).hexdigest()
        with sync.database.read() as connection:
            count = sources.unchanged_bundle(connection, sync.store, file.uri, stamp)
        if count is not None:
            sync.keep(file.uri)
            sync.report.counts[Outcome.UNCHANGED] += count
            return
        sync.flush()
        remarks, self_contained = sync.report.problems, bool(file.entry.stamp)
        with sync.database.write() as connection:
            sources.remember_bundle(connection, sync.store, file.uri, None)
        for item in items(files.read(file.entry.location, sync.job.max_file_bytes)):
            self_contained &= not item.location
            sync.add(item)
        sync.flush()
        if self_contained and sync.report.problems == remarks:
            with sync.database.write() as connection:
                sources.remember_bundle(connection, sync.store, file.uri, stamp)

    def _members(self, uri: str, labels: Submission, options: Options, data: bytes) -> Iterator[Item]:
        from citewell_indexer.parsers.archive import members

        for name, member in members(data, options):
            own, mime_type = uri + MEMBER + quote(name), mime_type_of(name)
            if mime_type is None:
                self._sync.skip(own, _NO_PARSER)
            elif isinstance(member, UnreadableError):
                self._sync.fail(own, labels.source, member, files.document_id(own))
            else:
                # The archive's title is not that of each member.
                fields = labels.fields and {k: v for k, v in labels.fields.items() if k != "title"}
                content = Content(mime_type, member, own)
                yield Item(
                    own,
                    replace(labels, id=files.document_id(own), content=content, fields=fields),
                    "",
                    len(member),
                )

    def _records(self, file: File, labels: Submission, data: bytes) -> Iterator[Item]:
        schema, id_field = self._request.data_schema, self._request.id_field
        rows = record_files.csv_rows(data, id_field) if schema == "csv" else record_files.json_rows(data)
        empty = True
        for place, read in rows:
            name, empty, record = f"{file.uri}, {place}", False, Submission("")
            try:
                if schema == "document":
                    record = record_files.document_record(read())
                else:
                    record = record_files.custom_record(read(), id_field)
                record = replace(record, keep_readers=labels.keep_readers, source=file.uri)
                yield item_of(name, _beside(file, record), self._locator)
            except (ValueError, RecursionError) as error:
                self._sync.fail(name, file.uri, InvalidArgumentError(f"It cannot be used: {error}."))
            except (InvalidArgumentError, PermissionDeniedError) as error:
                self._sync.fail(name, file.uri, error, record.id)
        if empty:  # An export that failed often leaves an empty file.
            self._sync.keep(file.uri)
            self._sync.skip(file.uri, "It holds no records, so those that it held before are kept.")


def first_document(request: Import, locator: Locator) -> Submission:
    """Under the document schema, it tells what kind of store they need."""
    for root in roots_of(request.names):
        for file in walk(root, locator, request.excluded, lambda *_: None):
            if file.uri == root.uri or PurePath(file.path).suffix.lower() in _JSON:
                with suppress(CitewellError):
                    for _, read in record_files.json_rows(files.read(file.entry.location, sys.maxsize)):
                        with suppress(ValueError, RecursionError):
                            return record_files.document_record(read())
    raise InvalidArgumentError(
        'No line of the given files is a Document, such as {"id": "a", "structData": {...}}. For records '
        "with fields of their own, use the data schema custom."
    )


def item_of(name: str, submission: Submission, locator: Locator) -> Item:
    """For a document whose content is in it, or at its URI."""
    content = submission.content
    if content is None:
        return Item(name, submission, "", 1000)
    mime_type = content.mime_type or mime_type_of(content.uri)
    if not mime_type:
        raise InvalidArgumentError("content.mime_type is empty. Set it, to text/plain for example.")
    if not content.uri:
        return Item(name, submission, "", len(content.data))
    location = locator.locate(content.uri)
    try:
        entry = files.describe(location)
    except UnreadableError as error:
        raise UnreadableError(f"content.uri is {quoted(content.uri)}. {error}") from error
    origin = Origin(entry.stamp, modified=entry.modified)
    return Item(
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
