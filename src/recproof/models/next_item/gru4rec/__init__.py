"""GRU4Rec (Hidasi et al., 2016): a GRU over the items' vectors."""

from recproof.models.sequence_settings import BackboneSettings


class Settings(BackboneSettings):
    display_name = "GRU4Rec"
    uses_torch = True
