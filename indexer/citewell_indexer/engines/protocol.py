"""What a search engine must do. It sees tokens and keys, never a user's text."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, TypeVar

from citewell_indexer.domain.acl import Acl, Principals
from citewell_indexer.domain.documents import ChunkKey
from citewell_indexer.domain.filters import EVERYTHING, Attributes, Between, Filter, SortKey, Value, all_of
from citewell_indexer.domain.stores import VectorSpace
from citewell_indexer.text.analysis import Stem, Tokens

if TYPE_CHECKING:
    from citewell_indexer.models.runtime import Floats

K = TypeVar("K")
Phrase = tuple[str, ...]  # Folded words that must stand side by side.
Token = tuple[str, str]  # After its field: "stems", or "words", where it may be a phrase with spaces.


@dataclass(frozen=True)
class Term:
    """A word of the query. It scores once, by the best of its stems."""

    stems: frozenset[Stem]
    boost: float = 1.0
    admits: bool = True  # Whether it is enough for a match, or only adds to the score of one.
    # Each of these may stand in for it, and then weighs as it does, however rare its own words are.
    synonyms: frozenset[Stem] = frozenset()
    synonym_phrases: frozenset[Phrase] = frozenset()


@dataclass(frozen=True)
class Scope:
    """The documents that a query may see."""

    reader: Principals | None = None  # None for someone who may read everything.
    filter: Filter = EVERYTHING
    hidden: frozenset[int] = frozenset()  # Keys of documents to leave out.


WHOLE_STORE = Scope()


@dataclass(frozen=True)
class KeywordQuery:
    """With no terms and no phrases, it matches everything."""

    terms: tuple[Term, ...] = ()
    phrases: tuple[Phrase, ...] = ()  # All are required.
    identifiers: tuple[Phrase, ...] = ()  # Each is enough for a match, and outranks loose words.
    scope: Scope = WHOLE_STORE
    only: frozenset[int | ChunkKey] | None = None  # If set, the documents or chunks to choose among.
    also: frozenset[int | ChunkKey] = frozenset()  # These match whatever their words.
    without: frozenset[int | ChunkKey] = frozenset()
    # If set, a match scores the sum of the numbers whose tests it passes, and its words score nothing.
    points: tuple[tuple[Filter, int], ...] | None = None
    # Words as they were typed, alone or side by side, with their boosts. Each is enough for a match, which
    # lets it join the terms' union. Being made of their words, it adds none.
    preferred: tuple[tuple[Phrase, float], ...] = ()

    def loose(self) -> "KeywordQuery":
        """What ranks the chunks of a document that is known to match."""
        return KeywordQuery(self.terms, identifiers=self.identifiers, preferred=self.preferred)

    def where(self, test: Filter) -> "KeywordQuery":
        return replace(self, scope=replace(self.scope, filter=all_of(self.scope.filter, test)))


@dataclass(frozen=True)
class Matches(Generic[K]):
    hits: Sequence[tuple[K, float]]  # Keys with their BM25 scores, best first.
    total: int


class Scored(NamedTuple):
    """Chunks with their scores. In columns, since a search handles hundreds of them."""

    documents: Sequence[int] = ()
    ordinals: Sequence[int] = ()
    scores: Sequence[float] = ()

    def chunks(self) -> Iterator[ChunkKey]:
        return map(ChunkKey, self.documents, self.ordinals)


class Cursor(NamedTuple):
    """How much of the store an index holds."""

    position: int  # In the change log.
    # A new index first copies the documents that are older than its position. This is the last key that it
    # copied, or None once it has them all.
    copied: int | None = None
    embedded: int = 0  # The store's vector_head, as far as an engine that holds vectors has followed it.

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
    attributes: Attributes
    readers: Acl | None
    # For an engine that holds vectors, once the document has them: each chunk's, as little-endian float16.
    vectors: Sequence[bytes] = ()
    space: VectorSpace | None = None


@dataclass(frozen=True)
class Batch:
    """One step of a follower."""

    removed: Collection[int]  # Keys. One that is also added is replaced, and keeps its number of chunks.
    added: Sequence[Entry]  # Their keys are among the removed, so that a batch can be applied again.
    cursor: Cursor  # Once it is applied.
    version: int  # Never lower in a batch that was read from SQL later.


class Snapshot(Protocol):
    """An index that holds at least what its cursor says. A remote one may show later writes too.

    A call may cost a round trip, so what is asked many times over is asked in lists.
    """

    @property
    def cursor(self) -> Cursor | None:
        """None if nothing has been written."""

    def languages(self, reader: Principals | None) -> frozenset[str]:
        """Of the documents that the reader may read."""

    def prepare(self, test: Filter) -> Filter:
        """The same test, made cheap to use in many queries."""

    def documents(self, query: KeywordQuery, offset: int, limit: int) -> Matches[int]: ...

    def chunks(self, query: KeywordQuery, offset: int, limit: int) -> Matches[ChunkKey]: ...

    def have_matches(self, queries: Sequence[KeywordQuery]) -> list[bool]:
        """Whether any document matches each."""

    def have_terms(self, terms: Sequence[Term], scope: Scope) -> list[bool]:
        """Whether any document in scope has each. An engine may know that with no search."""

    def totals(self, queries: Sequence[KeywordQuery]) -> list[int]:
        """How many documents match each."""

    def best_chunks(
        self, query: KeywordQuery, documents: Collection[int], limit: int
    ) -> dict[int, dict[int, float]]:
        """Each document's best chunks, as scores by ordinal. Those with a phrase come first."""

    def idfs(self, terms: Sequence[Term]) -> list[float]:
        """How rare each term is among the chunks."""

    def frequencies(self, terms: Sequence[Term]) -> list[int]:
        """How many chunks have each term's commonest stem, which is about what it costs to search for."""

    def known(self, tokens: Collection[Token]) -> set[Token]:
        """Those that some chunk has. It is quick, but it ignores access, and may count deleted chunks."""

    def text_counts(self, query: KeywordQuery, field: str) -> dict[str, int]:
        """How many matching documents have each value of a text field."""

    def range_counts(self, query: KeywordQuery, ranges: Sequence[Between]) -> list[int]:
        """How many matching documents have a value in each range."""

    def leading_values(
        self, query: KeywordQuery, order: SortKey, limit: int, *, of_chunks: bool
    ) -> list[tuple[Value, int]]:
        """The first values of a field in that order, each with its number of matches."""

    def words(self, prefix: str, query: KeywordQuery, limit: int) -> list[tuple[str, int]]:
        """The commonest words with that start in the matching documents, with their numbers of documents."""

    def vocabulary(self, prefix: str, lengths: range) -> Sequence[str]:
        """Quicker than `words`, but it takes no notice of access or of deletions."""


