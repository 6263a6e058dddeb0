"""An item as fields: its id, its sets of tags and its numbers. Each field is one vector.

A field is a weighted sum of rows of one table: the id's row, the mean of the tags' rows, or a
number's row times its value.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from scipy.sparse import block_diag, csr_array
from torch import Tensor, nn

from recproof.data.events import IntArray, expand_ranges
from recproof.data.items import NUMBER, TAGS
from recproof.models.base import FieldVectors
from recproof.models.layers.ragged import sum_sparse_rows


def compute_tag_weights(catalogue: pa.Table, column: str, known_count: int) -> csr_array:
    """Each item's row sums to 1 over its tags. Only the tags of known items have a column."""
    lists = catalogue[column].combine_chunks()
    tags = pc.unique(lists[:known_count].flatten())
    tag_indices = pc.index_in(lists.flatten(), tags).fill_null(-1).to_numpy()
    items, tag_indices = (
        pc.list_parent_indices(lists).to_numpy()[tag_indices >= 0],
        tag_indices[tag_indices >= 0],
    )
    weights = 1 / np.bincount(items)[items]
    return csr_array(
        (weights, (items.astype(np.int32), tag_indices)), shape=(len(catalogue), len(tags))
    )


def _compute_scaled_ranks(catalogue: pa.Table, column: str, known_count: int) -> csr_array:
    """Each value's rank among the known items' values, scaled to [-1, 1] to bound outliers."""
    values = catalogue[column].to_numpy()
    known_values = np.sort(values[:known_count][~np.isnan(values[:known_count])])
    below, up_to = (
        np.searchsorted(known_values, values),
        np.searchsorted(known_values, values, "right"),
    )
    ranks = (below + up_to - len(known_values)) / max(len(known_values), 1)
    return csr_array(np.where(np.isnan(values), 0, ranks)[:, None])


def build_attribute_blocks(catalogue: pa.Table, known_count: int) -> list[csr_array]:
    """For each attribute, a row for each item."""
    names = [name for name in catalogue.schema.names if name.startswith((TAGS, NUMBER))]
    return [
        (compute_tag_weights if n.startswith(TAGS) else _compute_scaled_ranks)(
            catalogue, n, known_count
        )
        for n in names
    ]


@dataclass(frozen=True)
class Features:
    """Row `item * fields + field` of `weights` has that field's weight on each row of the table."""

    weights: csr_array
    fields: int

    @classmethod
    def from_catalogue(cls, catalogue: pa.Table, known_count: int) -> "Features":
        """An item without a training row has no id vector, but it has its attributes."""
        ids = np.arange(1, known_count)
        blocks = [csr_array((np.ones(len(ids)), (ids, ids - 1)), shape=(len(catalogue), len(ids)))]
        return cls.from_blocks(blocks + build_attribute_blocks(catalogue, known_count))

    @classmethod
    def from_blocks(cls, blocks: list[csr_array]) -> "Features":
        """Each block is a field, with a row for each item."""
        by_field = csr_array(block_diag(blocks, "csr", np.float32))
        by_item = np.arange(by_field.shape[0]).reshape(len(blocks), -1).T.ravel()
        return cls(by_field[by_item], len(blocks))


class ItemEmbedding(nn.Module):
    """Maps item indices to (items, fields * size) vectors, with a sparse gradient.

    Args:
        features: The items' fields, as from `Features.from_catalogue`.
        size: The size of one field's vector.
        scale: The standard deviation of the initial vectors.
    """

    def __init__(self, features: Features, size: int, scale: float) -> None:
        super().__init__()
        self.features = features
        self.table = nn.Parameter(scale * torch.randn(features.weights.shape[1], size))

    def forward(self, items: IntArray) -> Tensor:
        weights, fields = self.features.weights, self.features.fields
        rows = (items[:, None] * fields + np.arange(fields)).ravel()
        indices, offsets = expand_ranges(weights.indptr[rows], weights.indptr[rows + 1])
        sums = sum_sparse_rows(self.table, weights.indices[indices], weights.data[indices], offsets)
        return sums.view(len(items), -1)


def compute_item_vectors(network: nn.Module) -> FieldVectors:
    """Embed the catalogue with the widest `ItemEmbedding` of `network`, if it has one."""
    embeddings = [module for module in network.modules() if isinstance(module, ItemEmbedding)]
    if not embeddings:
        return {}
    embedding = max(embeddings, key=lambda module: module.table.shape[1])
    item_count = embedding.features.weights.shape[0] // embedding.features.fields
    return {"item": embedding(np.arange(item_count)).detach().cpu().numpy()}
