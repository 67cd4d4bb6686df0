"""The single-hand embedding and the classification head (custom gestures paper, Figure 3)."""

from __future__ import annotations

import itertools

import torch
from torch import Tensor, nn

from gmae_core.hands.hand import PALM, PARENTS

EMBEDDING_SIZE = 128
_PAIRS = list(itertools.combinations([0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20], 2))


def _differences() -> Tensor:
    """[vectors, 21]: each row picks a point less the palm's centre, a bone, or a pair's gap."""
    eye = torch.eye(21)
    pairs = torch.stack([eye[a] - eye[b] for a, b in _PAIRS])
    return torch.cat([eye - eye[PALM].mean(dim=0), (eye - eye[PARENTS])[1:], pairs])


class Embedding(nn.Module):
    """[n, 2, 21, 3] image and world landmarks, at any place and size → [n, 128]."""

    differences: Tensor

    def __init__(self, width: int = 256) -> None:
        super().__init__()
        self.register_buffer("differences", _differences(), persistent=False)
        features = 2 * (21 * 3 + 20 * 3 + len(_PAIRS))
        self.project = nn.Linear(features, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(width), nn.Linear(width, width), nn.GELU(), nn.Linear(width, width)
            )
            for _ in range(2)
        )
        self.out = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, EMBEDDING_SIZE))

    def forward(self, poses: Tensor) -> Tensor:
        vectors = self.differences @ poses
        lengths = (vectors.square().sum(dim=-1, keepdim=True) + 1e-10).sqrt()
        size = 2 * lengths[:, :, PALM].mean(dim=2, keepdim=True)
        points, bones, _ = vectors.split([21, 20, len(_PAIRS)], dim=2)
        _, bone_lengths, gaps = lengths.split([21, 20, len(_PAIRS)], dim=2)
        features = [points / size, bones / (bone_lengths + 0.05 * size), 2 * (gaps / size - 1)]
        x = self.project(torch.cat([feature.flatten(1) for feature in features], dim=1))
        for block in self.blocks:
            x = x + block(x)
        return self.out(x)


class HandshapeNet(nn.Module):
    def __init__(self, classes: int, hidden: tuple[int, ...] = (), dropout: float = 0.0) -> None:
        super().__init__()
        self.embedding = Embedding()
        sizes = (EMBEDDING_SIZE, *hidden)
        self.head = nn.Sequential(nn.Dropout(dropout))
        for before, after in itertools.pairwise(sizes):
            self.head.extend([nn.Linear(before, after), nn.GELU(), nn.Dropout(dropout)])
        self.head.append(nn.Linear(sizes[-1], classes))

    def forward(self, poses: Tensor) -> Tensor:
        return self.head(self.embedding(poses))


class HandshapeGraph(nn.Module):
    """`model.onnx`: probabilities, and the embedding."""

    def __init__(self, net: HandshapeNet) -> None:
        super().__init__()
        self.net = net

    def forward(self, pose: Tensor) -> tuple[Tensor, Tensor]:
        embedding = self.net.embedding(pose)
        return self.net.head(embedding).softmax(dim=-1), embedding
