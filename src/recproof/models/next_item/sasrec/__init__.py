"""SASRec (Kang and McAuley, 2018): a Transformer with causal attention."""

from recproof.models.sequence_settings import BackboneSettings, TransformerSettings


class Settings(TransformerSettings, BackboneSettings):
    display_name = "SASRec"
    uses_torch = True
