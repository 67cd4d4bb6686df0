"""Gives each hand an id that lasts as long as its track, and says when that id is in doubt."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass

import numpy as np

from gmae_core.hands.hand import PARENTS, Hand, Sighting, palm_centre, palm_length

_GAP_S = 0.15  # A hand missed for longer than this comes back under a new id,
_HIDDEN_S = 0.8  # unless it vanished behind another hand.
_REACH_PALMS = 3.0  # furthest jump between two sightings of one hand; twice that for a hidden one
_TOUCHING_PALMS, _COVERING_PALMS = 1.6, 2.5
# Changes from one frame to the next that one hand does not make: the last two are log ratios.
_JUMP_PALMS, _RESIZE, _RECOLOUR = 1.0, 0.35, 0.3


@dataclass
class _Identity:
    id: int
    track: int
    centre: list[float]
    palm_px: float
    colour: np.ndarray  # logarithms of red, green and blue
    seen_s: float
    rightness: float  # running vote: positive for a right hand
    usual_px: float  # its recent size: the landmarks take a few frames to fit a new hand
    doubtful: bool = False
    covered_s: float = -math.inf  # when another hand was last close enough to hide it

    @property
    def was_covered(self) -> bool:
        return self.seen_s - self.covered_s < _HIDDEN_S / 2

    def apart(self, other: _Identity) -> float:
        return math.dist(self.centre, other.centre) / max(self.palm_px, other.palm_px)

    def resized(self, other: _Identity) -> float:
        return abs(math.log(self.palm_px / other.palm_px))

    def distance(self, other: _Identity) -> float:
        """In palm lengths, with a change of size or of side counted as distance too."""
        if self.track and self.track == other.track:
            return 0.0
        return self.apart(other) + 2 * self.resized(other) + (self.rightness * other.rightness < 0)

    def is_unlike(self, new: _Identity) -> bool:
        followed = self.track and self.track == new.track
        return (
            (not followed and self.apart(new) > _JUMP_PALMS)
            or abs(math.log(new.palm_px / self.usual_px)) > _RESIZE
            or np.abs(self.colour - new.colour).max() > _RECOLOUR
            or (abs(self.rightness) > 2 and new.rightness * math.copysign(1, self.rightness) < -0.4)
        )


class Identities:
    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self.reset()

    def reset(self) -> None:
        """Forget every hand. Ids are never reused."""
        self._known: list[_Identity] = []
        self._stamp_s = -math.inf

    def assign(self, sightings: list[Sighting], rgb: np.ndarray, stamp_s: float) -> list[Hand]:
        fresh = [_identity(sighting, rgb, stamp_s) for sighting in sightings]
        waiting = {old.id: old for old in self._known}
        pairs = itertools.product(self._known, fresh)
        for old, new in sorted(pairs, key=lambda pair: pair[0].distance(pair[1])):
            reach = _REACH_PALMS * (1 + old.was_covered)
            if not new.id and old.id in waiting and old.distance(new) < reach:
                new.doubtful = old.seen_s != self._stamp_s or bool(old.is_unlike(new))
                new.id, new.rightness = old.id, new.rightness + 0.95 * old.rightness
                new.usual_px += 0.7 * (old.usual_px - new.usual_px) * (not new.doubtful)
                new.covered_s = old.covered_s
                del waiting[old.id]
        for new in fresh:
            new.id = new.id or next(self._ids)
        for one, other in itertools.permutations(fresh, 2):
            one.covered_s = stamp_s if one.apart(other) < _COVERING_PALMS else one.covered_s
            # The hint tells a left hand from a right one, but not two of a side apart.
            one.doubtful |= (
                one.apart(other) < _TOUCHING_PALMS and one.rightness * other.rightness > 0
            )
        for gone, one in itertools.product(waiting.values(), fresh):
            # Where two hands have just become one, it could be either.
            one.doubtful |= gone.seen_s == self._stamp_s and gone.apart(one) < _TOUCHING_PALMS
        self._known = fresh + [
            old
            for old in waiting.values()
            if stamp_s - old.seen_s < (_HIDDEN_S if old.was_covered else _GAP_S)
        ]
        self._stamp_s = stamp_s
        return [
            Hand(
                who.id,
                "right" if who.rightness > 0 else "left",
                sighting.landmarks,
                sighting.world_landmarks,
                sighting.confidence,
                who.doubtful,
            )
            for who, sighting in zip(fresh, sightings, strict=True)
        ]


def _identity(sighting: Sighting, rgb: np.ndarray, stamp_s: float) -> _Identity:
    points = sighting.landmarks
    palm_px = max(float(palm_length(points)), 1.0)
    xs, ys = ((points + points[PARENTS])[:, :2] / 2).astype(int).T
    skin = rgb.reshape(-1, 3).take(ys * rgb.shape[1] + xs, axis=0, mode="clip").sum(axis=0)
    return _Identity(
        0,
        sighting.track,
        palm_centre(points)[:2].tolist(),
        palm_px,
        np.log(skin + 20 * len(points)),  # The offset keeps noise in the dark from counting.
        stamp_s,
        sighting.rightness - 0.5,
        palm_px,
    )
