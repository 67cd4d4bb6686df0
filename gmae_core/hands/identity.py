"""Gives each hand an id that lasts as long as its track, and a steady handedness."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass

from gmae_core.hands.hand import Hand, Sighting, palm_centre, palm_length

_GAP_S = 0.15  # A hand missed for longer than this comes back under a new id.
_REACH_PALMS = 3.0  # furthest jump between two sightings of one hand


@dataclass
class _Identity:
    id: int
    centre: list[float]
    palm_px: float
    seen_s: float
    rightness: float  # running vote: positive for a right hand

    def distance(self, other: _Identity) -> float:
        """In palm lengths, with a change of size or of side counted as distance too."""
        moved = math.dist(self.centre, other.centre) / max(self.palm_px, other.palm_px)
        resized = abs(math.log(self.palm_px / other.palm_px))
        return moved + 2 * resized + (self.rightness * other.rightness < 0)


class Identities:
    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self._known: list[_Identity] = []

    def reset(self) -> None:
        """Forget every hand. Ids are never reused."""
        self._known = []

    def assign(self, sightings: list[Sighting], stamp_s: float) -> list[Hand]:
        fresh = [
            _Identity(
                0,
                palm_centre(s.landmarks)[:2].tolist(),
                max(float(palm_length(s.landmarks)), 1.0),
                stamp_s,
                s.rightness - 0.5,
            )
            for s in sightings
        ]
        pairs = itertools.product(self._known, fresh)
        for old, new in sorted(pairs, key=lambda pair: pair[0].distance(pair[1])):
            if not new.id and old in self._known and old.distance(new) < _REACH_PALMS:
                new.id, new.rightness = old.id, new.rightness + 0.95 * old.rightness
                self._known.remove(old)
        for new in fresh:
            new.id = new.id or next(self._ids)
        self._known = fresh + [old for old in self._known if stamp_s - old.seen_s < _GAP_S]
        return [
            Hand(
                who.id,
                "right" if who.rightness > 0 else "left",
                sighting.landmarks,
                sighting.world_landmarks,
                sighting.confidence,
            )
            for who, sighting in zip(fresh, sightings, strict=True)
        ]
