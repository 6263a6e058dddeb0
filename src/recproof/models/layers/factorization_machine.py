"""A second-order factorization machine on dense inputs (Rendle, 2010)."""

import torch
from torch import Tensor, nn

# A larger scale propagates the inputs' noise, which training then removes by zeroing their ReLUs.
INITIAL_SCALE = 0.005


class FactorizationMachine(nn.Module):
    """y = w0 + Σ w_a z_a + Σ_{a<b} <v_a, v_b> z_a z_b, from (rows, input_size) to (rows,).

    Args:
        input_size: The size of z.
        rank: The size of each v_a.
        initial_bias: The initial w0, such as the mean rating.
    """

    def __init__(self, input_size: int, rank: int, initial_bias: float) -> None:
        super().__init__()
        self.linear = nn.Linear(input_size, 1)
        self.factors = nn.Parameter(INITIAL_SCALE * torch.randn(input_size, rank))
        nn.init.normal_(self.linear.weight, std=INITIAL_SCALE)
        nn.init.constant_(self.linear.bias, initial_bias)

    def forward(self, z: Tensor) -> Tensor:
        pairs = (z @ self.factors).square() - z.square() @ self.factors.square()
        linear: Tensor = self.linear(z)
        return linear.squeeze(1) + 0.5 * pairs.sum(1)
