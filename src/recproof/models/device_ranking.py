"""`evaluation.ranks` and `list_ranks` in torch, so that a GPU's scores stay on the device."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from recproof.evaluation.list_ranks import LIST_RANKS
from recproof.evaluation.ranks import MISS, RANKS, TOP
from recproof.models.layers.layout import Layout
from recproof.tasks.next_item import Histories, Queries
from recproof.tasks.top_n import runtime as top_n
from recproof.tasks.user_items import UserItems
from recproof.training.devices import allow_unordered_writes, to_device
from recproof.training.loop import check_predictions_finite

CHUNK_SCORES, CHUNK_ROWS = 2**27, 4096


def rank_on_device(
    compute_scores: Callable[[Histories], Tensor], item_count: int, queries: Queries
) -> NDArray[Any]:
    chunk_size = min(max(CHUNK_SCORES // item_count, 1), CHUNK_ROWS)
    chunks = []
    for chunk in queries.iterate_chunks(chunk_size):
        # The model gets a copy without the targets.
        histories = chunk.histories.copy_events()
        scores = compute_scores(histories)
        chunks.append(
            (scores.isfinite().all(), _rank_chunk(scores, chunk.hidden_items.copy_events(), chunk))
        )
    is_finite, records = zip(*chunks, strict=True)
    check_predictions_finite(all(is_finite))
    return queries.scatter_ranks(torch.cat(records).int().cpu().numpy().view(RANKS)[:, 0])


def _rank_chunk(scores: Tensor, histories: Histories, queries: Queries) -> Tensor:
    """Rank without the items of `histories`. Overwrites `scores`."""
    device, item_count = scores.device, scores.shape[1]
    targets = to_device(queries.targets, device)[:, None]
    target_scores = scores.gather(1, targets)
    rows = np.arange(len(scores)).repeat(histories.end - histories.start)
    with allow_unordered_writes():
        scores[:, 0] = -torch.inf
        scores.view(-1).index_fill_(
            0, to_device(rows * item_count + histories.items, device), -torch.inf
        )
        columns = []
        for negatives in to_device(queries.sampled_sets, device).long().unbind(1):
            columns += _count_above_and_tied(scores.gather(1, negatives), target_scores)
        above, tied = _count_above_and_tied(scores, target_scores)
        is_candidate = scores.gather(1, targets) > -torch.inf
        columns += [above.where(is_candidate, MISS), (tied - 1).where(is_candidate, 0)]
        # `argmax` gives a tie to the lower index, which `topk` does not. 0 fills a short list.
        for _ in range(TOP):
            columns.append(scores.argmax(1, keepdim=True))
            scores.scatter_(1, columns[-1], -torch.inf)
    return torch.cat(columns, 1)


def _count_above_and_tied(scores: Tensor, target_scores: Tensor) -> list[Tensor]:
    return [mask.sum(1, keepdim=True) for mask in (scores > target_scores, scores == target_scores)]


def rank_lists_on_device(
    compute_scores: Callable[[UserItems], Tensor], item_count: int, queries: top_n.Queries
) -> NDArray[Any]:
    """Return what the top-n task's `predict` returns."""
    ranks = np.zeros(len(queries.row_items), LIST_RANKS)
    # Sorting needs an int64 index for each score, and a workspace of the same size.
    chunk_size = max(CHUNK_SCORES // 4 // item_count, 1)
    for first in range(0, len(queries), chunk_size):
        chunk = queries.take(slice(first, first + chunk_size))
        scores = compute_scores(chunk.histories)
        check_predictions_finite(bool(scores.isfinite().all()))
        records = _rank_list_chunk(scores, chunk).int().cpu().numpy()
        ranks[chunk.target_rows.values] = records.view(LIST_RANKS)[:, 0]
    return ranks


def _rank_list_chunk(scores: Tensor, queries: top_n.Queries) -> Tensor:
    """Overwrites `scores`."""
    device, item_count = scores.device, scores.shape[1]
    hidden, rows = queries.hidden_items, queries.target_rows
    with allow_unordered_writes():
        scores[:, 0] = -torch.inf
        hidden_cells = to_device(hidden.get_list_indices() * item_count + hidden.values, device)
        scores.view(-1).index_fill_(0, hidden_cells, -torch.inf)
    # A stable sort gives a tie to the lower index.
    keys, top_items = scores.neg_().sort(stable=True)
    top_items = F.pad(top_items[:, :TOP] * keys[:, :TOP].isfinite(), (0, max(TOP - item_count, 0)))
    layout = Layout.from_offsets(rows.offsets, device)
    target_keys = scores[layout.list_indices, to_device(queries.row_items[rows.values], device)]
    above, at_least = (
        layout.from_grid(torch.searchsorted(keys, layout.to_grid(target_keys), side=side))
        for side in ("left", "right")
    )
    is_candidate = target_keys.isfinite()
    counts = above.where(is_candidate, MISS), (at_least - above - 1) * is_candidate
    return torch.column_stack([*counts, top_items[layout.list_indices]])
