from torch import Tensor

from recproof.data.events import IntArray
from recproof.models.backbones import BackboneModel, Encoder
from recproof.models.base import ModelContext
from recproof.models.layers.layout import Offsets
from recproof.models.next_item.positions import PositionalTransformer
from recproof.models.next_item.sasrec import Settings
from recproof.tasks.next_item import Sequences


class Network(Encoder):
    supports_layout = True

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.transformer = PositionalTransformer(settings, causal=True)

    def forward(self, x: Tensor, offsets: Offsets, output_indices: IntArray) -> Tensor:
        states: Tensor = self.transformer(x, offsets, output_indices)
        return states


class Model(BackboneModel):
    def __init__(
        self, settings: Settings, training: Sequences, model_context: ModelContext
    ) -> None:
        super().__init__(Network, settings, training, model_context)
