"""Draws rooms, a person and shaded hands."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from gmae_core.hands.hand import PARENTS, palm_length

_SHIFT = 3  # fractional bits of OpenCV's coordinates
_RADII = np.array([0, 0.2, 0.16, 0.125, 0.11] + [0.17, 0.115, 0.102, 0.092] * 4)  # palms
_RADII[17:] *= 0.9
_SHADES = ((1.0, 0.62), (0.84, 0.82), (0.62, 0.94), (0.34, 1.02))  # width and brightness
_PALM_OUTLINE = [0, 1, 2, 5, 9, 13, 17]


@dataclass(frozen=True, eq=False)
class Look:
    skin: np.ndarray
    shirt: np.ndarray
    bare_arm: bool = True

    @classmethod
    def random(cls, rng: np.random.Generator) -> Look:
        tone = np.array([240, 190, 165]) * rng.uniform(0.35, 1.0) * rng.uniform(0.92, 1.05, 3)
        return cls(tone, rng.uniform(10, 240) * rng.uniform(0.5, 1, 3), rng.random() < 0.5)


def room(rng: np.random.Generator, width: int, height: int, things: int) -> np.ndarray:
    """An unevenly lit wall with furniture-like shapes in front of it."""
    wall = rng.uniform(60, 220) * rng.uniform(0.8, 1.1, 3) * rng.uniform(0.8, 1.1, (3, 4, 1))
    image = cv2.resize(wall.clip(0, 255).astype(np.uint8), (width, height))
    for _ in range(things):
        corner = rng.uniform(-0.1, 1, 2) * (width, height)
        other = corner + rng.uniform(0.01, 0.55, 2) ** 2 * width + 2
        colour = (rng.uniform(20, 240) * rng.uniform(0.7, 1, 3)).tolist()
        if rng.random() < 0.8:
            cv2.rectangle(image, _point(corner), _point(other), colour, -1, cv2.LINE_AA, _SHIFT)
        else:
            _stroke(image, corner, other, rng.uniform(0.002, 0.03) * width, np.array(colour))
    return image


def draw_body(image: np.ndarray, shoulder: np.ndarray, palm_px: float, look: Look) -> None:
    """`shoulder` is the person's right one, which is on the image's left."""

    def at(x: float, y: float) -> np.ndarray:
        return shoulder + np.array([x, y]) * palm_px

    _stroke(image, at(1.4, -1), at(1.4, 0.3), 0.42 * palm_px, look.skin * 0.75)
    for start, end, radius in (((0, 0.3), (2.8, 0.3), 0.6), ((1.4, 1.1), (1.4, 12), 1.4)):
        _stroke(image, at(*start), at(*end), radius * palm_px, look.shirt)
    _stroke(image, at(3, 0.5), at(3.3, 6), 0.42 * palm_px, look.shirt * 0.85)
    _stroke(image, at(1.4, -1.95), at(1.4, -1.7), 0.84 * palm_px, np.array([52, 40, 34]))
    _stroke(image, at(1.4, -1.6), at(1.4, -1.3), 0.72 * palm_px, look.skin * 0.92)
    for x in (1.12, 1.68):
        _stroke(image, at(x, -1.6), at(x, -1.58), 0.07 * palm_px, np.array([45, 35, 35]))
    _stroke(image, at(1.22, -1), at(1.58, -1), 0.03 * palm_px, look.skin * 0.55)


def draw_arm(image: np.ndarray, points: np.ndarray, shoulder: np.ndarray, look: Look) -> None:
    palm_px = float(palm_length(points))
    wrist, back = points[0, :2], (points[0] - points[9])[:2]
    elbow = 0.6 * (wrist + 2.2 * back) + 0.4 * (shoulder + (0, 3 * palm_px))
    _stroke(image, shoulder + (0, 0.3 * palm_px), elbow, 0.42 * palm_px, look.shirt * 0.88)
    draw_forearm(image, points, elbow, look)


def draw_forearm(image: np.ndarray, points: np.ndarray, elbow: np.ndarray, look: Look) -> None:
    radius = 0.3 * float(palm_length(points))
    _limb(image, elbow, points[0, :2], radius, look.skin if look.bare_arm else look.shirt)


def draw_hand(image: np.ndarray, points: np.ndarray, look: Look) -> None:
    """`points` is [21, 3] in pixels. Far parts are drawn first."""
    palm_px, flat = float(palm_length(points)), points[:, :2]
    free = [joint for joint in range(3, 21) if PARENTS[joint] != 0]
    depth = {joint: points[joint, 2] + points[PARENTS[joint], 2] for joint in free}
    depth[0] = 2 * points[_PALM_OUTLINE, 2].mean() + 0.1 * palm_px
    drawn = set()
    for joint in sorted(depth, key=depth.__getitem__, reverse=True):
        if joint == 0:
            _palm(image, flat, palm_px, look.skin)
        else:
            start, end, radius = flat[PARENTS[joint]], flat[joint], _RADII[joint] * palm_px
            _limb(image, start, end, radius, look.skin)
            # Smooth over the outline that this bone drew across the one it grows from.
            if PARENTS[joint] in drawn or (PARENTS[joint] not in depth and 0 in drawn):
                root = start + 0.3 * (flat[PARENTS[PARENTS[joint]]] - start)
                _limb(image, root, (start + end) / 2, radius, look.skin, first_shade=2)
        drawn.add(joint)


def _palm(image: np.ndarray, flat: np.ndarray, palm_px: float, skin: np.ndarray) -> None:
    heel = flat[0] + 0.2 * (flat[17] - flat[0]) + 0.3 * (flat[17] - flat[5])
    outline = np.array([[_point(p) for p in (*flat[_PALM_OUTLINE], heel)]], np.int32)
    for width, brightness in _SHADES[:3]:
        colour = (skin * brightness).tolist()
        thickness = max(1, round(0.28 * palm_px * width))
        cv2.polylines(image, list(outline), True, colour, thickness, cv2.LINE_AA, _SHIFT)
    cv2.fillPoly(image, list(outline), colour, cv2.LINE_AA, _SHIFT)
    middle = (flat[0] + flat[9]) / 2
    for start, end in ((flat[5], middle), (middle, flat[0]), (flat[9], flat[17])):
        _stroke(
            image, 0.8 * start + 0.2 * middle, 0.7 * end + 0.3 * middle, 0.01 * palm_px, skin * 0.8
        )


def _limb(
    image: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    radius: float,
    colour: np.ndarray,
    first_shade: int = 0,
) -> None:
    shades = _SHADES[first_shade:] if radius > 3 else _SHADES[first_shade::2]
    for width, brightness in shades:
        _stroke(image, start, end, radius * width, colour * brightness)


def _stroke(
    image: np.ndarray, start: np.ndarray, end: np.ndarray, radius: float, colour: np.ndarray
) -> None:
    thickness = max(1, round(2 * radius))
    cv2.line(image, _point(start), _point(end), colour.tolist(), thickness, cv2.LINE_AA, _SHIFT)


def _point(point: np.ndarray) -> tuple[int, int]:
    x, y = point.tolist()
    return int(x * 2**_SHIFT), int(y * 2**_SHIFT)
