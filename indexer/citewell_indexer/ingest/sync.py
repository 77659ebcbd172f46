"""Brings a store in line with a stream of documents, doing no more for each than its changes ask for."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import cache
from types import TracebackType
from typing import NamedTuple, Protocol, Self

from citewell_indexer.domain.acl import NOBODY, Acl, both, is_within
from citewell_indexer.domain.documents import Document, Gaps, Prepared, Submission
from citewell_indexer.domain.schema import Fields
from citewell_indexer.domain.sources import SCHEME
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import CitewellError, LeftOutError, MissingToolError
from citewell_indexer.indexing.registry import Indexes
from citewell_indexer.ingest.batches import BatchWriter
from citewell_indexer.ingest.checks import check_labels, check_readers, check_submission
from citewell_indexer.ingest.pool.dispatcher import ParseDispatcher
from citewell_indexer.ingest.pool.worker import Job, ParseResult, Task
from citewell_indexer.ingest.pool.workers import Workers
from citewell_indexer.ingest.prepare import content_hash
from citewell_indexer.ingest.report import Outcome, Report, ReportEntry
from citewell_indexer.ingest.seen import Seen
from citewell_indexer.parsers import WITH_HIDDEN, parser_version
from citewell_indexer.parsers.parsed import DEFAULTS
from citewell_indexer.store import documents

_LOOKUP_ITEMS, _LOOKUP_BYTES = 500, 32_000_000
_GROUP_BYTES = 250_000  # Small documents travel to a worker together.
_LEAST_FILE_BYTES, _LEAST_RECORD_BYTES = 4000, 1000  # What the smallest counts as.
_GROUPS_AHEAD, _BYTES_AHEAD = 8, 128_000_000  # The first is for each worker.
_ADVANCE_SECONDS = 0.25


class Upsert(NamedTuple):
    name: str  # For the report.
    submission: Submission
    location: str = ""  # Where its content's data is, if that is not filled in.
    size: int = 0
    include_hidden: bool = False


Entry = tuple[Upsert, Document | None]  # With the document that has its id now.


class Guard(Protocol):
    """Has a say before a document is parsed, and again before it is stored."""

    def admit(self, entries: Sequence[Entry]) -> Iterator[Entry]:
        """Each counts as seen before the next is asked for."""

    def review(self, entry: Entry, prepared: Prepared) -> Prepared | None: ...


class _Group(NamedTuple):
    entries: list[Entry]
    results: Future[list[ParseResult]]
    held_bytes: int


class Sync:
    """Documents are stored in the order in which they are added, and are searchable once it is left."""

    def __init__(
        self,
        indexes: Indexes,
        store: DataStore,
        workers: Workers,
        job: Job,
        tokenizer: Callable[[], str],
        progress: Callable[[Report], None] = lambda _: None,
    ) -> None:
        """`tokenizer` names the job's, and is slow, so it is called only once there is something to parse.

        `progress` is called at least every second or so, and may raise to end the run.
        """
        self.report, self.database, self.store, self.job = Report(), indexes.database, store, job
        self.seen = Seen()
        self.guard: Guard | None = None
        self.troubled: set[str] = set()  # The containers with a failure or a note.
        self._dispatcher, self._tokenizer, self._progress = (
            ParseDispatcher(self.database, workers),
            cache(tokenizer),
            progress,
        )
        self._writer = BatchWriter(indexes, store)
        self._waiting: list[Upsert] = []
        self._waiting_bytes = 0
        self._advance_at = time.monotonic() + _ADVANCE_SECONDS
        self._relabelled: set[str] = set()  # By set_readers, and perhaps not committed.
        self._groups: deque[_Group] = deque()
        self._out_of_date: dict[bool, list[int]] = {True: [], False: []}  # Keys to mark, and to clear.

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            if kind is None:
                self.flush()
            self._writer.__exit__(kind, error, trace)
        finally:
            self._dispatcher.close()
            self.seen.close()

    def add(self, item: Upsert) -> bool:
        """False if the store cannot take it, which is reported."""
        try:
            check_submission(self.store, item.submission)
            self._admit(item.submission.fields)
        except CitewellError as error:
            self.fail(item.name, item.submission.source, error)
            return False
        self._waiting.append(item)
        self._waiting_bytes += 0 if item.location else item.size
        if len(self._waiting) >= _LOOKUP_ITEMS or self._waiting_bytes >= _LOOKUP_BYTES:
            self._dispatch()
        return True

    def fail(self, name: str, source: str, error: CitewellError) -> None:
        self._record(ReportEntry(name, Outcome.FAILED, str(error), error.code, source))

    def skip(self, name: str, reason: str) -> None:
        self._record(ReportEntry(name, Outcome.SKIPPED, reason))

    def note(self, name: str, text: str, source: str = "") -> None:
        self._add_entry(ReportEntry(name, Outcome.UNCHANGED, text, source=source))

    def type_if_unchanged(self, document_id: str, stamp: str) -> str | None:
        """The type by which today's parser read a file, if it is stored with that stamp."""
        with self.database.read() as connection:
            old = documents.find(connection, self.store, document_id)
        if not (old and stamp and old.origin.stamp == stamp):
            return None
        version = old.parser_version.removesuffix(WITH_HIDDEN)
        return old.mime_type if version == parser_version(old.mime_type, DEFAULTS) else None

    def stored(self, document_id: str) -> Document | None:
        """With all that this run has said of it, since the later word must win."""
        is_waiting = any(item.submission.id == document_id for item in self._waiting)
        if is_waiting or document_id in self._relabelled or self.seen.giver_of(document_id) is not None:
            self.flush()
        with self.database.read() as connection:
            return documents.find(connection, self.store, document_id)

    def set_labels(self, item: Upsert, old: Document) -> None:
        """Gives `old` the item's fields, readers and parent. Its content and its source stay."""
        labels = replace(item.submission, content=None, source="", origin=old.origin)
        self.seen.give(old.id, item.submission.source)
        try:
            check_labels(self.store, labels)
            self._admit(None if labels.keep_fields else labels.fields)
        except CitewellError as error:
            self.fail(item.name, item.submission.source, error)
        else:
            self._writer.relabel(labels, old.chunk_count)
            self.report.counts[Outcome.UPDATED] += 1

    def set_readers(
        self, document_id: str, readers: Acl, stamp: str = "", *, is_counted: bool = True
    ) -> None:
        """Of a stored document. Nothing is parsed or embedded. With another `stamp`, it gains no reader."""
        if (old := self.stored(document_id)) is None:
            return
        if stamp and stamp != old.origin.stamp:
            readers = _narrowed(old, readers)
        try:
            check_readers(self.store, Submission(old.id, readers=readers))
        except CitewellError as error:
            self.fail(old.title, old.source, error)
            readers, is_counted = NOBODY, False
        if has_changed := readers != old.own_readers:
            labels = Submission(old.id, readers=readers, origin=old.origin, keep_fields=True)
            self._writer.relabel(labels, old.chunk_count)
            self._relabelled.add(old.id)
        self.report.counts[Outcome.UPDATED if has_changed else Outcome.UNCHANGED] += is_counted

    def mark_out_of_date(self, key: int) -> None:
        self._out_of_date[True].append(key)

    def flush(self) -> None:
        """Commit everything that was added."""
        self._dispatch()
        while self._groups:
            self._collect()
        self._writer.commit()
        self._relabelled.clear()
        for value, keys in self._out_of_date.items():
            while keys:
                with self.database.write(self.store.id) as connection:
                    documents.set_out_of_date(connection, self.store, keys[-_LOOKUP_ITEMS:], value)
                del keys[-_LOOKUP_ITEMS:]

    def advance(self) -> None:
        """Has what was added parsed while a slow source fetches more. It waits for nothing."""
        if time.monotonic() >= self._advance_at:
            if self._waiting:
                self._dispatch()
            while self._groups and self._groups[0].results.done():
                self._collect()
            self._writer.commit_if_due()
            self._advance_at = time.monotonic() + _ADVANCE_SECONDS

    def show_progress(self) -> None:
        self._progress(self.report)

    def _admit(self, fields: Fields | None) -> None:
        if fields and self.store.schema.admitting(fields) is not self.store.schema:
            with self.database.write(self.store.id) as connection:
                self.store = documents.admit(connection, self.store, fields)

    def _dispatch(self) -> None:
        waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
        self.seen.expect(ids := {item.submission.id for item in waiting})
        with self.database.read() as connection:
            known = documents.by_ids(connection, self.store, ids)
        entries = [(item, known.get(item.submission.id)) for item in waiting]
        group: list[Entry] = []
        tasks: list[Task] = []
        size = 0
        for given, old in self.guard.admit(entries) if self.guard else entries:
            submission = _without_dropped_labels(given.submission, old)
            item = given if submission is given.submission else given._replace(submission=submission)
            if repeated := not self.seen.give(submission.id, submission.source):
                note = f"It replaces an earlier document of this run with the id {submission.id!r}."
                self._add_entry(ReportEntry(item.name, Outcome.UPDATED, note, source=submission.source))
            known_hash = old.content_hash if old and not repeated and self._is_reusable(item, old) else ""
            retried = self._locked_gaps(old) if old and known_hash else None
            if old and known_hash and not retried and _has_same_content(item, old):
                self._relabel(item, old)
                continue
            group.append((item, old))
            tasks.append(Task(submission, item.location, known_hash, retried, item.include_hidden))
            size += max(item.size, _LEAST_FILE_BYTES if submission.content else _LEAST_RECORD_BYTES)
            if size >= _GROUP_BYTES:
                self._send(group, tasks)
                group, tasks, size = [], [], 0
        if group:
            self._send(group, tasks)
        self._progress(self.report)

    def _is_reusable(self, item: Upsert, old: Document) -> bool:
        """Whether the same bytes would give the same text again."""
        if (content := item.submission.content) is None:
            return not old.mime_type
        options = replace(self.job.options, include_hidden=True) if item.include_hidden else self.job.options
        return (
            content.mime_type == old.mime_type
            and content.uri.rpartition("/")[2] == old.uri.rpartition("/")[2]  # The name may be its title.
            and parser_version(content.mime_type, options) == old.parser_version
            and (old.gaps is None or old.gaps.tools == self.job.tools)
        )

    def _locked_gaps(self, old: Document) -> Gaps | None:
        """Its gaps, if a password may close one. Nothing is kept of passwords, so any may be new."""
        return old.gaps if old.gaps and old.gaps.locked and self.job.options.passwords else None

    def _send(self, entries: list[Entry], tasks: list[Task]) -> None:
        job = replace(self.job, tokenizer=self._tokenizer(), with_tokens=True)
        results = self._dispatcher.submit(job, tasks, sum(item.size for item, _ in entries))
        self._groups.append(_Group(entries, results, sum(i.size for i, _ in entries if not i.location)))
        while self._groups and (
            self._groups[0].results.done()
            or len(self._groups) > _GROUPS_AHEAD * self._dispatcher.size
            or sum(group.held_bytes for group in self._groups) > _BYTES_AHEAD
        ):
            self._collect()

    def _collect(self) -> None:
        group = self._groups.popleft()
        while not wait([group.results], timeout=0.5).done:
            self._writer.commit_if_due()
            self._progress(self.report)
        for (item, old), result in zip(group.entries, group.results.result(), strict=True):
            if isinstance(result, CitewellError):
                self._failed(item, old, result)
            elif result:
                if prepared := self.guard.review((item, old), result) if self.guard else result:
                    self._writer.add(prepared)
                    self.report.languages[prepared.language] += 1
                    self._count(item, Outcome.UPDATED if old else Outcome.ADDED, prepared.gaps)
            elif old:
                self._relabel(item, old)
        self._progress(self.report)

    def _failed(self, item: Upsert, old: Document | None, error: CitewellError) -> None:
        new = item.submission
        # Most pictures on a drive are not documents, and a night's run should not fail for a logo.
        is_picture = new.content and new.content.mime_type.startswith("image/")
        if isinstance(error, LeftOutError) and new.source:
            self.skip(item.name, str(error))
            if old:
                with self.database.write(self.store.id) as connection:
                    self.report.counts[Outcome.REMOVED] += documents.remove(connection, self.store, [old.key])
            return
        if is_picture and new.source and isinstance(error, MissingToolError):
            self.skip(item.name, str(error))
        else:
            self.fail(item.name, new.source, error)
        if not (old and new.source):
            return
        readers = new.readers
        if not _has_same_content(item, old):
            self.mark_out_of_date(old.key)
            if readers and old.own_readers and new.source.startswith(SCHEME):
                readers = _narrowed(old, readers)
        if not new.keep_readers and readers != old.own_readers:  # They hold for the old version too.
            labels = Submission(old.id, readers=readers, origin=old.origin, keep_fields=True)
            self._writer.relabel(labels, old.chunk_count)

    def _relabel(self, item: Upsert, old: Document) -> None:
        new = item.submission
        changed = (
            new.origin.link != old.origin.link
            or (new.content.uri if new.content else "") != old.uri
            or (not new.keep_fields and (new.fields, new.fields_json) != (old.fields, old.fields_json))
            or (not new.keep_readers and new.readers != old.own_readers)
            or new.parent_id not in (None, old.parent_id)
        )
        origin = new.origin._replace(front_matter=old.origin.front_matter)
        if changed or (new.source or old.source, origin) != (old.source, old.origin):
            self._writer.relabel(new, old.chunk_count)
        if old.out_of_date:
            self._out_of_date[False].append(old.key)
        self._count(item, Outcome.UPDATED if changed else Outcome.UNCHANGED, old.gaps)

    def _count(self, item: Upsert, outcome: Outcome, gaps: Gaps | None) -> None:
        self.report.counts[outcome] += 1
        for note in gaps.notes if gaps else ():
            self._add_entry(ReportEntry(item.name, outcome, note, source=item.submission.source))

    def _record(self, entry: ReportEntry) -> None:
        self.report.counts[entry.outcome] += 1
        self._add_entry(entry)

    def _add_entry(self, entry: ReportEntry) -> None:
        self.report.add(entry)
        self.troubled.add(entry.source)


def _without_dropped_labels(submission: Submission, old: Document | None) -> Submission:
    """Fields go with their sidecar. Readers stay until a sidecar that is there leaves them out."""
    if not (old and submission.source):
        return submission
    if old.origin.has_sidecar:
        submission = replace(submission, keep_fields=False)
    if old.origin.has_sidecar_acl and submission.readers is None:
        if submission.origin.has_sidecar:
            return replace(submission, keep_readers=False)
        return replace(submission, origin=submission.origin._replace(has_sidecar_acl=True))
    return submission


def _narrowed(old: Document, readers: Acl) -> Acl:
    """For an earlier version, since something may have been taken out before the document was shared."""
    return readers if is_within(readers, old.own_readers) else both(old.own_readers or NOBODY, readers)


def _has_same_content(item: Upsert, old: Document) -> bool:
    """As far as can be told without reading a file."""
    if item.location:
        return bool(old.origin.stamp) and item.submission.origin.stamp == old.origin.stamp
    return content_hash(item.submission) == old.content_hash
