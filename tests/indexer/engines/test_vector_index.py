import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell_indexer.domain.documents import ChunkKey
from citewell_indexer.engines.vectors import VectorIndex

DOCUMENTS = st.sets(st.integers(0, 59), max_size=30)


@given(st.lists(DOCUMENTS, min_size=1, max_size=6), st.none() | DOCUMENTS)
def test_it_agrees_with_a_plain_scan_under_deletes_and_filters(deletions, within):
    random = np.random.default_rng(0)
    index, held = VectorIndex(), {}
    for step, deleted in enumerate(deletions):
        keys = [
            ChunkKey(document, n)
            for document in range(10 * step, 10 * step + 10)
            for n in range(document % 3 + 1)
        ]
        new = dict(zip(keys, random.normal(size=(len(keys), 16)).astype("<f2"), strict=True))
        index = index.adding([(key, vector.tobytes()) for key, vector in new.items()]).without(deleted)
        held = {key: vector for key, vector in (held | new).items() if key.document not in deleted}
    query = random.normal(size=16).astype(np.float32)
    allowed = [key for key in held if within is None or key.document in within]
    expected = sorted(allowed, key=lambda key: -held[key] @ query)
    assert list(index.nearest(query, 10, within).chunks()) == expected[:10]
    assert set(index.cosines(query, range(60)).chunks()) == set(held)


@pytest.mark.slow
@pytest.mark.parametrize("dimensions", [50, 300, 384, 1536])
def test_sketches_find_the_nearest_with_their_exact_cosines(dimensions, monkeypatch):
    monkeypatch.setattr("citewell_indexer.engines.vector_segments.SKETCHED_FROM", 1000)
    random = np.random.default_rng(0)
    rows = random.choice(random.normal(size=(100, dimensions)), 5520) + random.normal(size=(5520, dimensions))
    rows = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype("<f2")
    queries, rows = rows[5500:].astype(np.float32), rows[:5500]
    index = VectorIndex()
    for start, end in (0, 4000), (4000, 5200), (5200, 5500):
        index = index.adding([(ChunkKey(n, 0), rows[n].tobytes()) for n in range(start, end)])
    index = index.without(range(0, 5500, 3))
    assert [segment.sketch is not None for segment in index.segments] == [True, True, False]
    for within in None, range(0, 5500, 2), range(0, 5500, 50), range(0):
        allowed = np.array([n for n in (range(5500) if within is None else within) if n % 3], int)
        for query in queries:
            cosines = rows[allowed].astype(np.float32) @ query
            best, found = np.argsort(-cosines)[:10], index.nearest(query, 10, within)
            assert list(found.documents) == allowed[best].tolist()
            assert list(found.scores) == pytest.approx(cosines[best], abs=1e-5)


def test_rows_that_are_too_alike_for_a_sketch_are_scanned_exactly(monkeypatch):
    monkeypatch.setattr("citewell_indexer.engines.vector_segments.SKETCHED_FROM", 1000)
    random = np.random.default_rng(0)
    rows = random.choice(random.normal(size=(3, 384)), 6000) + 0.2 * random.normal(size=(6000, 384))
    rows = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype("<f2")
    index = VectorIndex().adding([(ChunkKey(n, 0), row.tobytes()) for n, row in enumerate(rows)])
    for query in rows[:20].astype(np.float32):
        expected = np.sort(rows.astype(np.float32) @ query)[::-1][:10]
        assert index.nearest(query, 10).scores == pytest.approx(expected, abs=1e-5)
