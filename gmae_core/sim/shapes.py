"""A catalogue of handshapes that a hand can make, and random hands that make them."""

from __future__ import annotations

import itertools
from typing import NamedTuple

import numpy as np

from gmae_core.sim.skeleton import (
    BEND,
    CURL,
    PITCH,
    ROLL,
    SPREAD,
    THUMB,
    THUMBS,
    YAW,
    hand_state,
    keypoints,
    thumb_reaching,
)


class Shape(NamedTuple):
    fingers: str  # index to little: | straight, o curled, ? hooked, / bent at the knuckle, c round
    thumb: str  # a name in THUMBS, or the number of the finger that it touches
    apart: bool = True


_FINGERS = {
    "|": (0.02, 0.02),
    "o": (0.95, 0.9),
    "?": (0.8, 0.15),
    "/": (0.1, 0.9),
    "c": (0.45, 0.5),
}


def _catalogue() -> tuple[Shape, ...]:
    shapes = []
    for fingers in map("".join, itertools.product("|o", repeat=4)):
        thumbs = ["wide", "across"] + ["along"] * (fingers in ("oooo", "||||"))
        # Spread fingers on an open hand are no other shape; two that part are.
        spreads = (True, False) if fingers == "||oo" else (True,)
        shapes += [Shape(fingers, thumb, apart) for thumb in thumbs for apart in spreads]
    for fingers in ("?ooo", "??oo", "????", "////", "/ooo", "//oo", "cccc", "cooo", "|/oo", "/|||"):
        shapes += [Shape(fingers, thumb) for thumb in ("wide", "across")]
    touching = {"0": "c||| cooo cccc //// cc||", "1": "|c|| |ccc |cc|", "2": "||c|"}
    return (*shapes, *(Shape(f, tip) for tip, rows in touching.items() for f in rows.split()))


CATALOGUE = _catalogue()


def random_states(rng: np.random.Generator, shapes: np.ndarray) -> np.ndarray:
    """A hand for each index into CATALOGUE, pointing anywhere and seen from most sides."""
    states = np.tile(hand_state("fist"), (len(shapes), 1))
    chosen = [CATALOGUE[index] for index in shapes]
    flexion = np.array([[_FINGERS[finger] for finger in shape.fingers] for shape in chosen])
    flexion += rng.normal(0, 1, flexion.shape) * (0.04 + 0.06 * (flexion > 0.3))
    flexion *= rng.uniform(0.82, 1.05, (len(shapes), 1, 2))
    states[:, CURL], states[:, BEND] = flexion.transpose(2, 0, 1)
    for state, shape in zip(states, chosen, strict=True):
        pair = shape.fingers == "||oo"
        state[SPREAD] = rng.uniform(
            *((1.1, 2.4) if pair else (0, 1.3)) if shape.apart else (-0.4, 0.2)
        )
        state[THUMB] = THUMBS.get(shape.thumb, THUMBS["pinch"])
        if shape.thumb == "wide":
            state[THUMB] += rng.uniform(0, 1.2) * (np.array(THUMBS["out"]) - state[THUMB])
    points = keypoints(states)
    for state, shape, hand in zip(states, chosen, points, strict=True):
        if shape.thumb.isdecimal():
            state[THUMB] = thumb_reaching(hand[8 + 4 * int(shape.thumb)] - hand[0])
    states[:, THUMB] += rng.normal(0, 0.1, (len(shapes), 9))
    upright, backward = rng.random((2, len(shapes))) < [[0.4], [0.3]]
    states[:, ROLL] = np.where(
        upright, rng.normal(0, 0.4, len(shapes)), rng.uniform(-np.pi, np.pi, len(shapes))
    )
    states[:, PITCH] = rng.normal(0.15, 0.42, len(shapes))
    states[:, YAW] = rng.normal(0, 0.65, len(shapes)) + np.pi * backward
    return states


def exact_poses(states: np.ndarray) -> np.ndarray:
    """[n, 2, 21, 3], as a faultless tracker would give them."""
    points = keypoints(states)
    return np.stack([points, points], axis=1)
