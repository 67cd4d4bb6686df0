"""What the tracker reports."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

Handedness = Literal["left", "right"]

# Landmark order: wrist, then thumb, index, middle, ring and little finger, each base to tip.
PARENTS = np.array([0, 0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15, 0, 17, 18, 19])
PALM = [0, 5, 9, 13, 17]


@dataclass(frozen=True, eq=False)
class Sighting:
    """A hand in one frame, before it has an identity."""

    landmarks: np.ndarray
    world_landmarks: np.ndarray
    confidence: float
    rightness: float  # probability that it is the person's right hand, in an unmirrored image


@dataclass(frozen=True, eq=False)
class Hand:
    id: int
    handedness: Handedness
    landmarks: np.ndarray  # [21, 3] pixels; z grows away from the camera, and is 0 at the wrist
    world_landmarks: np.ndarray  # [21, 3] metres from the hand's centre, in the camera's axes
    confidence: float


def palm_centre(landmarks: np.ndarray) -> np.ndarray:
    """[..., 21, 3] → [..., 3]."""
    return landmarks[..., PALM, :].mean(axis=-2)


def palm_length(landmarks: np.ndarray) -> np.ndarray:
    """[..., 21, 3] → [...]: wrist to knuckles in 3D, which hardly changes with the pose."""
    spokes = landmarks[..., PALM[1:], :] - landmarks[..., :1, :]
    return np.sqrt((spokes * spokes).sum(axis=-1)).mean(axis=-1)


def hand_size(landmarks: np.ndarray) -> float:
    """The long side of the box around the landmarks, in pixels."""
    return float(np.ptp(landmarks[:, :2], axis=0).max())
