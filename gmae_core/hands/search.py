"""Decides where the palm detector looks, so that it runs on about every second frame at most.

Every third frame it sees the whole view, mostly at a lower resolution, which finds near hands.
Zoomed tiles, which find far ones, get one frame in six, and the whole view's turns while nothing
changes; beside a near hand, fewer. A view is due when it has changed, or has waited long.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from gmae_core.hands.palm import QUICK, SQUARE, WIDE, View
from gmae_core.hands.region import Region

TILE_ZOOMS = (2.6, 4.0)
_TILE_OVERLAP = 0.16  # of a tile's width: a hand too small for the whole view fits inside it
_NEAR_SHARE = 0.2  # of the frame's width, for a near hand's region
_THUMBNAIL = (96, 54)
_CHANGE_LEVELS = 14  # grey levels; sensor noise stays below it after averaging
_HAND_CELLS = 12  # thumbnail cells that the smallest hand in the whole view changes, at least
_IDLE_FRAMES = 30  # an unchanged view of zoom z is still searched every z² times this many frames


def whole_view(width: int, height: int, zoom: float = 1.0) -> View:
    shape = WIDE if width >= 1.3 * height else SQUARE
    return View(width / 2, height / 2, max(width, height * shape[0] / shape[1]) / zoom, shape)


def tiles(width: int, height: int, zoom: float) -> list[View]:
    """Overlapping views that cover the frame. None if they would show no more detail."""
    side = max(width, height) / zoom
    if side < 0.6 * WIDE[0]:
        return []

    def centres(length: int, extent: float) -> np.ndarray:
        if extent >= length:
            return np.array([length / 2])
        count = math.ceil((length - extent) / (extent - _TILE_OVERLAP * side) - 0.05) + 1
        return np.linspace(extent / 2, length - extent / 2, count)

    rows, columns = centres(height, View(0, 0, side).height), centres(width, side)
    return [View(float(x), float(y), side) for y in rows for x in columns]


class SearchPlan:
    """For one stream of frames of one size, from its second frame on."""

    def __init__(self, first: np.ndarray) -> None:
        height, width = first.shape[:2]
        self._views = [whole_view(width, height)]
        wide = width * QUICK[1] >= height * QUICK[0]
        self._quick_shape = QUICK if wide else self._views[0].shape
        self._views += [view for zoom in TILE_ZOOMS for view in tiles(width, height, zoom)]
        self._scale = _THUMBNAIL[0] / width, _THUMBNAIL[1] / height
        self._bounds = np.array([self._cells(v.x, v.y, v.width, v.height) for v in self._views]).T
        self._area = np.array([(v.width / self._views[0].width) ** 2 for v in self._views])
        self._owed = np.where(self._area == 1, 2.0, 0.5)  # a view is due from 1 on
        self._urge = np.zeros(len(self._views))  # change and waiting, which order the tiles
        self._reference = _thumbnail(first)
        self._frame = 0
        self._shifts = np.random.default_rng(0)

    def views(self, rgb: np.ndarray, tracked: Sequence[Region], slow_camera: bool) -> list[View]:
        """The views to search in this frame."""
        self._frame += 1
        self._owed += self._area / _IDLE_FRAMES
        # Beside a near hand, far ones matter less. Beside a far one, the next is as small.
        near = any(region.side > _NEAR_SHARE * rgb.shape[1] for region in tracked)
        whole_turn = slow_camera or self._frame % 3 == 0
        tile_turn = slow_camera or self._frame % (18 if near else 6) == 1
        chosen = []
        if whole_turn:
            self._note_changes(rgb, tracked)
            if self._owed[0] >= 1:
                whole = self._take(0)
                in_full = (
                    slow_camera or (tracked and not near) or self._frame % (30 if near else 15) == 0
                )
                chosen.append(whole if in_full else replace(whole, shape=self._quick_shape))
            elif not near or self._frame % 18 == 9:
                tile_turn = True
        if tile_turn and (self._owed[1:] >= 1).any():
            urge = np.where(self._owed >= 1, self._urge, -1)
            chosen.append(self._take(1 + int(urge[1:].argmax())))
        return chosen

    def _take(self, index: int) -> View:
        """The view, a little shifted each time, so that a second search is a second chance."""
        self._owed[index] = min(self._owed[index], 2) - 1
        self._urge[index] = 0
        view = self._views[index]
        dx, dy = (self._shifts.uniform(-0.015, 0.015, 2) * view.width).tolist()
        return replace(view, x=view.x + dx, y=view.y + dy)

    def _note_changes(self, rgb: np.ndarray, tracked: Sequence[Region]) -> None:
        thumbnail = _thumbnail(rgb)
        red, green, blue = cv2.split(cv2.absdiff(thumbnail, self._reference))
        changed = cv2.max(cv2.max(red, green), blue) > _CHANGE_LEVELS
        # Only changed pixels are renewed, so that a slow change adds up until it counts.
        cv2.copyTo(thumbnail, changed.view(np.uint8), self._reference)
        for region in tracked:
            left, top, right, bottom = self._cells(region.x, region.y, *[0.7 * region.side] * 2)
            changed[top:bottom, left:right] = False
        sums, (left, top, right, bottom) = cv2.integral(changed.view(np.uint8)), self._bounds
        counts = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        self._owed[counts >= np.maximum(_HAND_CELLS * self._area, 2)] = 2
        self._urge += np.sqrt(self._area) * (1 + np.sqrt(counts))

    def _cells(self, x: float, y: float, width: float, height: float) -> list[int]:
        """Left, top, right and bottom in the thumbnail."""
        return [
            min(max(round((centre + sign * extent / 2) * scale), 0), limit)
            for sign in (-1, 1)
            for centre, extent, scale, limit in zip(
                (x, y), (width, height), self._scale, _THUMBNAIL, strict=True
            )
        ]


def _thumbnail(rgb: np.ndarray) -> np.ndarray:
    samples = cv2.resize(rgb, (2 * _THUMBNAIL[0], 2 * _THUMBNAIL[1]))
    return cv2.resize(samples, _THUMBNAIL, interpolation=cv2.INTER_AREA)
