"""The program that parses in a process of its own. It reads lists of tasks, and answers each task in turn."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from citewell_indexer.domain.documents import Gaps, Prepared, Submission
from citewell_indexer.domain.schema import schema_of
from citewell_indexer.domain.stores import DataStore, StoreConfig
from citewell_indexer.errors import CitewellError, UnreadableError
from citewell_indexer.ingest.prepare import content_hash, prepare_all
from citewell_indexer.models.tokens import token_counter
from citewell_indexer.parsers import ocr
from citewell_indexer.parsers.office import libreoffice
from citewell_indexer.parsers.parsed import Options

if TYPE_CHECKING:  # A parsing process needs none, and they are slow to import.
    from citewell_indexer.settings import Settings

ParseResult = Prepared | CitewellError | None  # None if it would give what the store already holds.


@dataclass(frozen=True)
class Job:
    """What all the tasks of a run share."""

    config: StoreConfig
    tokenizer: str
    models_dir: Path | None
    options: Options
    max_file_bytes: int
    tools: str
    schema_text: str
    with_tokens: bool = False


class Task(NamedTuple):
    submission: Submission
    location: str = ""  # Where to read its content's data, if that is not filled in.
    known_hash: str = ""
    known_gaps: Gaps | None = None  # If set, content with the known hash is parsed in case they close.
    include_hidden: bool = False


_token_counter = cache(token_counter)


def run_task(job: Job, task: Task) -> ParseResult:
    from citewell_indexer.ingest.files import read

    submission = task.submission
    try:
        if submission.content and task.location:
            content = replace(submission.content, data=read(task.location, job.max_file_bytes))
            submission = replace(submission, content=content)
        is_known = task.known_hash and task.known_hash == content_hash(submission)
        if is_known and not task.known_gaps:
            return None
        (new,) = _prepare(job, [submission], task.include_hidden)
        return None if is_known and new.gaps == task.known_gaps else new
    except CitewellError as error:
        return error
    except Exception as error:  # A library met something that it did not expect.
        cause = f"{type(error).__name__}: {ascii(str(error))[1:-1][:200]}"
        return UnreadableError(f"Its parser failed ({cause}). Save it again from the program that made it.")


def _prepare(job: Job, submissions: Sequence[Submission], include_hidden: bool = False) -> list[Prepared]:
    count, schema = _token_counter(job.tokenizer, job.models_dir), schema_of(job.schema_text)
    options = replace(job.options, include_hidden=include_hidden)
    return prepare_all(
        submissions, job.config, count, options, job.tools, schema, with_tokens=job.with_tokens
    )


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent.
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb", 1 << 20)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Whatever a library prints is no answer.
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        job, tasks, may_hold = pickle.load(sys.stdin.buffer)
        (_run_records if may_hold else _run_each)(job, tasks, results)


def _run_each(job: Job, tasks: Sequence[Task], results: BinaryIO) -> None:
    pickler = pickle.Pickler(results)
    for task in tasks:
        pickler.dump(run_task(job, task))
        results.flush()


def _run_records(job: Job, tasks: Sequence[Task], results: BinaryIO) -> None:
    """Their answers are sent together, and so are lost together in a crash."""
    gc.disable()  # They make many objects, and no cycles.
    pickler, together = pickle.Pickler(results), dict[int, Prepared]()
    new = {at: task.submission for at, task in enumerate(tasks) if _is_new(task)}
    with suppress(Exception):  # Taken one by one, the record to blame gets the error.
        together = dict(zip(new, _prepare(job, list(new.values())), strict=True))
    for at, task in enumerate(tasks):
        pickler.dump(together.get(at) or run_task(job, task))
    results.flush()
    del pickler, together
    gc.enable()


def _is_new(task: Task) -> bool:
    return not task.known_hash or task.known_hash != content_hash(task.submission)


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def job_for(store: DataStore, settings: "Settings", passwords: Sequence[str] = ()) -> Job:
    options = Options(tuple(passwords), settings.max_unpacked_mb * 10**6)
    return Job(
        store.config,
        store.tokenizer,
        settings.models_dir,
        options,
        settings.max_file_mb * 10**6,
        tools_at_hand(),
        store.schema.text,
    )


def tools_at_hand() -> str:
    found = {"ocr": ocr.is_installed(), "libreoffice": libreoffice.program()}
    return " ".join(name for name in found if found[name])
