"""Embedding beside the bare model, and synthetic vectors for a store that is too large to embed."""

import itertools
import time
from pathlib import Path

import numpy as np

from benchmarks.speed import ours
from citewell.app.admin.data_stores import get_data_store
from citewell.app.documents.embedding import change_embedder, embed_store
from citewell_indexer.indexing.embedding_backlog import embed_backlog

_TURNS, _PASSAGES_A_TURN = 3, 400
_NOISE = 0.5  # Its length, beside a centre's.


class _Clustered:
    def __init__(self, centres):
        self._draw = np.random.default_rng(0)
        self._centres = centres

    def embed(self, texts):
        rows = self._draw.choice(self._centres, len(texts))
        rows += self._draw.normal(0, _NOISE / rows.shape[1] ** 0.5, rows.shape)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def add_synthetic(home: Path, topics: list[str]):
    """Each is a topic's real vector, with noise. Returns the embedder, which queries still go through."""
    with ours.installed(home, "english") as installation:
        space = change_embedder(installation, ours.STORE)
        store, embedder = (
            get_data_store(installation, ours.STORE),
            installation.models.embedder(space.embedder),
        )
        sum(embed_backlog(installation.database, store, space, _Clustered(embedder.embed(topics))))
        return embedder


def embedding_rates(home: Path, passages) -> tuple[float, float]:
    """Passages a second: from the backlog into the database, and through the model alone."""
    english = (own for own in passages() if own.fields["text"].isascii())
    own = bare = 0.0
    for _ in range(_TURNS):
        batch = list(itertools.islice(english, _PASSAGES_A_TURN))
        ours.index_passages(home, iter(batch))
        with ours.installed(home, "english") as installation:
            embedder = installation.models.embedder(change_embedder(installation, ours.STORE).embedder)
            began = time.perf_counter()
            embed_store(installation, ours.STORE)
            between = time.perf_counter()
            embedder.embed([passage.fields["text"] for passage in batch])
            own, bare = own + between - began, bare + time.perf_counter() - between
    return _TURNS * _PASSAGES_A_TURN / own, _TURNS * _PASSAGES_A_TURN / bare
