"""Reads the files of an evaluation set, gzipped or not. An error names the file and the line."""

import gzip
import json
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from citewell_indexer.errors import InvalidArgumentError, UnreadableError
from citewell_indexer.parsers.decoding import decode

T = TypeVar("T")
_LAYOUTS = (
    "A BEIR folder has corpus.jsonl, queries.jsonl and qrels.tsv. A handbook has pages/ and questions.jsonl, "
    "and conversations have passages.jsonl and turns.jsonl."
)


def has_file(folder: Path, name: str) -> bool:
    return (folder / name).is_file() or (folder / f"{name}.gz").is_file()


def find_file(folder: Path, *names: str) -> Path:
    for path in (folder / f"{name}{suffix}" for name in names for suffix in ("", ".gz")):
        if path.is_file():
            return path
    raise InvalidArgumentError(f"{folder} has no {names[0]}. {_LAYOUTS}")


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        return decode(gzip.decompress(data) if path.suffix.lower() == ".gz" else data)
    except (OSError, EOFError, zlib.error, UnreadableError) as error:
        raise InvalidArgumentError(f"{path} cannot be read: {error}") from error


def read_lines(
    path: Path, convert: Callable[[Any], T], expected: str = "one JSON object on each line"
) -> list[T]:
    found = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            with reading(f"Line {number} of {path}", expected):
                found.append(convert(json.loads(line)))
    return found


def read_by_id(path: Path, convert: Callable[[Any], T]) -> dict[str, T]:
    found: dict[str, T] = {}
    for key, value in read_lines(path, lambda row: (string(row, "_id").strip(), convert(row))):
        if found.setdefault(key, value) != value:
            raise InvalidArgumentError(f"{path} has two rows with the _id {key!r}. Give each its own.")
    return found


def string(row: Any, field: str) -> str:
    if not isinstance(row[field], str | int | float):
        raise ValueError(f"its {field!r} is {json.dumps(row[field])[:40]}, which is not text")
    return str(row[field])


def strings(value: Any, field: str) -> tuple[str, ...]:
    """A list of texts. One alone needs no brackets."""
    listed = [] if value in (None, "") else value if isinstance(value, list) else [value]
    found = tuple(string({field: item}, field) for item in listed)
    if not all(map(str.strip, found)):
        raise ValueError(f"its {field!r} has an empty text")
    return found


@contextmanager
def reading(place: str, expected: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InvalidArgumentError(f"{place} has no {error}. Add it.") from error
    except (AttributeError, OverflowError, TypeError, ValueError) as error:
        raise InvalidArgumentError(f"{place} cannot be used ({error}). It needs {expected}.") from error