class Vectors(Protocol):
    """The vectors of one store, in one space."""

    def nearest(self, query: "Floats", limit: int, scope: Scope) -> Scored:
        """The closest chunks of the documents in scope, with their cosines, best first."""

    def cosines(self, query: "Floats", documents: Collection[int]) -> Scored:
        """Of every chunk of these documents. One that is not embedded has none."""


class Engine(Protocol):
    """The index of one data store. Its methods, and those of what they return, may raise UnavailableError."""

    def snapshot(self, *, reload: bool = False) -> Snapshot:
        """The last one that this process saw, or with `reload` the latest."""

    def vectors(self, space: VectorSpace) -> Vectors | None:
        """None if the engine holds none, and leaves each process to scan a copy of its own."""

    def lock(self, timeout: float) -> AbstractContextManager[object]:
        """Exclude other writers, in any process. Raises TimeoutError."""

    def apply(self, batch: Batch) -> None:
        """Remove, then add, then record the cursor. Needs the lock. Doing it twice does no harm."""

    def compact(self) -> None:
        """After a bulk run, make the index quicker to search. Needs the lock."""

    def is_damaged(self) -> bool:
        """Whether it must be cleared, though it opens. After the first call, this is cheap."""

    def release(self) -> None:
        """Free the threads and files behind the last snapshot. Whoever has it may still read."""

    def clear(self) -> None:
        """Forget everything, and free its space. Needs the lock."""


class Host(Protocol):
    """A place that holds indexes: a folder, or a cluster. A name has a-z, 0-9, _ and - only."""

    def engine(self, name: str) -> Engine:
        """Nothing is read or made until it is used."""

    def names(self) -> set[str]:
        """Of the indexes of which any part exists."""

    def close(self) -> None: ...
