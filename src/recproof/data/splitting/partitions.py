"""Assigns rows to partitions, independently of their ratings and texts."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.core.errors import RecproofError
from recproof.data.baskets import BASKET
from recproof.data.schema import FRACTION, ORDER, PARTITION, TEST, VALIDATION, encode_column
from recproof.data.splitting.settings import Splitting
from recproof.data.splitting.storage import Partition, PartitionRows

FOLD_SEED = 0


class _Cutoffs(NamedTuple):
    """Each basket's index from its group's end, and how many of the group's last are held out."""

    reverse_ranks: NDArray[np.int64]
    test_count: Any
    held_out_count: Any


def assign_rows(table: pa.Table, settings: Splitting, seed: int) -> PartitionRows:
    """Return each partition's row indices, by user and then time. Baskets are not divided."""
    rng, row_count = np.random.default_rng(seed), len(table)
    baskets, basket_indices = _group_baskets(table)
    has_folds = settings.folds and PARTITION not in table.schema.names
    ranking_rng = np.random.default_rng(FOLD_SEED) if has_folds else rng
    random_ranks = ranking_rng.permutation(len(baskets))
    if settings.cover:
        random_ranks = _reserve_covering_baskets(table, basket_indices, random_ranks, ranking_rng)
    # Sort keys, from the least significant.
    keys, order = [-random_ranks], np.arange(len(baskets))
    if settings.order != "random":
        ties = _get_columns(baskets, FRACTION)
        keys = [
            random_ranks,
            *ties,
            _get_times(baskets, settings),
            *_get_columns(baskets, PARTITION),
        ]
        order = np.lexsort([*keys, encode_column(baskets["user"])])

    if PARTITION in table.schema.names:
        cutoffs = _compute_predefined_cutoffs(baskets, keys, settings)
    elif has_folds:
        cutoffs = _compute_fold_cutoffs(random_ranks, settings, seed)
    elif settings.order in ("time", "last"):
        cutoffs = _compute_user_cutoffs(baskets, order, settings, rng)
    else:
        reverse_ranks = random_ranks if settings.order == "random" else _rank_from_end(keys)
        cutoffs = _compute_fraction_cutoffs(reverse_ranks, len(baskets), settings, rounding=0.5)
    is_train = (cutoffs.reverse_ranks >= cutoffs.held_out_count)[basket_indices]
    is_test = ~is_train & (cutoffs.reverse_ranks < cutoffs.test_count)[basket_indices]
    masks: dict[Partition, NDArray[np.bool_]] = {
        "train": is_train & (rng.random(row_count) < settings.keep),
        "validation": ~is_train & ~is_test,
        "test": is_test,
    }
    if settings.new_items:
        items = encode_column(table["item"])
        is_new = rng.random(items.max() + 1) < settings.new_items
        masks |= {"train": masks["train"] & ~is_new[items], "uncut": masks["train"]}
    for partition, mask in masks.items():
        if not mask.any() and (partition != "test" or settings.test):
            raise RecproofError(_format_empty_partition_error(partition, row_count, len(baskets)))
    if BASKET in table.schema.names:
        # Without `order`, the seed orders each basket, so that no item id is always last.
        ranks = [rng.permutation(row_count), *_get_columns(table, ORDER)]
        order = np.lexsort([*ranks, np.argsort(order)[basket_indices]])
    return {partition: order[mask[order]] for partition, mask in masks.items()}


def _group_baskets(table: pa.Table) -> tuple[pa.Table, NDArray[np.intp]]:
    """Return each basket's first row, and each row's index among the baskets."""
    if BASKET not in table.schema.names:
        return table, np.arange(len(table))
    basket_indices = encode_column(table[BASKET])
    first_rows = np.unique(basket_indices, return_index=True)[1]
    names = {"user", "time", "label", FRACTION, ORDER, PARTITION} & set(table.schema.names)
    return table.select(sorted(names)).take(first_rows), basket_indices


def _format_empty_partition_error(partition: Partition, row_count: int, basket_count: int) -> str:
    if basket_count == row_count:
        return (
            f"{row_count} rows are too few, or too few per user: "
            f"the {partition} partition would be empty"
        )
    return (
        f"the {partition} partition would be empty: {row_count} rows form only {basket_count} "
        "baskets (one user's rows with one timestamp). If each user has too few, give --split "
        "global. If the timestamps are not event times, give --time none, and --in-order for "
        "ordered rows."
    )


def _rank_from_end(keys: list[NDArray[Any]]) -> NDArray[np.int64]:
    return len(keys[0]) - 1 - np.argsort(np.lexsort(keys))


