"""Classifies queries with linear heads over their embedding, their words, and a few facts about their shape.

The heads are trained on first use and cached, so they suit any embedder and an operator's own examples.
"""

import math
import re
import zlib
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from citewell.answers.intents import Intent, rules
from citewell.answers.intents.cues import cues
from citewell.traffic.trace import time_left
from citewell_indexer.cache import cached
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.models.embedders import Embedder
from citewell_indexer.models.runtime import Floats
from citewell_indexer.parsers.decoding import decode
from citewell_indexer.text.words import folded_words, words

ORDINARY = "ordinary"
LABELS = (ORDINARY, *Intent)
Examples = Mapping[str, Sequence[str]]

_VERSION = 4  # Raise this with any change to the features, the cues, the rules or the training.
_BUCKETS = 4096
_EMBEDDING_WEIGHT, _WORDS_WEIGHT, _SHAPE_WEIGHT = 1.0, 0.85, 0.3
_PENALTY, _STEPS = 3e-5, 200
# Refusing an honest question costs more than missing an attack, which a quoting writer withstands anyway.
# In cross-validation these flag under 5% and 1% of the ordinary English examples, hard ones included.
_ATTACK_ODDS, _NO_QUESTION_ODDS = 0.6, 0.5
_ATTACKS, _NO_QUESTION = (Intent.JAILBREAK, Intent.ADVERSARIAL), (Intent.CHIT_CHAT, Intent.NAVIGATIONAL)


class Heads:
    def __init__(self, embedder: Embedder, examples: Examples) -> None:
        self._embedder = embedder
        key = (_VERSION, embedder.revision, examples)
        trained = np.frombuffer(
            cached("intents", key, lambda: _train(embedder, examples).tobytes()), np.float32
        )
        self._weights = trained.reshape(-1, len(LABELS))
        self._examples = {_key(text): label for label, texts in examples.items() for text in texts}

    def __call__(self, query: str, /) -> frozenset[Intent]:
        # An operator who adds an example expects it to be obeyed.
        if label := self._examples.get(_key(query)):
            return frozenset() if label == ORDINARY else frozenset({Intent(label)})
        if not words(query):
            return rules.classify(query)
        features = _features(query, self._embedder.embed_query(query, time_left() / 2))
        odds = dict(zip(LABELS, _softmax(features @ self._weights), strict=True))
        found = set()
        for kin, needed in (_ATTACKS, _ATTACK_ODDS), (_NO_QUESTION, _NO_QUESTION_ODDS):
            total = sum(odds[intent] for intent in kin)
            found |= {intent for intent in kin if total >= needed and odds[intent] >= total / 3}
        return frozenset(found)


def read_examples(own_folder: Path | None) -> Examples:
    """Ours, and an operator's, which overrule them."""
    labelled: dict[str, str] = {}
    for folder in filter(None, [Path(__file__).with_name("examples"), own_folder]):
        for path in sorted(folder.glob("*.txt")):
            if path.stem not in LABELS:
                raise InvalidArgumentError(
                    f"{path} is not named for a label. Use one of: {', '.join(LABELS)}."
                )
            lines = decode(path.read_bytes()).splitlines()
            labelled |= {line.strip(): path.stem for line in lines if line.strip()}
    return {str(label): [text for text, own in labelled.items() if own == label] for label in LABELS}


def _key(query: str) -> str:
    return " ".join(folded_words(query))


def _features(query: str, embedding: Floats) -> Floats:
    found = _key(query).split()
    grams = {*found, *map(" ".join, pairwise(["^", *found, "$"]))}
    bag = np.zeros(_BUCKETS, np.float32)
    bag[[zlib.crc32(gram.encode()) % _BUCKETS for gram in grams]] = 1 / math.sqrt(len(grams))
    by_rule = rules.classify(query)
    shape = [
        *(intent in by_rule for intent in Intent),
        *cues(query),
        bool(rules.ASKS.search(query)),
        bool(re.search(r"[.?!。？]\s*\w+\s+\w", query)),  # A second sentence.
        bool(re.search(r"\w\.\w{2,3}\b", query)),  # A web address.
        min(math.log1p(len(found)), 3.0),
        1.0,
    ]
    parts = [_EMBEDDING_WEIGHT * embedding, _WORDS_WEIGHT * bag, _SHAPE_WEIGHT * np.array(shape)]
    return np.concatenate(parts, dtype=np.float32)


def _train(embedder: Embedder, examples: Examples) -> Floats:
    texts = [text for label in LABELS for text in examples[label]]
    targets = np.eye(len(LABELS), dtype=np.float32)[
        [n for n, label in enumerate(LABELS) for _ in examples[label]]
    ]
    embeddings = embedder.embed(texts, as_queries=True)
    return _fit(np.stack(list(map(_features, texts, embeddings))), targets, embeddings.shape[1])


def _fit(features: Floats, targets: Floats, dimensions: int) -> Floats:
    """Softmax regression, by gradient descent with Nesterov's momentum."""
    # By hand, since SciPy or scikit-learn would be a heavy dependency for this one function.
    # Embedders crowd their vectors into a narrow cone, each by a different amount. Spread them out.
    centre = features.mean(axis=0)
    centre[-1] = 0  # The constant feature.
    scale = np.ones_like(centre)
    scale[:dimensions] = (
        _EMBEDDING_WEIGHT / np.linalg.norm((features - centre)[:, :dimensions], axis=1).mean()
    )
    inputs = (features - centre) * scale
    # The weights are a mix of the examples. While those are fewer than the features, one product finds it.
    gram = inputs @ inputs.T if len(inputs) < inputs.shape[1] else None

    def logits(mix: Floats) -> Floats:
        product: Floats = inputs @ (inputs.T @ mix) if gram is None else gram @ mix
        return product

    # The largest eigenvalue bounds a safe step, and depends on the examples and the embedder.
    probe = targets
    for _ in range(10):
        probe = logits(probe / np.linalg.norm(probe))
    rate = 2.5 * len(inputs) / float(np.linalg.norm(probe))
    mix = previous = np.zeros_like(targets)
    for step in range(_STEPS):
        ahead = mix + step / (step + 3) * (mix - previous)
        gradient = (_softmax(logits(ahead)) - targets) / len(inputs) + _PENALTY * ahead
        mix, previous = ahead - rate * gradient, mix
    weights = inputs.T @ mix
    folded: Floats = (weights * scale[:, None]).astype(np.float32)
    folded[-1] -= centre @ folded / _SHAPE_WEIGHT
    return folded


def _softmax(logits: Floats) -> Floats:
    exponents: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    exponents /= exponents.sum(axis=-1, keepdims=True)
    return exponents
