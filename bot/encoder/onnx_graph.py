"""Builds an ONNX graph from a BERT model's weights: token vectors in, mean-pooled states out."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

Weights = Callable[[str], NDArray[np.float32]]

_RUNTIME_DOMAIN = "com.microsoft"


class _GraphBuilder:
    """Collects nodes and constants. Each method returns the name of the output that it adds."""

    def __init__(self, weights: Weights, config: Mapping[str, Any]) -> None:
        self._weights = weights
        self._heads = config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def norm(self, states: str, name: str) -> str:
        scale, bias = self._weights(f"{name}.weight"), self._weights(f"{name}.bias")
        return self.node("LayerNormalization", states, scale, bias, epsilon=self._epsilon)

    def layer(self, states: str, name: str) -> str:
        # With one product for query, key and value, the states are quantised only once.
        kinds = (f"{name}.attention.self.{kind}" for kind in ("query", "key", "value"))
        parts = [f"{name}.{part}" for part in range(3)]
        joined = self._dense(states, *kinds)
        self.nodes.append(helper.make_node("Split", [joined], parts, axis=2, num_outputs=3))
        mixed = self.node(
            "MultiHeadAttention", *parts, num_heads=self._heads, domain=_RUNTIME_DOMAIN
        )
        attended = self._residual(mixed, states, f"{name}.attention.output")
        wide = self.node("Gelu", self._dense(attended, f"{name}.intermediate.dense"))
        return self._residual(wide, attended, f"{name}.output")

    def _residual(self, states: str, skipped: str, name: str) -> str:
        summed = self.node("Add", self._dense(states, f"{name}.dense"), skipped)
        return self.norm(summed, f"{name}.LayerNorm")

    def _dense(self, states: str, *names: str) -> str:
        matrix, bias = (
            np.concatenate([self._weights(f"{name}.{kind}") for name in names])
            for kind in ("weight", "bias")
        )
        # Seven bits: with eight, sums saturate on processors without VNNI.
        integers, scales = quantised(matrix, limit=63)
        return self.node(
            "DynamicQuantizeMatMul", states, integers.T, scales, "", bias, domain=_RUNTIME_DOMAIN
        )

    def _constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name


def quantised(
    rows: NDArray[np.float32], limit: int = 127
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """The rows as integers from `-limit` to `limit`, and the scale that restores each row."""
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / np.float32(limit)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


def build(weights: Weights, config: Mapping[str, Any]) -> ModelProto:
    """In: `tokens` (1, length, width), with positions added. Out: two layers' states."""
    builder = _GraphBuilder(weights, config)
    layers = [builder.norm("tokens", "embeddings.LayerNorm")]
    # The last layers serve the model's own training task, and add nothing here but time.
    middle, late = (round(config["num_hidden_layers"] * share) for share in (1 / 3, 5 / 6))
    for number in range(late):
        layers.append(builder.layer(layers[-1], f"encoder.layer.{number}"))
    stacked = builder.node("Concat", layers[middle], layers[late], axis=0)
    width = config["hidden_size"]
    graph = helper.make_graph(
        builder.nodes,
        "encoder",
        [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, "length", width])],
        [helper.make_tensor_value_info(stacked, TensorProto.FLOAT, [2, "length", width])],
        builder.constants,
    )
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=9)
