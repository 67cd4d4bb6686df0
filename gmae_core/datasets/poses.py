"""The hands in labelled photos and videos, as material for handshape models."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from gmae_core.datasets.cache import Arrays, track_samples
from gmae_core.datasets.sample import Sample
from gmae_core.frames.frame import Frame
from gmae_core.hands.tracker import HandTracker
from gmae_core.handshape.features import pose_of

_VIDEO_STEP_S = 0.2  # Frames closer together than this show the same pose again.


class Poses(NamedTuple):
    poses: np.ndarray  # [hands found, 2, 21, 3]
    frames: np.ndarray  # the number of the frame that each is from
    places: np.ndarray  # each one's centre, in fractions of the image

    def inside(self, box: Sequence[float]) -> np.ndarray:
        """Those in a box of left, top, width and height, in fractions."""
        offsets = self.places - box[:2]
        return self.poses[((offsets > 0) & (offsets < box[2:])).all(axis=1)]


def read_poses(samples: Sequence[Sample], max_hands: int = 2) -> list[Poses | None]:
    """None for a sample that is unreadable."""
    files = track_samples(samples, "hand poses", _extract, max_hands)
    return [Poses(**load_file(file)) if file else None for file in files]


def _extract(source: Iterator[Frame], tracker: HandTracker) -> Arrays:
    poses, frames, places, due_s = [], [], [], 0.0
    for index, frame in enumerate(source):
        rgb = frame.rgb
        hands = tracker.process_still(rgb) if frame.still else tracker.process(rgb, frame.stamp_s)
        if hands and frame.stamp_s >= due_s:
            poses += [pose_of(hand) for hand in hands]
            frames += [index] * len(hands)
            places += [hand.landmarks[:, :2].mean(axis=0) / rgb.shape[1::-1] for hand in hands]
            due_s = frame.stamp_s + _VIDEO_STEP_S
    return {
        "poses": np.array(poses, np.float32).reshape(-1, 2, 21, 3),
        "frames": np.array(frames, np.int64),
        "places": np.array(places, np.float32).reshape(-1, 2),
    }
