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
from citewell_indexer.ingest.pool.worker import Answer, Job, Task
from citewell_migrations import HEAD

MOST_BYTES = 32_000_000  # Of content in one errand.

# By the place of their tasks. A task that failed is missing, since the fault may be the worker's own.
Answers = dict[int, Prepared | None]
_Errand = tuple[Job, list[Task]]


def abilities(tools: str) -> str:
    """Only a worker with the same would give the same answers."""
    return f"{version('citewell')} {HEAD} {tools}"


def write_tasks(job: Job, tasks: Sequence[Task]) -> bytes:
    """With their files' bytes, so that a worker needs no access to the source. Raises UnreadableError."""
    filled = []
    for task in tasks:
        if (content := task.submission.content) and task.location:
            content = replace(content, data=read(task.location, min(MOST_BYTES, job.max_file_bytes)))
        filled.append(task._replace(submission=replace(task.submission, content=content), location=""))
    return _codec(_Errand).dump_json((job, filled))


def read_tasks(data: bytes) -> _Errand:
    job, tasks = _codec(_Errand).validate_json(data)
    return job, [task._replace(location="") for task in tasks]  # An errand never opens a worker's own files.


def write_answers(answers: Sequence[Answer]) -> bytes:
    sound = {at: answer for at, answer in enumerate(answers) if not isinstance(answer, CitewellError)}
    return _codec(Answers).dump_json(sound)


def read_answers(data: bytes) -> Answers:
    answers: Answers = _codec(Answers).validate_json(data)
    return answers


@cache
def _codec(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind, config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
