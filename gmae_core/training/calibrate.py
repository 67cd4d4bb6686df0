"""Measures the activation ranges that the int8 landmark network is built from."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gmae_core.hands.convert import convert_landmarks
from gmae_core.hands.quantize import Ranges, trunk
from gmae_core.hands.store import original
from gmae_core.hands.tflite_reader import read_tflite
from gmae_core.runtime.network import Network

_SAMPLES_PER_CROP = 4000


def calibrate(crops: Sequence[np.ndarray]) -> Ranges:
    """For each tensor, the range that loses least when rounded to 256 levels."""
    graph = read_tflite(original("hand_landmark_full"))
    names = tuple(layer.output for layer in trunk(graph))
    network = Network("the landmark network", lambda _: convert_landmarks(graph, names), "cpu")
    rng = np.random.default_rng(0)
    samples = [
        [rng.choice(tensor.ravel(), _SAMPLES_PER_CROP) for tensor in network.run(crop)[4:]]
        for crop in crops
    ]
    return {
        name: _best_range(np.concatenate([row[index] for row in samples]))
        for index, name in enumerate(names)
    }


def _best_range(values: np.ndarray) -> tuple[float, float]:
    def loss(span: tuple[float, float]) -> float:
        step = (span[1] - span[0]) / 255
        return float(np.square(np.round(values.clip(*span) / step) * step - values).mean())

    low, high = min(float(values.min()), 0.0), float(values.max())
    spans = [(round(low * k, 4), round(high * k, 4)) for k in np.linspace(0.5, 1, 11).tolist()]
    return min(spans, key=loss)
