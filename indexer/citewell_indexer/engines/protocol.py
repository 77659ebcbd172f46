"""What a search engine must do. It sees tokens and keys, never a user's text."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from citewell_indexer.records import ChunkKey
from citewell_indexer.text.analysis import Stem, Tokens

K = TypeVar("K")
Phrase = tuple[str, ...]  # Folded words that must stand side by side.


@dataclass(frozen=True)
class Term:
    """A word of the query. It scores once, by the best of its stems."""

    stems: frozenset[Stem]
    boost: float = 1.0
    admits: bool = True  # Whether it is enough for a match, or only adds to the score of one.


@dataclass(frozen=True)
class KeywordQuery:
    """With no terms and no phrases, it matches everything."""

    terms: tuple[Term, ...] = ()
    phrases: tuple[Phrase, ...] = ()  # All are required.
    identifiers: tuple[Phrase, ...] = ()  # Each is enough for a match, and outranks loose words.
    hidden: frozenset[int] = frozenset()  # Keys of documents to leave out.
    only: frozenset[int | ChunkKey] | None = None  # If set, the documents or chunks to choose among.


@dataclass(frozen=True)
class Matches(Generic[K]):
    hits: Sequence[tuple[K, float]]  # Keys with their BM25 scores, best first.
    total: int


class Cursor(NamedTuple):
    """How much of the store an index holds."""

    position: int  # In the change log.
    # A new index first copies the documents that are older than its position. This is the last key that it
    # copied, or None once it has them all.
    copied: int | None = None

    def has_reached(self, position: int) -> bool:
        return self.copied is None and self.position >= position


@dataclass(frozen=True)
class Entry:
    """A document as it is indexed."""

    key: int
    language: str
    title: Tokens
    fields: Tokens
    chunks: Sequence[tuple[Tokens, Tokens]]  # The headings above each chunk, and its text.


class Snapshot(Protocol):
    """An index at one moment."""

    @property
    def cursor(self) -> Cursor | None:
        """None if nothing has been written."""

    @property
    def languages(self) -> frozenset[str]: ...

    def documents(self, query: KeywordQuery, offset: int, limit: int) -> Matches[int]: ...

    def chunks(self, query: KeywordQuery, offset: int, limit: int) -> Matches[ChunkKey]: ...

    def best_chunks(
        self, query: KeywordQuery, documents: Collection[int], limit: int
    ) -> dict[int, dict[int, float]]:
        """Each document's best chunks, as scores by ordinal. Those with a phrase come first."""

    def idf(self, term: Term) -> float:
        """How rare the term is among the chunks."""


class Engine(Protocol):
    """The index of one data store."""

    def snapshot(self, *, reload: bool = False) -> Snapshot:
        """The last one that this process saw, or with `reload` the latest."""

    def lock(self, timeout: float) -> AbstractContextManager[object]:
        """Exclude other writers, in any process. Raises TimeoutError."""

    def apply(self, removed: Collection[int], added: Sequence[Entry], cursor: Cursor) -> None:
        """Remove, then add, then record the cursor. Needs the lock. Doing it twice does no harm."""

    def clear(self) -> None:
        """Forget everything. Needs the lock."""
