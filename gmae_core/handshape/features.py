"""What a handshape model is given."""

from __future__ import annotations

import numpy as np

from gmae_core.hands.hand import Hand


def pose_of(hand: Hand) -> np.ndarray:
    """[2, 21, 3]: image and world landmarks. The model normalises them itself."""
    return np.stack([hand.landmarks, hand.world_landmarks]).astype(np.float32)
