"""The recipe of the shipped handshape model."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from gmae_core.datasets.layouts import read_dataset
from gmae_core.datasets.poses import read_poses
from gmae_core.datasets.public import HAGRID_NAMES
from gmae_core.labels import HANDSHAPES, NONE, canonical
from gmae_core.runtime.model_folder import ModelCard
from gmae_core.sim.skeleton import (
    BEND,
    CURL,
    PITCH,
    ROLL,
    SPREAD,
    THUMB,
    YAW,
    hand_state,
    keypoints,
)
from gmae_core.training.handshape.augment import normalised, turned
from gmae_core.training.handshape.fitting import fit_handshapes, save_handshapes
from gmae_core.training.handshape.network import HandshapeNet
from gmae_core.training.shipped.credits import HAGRID

_QUARTER = np.pi / 2
# Photos turned clockwise by so many quarter turns show another gesture, or none.
_TURNED = {
    "point_up": {1: "point_left", -1: "point_right", 2: NONE},
    "thumb_up": {1: NONE, -1: NONE},
    "thumb_down": {1: NONE, -1: NONE},
    "victory": {1: NONE, -1: NONE, 2: NONE},
}
# Simulated shape and roll. They add the viewpoints that the photos lack.
_SIMULATED = [
    *[
        (name, name, 0.0)
        for name in ("open_palm", "fist", "victory", "three", "four", "rock", "ok")
    ],
    ("point_up", "point", 0.0),
    ("point_left", "point", _QUARTER),
    ("point_right", "point", -_QUARTER),
    ("thumb_up", "thumb", -_QUARTER),
    ("thumb_down", "thumb", _QUARTER),
]
_Group = tuple[str, np.ndarray, float]  # label, poses, share of the batches


def build_handshapes(data: Path, out: Path) -> None:
    rng = np.random.default_rng(0)
    groups = [*_photographed(data / "hagrid_crops"), *_simulated(rng)]
    poses = np.concatenate([poses for _, poses, _ in groups])
    classes = np.concatenate([np.full(len(p), HANDSHAPES.index(label)) for label, p, _ in groups])
    shares = np.concatenate([np.full(len(p), share / len(p)) for _, p, share in groups]).cumsum()

    def draw(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        chosen = shares.searchsorted(rng.random(256) * shares[-1])
        return poses[chosen], classes[chosen]

    torch.manual_seed(0)
    net = HandshapeNet(len(HANDSHAPES))
    fit_handshapes(net, HANDSHAPES, draw, steps=4000, rate=2e-3, seed=0)
    card = ModelCard(kind="handshape", labels=HANDSHAPES, threshold=0.7, credit=HAGRID)
    save_handshapes(net, card, out)


def _photographed(crops: Path) -> Iterator[_Group]:
    samples = [sample for sample in read_dataset(crops) if sample.label != "mute"]
    found = list(zip(samples, read_poses(samples, max_hands=1), strict=True))
    for name in sorted({sample.label for sample in samples}):
        poses = normalised(
            np.concatenate([p for s, p in found if s.label == name and p is not None])
        )
        label = canonical(HAGRID_NAMES.get(name, name))
        yield label, poses, 4.0 if name == "no_gesture" else 1.0
        for quarters, other in _TURNED.get(label, {}).items():
            share = 0.1 if other == NONE else 0.7
            yield other, turned(poses, np.array([quarters * _QUARTER, 0, 0])), share


def _simulated(rng: np.random.Generator, count: int = 2000) -> Iterator[_Group]:
    for label, shape, roll in _SIMULATED:
        states = np.tile(hand_state(shape, roll=roll), (count, 1))
        for part in (CURL, BEND, THUMB):
            states[:, part] += rng.normal(0, 0.06, states[:, part].shape)
        states[:, [SPREAD, ROLL, PITCH, YAW]] += rng.normal(0, (0.1, 0.12, 0.25, 0.4), (count, 4))
        if shape in ("point", "victory", "open_palm"):
            states[::2, YAW] += np.pi  # the back of the hand
        points = keypoints(states)
        yield label, normalised(np.stack([points, points], axis=1)), 0.2
