"""DINOv2's weights, as an ONNX graph that takes any few patches of a picture. It needs no torch."""

from collections.abc import Mapping

import numpy as np
import onnx.numpy_helper
import onnx.parser

from .patches import PATCH

BLOCKS = 8  # of the twelve: the last four told a thing from its lookalikes no better
WIDTH, HEADS = 384, 6
RGB_MEAN, RGB_DEVIATION = 255 * np.array([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)])  # ImageNet's
# Without VNNI, x86 adds pairs of byte products in 16 bits. Larger weights could overflow there.
LARGEST_WEIGHT = 63

# Versions that onnxruntime 1.12 reads, which is the last for Humble's NumPy.
HEADER = f"""
<ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]>
dinov2 (float[N, {3 * PATCH**2}] patches, int64[N] places) => (float[M, {WIDTH}] tokens)
"""
ATTENTION = """
    {0}_split = Reshape({1}, by_head)
    {0}_heads = Transpose<perm = [1, 2, 0, 3]>({0}_split)
    {0}_query, {0}_key, {0}_value = Split<axis = 0>({0}_heads)
    {0}_scores = com.microsoft.FusedMatMul<transB = 1, alpha = {2}>({0}_query, {0}_key)
    {0}_shares = Softmax<axis = -1>({0}_scores)
    {0}_mixed = MatMul({0}_shares, {0}_value)
    {0}_rows = Transpose<perm = [0, 2, 1, 3]>({0}_mixed)
    {0} = Reshape({0}_rows, by_token)
"""


def build_network(weights: Mapping[str, np.ndarray]) -> bytes:
    """From the tensors of the hub's file. The first of its tokens is the class token."""
    graph = _Graph(weights)
    tokens = graph.embedding()
    for number in range(BLOCKS):
        tokens = graph.block(f"encoder.layer.{number}", tokens)
    return graph.serialised(graph.normalised("layernorm", tokens))


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._weights = weights
        self._lines: list[str] = []
        self._constants = {
            "by_head": np.array([-1, 3, HEADS, WIDTH // HEADS], np.int64),
            "by_token": np.array([-1, WIDTH], np.int64),
        }

    def embedding(self) -> str:
        """Of patches of BGR bytes: the order and scale of the colours are folded into the weights."""
        kernels, bias = self._layer("embeddings.patch_embeddings.projection")
        kernels = kernels.transpose(2, 3, 1, 0) / RGB_DEVIATION[:, None]  # row, column, colour, feature
        bias = bias - (kernels * RGB_MEAN[:, None]).sum(axis=(0, 1, 2))
        matrix, positions = (
            kernels[:, :, ::-1].reshape(-1, WIDTH),
            self._weights["embeddings.position_embeddings"][0],
        )
        patches = self._node("Gemm", "patches", matrix.astype(np.float32), bias.astype(np.float32))
        placed = self._node("Add", patches, self._node("Gather", positions[1:], "places"))
        return self._node(
            "Concat<axis = 0>", self._weights["embeddings.cls_token"][0] + positions[:1], placed
        )

    def block(self, block: str, tokens: str) -> str:
        parts = (self._layer(f"{block}.attention.attention.{part}") for part in ("query", "key", "value"))
        projected = self._linear(self.normalised(f"{block}.norm1", tokens), *map(np.concatenate, zip(*parts)))
        attended = f"node{len(self._lines)}"
        self._lines.append(ATTENTION.format(attended, projected, (WIDTH // HEADS) ** -0.5))
        tokens = self._residual(tokens, attended, f"{block}.attention.output.dense", f"{block}.layer_scale1")
        hidden = self._linear(self.normalised(f"{block}.norm2", tokens), *self._layer(f"{block}.mlp.fc1"))
        active = self._node("com.microsoft.Gelu", hidden)
        return self._residual(tokens, active, f"{block}.mlp.fc2", f"{block}.layer_scale2")

    def normalised(self, layer: str, tokens: str) -> str:
        return self._node("LayerNormalization<epsilon = 0.000001>", tokens, *self._layer(layer))

    def serialised(self, result: str) -> bytes:
        model = onnx.parser.parse_model(
            "\n".join([HEADER, "{", *self._lines, f"tokens = Identity({result}) }}"])
        )
        for name, values in self._constants.items():
            model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
        return model.SerializeToString()

    def _residual(self, tokens: str, branch: str, layer: str, scale: str) -> str:
        (matrix, bias), gains = self._layer(layer), self._weights[f"{scale}.lambda1"]
        return self._node("Add", tokens, self._linear(branch, matrix * gains[:, None], bias * gains))

    def _linear(self, tokens: str, matrix: np.ndarray, bias: np.ndarray) -> str:
        """In bytes, which takes half the time."""
        steps = np.maximum(abs(matrix).max(axis=1) / LARGEST_WEIGHT, 1e-12).astype(np.float32)
        counts, zeros = np.rint(matrix.T / steps).astype(np.int8), np.zeros(len(steps), np.int8)
        return self._node("com.microsoft.DynamicQuantizeMatMul", tokens, counts, steps, zeros, bias)

    def _layer(self, layer: str) -> tuple[np.ndarray, np.ndarray]:
        return self._weights[f"{layer}.weight"], self._weights[f"{layer}.bias"]

    def _node(self, operator: str, *inputs: str | np.ndarray) -> str:
        result = f"node{len(self._lines)}"
        names = [each if isinstance(each, str) else f"{result}_{n}" for n, each in enumerate(inputs)]
        self._constants |= {name: each for name, each in zip(names, inputs) if not isinstance(each, str)}
        self._lines.append(f"{result} = {operator}({', '.join(names)})")
        return result
