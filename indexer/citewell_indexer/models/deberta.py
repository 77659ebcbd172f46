"""The graph of a DeBERTa-v3 classifier (He et al. 2021), whose `model_type` is "deberta-v2".

It is BERT with no positions in the embeddings. Instead, attention has two more terms, which score each query
and each key against the distance between them.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from citewell_indexer.errors import UnavailableError
from citewell_indexer.models.graph import FUSED, Graph

_V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "type_vocab_size": 0,
}


class DebertaGraph(Graph):
    def embeddings(self) -> str:
        if any(self.config.get(key) != own for key, own in _V3.items()) or self.config.get(
            "conv_kernel_size"
        ):
            raise UnavailableError("Of the DeBERTa models, only version 3 can be run. Name one of those.")
        self._find_distances()
        return self._normalized(self._words(), "embeddings.LayerNorm")

    def head(self, hidden: str) -> str:
        if "pooler.dense.weight" not in self._weights:
            return super().head(hidden)
        pooled = self._node("Gelu", self._float_linear(self._first(hidden), "pooler.dense"), domain=FUSED)
        return self._float_linear(pooled, "classifier")

    def _find_distances(self) -> None:
        """Works out, once for all layers, which row of the table of distances serves each pair of tokens."""
        longest = self.config["max_position_embeddings"]
        tokens = self._node("Shape", "ids", start=1)
        places = self._node("Slice", self._integers(*range(longest)), self._integers(0), tokens)
        apart = self._node("Sub", self._node("Unsqueeze", places, self._integers(1)), places)
        table = self._constant(_buckets(self.config["position_buckets"], longest))
        rows = self._node("Gather", table, self._node("Add", apart, self._integers(longest)))
        # A short text needs few of the rows, so only those are multiplied.
        low, high = (
            self._node("Reshape", self._node(end, rows), self._integers(1))
            for end in ("ReduceMin", "ReduceMax")
        )
        self._used = low, self._node("Add", high, self._integers(1))
        rows = self._node("Sub", rows, low)
        shape = self._integers(self.config["num_attention_heads"], 1, 1)
        self._by_query = self._node("Expand", rows, shape)
        self._by_key = self._node("Expand", self._node("Transpose", rows), shape)

    def _attention(self, hidden: str, name: str) -> str:
        query, key, value = (
            self._linear(hidden, f"{name}.{part}_proj") for part in ("query", "key", "value")
        )
        heads = self.config["num_attention_heads"]
        scale = (3 * self.config["hidden_size"] / heads) ** -0.5
        of_queries = self._against(query, self._distances(f"{name}.key_proj") * scale, self._by_query)
        of_keys = self._against(key, self._distances(f"{name}.query_proj") * scale, self._by_key)
        bias = self._node("Add", of_queries, self._node("Transpose", of_keys, perm=[0, 2, 1]))
        inputs = query, key, value, "", "", self._node("Unsqueeze", bias, self._integers(0))
        return self._node("MultiHeadAttention", *inputs, domain=FUSED, num_heads=heads, scale=scale)

    def _against(self, tokens: str, distances: NDArray[Any], rows: str) -> str:
        """[heads, tokens, tokens]: each token's product with its distance to each other one."""
        split = self._node("Reshape", tokens, self._integers(-1, *distances.shape[:2]))
        used = self._node("Slice", self._constant(distances), *self._used, self._integers(2))
        products = self._node("MatMul", self._node("Transpose", split, perm=[1, 0, 2]), used)
        return self._node("GatherElements", products, rows, axis=2)

    def _distances(self, projection: str) -> NDArray[Any]:
        """[heads, width, rows]. They do not depend on the text, so they are projected once, here."""
        table = self._weight("encoder.rel_embeddings.weight")
        spread = np.sqrt(table.var(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        table = (table - table.mean(axis=1, keepdims=True)) / spread
        table = table * self._weight("encoder.LayerNorm.weight") + self._weight("encoder.LayerNorm.bias")
        projected: NDArray[Any] = table @ self._weight(f"{projection}.weight").T + self._weight(
            f"{projection}.bias"
        )
        return projected.T.reshape(self.config["num_attention_heads"], -1, len(table))

    def _integers(self, *values: int) -> str:
        return self._constant(np.array(values, np.int64))


def _buckets(count: int, longest: int) -> NDArray[np.int64]:
    """The row for each distance from -`longest` up. Near ones have their own, and far ones share."""
    distances, near = np.arange(-longest, longest), count // 2
    growth = np.log(np.maximum(abs(distances), near) / near) / np.log((longest - 1) / near)
    far = np.sign(distances) * (np.ceil(growth * (near - 1)) + near)
    rows = np.where(abs(distances) <= near, distances, far) + count
    return np.array(np.clip(rows, 0, 2 * count - 1), np.int64)
