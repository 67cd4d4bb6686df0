"""Moves a steady hand's landmarks by optical flow, which costs far less than the network."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from gmae_core.hands.hand import Sighting
from gmae_core.hands.pixels import cut_grey
from gmae_core.hands.region import Region

_PIXELS, _WINDOW = 80, 8
_MOST_SHIFT = 0.025  # of the region's side
_MOST_MISMATCH = 7.0  # mean grey levels, around any one landmark
_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.03)


class Keyframe:
    """A hand's pixels, in the frame where the network last saw it."""

    def __init__(self, rgb: np.ndarray, sighting: Sighting, region: Region) -> None:
        self._sighting, self._to_image = sighting, region.to_image(_PIXELS)
        self._patch = cut_grey(rgb, self._to_image, _PIXELS)
        self._points = cv2.transform(
            sighting.landmarks[:, None, :2], cv2.invertAffineTransform(self._to_image)
        )

    def carried_to(self, rgb: np.ndarray, step_px: tuple[float, float]) -> Sighting | None:
        """None if any part of the hand is far from where that step takes it, or looks different."""
        to_image = self._to_image.copy()
        to_image[:, 2] += step_px
        moved, found, mismatch = cv2.calcOpticalFlowPyrLK(
            self._patch,
            cut_grey(rgb, to_image, _PIXELS),
            self._points,
            self._points.copy(),
            winSize=(_WINDOW, _WINDOW),
            maxLevel=1,
            criteria=_CRITERIA,
        )
        shifts = (moved - self._points)[:, 0]
        near = np.abs(shifts).max() < _MOST_SHIFT * _PIXELS
        if not (near and found.all() and mismatch.max() < _MOST_MISMATCH):
            return None
        landmarks = self._sighting.landmarks.copy()
        landmarks[:, :2] += shifts @ to_image[:, :2].T + step_px
        return replace(self._sighting, landmarks=landmarks)