def _compute_fraction_cutoffs(
    reverse_ranks: NDArray[Any], sizes: Any, settings: Splitting, rounding: Any
) -> _Cutoffs:
    held_out_count = np.floor(sizes * (settings.test + settings.validation) + rounding)
    test_count = np.floor(sizes * settings.test + rounding)
    return _Cutoffs(reverse_ranks, test_count, np.minimum(held_out_count, sizes - 1))


def _compute_fold_cutoffs(ranks: NDArray[np.int64], settings: Splitting, seed: int) -> _Cutoffs:
    """Validate on the first ranks, and test on the seed's fold of the others.

    The reserved baskets, whose rank is `len(ranks)`, count towards neither fraction.
    """
    eligible_count = int((ranks < len(ranks)).sum())
    validation_count = int(eligible_count * settings.validation + 0.5)
    cycle, fold = divmod(seed, settings.fold_count)
    # Each further cycle of seeds divides the same baskets into other folds.
    order = np.random.default_rng(cycle).permutation(np.arange(validation_count, eligible_count))
    fold_size = len(order) * settings.test / (1 - settings.validation)
    test_ranks = order[round(fold * fold_size) : round((fold + 1) * fold_size)]
    reverse_ranks = np.where(
        np.isin(ranks, test_ranks), 0, np.where(ranks < validation_count, 1, 2)
    )
    return _Cutoffs(reverse_ranks, test_count=1, held_out_count=2)


def count_reserved_rows(table: pa.Table) -> int:
    """Return how many rows a split with `folds` and `cover` keeps in every seed's training rows."""
    baskets, basket_indices = _group_baskets(table)
    rng = np.random.default_rng(FOLD_SEED)
    ranks = _reserve_covering_baskets(table, basket_indices, rng.permutation(len(baskets)), rng)
    return int((ranks[basket_indices] == len(baskets)).sum())


def _compute_user_cutoffs(
    table: pa.Table, order: NDArray[np.intp], settings: Splitting, rng: np.random.Generator
) -> _Cutoffs:
    users = encode_column(table["user"])
    counts = np.bincount(users)
    reverse_ranks, sizes = counts.cumsum()[users] - 1 - np.argsort(order), counts[users]
    # Stochastic rounding gives users with few rows the expected fraction of test rows.
    rounding = rng.random(len(counts))[users]
    if settings.order == "time":
        return _compute_fraction_cutoffs(reverse_ranks, sizes, settings, rounding)
    test_count = int(settings.test > 0)
    return _Cutoffs(reverse_ranks, test_count, np.where(sizes > test_count + 1, test_count + 1, 0))


def _compute_predefined_cutoffs(
    table: pa.Table, keys: list[NDArray[Any]], settings: Splitting
) -> _Cutoffs:
    """Use the predefined partitions. Without a validation file, hold out by `keys`."""
    partitions = table[PARTITION].to_numpy()
    test_count, validation_count = (
        int((partitions == TEST).sum()),
        int((partitions == VALIDATION).sum()),
    )
    if not validation_count:
        unlabelled_count = table["label"].null_count if "label" in table.schema.names else 0
        validation_count = int(
            np.ceil((len(table) - unlabelled_count - test_count) * settings.validation)
        )
    return _Cutoffs(_rank_from_end([*keys, partitions]), test_count, test_count + validation_count)


def _get_columns(table: pa.Table, *names: str) -> list[NDArray[Any]]:
    return [table[name].to_numpy() for name in names if name in table.schema.names]


def _get_times(table: pa.Table, settings: Splitting) -> NDArray[np.int64]:
    """Return the sort key of a user's rows: `order`, `time`, or zeros without either."""
    names = table.schema.names
    if settings.order == "global" and ("time" not in names or ORDER in names):
        raise RecproofError("a global split needs times, and the data has none")
    name = next((name for name in (ORDER, "time") if name in names), None)
    if name is None:
        return np.zeros(len(table), np.int64)
    if missing_count := table[name].null_count:
        raise RecproofError(
            f"a split by time needs a time in every row, and {missing_count} rows have none. "
            "If the data has no times, leave `time` out of its `columns`."
        )
    times: NDArray[np.int64] = table[name].to_numpy()
    return times


def _reserve_covering_baskets(
    table: pa.Table,
    basket_indices: NDArray[np.intp],
    ranks: NDArray[np.int64],
    rng: np.random.Generator,
) -> NDArray[np.int64]:
    """Rank one random basket of each user and of each item beyond every held-out basket."""
    is_reserved = np.zeros(len(ranks), bool)
    for name in ("user", "item"):
        order = rng.permutation(len(table))
        rows = order[np.unique(encode_column(table[name])[order], return_index=True)[1]]
        is_reserved[basket_indices[rows]] = True
    return np.where(is_reserved, len(ranks), np.argsort(np.lexsort((ranks, is_reserved))))
