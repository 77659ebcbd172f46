"""Uploading files, and finding out first what they would replace."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import count
from posixpath import basename, splitext

from sqlalchemy import Connection

from citewell.app.admin.data_stores import get_data_store
from citewell.app.documents.crud import prepare_document
from citewell.app.installation import Installation, Warn
from citewell_indexer.domain.documents import Document, Origin, Submission
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import AlreadyExistsError, InvalidArgumentError, InvalidDocumentError, quoted
from citewell_indexer.ingest import files
from citewell_indexer.parsers.secrets import reason_by_name
from citewell_indexer.parsers.selection import type_of
from citewell_indexer.store import containers, data_stores, documents
from citewell_indexer.store.containers import UPLOAD, FailedFile

_MAX_FILE_NAME = 1000
_MOST_FILES = 10_000
_MOST_EARLIER = 20


@dataclass(frozen=True)
class PlannedUpload:
    earlier: Sequence[Document] = ()  # Those that it may be a new version of.
    free_name: str = ""
    error: str = ""


def upload_file(
    installation: Installation,
    store_id: str,
    file_name: str,
    submission: Submission,
    warn: Warn,
    *,
    keep_existing: bool = False,
) -> Document:
    """Adds or replaces it. What `submission` lacks, its id and its type, comes from the name.

    One that fails is listed in the store's status, until a good version arrives.
    """
    if problem := _problem_with_name(file_name):
        raise InvalidArgumentError(problem)
    store = get_data_store(installation, store_id)
    submission = replace(submission, id=submission.id or files.document_id(file_name))
    try:
        document = _store(installation, store, file_name, submission, warn, keep_existing)
    except InvalidDocumentError as error:  # The caller knows the file by its name.
        _note_failures(installation, store, {file_name: f"It {error.problem}"})
        raise InvalidArgumentError(f"The file {quoted(file_name)} {error.problem}") from error
    except InvalidArgumentError as error:
        _note_failures(installation, store, {file_name: str(error)})
        raise
    if not document.chunk_count:
        warn(f"The file {quoted(file_name)} has no text, so it is found by its name alone.")
    if store.config.acl_enabled and document.readers is None:
        warn(f"Nobody may read {quoted(file_name)}, since no access map covers an upload. Give it readers.")
    return document


def plan_uploads(
    installation: Installation, store_id: str, sized: Sequence[tuple[str, int]], max_bytes: int
) -> list[PlannedUpload]:
    """For each name and size. A file that is too large would never arrive, so it fails here."""
    if len(sized) > _MOST_FILES:
        raise InvalidArgumentError(f"There are {len(sized):,} files. Send at most {_MOST_FILES:,} at a time.")
    too_large = f"It is over {max_bytes >> 20} MB. Add it on the server, with `citewell index`."
    paths = [_path(name) for name, _ in sized if not _problem_with_name(name)]
    sent, met, plans, failed = set(paths), set[str](), [], dict[str, str]()
    with installation.database.read() as connection:
        store = data_stores.get(connection, store_id)
        namesakes = documents.uploads_named(connection, store, set(map(basename, sent)))
        by_path = {document.upload_path: document for document in namesakes}
        # One that has its own new version here is no other file's predecessor.
        others = {path: document for path, document in by_path.items() if path not in sent}
        by_ending = defaultdict[str, list[Document]](list)
        for path, document in others.items():
            for ending in _endings(path):
                by_ending[ending].append(document)
        taken, numbers = sent | by_path.keys(), defaultdict[str, Iterator[int]](lambda: count(2))
        for name, size in sized:
            path = _path(name)
            if problem := _problem_with_name(name):
                plans.append(PlannedUpload(error=problem))
            elif size > max_bytes:
                failed[name] = too_large
                plans.append(PlannedUpload(error=too_large))
            elif path in met or path in by_path:
                free_name = _free_name(connection, store, path, taken, numbers[path])
                plans.append(PlannedUpload([] if path in met else [by_path[path]], free_name))
            else:
                earlier = [
                    *by_ending.get(path, [])[:_MOST_EARLIER],
                    *filter(None, map(others.get, _endings(path))),
                ]
                plans.append(PlannedUpload(earlier, path))
            met.add(path)
    if failed:
        _note_failures(installation, store, failed)
    return plans


def _store(
    installation: Installation,
    store: DataStore,
    file_name: str,
    submission: Submission,
    warn: Warn,
    keep_existing: bool,
) -> Document:
    assert submission.content
    path, content = _path(file_name), submission.content
    if not content.mime_type and (reason := reason_by_name(path)):
        raise InvalidDocumentError(submission.id, f"was not added. {reason}")
    if not (mime_type := content.mime_type or type_of(file_name, lambda: content.data)):
        raise InvalidArgumentError(
            f"There is no parser for {quoted(file_name)}. Check its extension, or save it in another format."
        )
    with installation.database.read() as connection:
        exists = documents.find(connection, store, submission.id) is not None
    folder, _, name = path.rpartition("/")
    submission = replace(
        submission,
        content=replace(content, mime_type=mime_type),
        origin=Origin(folder=folder, name=name),
        # A new version of a file must not lose its restrictions because the uploader left them out.
        keep_fields=exists and submission.fields is None,
        keep_readers=exists and submission.readers is None,
        parent_id=submission.parent_id or None,
    )
    prepared = prepare_document(installation, store, submission, warn)
    with installation.database.write(store.id) as connection:
        store = documents.admit(connection, store, submission.fields)
        old = documents.find(connection, store, submission.id) if keep_existing else None
        if old and old.content_hash != prepared.content_hash:
            raise AlreadyExistsError(f"There is another file called {quoted(file_name)} already.")
        if not old:  # Or it is the same call again, whose reply was lost.
            documents.put(connection, store, [prepared])
        _forget_failure(connection, store, path)
        return documents.get(connection, data_stores.refresh(connection, store), submission.id)


def _problem_with_name(file_name: str) -> str:
    is_valid = 0 < len(file_name) <= _MAX_FILE_NAME and "\0" not in file_name
    return "" if is_valid else f"file_name needs 1 to {_MAX_FILE_NAME:,} characters, as in report.pdf."


def _path(file_name: str) -> str:
    return file_name.replace("\\", "/")


def _endings(path: str) -> list[str]:
    """The path without its first folder, without its first two, and so on."""
    parts = path.split("/")
    return ["/".join(parts[at:]) for at in range(1, len(parts))]


def _free_name(
    connection: Connection, store: DataStore, path: str, taken: set[str], numbers: Iterator[int]
) -> str:
    stem, extension = splitext(path)
    names = (f"{stem} ({number}){extension}" for number in numbers)
    return next(
        name
        for name in names
        if name not in taken and not documents.find(connection, store, files.document_id(name))
    )


def _note_failures(installation: Installation, store: DataStore, causes: dict[str, str]) -> None:
    now = datetime.now(UTC)
    by_path = {_path(name): cause for name, cause in causes.items()}
    with installation.database.write(store.id) as connection:
        store = data_stores.refresh(connection, store)
        for path in by_path:
            containers.forget_failed_upload(connection, store, path)
        failed = [FailedFile(UPLOAD + path, path, cause, now) for path, cause in by_path.items()]
        containers.add_failures(connection, store, failed)


def _forget_failure(connection: Connection, store: DataStore, path: str) -> None:
    """A mended file may be chosen alone, and so come without the folder that it was first dropped in."""
    failed = containers.failed_uploads(connection, store, basename(path))
    related = [name for name in failed if path in _endings(name) or name in _endings(path)]
    if path in failed or len(related) == 1:
        containers.forget_failed_upload(connection, store, path if path in failed else related[0])
