from torch import Tensor, nn

from recproof.data.events import IntArray
from recproof.models.backbones import BackboneModel, Encoder
from recproof.models.base import ModelContext
from recproof.models.layers.dropout import Dropout
from recproof.models.layers.gru import GRU
from recproof.models.layers.layout import Offsets
from recproof.models.layers.ragged import select_rows
from recproof.models.next_item.gru4rec import Settings
from recproof.tasks.next_item import Sequences


class Network(Encoder):
    supports_layout = True

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        size = settings.size
        self.before = nn.Sequential(nn.LayerNorm(size), Dropout(settings.dropout))
        self.gru = GRU(size, size)
        self.after = nn.Sequential(
            Dropout(settings.dropout), nn.Linear(size, size), nn.LayerNorm(size)
        )

    def forward(self, x: Tensor, offsets: Offsets, output_indices: IntArray) -> Tensor:
        states: Tensor = self.after(select_rows(self.gru(self.before(x), offsets), output_indices))
        return states


class Model(BackboneModel):
    def __init__(
        self, settings: Settings, training: Sequences, model_context: ModelContext
    ) -> None:
        super().__init__(Network, settings, training, model_context)
