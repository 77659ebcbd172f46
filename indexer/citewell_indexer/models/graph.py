"""Builds an int8 ONNX graph from the published weights of a BERT, RoBERTa or XLM-R encoder.

Most models are published for torch alone, which would be gigabytes to install. The graph takes one sequence
at a time: on a CPU a batch is no faster, and with no padding there are no masks.
"""

import re
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

FUSED = "com.microsoft"  # ONNX Runtime's own operators.
_BLOCK = 128  # Values that share a scale.
_LEAST_SCALE = np.full(1, 1e-6, np.float32)
# Which activations share a scale in int8. The fewer do, the less one outlier flattens the rest. By token is
# almost as fast as by tensor, and in blocks is nearly lossless, but under half as fast.
Scaling = Literal["tensor", "token", "block"]


def build_model(graph: "Graph", first_only: bool) -> onnx.ModelProto:
    """Inputs `ids` and `types`, each [1, tokens], and `words`, which has the rows of `word_table` for them.

    The output is the last layer's, or its task head's.
    """
    hidden = graph.embeddings()
    for layer in range(layers := graph.config["num_hidden_layers"]):
        hidden = graph.layer(hidden, f"encoder.layer.{layer}", first_only and layer == layers - 1)
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in ("ids", "types")
    ]
    shape = 1, "tokens", graph.config["hidden_size"]
    inputs.append(helper.make_tensor_value_info("words", TensorProto.FLOAT16, shape))
    output = helper.make_tensor_value_info(graph.head(hidden), TensorProto.FLOAT, None)
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, [output]),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=8,
    )
    model.graph.initializer.extend(graph.constants)  # Last, since each helper copies all that it is given.
    return model


def word_table(weights: Mapping[str, NDArray[Any]]) -> bytes:
    """It is most of a model, and half precision costs it nothing."""
    name = next(name for name in weights if name.endswith("embeddings.word_embeddings.weight"))
    return weights[name].astype(np.float16).tobytes()


class Graph:
    def __init__(
        self, config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]], scaling: Scaling
    ) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.config, self._scaling = config, scaling
        self._weights = {re.sub(r"^(bert|roberta|deberta)\.", "", name): own for name, own in weights.items()}

    def embeddings(self) -> str:
        words = self._words()
        kinds = self._weight("embeddings.token_type_embeddings.weight")
        last_kind = self._constant(np.array(len(kinds) - 1, np.int64))
        types = self._node("Gather", self._constant(kinds), self._node("Min", "types", last_kind))
        # RoBERTa's positions start after its padding token.
        first = 0 if self.config["model_type"] == "bert" else self.config["pad_token_id"] + 1
        places = self._constant(self._weight("embeddings.position_embeddings.weight")[first:])
        positions = self._node(
            "Slice", places, self._constant(np.zeros(1, np.int64)), self._node("Shape", "ids", start=1)
        )
        return self._norm(self._node("Add", words, positions), types, "embeddings.LayerNorm")

    def layer(self, hidden: str, name: str, first_only: bool) -> str:
        attended = self._attention(hidden, f"{name}.attention.self")
        if first_only:
            attended, hidden = self._first(attended), self._first(hidden)
        attended = self._linear(attended, f"{name}.attention.output.dense")
        hidden = self._norm(attended, hidden, f"{name}.attention.output.LayerNorm")
        wide = self._node("Gelu", self._linear(hidden, f"{name}.intermediate.dense"), domain=FUSED)
        # Its input has outliers within each token, which only blocks keep apart.
        narrow = self._linear(wide, f"{name}.output.dense", in_blocks=self._scaling == "token")
        return self._norm(narrow, hidden, f"{name}.output.LayerNorm")

    def head(self, hidden: str) -> str:
        if "qa_outputs.weight" in self._weights:
            return self._float_linear(hidden, "qa_outputs")
        for dense, last in ("pooler.dense", "classifier"), ("classifier.dense", "classifier.out_proj"):
            if f"{last}.weight" in self._weights:
                pooled = self._node("Tanh", self._float_linear(self._first(hidden), dense))
                return self._float_linear(pooled, last)
        return hidden

    def _first(self, tokens: str) -> str:
        return self._node("Gather", tokens, self._constant(np.zeros(1, np.int64)), axis=1)

    def _words(self) -> str:
        return self._node("Cast", "words", to=TensorProto.FLOAT)

    def _attention(self, hidden: str, name: str) -> str:
        projections = [self._linear(hidden, f"{name}.{part}") for part in ("query", "key", "value")]
        heads = self.config["num_attention_heads"]
        return self._node("MultiHeadAttention", *projections, domain=FUSED, num_heads=heads)

    def _linear(self, value: str, name: str, in_blocks: bool = False) -> str:
        weight, bias = self._weight(f"{name}.weight"), self._constant(self._weight(f"{name}.bias"))
        rows, columns = weight.shape
        if in_blocks or self._scaling == "block":
            blocks = np.pad(weight, [(0, 0), (0, -columns % _BLOCK)]).reshape(rows, -1, _BLOCK)
            scales = np.abs(blocks).max(axis=2, keepdims=True) / 127 + 1e-12
            codes = self._constant((np.rint(blocks / scales) + 128).astype(np.uint8))
            shape = {"K": columns, "N": rows, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
            inputs = value, codes, self._constant(scales.ravel()), "", "", bias
            return self._node("MatMulNBits", *inputs, domain=FUSED, **shape)
        # Seven bits, since CPUs without VNNI overflow on the products of eight.
        scales = np.abs(weight).max(axis=1) / 64 + 1e-12
        matrix = self._constant(np.rint(weight.T / scales).astype(np.int8)), self._constant(scales)
        if self._scaling == "tensor":
            return self._node("DynamicQuantizeMatMul", value, *matrix, "", bias, domain=FUSED)
        # The operator has one scale for all tokens, so each is brought to the same range, and back.
        peaks = self._node("ReduceMax", self._node("Abs", value), axes=[-1])
        peaks = self._node("Max", peaks, self._constant(_LEAST_SCALE))
        product = self._node("DynamicQuantizeMatMul", self._node("Div", value, peaks), *matrix, domain=FUSED)
        return self._node("Add", self._node("Mul", product, peaks), bias)

    def _float_linear(self, value: str, name: str) -> str:
        product = self._node("MatMul", value, self._constant(self._weight(f"{name}.weight").T))
        return self._node("Add", product, self._constant(self._weight(f"{name}.bias")))

    def _norm(self, value: str, residual: str, name: str) -> str:
        return self._normalized(self._node("Add", value, residual), name)

    def _normalized(self, value: str, name: str) -> str:
        scale, bias = (self._constant(self._weight(f"{name}.{part}")) for part in ("weight", "bias"))
        return self._node("LayerNormalization", value, scale, bias, epsilon=self.config["layer_norm_eps"])

    def _weight(self, name: str) -> NDArray[np.float32]:
        return self._weights[name].astype(np.float32)

    def _constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output
