"""Reads everything under some paths into a store, and removes what has gone from them."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Literal
from urllib.parse import quote

from citewell_indexer.connectors.files import record_files
from citewell_indexer.connectors.files.archives import NO_PARSER, member_items
from citewell_indexer.connectors.files.exclusion import Exclusion, exclusion_for
from citewell_indexer.connectors.files.pruning import Pruner
from citewell_indexer.connectors.files.roots import Root, paths_from_parent, roots_of
from citewell_indexer.connectors.files.sidecars import SIDECAR, STRAY, is_sidecar, read_sidecar
from citewell_indexer.connectors.files.walk import File, walk
from citewell_indexer.domain.documents import Content, Origin, Submission
from citewell_indexer.errors import (
    CitewellError,
    InvalidArgumentError,
    NotFoundError,
    PermissionDeniedError,
    UnreadableError,
    quoted,
)
from citewell_indexer.ingest import files
from citewell_indexer.ingest.locations import Locator
from citewell_indexer.ingest.report import Outcome
from citewell_indexer.ingest.sync import Item, Sync
from citewell_indexer.parsers import ZIP, mime_type_of
from citewell_indexer.store import sources
from citewell_indexer.uris import is_remote, local_path

DataSchema = Literal["content", "document", "custom", "csv"]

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
        self._roots, self._pruner = roots_of(request.names), Pruner(sync, request.names)
        self._not_found: set[str] = set()  # The URIs of roots.

    def run(self) -> None:
        sync, pruner, roots = self._sync, self._pruner, self._roots
        pruner.remember_links()
        # A record may have moved from one root to the next, so nothing is removed until all are read.
        doubts = {
            root: self._read_root(root, path)
            for root, path in zip(roots, paths_from_parent(roots), strict=True)
        }
        sync.flush()
        if self._request.removes == "gone":
            pruner.remove_gone(doubts)
        elif self._request.removes == "others":
            pruner.remove_others(doubts)
        else:
            pruner.remove_nothing()
        self._save_failures(roots)

    def _save_failures(self, roots: list[Root]) -> None:
        sync, now = self._sync, datetime.now(UTC)
        with sync.database.write(sync.store.id) as connection:
            # Nobody names a mistyped path again, so its failure belongs to no source and lasts for one run.
            typos = {uri for uri in self._not_found if not sources.holds_any(connection, sync.store, uri)}
            typos |= {root.label for root in roots if root.glob}
            failed = [
                sources.FailedFile("" if r.name in typos else r.source, r.name, r.text, now)
                for r in sync.report.failures
            ]
            sources.replace_failures(connection, sync.store, [root.uri for root in roots], failed)

    def _read_root(self, root: Root, path: str) -> str:
        """Returns why its listing cannot be trusted, if it cannot. `path` is its part of a link."""
        sync, doubt, met, readable = self._sync, "", False, False
        exclusion = exclusion_for(root, self._request.excluded)
        if exclusion.whole:
            sync.skip(root.uri, "It is left out by --exclude.")
            # A pattern that leaves nothing at all to index is a mistake.
            others = (exclusion_for(other, self._request.excluded) for other in self._roots)
            return "is left out by --exclude" if all(other.whole for other in others) else ""

        def unlisted(uri: str, error: CitewellError) -> None:
            nonlocal doubt
            doubt = "could not be listed"
            sync.fail(uri, uri, error)
            if uri == root.uri:
                self._not_found.add(uri)

        for file in walk(root, self._locator, self._request.excluded, unlisted, self._pruner.note_dead_end):
            met = True
            sync.report.files += 1
            if reason := _reason_to_skip(file, root, self._request.data_schema):
                self._skip(file, reason)
                continue
            readable |= file.entry.kind == "file"
            try:
                self._read_file(file, root, path, exclusion)
            except (InvalidArgumentError, PermissionDeniedError) as error:
                sync.fail(file.uri, file.uri, error)
        if doubt or readable:
            return doubt
        if met:
            return f"holds no file that the data schema {self._request.data_schema} reads"
        if root.glob:
            sync.fail(root.label, root.uri, NotFoundError("No file matches it. Correct it, or leave it out."))
            return f"has no file that matches {root.glob}"
        return "is empty"

    def _skip(self, file: File, reason: str) -> None:
        self._sync.skip(file.uri, reason)
        # It has not gone, and a run with another data schema may have read it.
        if self._request.removes == "gone" and file.entry.kind != "link" and reason != STRAY:
            self._sync.keep(file.uri)

    def _read_file(self, file: File, root: Root, root_path: str, exclusion: Exclusion) -> None:
        if self._locator.roots is not None:  # A link among the files may lead outside.
            self._locator.locate(file.uri)
            if file.sidecar:
                self._locator.locate(file.uri + file.sidecar.name[len(file.entry.name) :])
        if (schema := self._request.data_schema) != "content":
            labels = Submission("", source=file.uri, keep_readers=schema != "document")
            return self._read_bundle(file, labels, partial(self._records, file, labels))
        below = "" if file.uri == root.uri else file.path
        link, fields = read_sidecar(file.sidecar) if file.sidecar else ("", None)
        if self._request.link_base and not link:
            path = f"{root_path}/{below}".strip("/") or file.path
            link = f"{self._request.link_base.rstrip('/')}/{quote(path)}"
        mime_type = mime_type_of(file.path) or ""
        submission = Submission(
            files.document_id(file.uri),
            Content(mime_type, uri=file.uri),
            fields,
            source=file.uri,
            origin=Origin(file.entry.stamp, link, file.folder, file.entry.modified, bool(file.sidecar)),
            keep_fields=not file.sidecar,
            keep_readers=True,
        )
        if mime_type == ZIP:
            items = partial(member_items, self._sync, submission, partial(exclusion.matches_member, below))
            patterns = exclusion.anywhere.pattern, exclusion.from_root.pattern
            return self._read_bundle(file, (submission, patterns), items)
        return self._sync.add(Item(file.uri, submission, file.entry.location, file.entry.size))

    def _read_bundle(self, file: File, depends_on: object, items: Callable[[bytes], Iterator[Item]]) -> None:
        """Skip a file of many documents if nothing that they depend on has changed."""
        sync, request = self._sync, self._request
        removes = request.removes != "nothing"
        inputs = (
            file.entry.stamp,
            depends_on,
            request.data_schema,
            request.id_field,
            removes,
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
        entries, self_contained, given = sync.report.problems, bool(file.entry.stamp), 0
        with sync.database.write(sync.store.id) as connection:
            sources.remember_bundle(connection, sync.store, file.uri, None)
        for item in items(files.read(file.entry.location, sync.job.max_file_bytes)):
            self_contained &= not item.location
            given += 1
            sync.add(item)
        sync.flush()
        if self_contained and sync.report.problems == entries:  # So no id was given twice.
            with sync.database.write(sync.store.id) as connection:
                # Skipping it would spare those that it no longer gives, should their removal not come about.
                if not removes or sources.count(connection, sync.store, file.uri) == given:
                    sources.remember_bundle(connection, sync.store, file.uri, stamp)

    def _records(self, file: File, labels: Submission, data: bytes) -> Iterator[Item]:
        schema, id_field = self._request.data_schema, self._request.id_field
        if schema != "csv":
            rows = record_files.json_rows(data)
        elif file.path.lower().endswith(_JSON):
            raise UnreadableError("Its name says that it is JSON. Use the data schema custom or document.")
        else:
            rows = record_files.csv_rows(data, id_field, partial(self._sync.note, file.uri))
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
            raise UnreadableError(
                "It holds no records, so any that it held before are kept. Export it again, or delete it."
            )


def _reason_to_skip(file: File, root: Root, schema: DataSchema) -> str:
    if file.entry.kind == "link":
        return "Links to folders are not followed."
    if schema == "content":
        return STRAY if is_sidecar(file.path) else "" if mime_type_of(file.path) else NO_PARSER
    # A list of records may well be called export.metadata.json, but not report.pdf.metadata.json.
    if is_sidecar(file.path) and mime_type_of(file.path[: -len(SIDECAR)]):
        return STRAY
    if file.path.lower().endswith(_EXTENSIONS[schema]) or _is_named(file, root):
        return ""
    return f"The data schema {schema} reads {', '.join(_EXTENSIONS[schema])} files."


def _is_named(file: File, root: Root) -> bool:
    if root.glob and not root.glob.strip("*/"):
        # A bare * also meets what lies beside an export: a README.md, or an empty marker.
        return bool(file.entry.size) and mime_type_of(file.path) is None
    return bool(root.glob) or file.uri == root.uri


def first_document(request: Import, locator: Locator) -> Submission:
    """Under the document schema, it tells what kind of store they need."""
    for root in roots_of(request.names):
        for file in walk(root, locator, request.excluded, lambda *_: None):
            if not _reason_to_skip(file, root, "document"):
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
