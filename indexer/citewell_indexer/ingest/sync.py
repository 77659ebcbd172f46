"""Brings a store in line with a stream of documents, doing no more for each than its changes ask for."""

import sqlite3
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from types import TracebackType
from typing import NamedTuple, Self

from citewell_indexer.domain.documents import Document, Gaps, Submission
from citewell_indexer.domain.schema import Fields
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import CitewellError, MissingToolError
from citewell_indexer.indexing.registry import Indexes
from citewell_indexer.ingest.batches import BatchWriter
from citewell_indexer.ingest.checks import check_submission
from citewell_indexer.ingest.pool.dispatcher import ParseDispatcher
from citewell_indexer.ingest.pool.worker import Job, ParseResult, Task
from citewell_indexer.ingest.pool.workers import Workers
from citewell_indexer.ingest.prepare import content_hash
from citewell_indexer.ingest.report import Outcome, Report, ReportEntry
from citewell_indexer.store import data_stores, documents, sources

_LOOKUP_ITEMS, _LOOKUP_BYTES = 500, 32_000_000
_GROUP_ITEMS, _GROUP_BYTES = 64, 200_000  # Small documents travel to a worker together.
_GROUPS_AHEAD, _BYTES_AHEAD = 8, 128_000_000  # The first is for each worker.
_REMOVAL_BATCH = 500


class Item(NamedTuple):
    name: str  # For the report.
    submission: Submission
    location: str = ""  # Where its content's data is, if that is not filled in.
    size: int = 0


