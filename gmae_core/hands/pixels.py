"""Cuts the networks' inputs out of a frame."""

from __future__ import annotations

import cv2
import numpy as np

# The networks have seen few grey hands, and find them far more often when toned like skin.
_SKIN_TONE = np.diag([1.0, 0.8, 0.68]).astype(np.float32)


def _sampled(
    rgb: np.ndarray, to_image: np.ndarray, size: tuple[int, int], border: int
) -> np.ndarray:
    """`to_image` maps the patch's pixels to the frame's."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(rgb, to_image, size, flags=flags, borderMode=border)


def cut_grey(rgb: np.ndarray, to_image: np.ndarray, side_px: int) -> np.ndarray:
    patch = _sampled(rgb, to_image, (side_px, side_px), cv2.BORDER_REPLICATE)
    return cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY)


def cut(rgb: np.ndarray, to_image: np.ndarray, size: tuple[int, int], border: int) -> np.ndarray:
    """A [1, height, width, 3] patch."""
    patch = _sampled(rgb, to_image, size, border)
    sample = patch[4::24, 4::24]
    if cv2.norm(sample[..., 0], sample[..., 2], cv2.NORM_INF) < 4:
        patch = cv2.transform(patch, _SKIN_TONE)
    return patch[None]


def without_colour(rgb: np.ndarray) -> np.ndarray:
    """For hands in coloured light, which `cut` then tones like skin."""
    return cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def brightened(rgb: np.ndarray) -> np.ndarray:
    """For hands in shadow."""
    return cv2.LUT(rgb, (255 * np.sqrt(np.arange(256) / 255)).astype(np.uint8))
