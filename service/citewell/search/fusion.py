"""Mixes BM25 and vector similarity."""

from collections.abc import Collection, Mapping
from typing import TypeVar

K = TypeVar("K")


def fuse(bm25: Mapping[K, float], similarity: Mapping[K, float], exact: Collection[K] = ()) -> dict[K, float]:
    """Scores from 0 to 1: the mean of the two, each scaled by min-max (Bruch, Gai and Ingber, 2023).

    A candidate with no similarity is not embedded yet, and keeps its keyword score. Those in `exact` come
    before all others.
    """
    words = _min_max({key: bm25.get(key, 0.0) for key in [*bm25, *similarity]}, floor_at_zero=len(bm25) < 20)
    meaning = _min_max(similarity, floor_at_zero=len(similarity) < 20)
    mixed = {key: (score + meaning.get(key, score)) / 2 for key, score in words.items()}
    return {key: (score + (key in exact)) / 2 for key, score in mixed.items()} if exact else mixed


def _min_max(scores: Mapping[K, float], *, floor_at_zero: bool) -> dict[K, float]:
    """Among few candidates the lowest is no baseline: it may be nearly as good as the best."""
    high, low = max(scores.values(), default=0.0), min(scores.values(), default=0.0)
    low = min(low, 0.0) if floor_at_zero else low
    return {
        key: (score - low) / (high - low) if high > low else float(high > 0) for key, score in scores.items()
    }