class _Group(NamedTuple):
    entries: list[tuple[Item, Document | None]]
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
        self.lost_track = False  # Whether something failed before its id was known.
        self.began = datetime.now(UTC)
        self._dispatcher, self._tokenizer, self._progress = (
            ParseDispatcher(self.database, workers),
            cache(tokenizer),
            progress,
        )
        self._writer = BatchWriter(indexes, store)
        self._waiting: list[tuple[Item, bool]] = []
        self._waiting_bytes = 0
        self._groups: deque[_Group] = deque()
        self._seen = sqlite3.connect("")  # A temporary file, so that memory does not grow with the run.
        self._seen.execute("CREATE TABLE seen (name TEXT PRIMARY KEY) WITHOUT ROWID")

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
            self._seen.close()

    def add(self, item: Item) -> None:
        try:
            check_submission(self.store, item.submission)
            self._admit(item.submission.fields)
        except CitewellError as error:
            self.fail(item.name, item.submission.source, error, item.submission.id)
            return
        self._waiting.append((item, not self.keep(item.submission.id)))
        self._waiting_bytes += 0 if item.location else item.size
        if len(self._waiting) >= _LOOKUP_ITEMS or self._waiting_bytes >= _LOOKUP_BYTES:
            self._dispatch()

    def keep(self, name: str) -> bool:
        """Spare a document id, or all the documents of a source, from `remove_unseen`. False if it was."""
        return bool(self._seen.execute("INSERT OR IGNORE INTO seen VALUES (?)", (name,)).rowcount)

    def fail(self, name: str, source: str, error: CitewellError, document_id: str = "") -> None:
        """The store keeps its last good version of that document or, with no id, of all from that source."""
        self.keep(document_id or source)
        self.lost_track |= not document_id
        self._record(ReportEntry(name, Outcome.FAILED, str(error), error.code, source))

    def skip(self, name: str, reason: str) -> None:
        self._record(ReportEntry(name, Outcome.SKIPPED, reason))

    def note(self, name: str, text: str) -> None:
        self.report.add(ReportEntry(name, Outcome.UNCHANGED, text))

    def flush(self) -> None:
        """Commit everything that was added."""
        self._dispatch()
        while self._groups:
            self._collect()
        self._writer.commit()

    def remove_unseen(self, root: str | None, covers: Callable[[str], bool]) -> None:
        for batch in self.unseen(root, covers):
            with self.database.write(self.store.id) as connection:
                removed = documents.remove(connection, self.store, [held.key for held in batch])
            self.report.counts[Outcome.REMOVED] += removed

    def unseen(self, root: str | None, covers: Callable[[str], bool]) -> Iterator[list[sources.Held]]:
        """What came from under `root`, or from anywhere, and has not been met in this run. In batches."""
        self.flush()
        last, query = 0, "SELECT 1 FROM seen WHERE name IN (?, ?)"
        while True:
            with self.database.read() as connection:
                held = sources.held(connection, self.store, root, self.began, last, _REMOVAL_BATCH)
            if not held:
                return
            last = held[-1].key
            gone = [h for h in held if not self._seen.execute(query, h[1:]).fetchone() and covers(h.source)]
            if gone:
                yield gone
            self._progress(self.report)

    def _admit(self, fields: Fields | None) -> None:
        if fields and self.store.schema.admitting(fields) is not self.store.schema:
            with self.database.write(self.store.id) as connection:
                self.store = data_stores.admit(connection, self.store, fields)

    def _dispatch(self) -> None:
        waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
        with self.database.read() as connection:
            known = documents.by_ids(connection, self.store, {item.submission.id for item, _ in waiting})
        group: list[tuple[Item, Document | None]] = []
        tasks: list[Task] = []
        size = 0
        for item, repeated in waiting:
            submission, old = item.submission, known.get(item.submission.id)
            if old and old.origin.has_sidecar and submission.source:
                item = item._replace(submission=(submission := replace(submission, keep_fields=False)))
            if repeated:
                note = f"It replaces an earlier document of this run with the id {submission.id!r}."
                self.report.add(ReportEntry(item.name, Outcome.UPDATED, note))
            known_hash = (
                old.content_hash if old and not repeated and self._is_reusable(submission, old) else ""
            )
            retried = self._locked_gaps(old) if old and known_hash else None
            if old and known_hash and not retried and _has_same_content(item, old):
                self._relabel(item, old)
                continue
            group.append((item, old))
            tasks.append(Task(submission, item.location, known_hash, retried))
            size += item.size
            if len(group) >= _GROUP_ITEMS or size >= _GROUP_BYTES:
                self._send(group, tasks)
                group, tasks, size = [], [], 0
        if group:
            self._send(group, tasks)
        self._progress(self.report)

    def _is_reusable(self, submission: Submission, old: Document) -> bool:
        """Whether the same bytes would give the same text again."""
        content = submission.content
        same_kind = (old.mime_type, old.uri) == ((content.mime_type, content.uri) if content else ("", ""))
        return same_kind and (old.gaps is None or old.gaps.tools == self.job.tools)

    def _locked_gaps(self, old: Document) -> Gaps | None:
        """Its gaps, if a password may close one. Nothing is kept of passwords, so any may be new."""
        return old.gaps if old.gaps and old.gaps.locked and self.job.options.passwords else None

    def _send(self, entries: list[tuple[Item, Document | None]], tasks: list[Task]) -> None:
        job = replace(self.job, tokenizer=self._tokenizer())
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
            # Most pictures on a drive are not documents, and a night's run should not fail for a logo.
            picture = item.submission.content and item.submission.content.mime_type.startswith("image/")
            if picture and item.submission.source and isinstance(result, MissingToolError):
                self.skip(item.name, str(result))
            elif isinstance(result, CitewellError):
                self._record(
                    ReportEntry(item.name, Outcome.FAILED, str(result), result.code, item.submission.source)
                )
            elif result:
                self._writer.add(result)
                self.report.languages[result.language] += 1
                self._count(
                    item, Outcome.UPDATED if old else Outcome.ADDED, result.gaps and result.gaps.notes
                )
            elif old:
                self._relabel(item, old)
        self._progress(self.report)

    def _relabel(self, item: Item, old: Document) -> None:
        new = item.submission
        changed = (
            new.origin.link != old.origin.link
            or (not new.keep_fields and (new.fields, new.fields_json) != (old.fields, old.fields_json))
            or (not new.keep_readers and new.readers != old.own_readers)
        )
        if changed or (new.source, new.origin) != (old.source, old.origin):
            self._writer.relabel(new, old.chunk_count)
        self._count(item, Outcome.UPDATED if changed else Outcome.UNCHANGED, old.gaps and old.gaps.notes)

    def _count(self, item: Item, outcome: Outcome, notes: Sequence[str] | None) -> None:
        self.report.counts[outcome] += 1
        for note in notes or ():
            self.report.add(ReportEntry(item.name, outcome, note))

    def _record(self, entry: ReportEntry) -> None:
        self.report.counts[entry.outcome] += 1
        self.report.add(entry)


def _has_same_content(item: Item, old: Document) -> bool:
    """As far as can be told without reading a file."""
    if item.location:
        return bool(old.origin.stamp) and item.submission.origin.stamp == old.origin.stamp
    return content_hash(item.submission) == old.content_hash
