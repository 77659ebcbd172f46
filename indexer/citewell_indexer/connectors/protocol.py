"""What a connector tells a run about its source.

Three rules hold for every connector. A document is removed only after a complete listing, or by a Delete.
If its readers cannot be read, nobody may read it. And one bad item costs only itself.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

from citewell_indexer.domain.acl import Acl
from citewell_indexer.errors import CitewellError
from citewell_indexer.ingest.sync import Upsert

# Throughout, `source` is the URI of a container: a file, an archive or a list of records.


class Failure(NamedTuple):
    """The store keeps its last good version of that document or, with no id, of all from the container."""

    name: str  # For the report.
    source: str
    error: CitewellError
    document_id: str = ""
    stamp: str | None = None  # Of the container, if it is there. Versions with another are out of date.
    readers: Acl | None = None  # Its own now, if they are known. A version that has others is not kept.


class Delete(NamedTuple):
    """That document, or with no id all from the container, must not be served any longer."""

    source: str
    document_id: str = ""


class Readers(NamedTuple):
    """The document is still there, and these may read it now. If it is not stored, nothing happens."""

    source: str
    document_id: str
    readers: Acl
    stamp: str = ""  # If they may read only this version, a stored one with another stamp gains no reader.


class Keep(NamedTuple):
    """That document, or with no id the container, is still there, though this run does not read it."""

    source: str
    document_id: str = ""


class Skip(NamedTuple):
    name: str
    reason: str


class Note(NamedTuple):
    source: str
    text: str


class Checkpoint(NamedTuple):
    """The next run is given it, once all that came before it is stored. It is JSON, and holds no secret."""

    state: Mapping[str, Any]


class Bundle(NamedTuple):
    """A container of many documents. It is not read if it has the stamp of its last complete reading."""

    source: str
    stamp: str  # Changes with anything that its documents depend on. Empty if there is no telling.
    changes: Callable[[], Iterator["Change"]]  # It may raise, which fails the container.
    file_stamp: str = ""


class DeadEnd(Enum):
    """Why nothing was found below a path, when that may not mean that it has gone."""

    EMPTY = auto()
    LINK = auto()
    UNREACHABLE = auto()
    UNLISTED = auto()


@dataclass(frozen=True)
class Listing:
    """Comes last. It says that every container under some URIs has been met, or why that is in doubt."""

    name: str
    roots: tuple[str, ...]  # The source's URI, and then any that it had before.
    covers: Callable[[str], bool]  # Whether a container there would have been met.
    mirrors: Callable[[str], bool]  # Whether the documents of a container that has gone are to go too.
    excludes: Callable[[str], bool] = lambda _: False  # Those go in any case. It takes members' URIs too.
    doubt: str = ""  # The end of a sentence about the source, such as "is empty".
    dead_ends: Mapping[str, DeadEnd] = field(default_factory=dict)


Change = Upsert | Bundle | Failure | Delete | Readers | Keep | Skip | Note | Checkpoint | Listing


class Connector(Protocol):
    def changes(self) -> Iterator[Change]: ...
