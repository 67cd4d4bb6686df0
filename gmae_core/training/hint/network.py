"""The handedness hint (custom gestures paper, section 4), as a side network on frozen features."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from gmae_core.training.gmae.masked import Conv

_WIDTH, _GRID = 80, 14
# What brings a crop's pixels (x, y and depth) and metres to about unit size.
_OFFSET, _UNIT = (112.0, 112.0, 0.0, 0.0, 0.0, 0.0), (56.0, 56.0, 56.0, 0.05, 0.05, 0.05)


def joints_of(points: Tensor, world: Tensor) -> Tensor:
    """Two of the landmark network's outputs, [n, 63] each → [n, 21, 6] of about unit size."""
    both = torch.cat([points.reshape(-1, 21, 3), world.reshape(-1, 21, 3)], dim=-1)
    return (both - both.new_tensor(_OFFSET)) / both.new_tensor(_UNIT)


class _Mixer(nn.Module):
    """Mixes neighbouring cells, then channels, which the hint scales and shifts."""

    def __init__(self) -> None:
        super().__init__()
        self.cells = Conv(_WIDTH, _WIDTH, 5, padding=2, groups=_WIDTH)
        self.norm, self.steer = nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH)
        self.channels = nn.Sequential(
            nn.Linear(_WIDTH, 2 * _WIDTH), nn.ReLU(), nn.Linear(2 * _WIDTH, _WIDTH)
        )

    def forward(self, x: Tensor, wish: Tensor) -> Tensor:
        gain, shift = self.steer(wish)[:, None, None].chunk(2, dim=-1)
        return x + self.channels(self.norm(self.cells(x)) * (1 + gain) + shift)


class HintAdapter(nn.Module):
    """Finds the hinted hand's joints, and moves the network's own answer toward them."""

    centres: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(nn.BatchNorm2d(40), nn.Conv2d(40, _WIDTH, 2, stride=2))
        self.middle = nn.Sequential(nn.BatchNorm2d(112), nn.Conv2d(112, _WIDTH, 1))
        self.coarse = nn.Sequential(nn.BatchNorm2d(192), nn.Conv2d(192, _WIDTH, 1))
        self.answered = nn.Linear(21, _WIDTH)
        self.wish = nn.Sequential(nn.Linear(4, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, _WIDTH))
        self.place = nn.Parameter(0.1 * torch.randn(_GRID // 2, _GRID // 2, _WIDTH))
        self.early, self.late = (nn.ModuleList(_Mixer() for _ in range(n)) for n in (2, 3))
        self.attention = nn.TransformerEncoderLayer(
            _WIDTH, 2, 2 * _WIDTH, 0.0, batch_first=True, norm_first=True
        )
        self.norm, self.heat = nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 21)
        self.details = nn.Parameter(0.01 * torch.randn(21, _WIDTH, 7))  # six values and a gate
        self.presence = nn.Linear(2 * _WIDTH, 1)
        line = (torch.arange(_GRID) + 0.5) * 4 / _GRID - 2
        self.register_buffer("centres", torch.cartesian_prod(line, line).flip(1), persistent=False)

    def read(
        self, taps: list[Tensor], answer: Tensor, beliefs: Tensor, hint: Tensor
    ) -> list[Tensor]:
        """→ joints [n, 21, 6], its own estimate of them, presence [n, 1], heat [n, 21, cells]."""
        fine, middle, coarse = taps
        presence, rightness = beliefs.chunk(2, dim=-1)
        agrees = hint * (2 * rightness - 1)
        wish = self.wish(torch.cat([hint, presence, 2 * rightness - 1, 2 * agrees], dim=-1))
        near = (-12 * (self.centres[:, None] - answer[:, None, :, :2]).square().sum(-1)).exp()
        x = (self.fine(fine) + self.middle(middle)).permute(0, 2, 3, 1)
        x = x + self.answered(near).reshape(x.shape)
        pooled = nn.functional.avg_pool2d(x.permute(0, 3, 1, 2), 2)
        y = (self.coarse(coarse) + pooled).permute(0, 2, 3, 1) + self.place + wish[:, None, None]
        y = self.attention(self.early[0](y, wish).flatten(1, 2)).reshape(y.shape)
        y = self.early[1](y, wish)
        x = x + nn.functional.interpolate(y.permute(0, 3, 1, 2), scale_factor=2).permute(0, 2, 3, 1)
        for mixer in self.late:
            x = mixer(x, wish)
        cells = self.norm(x).flatten(1, 2)
        heat = self.heat(cells).transpose(1, 2).float()
        with torch.autocast("cpu", enabled=False):  # bfloat16 is too coarse for coordinates.
            weights = heat.softmax(dim=-1)
            seen = weights @ cells.float()  # [n, 21, width]
            details, gate = (seen[:, :, None] @ self.details)[:, :, 0].split([6, 1], dim=-1)
            own = details + nn.functional.pad(weights @ self.centres, (0, 4))
            summary = torch.cat([seen.mean(dim=1), y.float().mean(dim=(1, 2)) / 4], dim=-1)
            return [answer + gate.sigmoid() * (own - answer), own, self.presence(summary), heat]

    def forward(
        self,
        fine: Tensor,
        middle: Tensor,
        coarse: Tensor,
        points: Tensor,
        presence: Tensor,
        rightness: Tensor,
        world: Tensor,
        hint: Tensor,
    ) -> tuple[Tensor, ...]:
        """`model.onnx`: the network's four outputs, for a hint of −1 (left), 1 (right) or 0."""
        answer, beliefs = joints_of(points, world), torch.cat([presence, rightness], dim=-1)
        joints, _, found, _ = self.read([fine, middle, coarse], answer, beliefs, hint)
        joints = joints * joints.new_tensor(_UNIT) + joints.new_tensor(_OFFSET)
        # The adapter has seen only composites, so it may doubt a hand but never vouch for one.
        found = torch.minimum(found.sigmoid(), presence)
        hinted = joints[..., :3].flatten(1), found, rightness, joints[..., 3:].flatten(1)
        plain = points, presence, rightness, world
        return tuple(old + hint.abs() * (new - old) for old, new in zip(plain, hinted, strict=True))
