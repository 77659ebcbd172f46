"""Cosines with no k-NN plugin: a vector is bytes in doc values, and a Painless script multiplies them."""

import base64
from typing import TYPE_CHECKING

import numpy as np

from citewell_indexer.engines.opensearch.failures import Json
from citewell_indexer.records import VectorSpace

if TYPE_CHECKING:
    from citewell_indexer.models.runtime import Floats

LIFT = 2.0  # Added to each cosine, since no score may be negative.
_ZERO = 0x4000  # The character for 0. Twice as much is still short of the surrogates.

# The query comes as a string, a character for each number, since a list would be unboxed for every row.
_SOURCE = f"""
String query = params.query;
BytesRef row = doc['vector'].value;
byte[] bytes = row.bytes;
int start = row.offset, length = query.length();
long sum = 0;
for (int i = 0; i < length; i++) sum += (query.charAt(i) - {_ZERO}) * bytes[start + i];
return {LIFT} + sum * (double) doc['scale'].value * (double) params.scale;
"""


def vector_fields(data: bytes, space: VectorSpace) -> Json:
    steps, scale = _quantised(np.frombuffer(data, "<f2").astype(np.float32), 127)
    vector = base64.b64encode(steps.astype(np.int8).tobytes()).decode()
    return {"space": str(space.since), "vector": vector, "scale": scale}


def by_cosine(query: "Floats", space: VectorSpace, among: Json) -> Json:
    steps, scale = _quantised(query, _ZERO - 1)
    params = {"query": "".join(map(chr, (steps.astype(int) + _ZERO).tolist())), "scale": scale}
    rows = {"bool": {"filter": [{"term": {"space": str(space.since)}}, among]}}
    return {"script_score": {"query": rows, "script": {"source": _SOURCE, "params": params}}}


def _quantised(vector: "Floats", most: int) -> tuple["Floats", float]:
    scale = float(np.abs(vector).max()) / most or 1.0
    return np.rint(vector / scale), scale
