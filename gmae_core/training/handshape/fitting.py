"""Fits a handshape network to labelled poses, and writes it as a model folder."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn

from gmae_core.labels import mirror_indices
from gmae_core.progress import progress
from gmae_core.runtime.model_folder import GRAPH, WEIGHTS, ModelCard, ModelFolder, write_model
from gmae_core.training.export import export_onnx, pack_weights, read_weights
from gmae_core.training.handshape.augment import mirrored, varied
from gmae_core.training.handshape.network import HandshapeGraph, HandshapeNet
from gmae_core.training.optimizer import make_optimizer, set_learning_rate

Draw = Callable[[np.random.Generator], tuple[np.ndarray, np.ndarray]]


def fit_handshapes(
    net: HandshapeNet, labels: tuple[str, ...], draw: Draw, steps: int, rate: float, seed: int
) -> None:
    """`draw` gives a batch of normalised poses and their classes. Either hand is learned."""
    rng, optimizer = np.random.default_rng(seed), make_optimizer(net, rate, 0.05)
    opposites = np.array([-1 if index is None else index for index in mirror_indices(labels)])
    net.train()
    for step in progress(range(steps), "Training"):
        poses, classes = draw(rng)
        flip = (rng.random(len(poses)) < 0.5) & (opposites[classes] >= 0)
        inputs = torch.from_numpy(varied(rng, mirrored(poses, flip)))
        targets = torch.from_numpy(np.where(flip, opposites[classes], classes))
        set_learning_rate(optimizer, rate, step, steps)
        optimizer.zero_grad()
        nn.functional.cross_entropy(net(inputs), targets, label_smoothing=0.02).backward()
        optimizer.step()
    net.eval()


def save_handshapes(net: HandshapeNet, card: ModelCard, out: Path) -> float:
    """Returns the export's largest difference from torch."""
    weights = pack_weights(net)
    pose = torch.randn(1, 2, 21, 3, generator=torch.Generator().manual_seed(0))
    graph, error = export_onnx(HandshapeGraph(net), {"pose": pose})
    write_model(out, card, {WEIGHTS: weights, GRAPH: graph})
    return error


def load_handshapes(folder: ModelFolder) -> HandshapeNet:
    card = folder.card
    net = HandshapeNet(len(card.labels), tuple(card.architecture.get("hidden", ())))
    net.load_state_dict(read_weights(folder))
    return net.eval()
