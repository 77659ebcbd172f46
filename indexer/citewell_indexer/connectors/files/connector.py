"""The connector for folders, buckets, archives and lists of records."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote, unquote

from citewell_indexer.connectors.files import record_files
from citewell_indexer.connectors.files.archives import NO_PARSER, member_changes
from citewell_indexer.connectors.files.options import DataSchema, Scopes
from citewell_indexer.connectors.files.records import JSON_EXTENSIONS, record_changes
from citewell_indexer.connectors.files.roots import Root, is_visible
from citewell_indexer.connectors.files.sidecars import (
    SIDECAR,
    STRAY,
    is_sidecar,
    labelled,
    read_sidecar,
    restricted,
    sidecar_of,
    unusable,
)
from citewell_indexer.connectors.files.walk import File, Unlisted, walk
from citewell_indexer.connectors.protocol import Bundle, Change, DeadEnd, Delete, Failure, Keep, Listing, Skip
from citewell_indexer.domain.documents import Content, Origin, Submission
from citewell_indexer.errors import (
    CitewellError,
    InvalidArgumentError,
    NotFoundError,
    PermissionDeniedError,
    UnreadableError,
)
from citewell_indexer.ingest import files
from citewell_indexer.ingest.locations import Locator
from citewell_indexer.ingest.sync import Upsert
from citewell_indexer.parsers import ZIP, mime_type_of
from citewell_indexer.parsers.parsed import DEFAULTS, Options
from citewell_indexer.uris import is_remote, is_under, local_path, uri_of

_EXTENSIONS = {"document": JSON_EXTENSIONS, "custom": JSON_EXTENSIONS, "csv": (".csv", ".tsv")}
_EXCLUDED = "It is left out by --exclude. `citewell sources set NAME --include PATTERN` undoes that."


@dataclass(frozen=True)
class FilesConnector:
    roots: Sequence[Root]  # None lies inside another.
    scopes: Scopes
    locator: Locator
    max_file_bytes: int
    options: Options = DEFAULTS  # For opening archives.
    former: Mapping[Root, Sequence[str]] = field(default_factory=dict)  # Where each was before.
    is_taken: Callable[[str], bool] = lambda _: False  # Whether a file there belongs to another source now.
    passed_over: list[str] = field(
        default_factory=list
    )  # It adds the URIs that it meets and that are excluded.

    def changes(self) -> Iterator[Change]:
        for root in self.roots:
            yield from self._root_changes(root)

    def count_files(self) -> int:
        return sum(isinstance(found, File) for root in self.roots for found in self._walk(root))

    def first_document(self) -> Submission:
        """Under the document schema, it tells what kind of store they need."""
        for root in self.roots:
            for file in self._walk(root):
                if isinstance(file, File) and not _reason_to_skip(file, root, "document"):
                    with suppress(CitewellError):
                        for _, read in record_files.json_rows(files.read(file.entry.location, sys.maxsize)):
                            with suppress(ValueError, RecursionError, CitewellError):
                                return record_files.document_record(read())
        raise InvalidArgumentError(
            'No line of the given files is a Document, such as {"id": "a", "structData": {...}}. For records '
            "with fields of their own, use the data schema custom."
        )

    def _walk(self, root: Root) -> Iterator[File | Unlisted]:
        def excludes(uri: str) -> bool:
            self.passed_over.extend([uri] if (is_excluded := self.scopes.excludes(uri)) else ())
            return is_excluded

        return iter(()) if self.scopes.excludes(root.uri) else walk(root, self.locator, excludes)

    def _root_changes(self, root: Root) -> Iterator[Change]:
        schema, dead_ends = self.scopes.data_schema, dict[str, DeadEnd]()
        doubt = f"has no file that matches {root.glob}" if root.glob else "is empty"
        if self.scopes.excludes(root.uri):
            doubt = ""
            yield self._skip_root(root, _EXCLUDED)
        for found in self._walk(root):
            if isinstance(found, Unlisted):
                if found.uri != root.uri:
                    dead_ends[found.uri] = found.kind
                elif self._was_deleted(root):
                    doubt = ""
                    continue
                else:
                    doubt = "could not be listed"
                yield from [Failure(found.uri, found.uri, found.error)] if found.error else ()
            elif reason := _reason_to_skip(found, root, schema):
                doubt = doubt and f"holds no file that the data schema {schema} reads"
                yield self._skip_root(root, reason) if found.uri == root.uri else Skip(found.uri, reason)
                if found.entry.kind != "link" and reason != STRAY:
                    yield Keep(found.uri)  # A run with another data schema may have read it.
            else:
                doubt = "" if found.entry.kind == "file" else doubt
                yield from self._file_changes(found, root)
        if root.glob and doubt.endswith(root.glob):
            yield Failure(
                root.label, root.uri, NotFoundError("No file matches it. Correct it, or leave it out.")
            )
        yield self._listing(root, doubt, dead_ends)

    def _listing(self, root: Root, doubt: str, dead_ends: Mapping[str, DeadEnd]) -> Listing:
        former = [replace(root, uri=uri) for uri in self.former.get(root, ())]

        def covers(uri: str) -> bool:
            return root.covers(uri) or (any(old.covers(uri) for old in former) and not self.is_taken(uri))

        def today(uri: str) -> str:
            old = next((old for old in former if is_under(uri, old.uri)), root)
            return uri if is_under(uri, root.uri) else root.uri + uri[len(old.uri) :]

        return Listing(
            root.label,
            (root.uri, *(old.uri for old in former)),
            covers,
            lambda uri: self.scopes.mirrors(today(uri)),
            lambda uri: bool(uri) and self.scopes.excludes(today(uri) if covers(uri) else uri),
            doubt,
            dead_ends,
        )

    def _skip_root(self, root: Root, reason: str) -> Change:
        """One file among many that a shell's * gave may well be no document. Anything else was meant."""
        if len(self.roots) > 1 and (reason == _EXCLUDED or not is_remote(root.uri)):
            return Skip(root.uri, reason)
        return Failure(root.uri, root.uri, UnreadableError(reason))

    def _was_deleted(self, root: Root) -> bool:
        """Whether it is a file that a source once found, in a folder that is still there and not empty."""
        source = self.scopes.owner(root.uri)
        if not (source and source.last_run and source.uri == root.uri and mime_type_of(root.uri)):
            return False
        if (
            is_remote(root.uri)
            or self.scopes.data_schema != "content"
            or os.path.lexists(local_path(root.uri))
        ):
            return False
        with suppress(CitewellError):
            return bool(files.listing(str(local_path(root.uri).parent)))
        return False

    def _file_changes(self, file: File, root: Root) -> Iterator[Change]:
        try:
            if self.locator.roots is not None:
                self.locator.locate(file.uri)
                if file.sidecar:
                    self.locator.locate(file.uri + file.sidecar.name[len(file.entry.name) :])
            if reason := self._stray_link(file.entry, file.uri):
                yield from (Skip(file.uri, reason), Delete(file.uri))
            else:
                yield self._change_of(file)
        except (InvalidArgumentError, PermissionDeniedError) as error:
            yield Failure(file.uri, file.uri, error, stamp=file.entry.stamp)

    def _stray_link(self, entry: files.Entry, uri: str) -> str:
        """Why it may not be followed, if it is a link. Anyone who can write in a folder can make one."""
        if not entry.is_link:
            return ""
        target, source = Path(os.path.realpath(entry.location)), self.scopes.outermost(uri)
        if source == uri:  # It was asked for by name.
            return "It is a link to an excluded file." if self.scopes.excludes(target.as_uri()) else ""
        top = Path(os.path.realpath(self.locator.locate(source)))
        if not target.is_relative_to(top) or target.is_relative_to(self.locator.data_dir):
            return "It is a link to a file outside the source. To have that file, index its own path."
        path = target.relative_to(top)
        inner = f"{source}/{path.as_posix() if is_remote(source) else quote(os.fsencode(path.as_posix()))}"
        is_left_out = self.scopes.excludes(inner) or not all(map(is_visible, path.parts))
        return "It is a link to an excluded or hidden file." if is_left_out else ""

    def _without_left_out(self, changes: Iterator[Change]) -> Iterator[Change]:
        """A record's content.uri must not bring in a file that a walk would leave out."""
        for change in changes:
            if isinstance(change, Upsert) and change.location and (content := change.submission.content):
                uri = uri_of(content.uri)
                if self.scopes.excludes(uri) or self.scopes.excludes(content.uri):
                    reason = _EXCLUDED
                else:
                    is_link = os.path.islink(change.location)  # noqa: PTH114 (it may be a URL)
                    reason = self._stray_link(files.Entry("", change.location, "file", is_link=is_link), uri)
                if reason:
                    yield from (
                        Skip(content.uri, reason),
                        Delete(change.submission.source, change.submission.id),
                    )
                    continue
            yield change

    def _change_of(self, file: File) -> Change:
        scopes, uri, stamp = self.scopes, file.uri, file.entry.stamp
        include_hidden = scopes.includes_hidden(uri)

        def bundle(labels: object, changes: Callable[[bytes], Iterator[Change]]) -> Bundle:
            inputs = stamp and repr((stamp, labels, scopes.stamp(uri)))
            return Bundle(
                uri, inputs, lambda: changes(files.read(file.entry.location, self.max_file_bytes)), stamp
            )

        if (schema := scopes.data_schema) != "content":
            id_field = scopes.id_field(uri) or record_files.GUESS
            return bundle(
                schema,
                lambda data: self._without_left_out(
                    record_changes(data, file, schema, id_field, self.locator, include_hidden=include_hidden)
                ),
            )
        mime_type = mime_type_of(file.path) or ""
        origin = Origin(stamp, scopes.link(uri), _folder(uri, scopes.outermost(uri)), file.entry.modified)
        submission = Submission(
            scopes.id_of(uri),
            Content(mime_type, uri=uri),
            source=uri,
            origin=origin,
            keep_fields=True,
            keep_readers=True,
        )
        if file.sidecar:
            if reason := self._stray_link(file.sidecar, uri):
                raise unusable(file.sidecar.name, UnreadableError(reason))
            submission = labelled(submission, read_sidecar(file.sidecar))
        if file.entry.is_link and (target := sidecar_of(os.path.realpath(file.entry.location))):
            submission = restricted(
                submission, read_sidecar(target).readers
            )  # A link must not get round them.
        if mime_type == ZIP:
            return bundle(submission, lambda data: member_changes(data, submission, scopes, self.options))
        return Upsert(uri, submission, file.entry.location, file.entry.size, include_hidden)


def _folder(uri: str, source: str) -> str:
    """From the source's own name down."""
    folder = uri.rpartition("/")[0]
    path = folder[min(source, folder, key=len).rfind("/") + 1 :]
    return path if is_remote(uri) else unquote(path)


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
