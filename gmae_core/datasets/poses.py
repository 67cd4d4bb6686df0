"""The hands in labelled photos and videos, as material for handshape models."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from safetensors.numpy import load_file

from gmae_core.datasets.cache import Arrays, track_samples
from gmae_core.datasets.sample import Sample
from gmae_core.hands.tracker import HandTracker
from gmae_core.handshape.features import pose_of

_VIDEO_STEP_S = 0.2  # Frames closer together than this show the same pose again.


def read_poses(samples: Sequence[Sample], max_hands: int = 2) -> list[np.ndarray | None]:
    """For each sample [hands found, 2, 21, 3], or None if it is unreadable."""
    files = track_samples(samples, "poses", _extract, max_hands)
    return [load_file(file)["poses"] if file else None for file in files]


def _extract(sample: Sample, tracker: HandTracker) -> Arrays:
    poses, due_s = [], 0.0
    for frame in sample.frames():
        hands = tracker.process(frame.rgb, frame.stamp_s)
        if hands and frame.stamp_s >= due_s:
            poses += [pose_of(hand) for hand in hands]
            due_s = frame.stamp_s + _VIDEO_STEP_S
    return {"poses": np.array(poses, np.float32).reshape(-1, 2, 21, 3)}
