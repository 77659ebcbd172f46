"""A segment of the vector index: half-precision vectors that never change, and which of them still count.

A large one also has a sketch of about one bit a dimension, which is scanned in its place: product
quantisation with tables small enough for SIMD registers (André, Kermarrec and Le Scouarnec, 2015).
Only sketches need faiss, so a small store never imports it.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

SKETCHED_FROM = 4096  # Rows.
_WIDEST_GROUP = 3  # Dimensions that share four bits.
_FEWEST_GROUPS, _MOST_GROUPS = 128, 256  # Fewer are too coarse, and the sum of more may overflow 16 bits.
_TRAINING_ROWS, _TRAINING_ROUNDS = 2048, 8
_BLOCK_ROWS = 128  # In single precision, they stay in the CPU's cache.


@dataclass(frozen=True)
class Segment:
    documents: Integers  # Of each row, sorted.
    ordinals: Integers
    matrix: NDArray[np.float16]
    sketch: Any | None
    alive: NDArray[np.bool_]
    file: str = ""  # The name of the file that it is mapped from, if any.

    def rows(self, documents: Integers) -> Integers:
        """The living rows of these documents."""
        starts = self.documents.searchsorted(documents)
        counts = self.documents.searchsorted(documents, "right") - starts
        rows = np.repeat(starts + counts - counts.cumsum(), counts)
        rows += np.arange(len(rows))
        living: Integers = rows[self.alive[rows]]
        return living

    def living_rows(self) -> tuple[Integers, Integers, NDArray[np.float16]]:
        return self.documents[self.alive], self.ordinals[self.alive], self.matrix[self.alive]

    def shortlist(self, query: Floats, count: int, within: Integers | None) -> tuple[Integers, Floats]:
        """Rows that may be the nearest, with their estimated distances. If none is left out, those are 0."""
        rows = None if within is None else self.rows(within)
        if self.sketch is None or count >= (self._living if rows is None else len(rows)):
            rows = np.flatnonzero(self.alive) if rows is None else rows
            return rows, np.zeros(len(rows), np.float32)
        import faiss

        faiss.omp_set_num_threads(1)  # For this thread. Helpers would spin on a core that others need.
        bitmap = self._bitmap
        if rows is not None:
            allowed = np.zeros_like(self.alive)
            allowed[rows] = True
            bitmap = np.packbits(allowed, bitorder="little")
        parameters = faiss.SearchParameters()
        parameters.sel = selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
        distances, found = self.sketch.search(_padded(query[None], self.sketch.d), count, params=parameters)
        del selector  # Until here it had to be kept, since `parameters` has only a pointer to it.
        return found[found >= 0], distances[found >= 0]

    def scored(self, query: Floats, rows: Integers) -> tuple[Integers, Integers, Floats]:
        """The document, the ordinal and the cosine of each."""
        # Unlike a product of matrices, vecdot starts no threads.
        if self.sketch:
            cosines = np.empty(len(rows), np.float32)
            for start in range(0, len(rows), _BLOCK_ROWS):
                block = slice(start, start + _BLOCK_ROWS)
                cosines[block] = np.vecdot(_decoded(self.matrix.take(rows[block], axis=0)), query)
        elif 4 * len(rows) < len(self.matrix):
            cosines = np.vecdot(self._single[rows], query)
        else:  # Picking so many rows out would cost more than scoring the rest too.
            cosines = np.vecdot(self._single, query)[rows]
        return self.documents[rows], self.ordinals[rows], cosines

    @cached_property
    def document_count(self) -> int:
        return 1 + int(np.count_nonzero(np.diff(self.documents[self.alive])))

    @cached_property
    def _single(self) -> Floats:
        return self.matrix.astype(np.float32)

    @cached_property
    def _bitmap(self) -> NDArray[np.uint8]:
        return np.packbits(self.alive, bitorder="little")

    @cached_property
    def _living(self) -> int:
        return int(np.count_nonzero(self.alive))


def new_segment(documents: Integers, ordinals: Integers, matrix: NDArray[np.float16]) -> Segment:
    order = np.lexsort((ordinals, documents))
    matrix = matrix[order]
    sketch = _sketch(matrix) if len(matrix) >= SKETCHED_FROM else None
    return Segment(documents[order], ordinals[order], matrix, sketch, np.ones(len(matrix), bool))


def _sketch(matrix: NDArray[np.float16]) -> Any:
    import faiss

    faiss.omp_set_num_threads(1)
    rows, dimensions = matrix.shape
    width = max(min(_WIDEST_GROUP, dimensions // _FEWEST_GROUPS), math.ceil(dimensions / _MOST_GROUPS))
    groups = math.ceil(dimensions / width)
    # Unit vectors are in the same order by distance as by cosine, and a distance ignores what all share.
    sketch = faiss.IndexPQFastScan(groups * width, groups, 4, faiss.METRIC_L2, 64)
    sketch.pq.cp.niter = _TRAINING_ROUNDS
    sample = np.linspace(0, rows - 1, _TRAINING_ROWS).astype(int)
    sketch.train(_padded(_decoded(matrix[sample]), sketch.d))
    for start in range(0, rows, _TRAINING_ROWS):
        sketch.add(_padded(_decoded(matrix[start : start + _TRAINING_ROWS]), sketch.d))
    return sketch


def _decoded(matrix: NDArray[np.float16]) -> Floats:
    """Four times as fast as numpy's conversion."""
    decoded: Floats = _codec(matrix.shape[1]).decode(matrix.view(np.uint8))
    return decoded


@cache
def _codec(dimensions: int) -> Any:
    import faiss

    return faiss.ScalarQuantizer(dimensions, faiss.ScalarQuantizer.QT_fp16)


def _padded(matrix: Floats, width: int) -> Floats:
    return matrix if matrix.shape[1] == width else np.pad(matrix, [(0, 0), (0, width - matrix.shape[1])])
