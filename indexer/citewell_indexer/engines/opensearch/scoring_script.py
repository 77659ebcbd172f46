"""Cosines with no k-NN plugin: a vector is bytes in doc values, and a Painless script multiplies them."""

import base64
from typing import TYPE_CHECKING

import numpy as np

from citewell_indexer.domain.stores import VectorSpace
from citewell_indexer.engines.opensearch.failures import Json

if TYPE_CHECKING:
    from citewell_indexer.models.runtime import Floats

LIFT = 2.0  # Added to each cosine, since no score may be negative.
_ZERO = 0x4000  # The character for 0. Twice as much is still short of the surrogates.
# Each block of numbers is led by a byte with its own step, so that a few large ones do not coarsen them all.
_BLOCK, _MOST = 32, 127

# The query comes as a string, a character for each number, since a list would be unboxed for every row.
_SOURCE = f"""
String query = params.query;
BytesRef row = doc['vector'].value;
byte[] bytes = row.bytes;
long sum = 0;
for (int n = 0; n < query.length() / {_BLOCK}; n++) {{
  int done = n * {_BLOCK}, at = row.offset + done + n, block = 0;
  for (int i = 0; i < {_BLOCK}; i++) block += (query.charAt(done + i) - {_ZERO}) * bytes[at + 1 + i];
  sum += (long) block * bytes[at];
}}
return {LIFT} + sum * (double) doc['scale'].value * (double) params.scale;
"""


def vector_fields(data: bytes, space: VectorSpace) -> Json:
    blocks = _blocks(np.frombuffer(data, "<f2").astype(np.float32))
    scale = _step(blocks, _MOST * _MOST)
    steps = np.ceil(np.abs(blocks).max(axis=1, keepdims=True) / scale / _MOST).clip(1, _MOST)
    packed = np.hstack([steps, np.rint(blocks / scale / steps)]).astype(np.int8)
    return {"space": str(space.since), "vector": base64.b64encode(packed.tobytes()).decode(), "scale": scale}


def by_cosine(query: "Floats", space: VectorSpace, among: Json) -> Json:
    scale = _step(query, _ZERO - 1)
    codes = np.rint(_blocks(query) / scale).astype(int).ravel() + _ZERO
    params = {"query": "".join(map(chr, codes.tolist())), "scale": scale}
    rows = {"bool": {"filter": [{"term": {"space": str(space.since)}}, among]}}
    return {"script_score": {"query": rows, "script": {"source": _SOURCE, "params": params}}}


def _blocks(vector: "Floats") -> "Floats":
    padded: Floats = np.concatenate([vector, np.zeros(-len(vector) % _BLOCK, np.float32)])
    return padded.reshape(-1, _BLOCK)


def _step(numbers: "Floats", most: int) -> float:
    return float(np.abs(numbers).max()) / most or 1.0
