"""Dropout with a faster mask on the CPU, where torch draws a double for each element."""

import torch
from torch import Tensor, nn

LEVEL_COUNT = 2**16


class Dropout(nn.Dropout):
    """`nn.Dropout` from 16 random bits per element. The CPU rounds `p` to a multiple of 2^-16."""

    def forward(self, x: Tensor) -> Tensor:
        kept_levels = round((1 - self.p) * LEVEL_COUNT)
        if not (self.training and x.is_cpu and 0 < kept_levels < LEVEL_COUNT):
            return super().forward(x)
        words = torch.empty(-(-x.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        levels = words.view(torch.int16)[: x.numel()].view(x.shape).to(x.dtype)
        return x * levels.lt_(kept_levels - LEVEL_COUNT // 2).mul_(LEVEL_COUNT / kept_levels)
