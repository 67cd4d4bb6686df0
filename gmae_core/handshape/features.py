"""What a handshape model is given."""

from __future__ import annotations

import numpy as np

from gmae_core.hands.hand import Hand, palm_centre, palm_length


def pose_of(hand: Hand) -> np.ndarray:
    """[2, 21, 3]: image and world landmarks."""
    return np.stack([hand.landmarks, hand.world_landmarks]).astype(np.float32)


def normalised(poses: np.ndarray) -> np.ndarray:
    """[..., 2, 21, 3], centred on the palm and measured in palms."""
    centred = poses - palm_centre(poses)[..., None, :]
    return (centred / np.maximum(palm_length(poses), 1e-6)[..., None, None]).astype(np.float32)
