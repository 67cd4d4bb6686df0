"""The landmark network: a region of a frame → 21 points."""

from __future__ import annotations

import cv2
import numpy as np

from gmae_core.hands.hand import Sighting
from gmae_core.hands.pixels import cut
from gmae_core.hands.region import Region, rotation_2d
from gmae_core.hands.store import landmark_model
from gmae_core.runtime.network import Network
from gmae_core.settings import Device

_PIXELS = 224
_DEPTH_SCALE = 0.4


def landmark_crop(rgb: np.ndarray, region: Region) -> np.ndarray:
    return cut(rgb, region.to_image(_PIXELS), (_PIXELS, _PIXELS), cv2.BORDER_REPLICATE)


class LandmarkModel:
    def __init__(self, device: Device = "auto") -> None:
        self.network = Network("the landmark network", landmark_model, device)

    def locate(self, rgb: np.ndarray, region: Region) -> Sighting:
        """Always answers: `confidence` says whether there is a hand."""
        points, presence, rightness, world = self.network.run(landmark_crop(rgb, region))
        points, world = points.reshape(21, 3), world.reshape(21, 3)
        to_image = region.to_image(_PIXELS)
        points[:, :2] = points[:, :2] @ to_image[:, :2].T + to_image[:, 2]
        points[:, 2] *= region.side / _PIXELS / _DEPTH_SCALE
        world[:, :2] = world[:, :2] @ rotation_2d(region.angle).T
        return Sighting(points, world, presence.item(), rightness.item())
