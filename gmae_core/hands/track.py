"""A hand that the landmark network is following."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from gmae_core.hands.flow import Keyframe
from gmae_core.hands.hand import Sighting, palm_centre, palm_length, straight_fingers
from gmae_core.hands.region import Region

_FLESH_PALMS, _LEAST_SHOWN = 0.1, 4  # landmarks that must lie clear of the other hand
# Of a region's side, from one frame to the next: the change of shape, and of place.
_STEADY, _GLIDING = 0.01, 0.06
_SURE = 0.9  # presence
_NEAR = 0.5  # of a region's side, between two centres: the other hand reaches into the crop


@dataclass(frozen=True, eq=False)
class Track:
    sighting: Sighting
    region: Region  # where to look next
    vote: float  # positive for a right hand
    step: tuple[float, float] = (0.0, 0.0)  # pixels moved since the previous frame
    keyframe: Keyframe | None = None  # if the next frame may do without the network

    @property
    def key(self) -> int:
        return self.sighting.track

    @property
    def side(self) -> int:
        """As the hint takes it."""
        return 1 if self.vote > 0 else -1

    @property
    def is_upright(self) -> bool:
        return abs(self.region.angle) < math.pi / 3

    @property
    def is_aimed(self) -> bool:
        """As a thumb or a pointing finger is, from a fist that does not hang down."""
        closed = straight_fingers(self.sighting.landmarks).sum() <= 1
        return bool(closed and abs(self.region.angle) < 2.1 and self.sighting.confidence > _SURE)

    @property
    def is_open(self) -> bool:
        return bool(straight_fingers(self.sighting.landmarks).sum() >= 3)

    @property
    def ahead(self) -> Region:
        """A fast hand would leave its old region."""
        fast = math.hypot(*self.step) > 0.13 * self.region.side
        return self.coasting().region if fast else self.region

    def coasting(self) -> Track:
        """A frame later, unseen, and slowing down."""
        old, (dx, dy) = self.region, self.step
        region = replace(old, x=old.x + 0.7 * dx, y=old.y + 0.7 * dy)
        return replace(self, region=region, step=(0.7 * dx, 0.7 * dy))

    def continuing(self, old: Track, echoed: bool) -> Track:
        """This sighting as the next of `old`. A hinted or carried one only echoes its side."""
        step = self.region.x - old.region.x, self.region.y - old.region.y
        vote = old.vote if echoed else self.vote + 0.9 * old.vote
        return Track(replace(self.sighting, track=old.key), self.region, vote, step)

    def remembering(self, old: Track, rgb: np.ndarray) -> Track:
        """With a keyframe, if the network is sure of the hand and its answers have settled."""
        offsets = (self.sighting.landmarks - old.sighting.landmarks)[:, :2]
        steady = np.hypot(*(offsets - offsets.mean(axis=0)).T).mean() < _STEADY * self.region.side
        gliding = math.hypot(*self.step) < _GLIDING * self.region.side
        if not (steady and gliding and self.sighting.confidence > _SURE):
            return self
        return replace(self, keyframe=Keyframe(rgb, self.sighting, self.region))

    def carried_to(self, rgb: np.ndarray) -> Track | None:
        """By optical flow. The result has no keyframe, so the network sees the next frame."""
        sighting = self.keyframe.carried_to(rgb, self.step) if self.keyframe else None
        if sighting is None:
            return None
        return Track(sighting, Region.around_landmarks(sighting.landmarks), 0.0)

    def apart_px(self, other: Track) -> float:
        offsets = (self.sighting.landmarks - other.sighting.landmarks)[:, :2]
        return float(np.linalg.norm(offsets, axis=1).mean())

    def is_near(self, other: Track) -> bool:
        a, b = self.region, other.region
        return math.hypot(a.x - b.x, a.y - b.y) < _NEAR * (a.side + b.side) / 2

    def is_a_ghost_of(self, other: Track, confirmed: bool) -> bool:
        """Asked for a hand that is not there, the hint makes one up from parts of another.

        `confirmed` says that the unhinted network sees a hand of this side too.
        """
        if confirmed:
            return False
        ours, theirs = self.sighting.landmarks, other.sighting.landmarks
        palm_px, their_palm_px = float(palm_length(ours)), float(palm_length(theirs))
        outline = cv2.convexHull(np.ascontiguousarray(theirs[:, :2], np.float32))
        depths = [cv2.pointPolygonTest(outline, point, True) for point in ours[:, :2].tolist()]
        shown = sum(depth < -_FLESH_PALMS * their_palm_px for depth in depths)
        return shown < _LEAST_SHOWN or palm_px < 0.6 * their_palm_px

    def is_same_hand(self, other: Track) -> bool:
        """Two hands may share a region, but not their landmarks."""
        ours, theirs = self.sighting, other.sighting
        apart = self.apart_px(other)
        size = max(self.region.side, other.region.side)
        same_side = abs(ours.rightness - theirs.rightness) < 0.6
        stacked = math.dist(*(palm_centre(s.landmarks)[:2] for s in (ours, theirs))) < 0.07 * size
        return bool(
            apart < (0.2 if stacked else 0.12) * size
            or (same_side and self.region.overlap(other.region) > 0.4)
        )
