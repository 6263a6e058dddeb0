"""`nn.GRU` on concatenated sequences."""

import torch.nn.functional as F
from torch import Tensor, nn

from recproof.models.kernels.gru import Recurrence
from recproof.models.layers.layout import Layout, Offsets
from recproof.models.layers.ragged import uses_numba


class GRU(nn.Module):
    """A one-layer GRU whose state starts at zero for each sequence.

    Args:
        input_size: The size of an input vector.
        hidden_size: The size of the state.
    """

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.cell = nn.GRU(input_size, hidden_size, batch_first=True)

    def forward(self, x: Tensor, offsets: Offsets) -> Tensor:
        """Map `x`, of shape (positions, input_size), to the state after each position."""
        if not uses_numba(x, offsets):
            return self.run_with_torch(x, offsets)
        W_x, W_h, b_x, b_h = self.cell.parameters()
        a_x = F.linear(x, W_x, b_x)
        states: Tensor = Recurrence.apply(a_x, W_h, b_h, offsets)
        return states

    def run_with_torch(self, x: Tensor, offsets: Offsets) -> Tensor:
        layout = Layout.from_offsets(offsets, x.device)
        return layout.from_grid(self.cell(layout.to_grid(x))[0])
