"""An articulated right hand. Lengths are in palms, and axes are the camera's: right, down, away."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

# A hand's state is one vector, so that states can be blended.
X, Y, ZOOM, ROLL, PITCH, YAW = range(6)  # ZOOM is the log of the apparent size
CURL, BEND, SPREAD, THUMB = slice(6, 10), slice(10, 14), 14, slice(15, 24)
SHAPE = slice(6, 24)

# At rest the palm faces the camera, the fingers point up, and the thumb is on the image's right.
_KNUCKLES = np.array([[0.3, -1.0, 0], [0.06, -1.03, 0], [-0.16, -0.97, 0], [-0.36, -0.86, -0.02]])
_FINGER_BONES = np.array(
    [[0.43, 0.25, 0.22], [0.47, 0.29, 0.23], [0.43, 0.27, 0.22], [0.34, 0.21, 0.2]]
)
_FAN = np.array([0.2, 0.0, -0.18, -0.42])
_THUMB_BASE, _THUMB_BONES = np.array([0.26, -0.14, -0.06]), np.array([0.37, 0.33, 0.27])
_CENTRE = _KNUCKLES.sum(axis=0) / 5

THUMBS = {
    "out": [0.75, -0.62, -0.2, 0.68, -0.72, -0.1, 0.8, -0.58, 0],
    "wide": [0.75, -0.6, -0.25, 0.9, -0.35, -0.1, 1, -0.05, 0],
    "along": [0.5, -0.82, -0.25, 0.1, -0.98, -0.1, 0, -1, 0],
    "across": [0.3, -0.75, -0.6, -0.55, -0.65, -0.5, -0.95, -0.3, -0.1],
    "pinch": [0.5, -0.6, -0.6, 0.1, -0.75, -0.65, -0.2, -0.85, -0.45],
}


def _shape(curl: list[float], spread: float, thumb: str) -> np.ndarray:
    return np.array([*curl, *curl, spread, *THUMBS[thumb]], np.float64)


SHAPES = {
    "open_palm": _shape([0, 0, 0, 0], 0.9, "out"),
    "flat": _shape([0.05, 0.05, 0.05, 0.05], 0.1, "along"),
    "relaxed": _shape([0.25, 0.32, 0.38, 0.42], 0.4, "along"),
    "fist": _shape([1, 1, 1, 1], 0, "across"),
    "thumb": _shape([1, 1, 1, 1], 0, "wide"),
    "point": _shape([0, 1, 1, 1], 0.2, "across"),
    "two": _shape([0, 0, 1, 1], 0, "across"),
    "victory": _shape([0, 0, 1, 1], 1.7, "across"),
    "three": _shape([0, 0, 0, 1], 1.1, "across"),
    "four": _shape([0, 0, 0, 0], 0.9, "across"),
    "rock": _shape([0, 1, 1, 0], 0.6, "across"),
    "call": _shape([1, 1, 1, 0], 1.3, "wide"),
    "ok": _shape([0.6, 0.1, 0, 0], 0.9, "pinch"),
    "bunch": _shape([0.55, 0.6, 0.65, 0.7], 0, "pinch"),
}


def hand_state(shape: str, x: float = 0, y: float = 0, **angles: float) -> np.ndarray:
    """Roll turns the fingers clockwise in the image, pitch tips them toward the camera, and yaw
    twists the hand about them."""
    turns = [angles.get(name, 0.0) for name in ("roll", "pitch", "yaw")]
    return np.array([x, y, 0, *turns, *SHAPES[shape]])


def keypoints(states: np.ndarray) -> np.ndarray:
    """[n, 24] → [n, 21, 3], with depth measured from the wrist."""
    count = len(states)
    curl, bend = states[:, CURL], states[:, BEND]
    flexion = np.stack([1.35 * bend, 1.75 * curl, 1.0 * curl], axis=-1).cumsum(axis=-1)
    fan = (_FAN * states[:, SPREAD, None] * (1 - bend).clip(0, 1))[..., None]
    along = np.cos(flexion)
    bones = np.stack([along * np.sin(fan), -along * np.cos(fan), -np.sin(flexion)], axis=-1)
    fingers = _chain(_KNUCKLES, bones * _FINGER_BONES[..., None])  # [n, 4 fingers, 4 joints, 3]
    thumb = states[:, THUMB].reshape(count, 3, 3)
    thumb = thumb / np.linalg.norm(thumb, axis=-1, keepdims=True) * _THUMB_BONES[:, None]
    joints = [np.zeros((count, 1, 3)), _chain(_THUMB_BASE, thumb), fingers.reshape(count, 16, 3)]
    turn = Rotation.from_euler("ZXY", states[:, [ROLL, PITCH, YAW]]).as_matrix()
    points = (np.concatenate(joints, axis=1) - _CENTRE) @ turn.transpose(0, 2, 1)
    points *= np.exp(states[:, ZOOM, None, None])
    points[..., :2] += states[:, None, [X, Y]]
    points[..., 2] -= points[:, :1, 2]
    return points


def thumb_reaching(target: np.ndarray) -> np.ndarray:
    """The thumb's part of a state, arched so that its tip is at a point measured from the wrist."""
    reach = target - _THUMB_BASE
    distance = np.linalg.norm(reach)
    along = reach / distance
    outward = np.array([1.0, 0.2, -0.3])
    outward -= along * (outward @ along)
    cos = np.clip((distance - _THUMB_BONES[1]) / (_THUMB_BONES[0] + _THUMB_BONES[2]), 0, 1)
    arch = outward / np.linalg.norm(outward) * np.sqrt(1 - cos**2)
    return np.concatenate([cos * along + arch, along, cos * along - arch])


def _chain(base: np.ndarray, bones: np.ndarray) -> np.ndarray:
    joints = np.concatenate([np.zeros_like(bones[..., :1, :]), bones], axis=-2).cumsum(axis=-2)
    return joints + base[..., None, :]
