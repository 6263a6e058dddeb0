"""A multilayer perceptron with a scalar output."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn


class MLP(nn.Module):
    """Maps (rows, input_size) to (rows,), through ReLU layers and a linear output.

    Args:
        input_size: The size of an input vector.
        hidden_sizes: The width of each hidden layer.
        dropout: The dropout rate after each hidden layer.
    """

    def __init__(self, input_size: int, hidden_sizes: Sequence[int], dropout: float = 0.0) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for in_features, out_features in pairwise([input_size, *hidden_sizes]):
            layers += [
                nn.Linear(in_features, out_features),
                nn.ReLU(),
                *[nn.Dropout(dropout)] * (dropout > 0),
            ]
        self.layers = nn.Sequential(*layers, nn.Linear([input_size, *hidden_sizes][-1], 1))

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.layers(inputs)
        return outputs.squeeze(1)
