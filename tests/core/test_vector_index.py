import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from citewell_indexer.engines.vectors import VectorIndex
from citewell_indexer.records import ChunkKey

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
    assert [key for key, _ in index.nearest(query, 10, within)] == expected[:10]
    assert {key for key, _ in index.cosines(query, range(60))} == set(held)
