"""Keeps hidden patches out of convolutions, statistics and pooling.

Maps are channels last, [batch, rows, columns, channels]. `visible` is [batch, rows, columns, 1]
of ones and zeros, or None when everything is visible.
"""

from __future__ import annotations

import torch
from torch import Tensor, distributed, nn
from torch.distributed.nn.functional import all_reduce


def hide(x: Tensor, visible: Tensor | None) -> Tensor:
    return x if visible is None else x * visible.to(x.dtype)


def resized(visible: Tensor | None, side: int) -> Tensor | None:
    """The mask on a finer grid."""
    if visible is None:
        return None
    factor = side // visible.shape[1]
    return visible.repeat_interleave(factor, dim=1).repeat_interleave(factor, dim=2)


def visible_mean(x: Tensor, visible: Tensor | None) -> Tensor:
    """[batch, 1, 1, channels]."""
    if visible is None:
        return x.mean(dim=(1, 2), keepdim=True)
    return hide(x, visible).sum((1, 2), keepdim=True) / visible.sum((1, 2), keepdim=True)


class Conv(nn.Conv2d):
    """A convolution over a channels-last map."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class NormActivate(nn.BatchNorm2d):
    """GELU(BN(x)), with statistics over the visible positions of all ranks, and masked again."""

    def forward(self, x: Tensor, visible: Tensor | None = None) -> Tensor:
        if self.training and (visible is not None or distributed.is_initialized()):
            x = self._normalise(x.float(), visible)
        else:
            x = super().forward(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return hide(nn.functional.gelu(x), visible)

    def _normalise(self, x: Tensor, visible: Tensor | None) -> Tensor:
        shown = hide(x, visible).flatten(0, 2)
        count = x.new_tensor(len(shown)) if visible is None else visible.sum()
        sums = torch.stack([shown.sum(0), shown.square().sum(0), count.expand(x.shape[-1])])
        if distributed.is_initialized():
            sums = all_reduce(sums)
        mean = sums[0] / sums[2]
        variance = (sums[1] / sums[2] - mean.square()).clamp(min=0)
        assert self.running_mean is not None and self.running_var is not None and self.momentum
        self.running_mean.lerp_(mean.detach(), self.momentum)
        unbiased = variance.detach() * sums[2].detach() / (sums[2].detach() - 1).clamp(min=1)
        self.running_var.lerp_(unbiased, self.momentum)
        gain = self.weight * torch.rsqrt(variance + self.eps)
        return torch.addcmul(self.bias - mean * gain, x, gain)
