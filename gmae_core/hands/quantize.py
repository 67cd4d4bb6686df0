"""The int8 landmark network for CPUs, made from the float weights and our calibration ranges."""

from __future__ import annotations

import numpy as np

from gmae_core.hands.convert import LANDMARK_IMAGE, FloatWriter, conv_parts, landmark_outputs
from gmae_core.hands.onnx_builder import OnnxBuilder
from gmae_core.hands.tflite_reader import Layer, LayerGraph

Ranges = dict[str, tuple[float, float]]
_Grid = tuple[np.float32, np.uint8]  # scale and zero point
_LANES = 16  # ONNX Runtime's fast depthwise kernel needs channels in multiples of this.


def trunk(graph: LayerGraph) -> tuple[Layer, ...]:
    """The layers that run in int8: all before the global pooling."""
    return graph.layers[: [layer.op for layer in graph.layers].index("MEAN")]


def quantize_landmarks(graph: LayerGraph, ranges: Ranges) -> bytes:
    """Weights are scaled per channel, and activations per tensor."""
    builder = OnnxBuilder()
    floats = FloatWriter(builder, graph)
    grids = {name: _grid(*span) for name, span in (ranges | {floats.image: (0, 1)}).items()}
    builder.add("Transpose", "image", perm=[0, 3, 1, 2], out=floats.image)
    body = trunk(graph)
    for layer in body:
        if layer.op == "ADD":
            inputs = [item for name in layer.inputs for item in (name, *grids[name])]
            inputs += grids[layer.output]
            builder.add("QLinearAdd", *inputs, out=layer.output, domain="com.microsoft")
        else:
            _write_conv(builder, layer, grids)
    pool, *head = graph.layers[len(body) :]
    features = builder.add("DequantizeLinear", pool.inputs[0], *grids[pool.inputs[0]])
    builder.add("Flatten", builder.add("GlobalAveragePool", features), out=pool.output)
    for layer in head:
        floats.write(layer)
    return builder.serialize(LANDMARK_IMAGE, landmark_outputs(graph))


def _grid(low: float, high: float) -> _Grid:
    scale = (high - low) / 255
    return np.float32(scale), np.uint8(round(-low / scale))


def _write_conv(builder: OnnxBuilder, layer: Layer, grids: dict[str, _Grid]) -> None:
    weights, bias, attributes = conv_parts(layer)
    depthwise = attributes["group"] > 1
    extra_out = -len(weights) % _LANES
    extra_in = -weights.shape[1] % _LANES if weights.shape[1] > 3 else 0
    weights = np.pad(weights, ((0, extra_out), (0, extra_in), (0, 0), (0, 0)))
    bias = np.pad(bias, (0, extra_out))
    attributes["group"] = len(weights) if depthwise else 1
    # x86 without VNNI adds pairs of products in 16 bits, which 8-bit weights would overflow.
    # Seven bits are as accurate here. Depthwise kernels widen first.
    limit = 127 if depthwise else 63
    source = grids[layer.inputs[0]]
    # The floor keeps the bias of a channel with no weights to speak of inside int32.
    scales = np.maximum(np.abs(weights).max(axis=(1, 2, 3)) / limit, 1e-6).astype(np.float32)
    # ReLU6 needs no operator: the output's range lies within 0 to 6, and saturates.
    builder.add(
        "QLinearConv",
        layer.inputs[0],
        *source,
        _round_keeping_sums(weights / scales[:, None, None, None], limit),
        scales,
        np.zeros(len(scales), np.int8),
        *grids[layer.output],
        np.round(bias / (scales * source[0])).astype(np.int32),
        out=layer.output,
        **attributes,
    )


def _round_keeping_sums(weights: np.ndarray, limit: int) -> np.ndarray:
    """Round so that each filter's errors cancel, which removes most of its output's bias."""
    rows = weights.reshape(len(weights), -1)
    rounded = np.round(rows)
    error = rows - rounded
    surplus = np.round(error.sum(axis=1, keepdims=True))
    rank = np.argsort(np.argsort(-error * np.sign(surplus), axis=1), axis=1)
    rounded += np.sign(surplus) * (rank < np.abs(surplus))
    return np.clip(rounded, -limit, limit).astype(np.int8).reshape(weights.shape)
