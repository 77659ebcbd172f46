"""Indexing files from disk, and keeping every index up to date."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from citewell.app.data_stores import create_data_store, get_data_store
from citewell.app.embedding import warn_of_languages, warn_of_other_embedder
from citewell.app.installation import Installation, Warn
from citewell_indexer.errors import AlreadyExistsError, InvalidArgumentError, NotFoundError, UnreadableError
from citewell_indexer.ingest import files
from citewell_indexer.ingest.batches import BatchWriter
from citewell_indexer.ingest.prepare import content_hash, prepare
from citewell_indexer.parsers import mime_type_of
from citewell_indexer.records import Chunking, Content, DataStore, StoreConfig, Submission
from citewell_indexer.store import documents


class Outcome(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass
class Report:
    counts: Counter[Outcome] = field(default_factory=Counter)
    remarks: list[tuple[Path, Outcome, str]] = field(default_factory=list)

    def record(self, path: Path, outcome: Outcome, remarks: Sequence[str] = ()) -> None:
        self.counts[outcome] += 1
        self.remarks += ((path, outcome, remark) for remark in remarks)


def index_paths(
    installation: Installation,
    store_id: str,
    paths: Sequence[Path],
    warn: Warn,
    on_file: Callable[[Path], None],
) -> Report:
    """Returns once everything is searchable. A missing store is created, and a bad file fails alone."""
    store = ensure_store(installation, store_id, warn)
    _, count = installation.tokenizer(store.tokenizer, warn)
    data_dir = installation.settings.data_dir.resolve()
    report = Report()

    def unlisted(error: OSError) -> None:
        report.record(Path(error.filename), Outcome.FAILED, [f"It cannot be listed: {error.strerror}."])

    with BatchWriter(installation.database, installation.engine(store), store, keep_fields=True) as writer:
        for path in files.walk(paths, unlisted):
            if data_dir in path.parents:
                continue
            on_file(path)
            mime_type = mime_type_of(path.name)
            if mime_type is None:
                reason = (
                    "Links to folders are not followed."
                    if path.is_dir()
                    else "There is no parser for its type."
                )
                report.record(path, Outcome.SKIPPED, [reason])
                continue
            try:
                content = Content(mime_type, files.read(path), path.as_uri())
                document_id = files.document_id(content.uri)
                with installation.database.read() as connection:
                    known = documents.find(connection, store, document_id)
                if known and known.content_hash == content_hash(content.data):
                    report.record(path, Outcome.UNCHANGED)
                    continue
                prepared = prepare(Submission(document_id, content), store.config, count)
            except UnreadableError as error:
                report.record(path, Outcome.FAILED, [str(error)])
            else:
                writer.add(prepared)
                report.record(path, Outcome.UPDATED if known else Outcome.ADDED, prepared.notes)
    warn_of_languages(installation, writer.languages, warn)
    warn_of_other_embedder(installation, store, warn)
    return report


def ensure_store(installation: Installation, store_id: str, warn: Warn) -> DataStore:
    """The store for files with this id, created if it is missing."""
    try:
        store = get_data_store(installation, store_id)
    except NotFoundError:
        with suppress(AlreadyExistsError):  # Another process got there first.
            create_data_store(installation, store_id, StoreConfig(store_id, chunking=Chunking()), "", warn)
        store = get_data_store(installation, store_id)
    if not store.config.content_required:
        raise InvalidArgumentError(
            f"The data store {store_id!r} holds records, not files. Name another --store."
        )
    return store
