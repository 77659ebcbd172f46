"""Scripted scoring, against exact cosines."""

from dataclasses import replace

import numpy as np
import pytest

from citewell_indexer.domain.filters import Between
from citewell_indexer.domain.stores import VectorSpace
from citewell_indexer.engines.protocol import WHOLE_STORE, Scope
from tests.helpers.entries import entry, filled

SPACE = VectorSpace("embedder", "1", 384, 0.0, 1.0, since=7)
FORMER = replace(SPACE, dimensions=8, since=0)
_random = np.random.default_rng(0).normal(size=(201, 2, 384))
QUERY, *VECTORS = (_random / np.linalg.norm(_random, axis=-1, keepdims=True)).astype("<f2")
QUERY = QUERY[0].astype(np.float32)
EXACT = {(key, n): float(own @ QUERY) for key, pair in enumerate(VECTORS) for n, own in enumerate(pair)}


@pytest.fixture(scope="module")
def engine(opensearch_host):
    def embedded(key, vectors, space):
        plain = entry(key, "a", "b", readers=(("odd" if key % 2 else "even",),), size=[float(key)])
        return replace(plain, vectors=[own.tobytes() for own in vectors], space=space)

    entries = [embedded(key, pair, SPACE) for key, pair in enumerate(VECTORS)]
    entries += [embedded(500, VECTORS[0][:, :8], FORMER), entry(501, "not embedded")]
    with filled(opensearch_host, entries) as made:
        yield made


@pytest.mark.parametrize(
    ("scope", "allowed"),
    [
        (WHOLE_STORE, range(200)),
        (Scope(frozenset(["odd"]), Between("size", high=20.0), hidden=frozenset([1])), range(3, 20, 2)),
    ],
)
def test_the_nearest_are_chosen_within_the_scope(engine, scope, allowed):
    best = sorted((key for key in EXACT if key[0] in allowed), key=EXACT.get, reverse=True)[:10]
    found = engine.vectors(SPACE).nearest(QUERY, 10, scope)
    assert by_chunk(found) == pytest.approx({key: EXACT[key] for key in best}, abs=0.002)
    assert list(found.scores) == sorted(found.scores, reverse=True)


def test_only_chunks_of_the_space_have_cosines(engine):
    assert by_chunk(engine.vectors(SPACE).cosines(QUERY, range(600))) == pytest.approx(EXACT, abs=0.002)
    assert list(engine.vectors(FORMER).nearest(QUERY[:8], 9, WHOLE_STORE).documents) == [500] * 2
    assert not engine.vectors(SPACE).cosines(QUERY, []).scores


def test_an_index_that_was_never_written_has_no_vectors(opensearch_host, name):
    assert not opensearch_host.engine(name).vectors(SPACE).nearest(QUERY, 9, WHOLE_STORE).scores


def by_chunk(found):
    return dict(zip(found.chunks(), found.scores, strict=True))
