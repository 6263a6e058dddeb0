"""BERT4Rec (Sun et al., 2019): a bidirectional Transformer that predicts masked items."""

from pydantic import PositiveInt

from recproof.core.settings import Probability
from recproof.models.sequence_settings import BackboneSettings, TransformerSettings


class Settings(TransformerSettings, BackboneSettings):
    display_name = "BERT4Rec"
    uses_torch = True

    patience: PositiveInt = 10
    masking: Probability = 0.4
    """The probability that an item is masked."""
    last_only: Probability = 0.1
    """The fraction of sequences in which only the last item is masked, as in prediction."""
