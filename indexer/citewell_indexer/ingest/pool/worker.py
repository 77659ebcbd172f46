"""The program that parses in a process of its own. It reads lists of tasks, and answers each task in turn."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

from citewell_indexer.domain.documents import Gaps, Prepared, Submission
from citewell_indexer.domain.schema import schema_of
from citewell_indexer.domain.stores import DataStore, StoreConfig
from citewell_indexer.errors import CitewellError, UnreadableError
from citewell_indexer.ingest.prepare import content_hash, prepare
from citewell_indexer.models.tokens import token_counter
from citewell_indexer.parsers import ocr
from citewell_indexer.parsers.office import libreoffice
from citewell_indexer.parsers.parsed import Options
from citewell_indexer.settings import Settings

_HELD_SECONDS = 0.1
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
        count = _token_counter(job.tokenizer, job.models_dir)
        options = replace(job.options, include_hidden=task.include_hidden)
        new = prepare(submission, job.config, count, options, job.tools, schema_of(job.schema_text))
        return None if is_known and new.gaps == task.known_gaps else new
    except CitewellError as error:
        return error
    except Exception as error:  # A library met something that it did not expect.
        cause = f"{type(error).__name__}: {ascii(str(error))[1:-1][:200]}"
        return UnreadableError(f"Its parser failed ({cause}). Save it again from the program that made it.")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent.
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb", 1 << 20)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Whatever a library prints is no answer.
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        job, tasks, may_hold = pickle.load(sys.stdin.buffer)
        _run_all(job, tasks, may_hold, results)


def _run_all(job: Job, tasks: Sequence[Task], may_hold: bool, results: BinaryIO) -> None:
    """With `may_hold`, quick answers are sent together, and so are lost together in a crash."""
    pickler, due = pickle.Pickler(results), 0.0
    try:
        for task in tasks:
            if not may_hold or time.monotonic() >= due:
                results.flush()
                due = time.monotonic() + _HELD_SECONDS
            pickler.dump(run_task(job, task))
    finally:
        results.flush()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def job_for(store: DataStore, settings: Settings, passwords: Sequence[str] = ()) -> Job:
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
