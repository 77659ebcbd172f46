"""The embedded engine: two tantivy indexes in a folder that several processes share."""

import json
import logging
import math
import shutil
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import tantivy
from filelock import FileLock
from tantivy import Query

from citewell_indexer.engines.protocol import Cursor, Entry, KeywordQuery, Matches, Term
from citewell_indexer.engines.tantivy_schema import (
    SCHEMA,
    SENTINEL,
    all_of,
    chunk_id,
    compile_query,
    of_documents,
    phrases_first,
)
from citewell_indexer.errors import UnavailableError
from citewell_indexer.records import ChunkKey

_log = logging.getLogger(__name__)
_WRITER_HEAP_BYTES = 64_000_000


class EmbeddedEngine:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._snapshot: EmbeddedSnapshot | None = None
        self._reloading = threading.Lock()

    def snapshot(self, *, reload: bool = False) -> "EmbeddedSnapshot":
        if self._snapshot is not None and not reload:
            return self._snapshot
        with self._reloading:
            try:
                self._snapshot = EmbeddedSnapshot(self._searcher("documents"), self._searcher("chunks"))
            except (ValueError, OSError) as error:
                # Missing or damaged, it reads as unwritten, and the follower builds it anew.
                _log.debug("The index in %s cannot be opened: %s", self._folder, error)
                empty = tantivy.Index(SCHEMA).searcher()
                self._snapshot = EmbeddedSnapshot(empty, empty)
            return self._snapshot

    def lock(self, timeout: float) -> AbstractContextManager[object]:
        return FileLock(self._folder.with_suffix(".lock"), timeout=timeout)

    def apply(self, removed: Collection[int], added: Sequence[Entry], cursor: Cursor) -> None:
        try:
            self._write("chunks", removed, (row for entry in added for row in _chunk_rows(entry)), cursor)
            self._write("documents", removed, map(_document_row, added), cursor)
        except (ValueError, OSError) as error:
            raise UnavailableError(
                f"The search index could not be written: {error}. Check the data directory's disk."
            ) from error

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _searcher(self, name: str) -> tantivy.Searcher:
        index = tantivy.Index.open(str(self._folder / name))
        index.config_reader("manual")
        return index.searcher()

    def _write(
        self, name: str, removed: Collection[int], rows: Iterator[dict[str, Any]], cursor: Cursor
    ) -> None:
        path = self._folder / name
        path.mkdir(parents=True, exist_ok=True)
        # Opened afresh, since an open index does not learn of the files that another process has added.
        writer = tantivy.Index(SCHEMA, str(path)).writer(_WRITER_HEAP_BYTES, num_threads=1)
        try:
            writer.delete_documents_by_query(of_documents([*removed, SENTINEL]))
            for row in rows:
                writer.add_document(tantivy.Document.from_dict(row, SCHEMA))
            sentinel = {"document": SENTINEL, "cursor": json.dumps(cursor).encode()}
            writer.add_document(tantivy.Document.from_dict(sentinel, SCHEMA))
            writer.commit()
        finally:
            writer.wait_merging_threads()


def _document_row(entry: Entry) -> dict[str, Any]:
    texts = [text for _, text in entry.chunks]
    return {
        "document": entry.key,
        "language": entry.language,
        # Separate values, so that no phrase runs from the title into the text.
        "words": [entry.title.words, " ".join(text.words for text in texts), entry.fields.words],
        "stems": [entry.title.stems, *(text.stems for text in texts), entry.fields.stems],
    }


def _chunk_rows(entry: Entry) -> Iterator[dict[str, Any]]:
    for ordinal, (headings, text) in enumerate(entry.chunks):
        yield {
            "document": entry.key,
            "ordinal": ordinal,
            "chunk": chunk_id(ChunkKey(entry.key, ordinal)),
            "language": entry.language,
            "words": [entry.title.words, text.words],
            "stems": [entry.title.stems, headings.stems, text.stems],
        }


class EmbeddedSnapshot:
    def __init__(self, documents: tantivy.Searcher, chunks: tantivy.Searcher) -> None:
        self._documents = documents
        self._chunks = chunks
        # The chunks are committed first, so they may be a batch ahead. Applying that again is harmless.
        self.cursor = _cursor(chunks) and _cursor(documents)
        self.languages = frozenset(language for language, _ in documents.terms_with_prefix("language", ""))

    def documents(self, query: KeywordQuery, offset: int, limit: int) -> Matches[int]:
        scores, addresses, total = _search(self._documents, compile_query(query), offset, limit)
        keys = _values(self._documents, "document", addresses)
        return Matches(list(zip(keys, scores, strict=True)), total)

    def chunks(self, query: KeywordQuery, offset: int, limit: int) -> Matches[ChunkKey]:
        scores, addresses, total = _search(self._chunks, compile_query(query), offset, limit)
        keys = map(ChunkKey, *(_values(self._chunks, name, addresses) for name in ("document", "ordinal")))
        return Matches(list(zip(keys, scores, strict=True)), total)

    def best_chunks(
        self, query: KeywordQuery, documents: Collection[int], limit: int
    ) -> dict[int, dict[int, float]]:
        loose = phrases_first(query)
        best = {}
        for document in documents:
            hits = self._chunks.search(all_of(loose, of_documents([document])), limit, count=False).hits
            ordinals = _values(self._chunks, "ordinal", [address for _, address in hits])
            best[document] = dict(zip(ordinals, (score for score, _ in hits), strict=True))
        return best

    def idf(self, term: Term) -> float:
        rows = self._chunks.num_docs
        # Deleted rows count until their segment is merged.
        frequency = min(rows, max(self._chunks.doc_freq("stems", stem.text) for stem in term.stems))
        return math.log(1 + (rows - frequency + 0.5) / (frequency + 0.5))


def _search(
    searcher: tantivy.Searcher, query: Query, offset: int, limit: int
) -> tuple[list[float], list[tantivy.DocAddress], int]:
    # tantivy sets memory aside for offset + limit hits, however few rows there are.
    beyond = offset >= searcher.num_docs
    result: Any = searcher.search(query, 1 if beyond else limit, offset=0 if beyond else offset)
    hits = [] if beyond else result.hits
    return [score for score, _ in hits], [address for _, address in hits], result.count


def _values(searcher: tantivy.Searcher, field: str, addresses: list[tantivy.DocAddress]) -> list[int]:
    return [int(value or 0) for value in searcher.fast_field_values(field, addresses)]


def _cursor(searcher: tantivy.Searcher) -> Cursor | None:
    hits = searcher.search(of_documents([SENTINEL]), 1).hits
    return Cursor(*json.loads(searcher.doc(hits[0][1])["cursor"][0])) if hits else None
