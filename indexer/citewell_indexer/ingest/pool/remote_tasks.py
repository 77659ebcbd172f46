"""What an indexer and a worker on another machine say to each other.

It is JSON, since a pickle would let whoever can write to the database run code on every machine.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from citewell_indexer.domain.documents import Prepared
from citewell_indexer.errors import CitewellError
from citewell_indexer.ingest.files import read
from citewell_indexer.ingest.pool.worker import Job, ParseResult, Task
from citewell_indexer.text.analysis import ANALYZER_VERSION
from citewell_migrations import HEAD

MOST_BYTES = 32_000_000  # Of content in one batch.

# By the place of their tasks. A task that failed is missing, since the fault may be the worker's own.
ParseResults = dict[int, Prepared | None]
_Batch = tuple[Job, list[Task]]


def abilities(tools: str) -> str:
    """Only a worker with the same would give the same answers."""
    return f"{version('citewell')} {HEAD} {ANALYZER_VERSION} {tools}"


def write_tasks(job: Job, tasks: Sequence[Task]) -> bytes:
    """With their files' bytes, so that a worker needs no access to the source. Raises UnreadableError."""
    filled = []
    for task in tasks:
        if (content := task.submission.content) and task.location:
            content = replace(content, data=read(task.location, min(MOST_BYTES, job.max_file_bytes)))
        filled.append(task._replace(submission=replace(task.submission, content=content), location=""))
    return _codec(_Batch).dump_json((job, filled))


def read_tasks(data: bytes) -> _Batch:
    job, tasks = _codec(_Batch).validate_json(data)
    return job, [task._replace(location="") for task in tasks]  # A batch never opens a worker's own files.


def write_results(results: Sequence[ParseResult]) -> bytes:
    sound = {at: result for at, result in enumerate(results) if not isinstance(result, CitewellError)}
    return _codec(ParseResults).dump_json(sound)


def read_results(data: bytes) -> ParseResults:
    results: ParseResults = _codec(ParseResults).validate_json(data)
    return results


@cache
def _codec(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind, config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
