"""The embedded engine's vector index: a scan, in memory, of half-precision vectors from SQL.

A large segment also has a sketch of one bit a dimension (RaBitQ: Gao and Long, 2024). That is scanned in its
place, and the best rows are then scored exactly. If that upsets their order, the sketch is not trusted.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray

from citewell_indexer.domain.documents import ChunkKey
from citewell_indexer.engines.protocol import WHOLE_STORE, KeywordQuery, Scope, Scored, Snapshot

_LARGEST_MERGE = 100_000  # Rows. It bounds the time and memory that one merge takes from a search.
_SKETCHED_FROM = 10_000  # Rows.
_FEWEST_BITS = 256  # A shorter sketch is too coarse.
_SHORTLIST, _SHORTEST_LIST = 2, 200  # Times the rows that are wanted, and rows.
_SURE_OF, _FRONT = 10, 3  # So many of the best rows must come from the first third of the shortlist.
_FEW_DOCUMENTS = 2000
_FURTHER = 8


@dataclass(frozen=True)
class _Segment:
    index: Any  # Never changed once built, so searches need no lock.
    sketch: Any | None
    keys: NDArray[np.int64]  # A document and an ordinal for each row, sorted.
    alive: NDArray[np.bool_]

    def rows(self, documents: Collection[int]) -> NDArray[np.int64]:
        """The living rows of these documents."""
        wanted = np.fromiter(documents, np.int64, len(documents))
        starts, ends = (np.searchsorted(self.keys[:, 0], wanted, side) for side in ("left", "right"))
        held = starts < ends
        rows = np.concatenate([np.zeros(0, np.int64), *map(np.arange, starts[held], ends[held])])
        living: NDArray[np.int64] = rows[self.alive[rows]]
        return living

    def scan(
        self, query: NDArray[np.float32], limit: int, within: Collection[int] | None, exact: bool
    ) -> "_Scan":
        allowed = self.alive
        if within is not None:
            allowed = np.zeros_like(allowed)
            allowed[self.rows(within)] = True
        bitmap = np.packbits(allowed, bitorder="little")
        selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
        parameters = faiss.SearchParameters()
        parameters.sel = selector
        is_exact = exact or self.sketch is None or int(np.count_nonzero(allowed)) < _SKETCHED_FROM // 2
        scanned: Any = self.index if is_exact else self.sketch
        cosines, rows = scanned.search(query[None], limit, params=parameters)
        return _Scan(rows[rows >= 0], cosines[rows >= 0], is_exact)

    def cosines(self, query: NDArray[np.float32], rows: NDArray[np.int64]) -> NDArray[np.float32]:
        found: NDArray[np.float32] = self.index.reconstruct_batch(rows) @ query
        return found


class _Scan(NamedTuple):
    rows: NDArray[np.int64]
    cosines: NDArray[np.float32]
    is_exact: bool


@dataclass(frozen=True)
class VectorIndex:
    """Immutable: a change returns a new index that shares the old one's segments."""

    segments: tuple[_Segment, ...] = ()

    def nearest(
        self, query: NDArray[np.float32], limit: int, within: Collection[int] | None = None
    ) -> Scored:
        """The closest chunks with their cosines, best first. `within` restricts them to some documents."""
        if not self.segments:
            return []
        faiss.omp_set_num_threads(1)  # For this thread. Helpers would spin on a core that others need.
        found = self._nearest(query, limit, within, exact=False)
        return found or self._nearest(query, limit, within, exact=True)

    def _nearest(
        self, query: NDArray[np.float32], limit: int, within: Collection[int] | None, *, exact: bool
    ) -> Scored:
        """Empty if the rows are too alike for a sketch to tell apart, as a template's copies may be."""
        listed = max(_SHORTLIST * limit, _SHORTEST_LIST)
        scans = [segment.scan(query, listed, within, exact) for segment in self.segments]
        ranked = np.sort(np.concatenate([scan.cosines for scan in scans]))[::-1]
        least, front = (ranked[:count].min(initial=np.inf) for count in (listed, listed // _FRONT))
        parts = []
        for segment, (rows, estimates, is_exact) in zip(self.segments, scans, strict=True):
            rows, estimates = rows[estimates >= least], estimates[estimates >= least]
            parts.append(
                (segment.keys[rows], estimates if is_exact else segment.cosines(query, rows), estimates)
            )
        keys, cosines, estimates = map(np.concatenate, zip(*parts, strict=True))
        best = np.lexsort((keys[:, 1], keys[:, 0], -cosines))[:limit]
        return [] if (estimates[best[:_SURE_OF]] < front).any() else _scored(keys[best], cosines[best])

    def cosines(self, query: NDArray[np.float32], documents: Collection[int]) -> Scored:
        """Of every chunk of these documents. One that is not embedded has none."""
        found: Scored = []
        for segment in self.segments:
            if len(rows := segment.rows(documents)):
                found += _scored(segment.keys[rows], segment.cosines(query, rows))
        return found

    def without(self, documents: Collection[int]) -> "VectorIndex":
        segments = []
        for segment in self.segments:
            if len(rows := segment.rows(documents)):
                segment = replace(segment, alive=segment.alive.copy())
                segment.alive[rows] = False
            if segment.alive.any():
                segments.append(segment if segment.alive.mean() >= 0.5 else _merged([segment]))
        return VectorIndex(tuple(segments))

    def adding(self, batch: Sequence[tuple[ChunkKey, bytes]]) -> "VectorIndex":
        keys, data = zip(*batch, strict=True)
        matrix = np.frombuffer(b"".join(data), "<f2").reshape(len(keys), -1).astype(np.float32)
        segments = [*self.segments, _segment(np.array(keys, np.int64), matrix)]
        # Merging like with like keeps the segments few, and copies each row only a few times.
        while len(segments) > 1 and len(segments[-2].keys) <= min(
            2 * len(segments[-1].keys), _LARGEST_MERGE // 2
        ):
            segments[-2:] = [_merged(segments[-2:])]
        return VectorIndex(tuple(segments))


@dataclass(frozen=True)
class ScannedVectors:
    """A vector index, with the keyword index that knows which documents are in a scope."""

    index: VectorIndex
    keywords: Snapshot

    def nearest(self, query: NDArray[np.float32], limit: int, scope: Scope) -> Scored:
        if scope == WHOLE_STORE:
            return self.index.nearest(query, limit)
        allowed = self.keywords.documents(KeywordQuery(scope=scope), 0, _FEW_DOCUMENTS)
        if allowed.total > _FEW_DOCUMENTS:
            # Listing a wide scope costs more than looking further and sifting, which usually finds enough.
            near = self.index.nearest(query, _FURTHER * limit)
            among = KeywordQuery(scope=scope, only=frozenset(key.document for key, _ in near))
            passed = dict(self.keywords.documents(among, 0, max(1, len(near))).hits)
            kept = [hit for hit in near if hit[0].document in passed]
            if len(kept) >= limit or len(near) < _FURTHER * limit:
                return kept[:limit]
            allowed = self.keywords.documents(KeywordQuery(scope=scope), 0, allowed.total)
        return self.index.nearest(query, limit, [key for key, _ in allowed.hits])

    def cosines(self, query: NDArray[np.float32], documents: Collection[int]) -> Scored:
        return self.index.cosines(query, documents)


def _scored(keys: NDArray[np.int64], cosines: NDArray[np.float32]) -> Scored:
    return list(zip(map(ChunkKey._make, keys.tolist()), cosines.tolist(), strict=True))


def _segment(keys: NDArray[np.int64], matrix: NDArray[np.float32]) -> _Segment:
    order = np.lexsort((keys[:, 1], keys[:, 0]))
    matrix = matrix[order]
    is_large = len(keys) >= _SKETCHED_FROM and matrix.shape[1] >= _FEWEST_BITS
    sketch = _index("RaBitQfs", matrix) if is_large else None
    return _Segment(
        _index("SQfp16", matrix), sketch, np.asfortranarray(keys[order]), np.ones(len(keys), bool)
    )


def _index(kind: str, matrix: NDArray[np.float32]) -> Any:
    index = faiss.index_factory(matrix.shape[1], kind, faiss.METRIC_INNER_PRODUCT)
    index.train(matrix)
    index.add(matrix)
    return index


def _merged(segments: Iterable[_Segment]) -> _Segment:
    parts = [(s.keys[s.alive], s.index.reconstruct_batch(np.flatnonzero(s.alive))) for s in segments]
    return _segment(*map(np.concatenate, zip(*parts, strict=True)))
