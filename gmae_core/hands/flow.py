"""Moves a steady hand's landmarks by optical flow, for a twentieth of the network's cost."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from gmae_core.hands.hand import Sighting
from gmae_core.hands.region import Region

_PIXELS, _WINDOW = 80, 8
_MOST_SHIFT = 0.025  # of the region's side
_MOST_MISMATCH = 7.0  # mean grey levels, around any one landmark
_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.03)


class Keyframe:
    """A hand's pixels, in the frame where the network last saw it."""

    def __init__(self, rgb: np.ndarray, sighting: Sighting, region: Region) -> None:
        self._sighting, self._to_image = sighting, region.to_image(_PIXELS)
        self._patch = self._cut(rgb)
        self._points = cv2.transform(
            sighting.landmarks[:, None, :2], cv2.invertAffineTransform(self._to_image)
        )

    def carried_to(self, rgb: np.ndarray) -> Sighting | None:
        """None if any part of the hand has moved far, or looks different."""
        moved, found, mismatch = cv2.calcOpticalFlowPyrLK(
            self._patch,
            self._cut(rgb),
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
        landmarks[:, :2] += shifts @ self._to_image[:, :2].T
        return replace(self._sighting, landmarks=landmarks)

    def _cut(self, rgb: np.ndarray) -> np.ndarray:
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (_PIXELS, _PIXELS)
        patch = cv2.warpAffine(
            rgb, self._to_image, size, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        return cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY)
