"""How ratings become click labels. A table and its splits store the rule in their schema."""

import pyarrow as pa

from recproof.core.settings import Settings

_METADATA_KEY = b"label_rule"


class LabelRule(Settings):
    # Ratings at or above it are clicks. With None, ratings above the user's training mean are.
    rating_threshold: float | None = None
    # Whether a user whose training ratings are all equal is compared with the global mean.
    global_mean_fallback: bool = False


def attach_label_rule(table: pa.Table, rule: LabelRule) -> pa.Table:
    return table.replace_schema_metadata({_METADATA_KEY: rule.model_dump_json()})


def parse_label_rule(schema: pa.Schema) -> LabelRule:
    return LabelRule.model_validate_json((schema.metadata or {}).get(_METADATA_KEY, "{}"))
