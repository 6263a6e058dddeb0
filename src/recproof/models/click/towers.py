"""Two towers, whose cosine is turned into a logit."""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class Towers(nn.Module):
    """Each takes the output of a first linear layer, which the caller computes as a lookup."""

    def __init__(self, size: int, hidden_sizes: Sequence[int], dropout: float) -> None:
        super().__init__()
        self.sides = nn.ModuleList(nn.Sequential() for _ in range(2))
        for side in self.sides:
            for in_features, out_features in pairwise([size, *hidden_sizes]):
                side.extend([nn.Tanh(), nn.Dropout(dropout), nn.Linear(in_features, out_features)])  # type: ignore[operator]
        self.scale, self.shift = nn.Parameter(torch.tensor(3.0)), nn.Parameter(torch.tensor(0.0))

    def forward(self, user: Tensor, item: Tensor) -> Tensor:
        cosine = F.cosine_similarity(self.sides[0](user), self.sides[1](item))
        return self.scale * cosine + self.shift
