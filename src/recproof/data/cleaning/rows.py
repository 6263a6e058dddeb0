"""Drops unusable and leaking rows, and sorts the rest into a canonical order."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recproof.core.errors import RecproofError
from recproof.data.baskets import BASKET, compute_basket_ids
from recproof.data.batches import iterate_batches
from recproof.data.cleaning.language import is_in_language
from recproof.data.contexts import build_context_columns, choose_contexts
from recproof.data.label_rule import LabelRule, attach_label_rule
from recproof.data.schema import (
    CONTEXT,
    FRACTION,
    IMPRESSION,
    ORDER,
    PARTITION,
    WEIGHT,
    Codes,
    encode_column,
    encode_values,
    find_repeat_candidates,
    get_context_names,
)
from recproof.data.settings import Cleaning

RowIndices = NDArray[np.intp]


@dataclass
class CleanedTable:
    """The cleaned table is `source.take(rows)`. It is not materialized, to save memory."""

    source: pa.Table
    rows: RowIndices
    dropped: dict[str, int]
    # The table and its rows before the language filter, so that one checksum holds for every study.
    checksum_input: tuple[pa.Table, RowIndices]

    @cached_property
    def checksum(self) -> str:
        return compute_table_checksum(*self.checksum_input)

    @property
    def table(self) -> pa.Table:
        return self.source.take(self.rows)

    def select_without_texts(self) -> pa.Table:
        """Return the cleaned rows in the source's order."""
        mask = np.zeros(len(self.source), bool)
        mask[self.rows] = True
        names = [name for name in self.source.schema.names if name != "text"]
        return self.source.select(names).filter(mask)

    def get_dropped_pairs(self) -> pa.Table:
        """Return the pairs of remaining users and items that have only dropped rows.

        They are never recommended.
        """
        pairs, is_dropped = self.source.select(["user", "item"]), np.ones(len(self.source), bool)
        is_dropped[self.rows] = False
        retained, dropped = pairs.filter(~is_dropped), pairs.filter(is_dropped)
        for name in ("user", "item"):
            dropped = dropped.filter(pc.is_in(dropped[name], pc.unique(retained[name])))
        if not len(dropped):
            return dropped
        users, items = (
            encode_column(column) for column in pa.concat_tables([dropped, retained]).columns
        )
        keys = users * (items.max() + 1) + items
        return dropped.filter(~np.isin(keys[: len(dropped)], keys[len(dropped) :]))

    def count_sizes(self) -> dict[str, int]:
        table = self.select_without_texts()
        sizes = {f"{name}s": pc.count_distinct(table[name]).as_py() for name in ("user", "item")}
        if "rating" in table.schema.names:
            sizes["ratings"] = len(table) - table["rating"].null_count
        if "text" in self.source.schema.names:
            words = [
                pc.list_value_length(pc.utf8_split_whitespace(texts)).to_numpy()
                * pc.not_equal(texts, "").to_numpy(zero_copy_only=False)
                for texts in self.source["text"].chunks
            ]
            sizes["words"] = int(np.concatenate(words)[self.rows].sum())
        return {"rows": len(table), **sizes}


def clean_rows(raw: pa.Table, settings: Cleaning) -> CleanedTable:
    table, dropped = (
        choose_contexts(_validate_columns(raw, settings), settings.contexts),
        Counter[str](),
    )
    users, items = _rank_ids(table["user"]), _rank_ids(table["item"])
    rows = _compute_canonical_order(table, users, items)
    is_ordered = "time" in settings.columns or ORDER in table.schema.names
    has_impressions = IMPRESSION in table.schema.names and settings.labels == "keep"
    if (settings.baskets and is_ordered) or has_impressions:
        table = table.append_column(BASKET, pa.array(compute_basket_ids(table, users, rows)))

    def filter_rows(mask: NDArray[np.bool_], reason: str) -> None:
        nonlocal rows
        dropped[reason] += len(mask) - int(np.count_nonzero(mask))
        rows = rows if mask.all() else rows[mask]

    def filter_core() -> None:
        min_counts = (settings.user_core or settings.core, settings.core)
        if max(min_counts) <= 1:
            return
        name = "/".join(map(str, dict.fromkeys(min_counts)))
        filter_rows(
            _compute_core_mask(users[rows], items[rows], *min_counts), f"outside the {name}-core"
        )

    if "text" in settings.columns:
        is_stub = _match_stubs(table["text"], settings.stubs)
        filter_rows(~is_stub[rows], "stub without the review's body")
    needs_rating = "rating" in settings.columns and not settings.keep_unrated
    needs_time = (
        settings.timed_only and "time" in settings.columns and table["time"].null_count < len(table)
    )
    for name in ("user", "item", *["rating"] * needs_rating, *["time"] * needs_time):
        if table[name].null_count:
            filter_rows(table[name].is_valid().to_numpy()[rows], f"no {name}")
    has_weights = WEIGHT in table.schema.names
    if has_weights:
        filter_rows(table[WEIGHT].to_numpy()[rows] > 0, "weight is 0 or negative")
    if (min_rating := settings.least_rating) is not None:
        ratings = table["rating"].to_numpy()[rows]
        filter_rows(ratings >= min_rating, f"no rating of {min_rating:g} or more")
    if settings.labels == "clicks" and settings.rating_threshold is not None:
        filter_rows(~(table["rating"].to_numpy()[rows] < settings.rating_threshold), "not a click")
    elif settings.labels == "clicks" and "label" in settings.columns:
        filter_rows(table["label"].to_numpy()[rows] != 0, "not a click")
    if settings.labels != "keep":
        table = table.select(
            [name for name in table.schema.names if name not in ("label", IMPRESSION)]
        )

    # A rating of the same item in another context is not a duplicate.
    key_columns = [CONTEXT + name for name in get_context_names(table.schema)]
    if PARTITION in table.schema.names:
        partitions = table[PARTITION].to_numpy()
        # `order` is not a key: without times, a copy cannot be distinguished from a repeat.
        keys = [users, items, *_encode_columns(table, "time", FRACTION, *key_columns)]
        filter_rows(_is_in_last_partition(partitions, keys, rows), "copy of a held-out row")
        if BASKET in table.schema.names:
            is_last = _is_in_last_partition(partitions, [table[BASKET].to_numpy()], rows)
            filter_rows(is_last, "same user and timestamp as a held-out row")
    if "text" in settings.columns:
        is_copy = _is_text_copy(table, users, rows, settings.min_repeated_text)
        filter_rows(~is_copy, "text that the same user had already posted")
    order = _get_ordering_columns(table)
    key_columns += ["time", *order] * settings.keep_repeats
    duplicate_keys = [users, items, *_encode_columns(table, *key_columns)]
    is_newest = _mark_first_occurrences(*(codes[rows[::-1]] for codes in duplicate_keys))[::-1]
    if has_weights and settings.keep_repeats:
        table = _sum_weights(table, duplicate_keys, rows)
    repeat_reason = "repeat at the same time" if settings.keep_repeats else "older rating"
    filter_rows(is_newest, f"{repeat_reason} of the same item by the same user")
    filter_core()

    columns = ["user", "item", *(name for name in settings.columns if name in table.schema.names)]
    columns += [WEIGHT] * has_weights
    checksum_input = table.select(columns), rows
    if settings.language and "text" in settings.columns:
        batches = iterate_batches(table.select(["text"]), rows)
        language_masks = [is_in_language(batch["text"], settings.language) for batch in batches]
        filter_rows(
            np.concatenate(language_masks), f"text not in the language '{settings.language}'"
        )
        filter_core()

    source = table.select(list(dict.fromkeys([*columns, *order])))
    contexts = build_context_columns(table, rows, settings.contexts, settings.min_context_rows)
    for name, values in contexts.items():
        source = source.append_column(name, values)
    rule = LabelRule(**settings.model_dump(include=set(LabelRule.model_fields)))
    return CleanedTable(attach_label_rule(source, rule), rows, dict(+dropped), checksum_input)


def _validate_columns(raw: pa.Table, settings: Cleaning) -> pa.Table:
    if ("label" in settings.columns) != ("label" in raw.schema.names):
        raise RecproofError("`columns` must have `label` if, and only if, the format has labels")
    if ORDER in settings.columns and ORDER not in raw.schema.names:
        raise RecproofError("`columns` has `order`, and the format gives none")
    reads_ratings = settings.keep_unrated or settings.least_rating is not None
    if reads_ratings and raw["rating"].null_count == len(raw) > 0:
        raise RecproofError("no row has a rating")
    if settings.rating_threshold is not None and "rating" not in settings.columns:
        raise RecproofError(
            f"rating_threshold={settings.rating_threshold:g} needs ratings, and the data has none"
        )
    if "text" in settings.columns:
        return raw
    # Blank the unused text column, so that it cannot cause a row to be dropped.
    blank = pa.repeat(pa.scalar("", raw["text"].type), len(raw))
    return raw.set_column(raw.schema.get_field_index("text"), "text", blank)


def _get_ordering_columns(table: pa.Table) -> list[str]:
    names = (FRACTION, ORDER, PARTITION, IMPRESSION, BASKET)
    return [name for name in names if name in table.schema.names]


def _encode_columns(table: pa.Table, *names: str) -> list[Codes]:
    return [encode_column(table[name]) for name in names if name in table.schema.names]


def _is_in_last_partition(
    partitions: NDArray[np.integer], keys: list[Codes], rows: RowIndices
) -> NDArray[np.bool_]:
    """Mark those of `rows` whose `keys` occur in no later partition."""
    groups = pd.Series(partitions[rows]).groupby([key[rows] for key in keys], sort=False)
    mask: NDArray[np.bool_] = groups.transform("max").to_numpy() == partitions[rows]
    return mask


def _sum_weights(table: pa.Table, keys: list[Codes], rows: RowIndices) -> pa.Table:
    """Give each of `rows` the total weight of those of `rows` that have the same `keys`."""
    weights = table[WEIGHT].to_numpy().copy()
    groups = pd.Series(weights[rows]).groupby([key[rows] for key in keys], sort=False)
    weights[rows] = groups.transform("sum")
    return table.set_column(table.schema.get_field_index(WEIGHT), WEIGHT, pa.array(weights))


def _is_text_copy(
    table: pa.Table, users: Codes, rows: RowIndices, min_length: int
) -> NDArray[np.bool_]:
    """Mark each repeat of a user's text. Below `min_length`, rating and time must repeat too."""
    lengths = pc.utf8_length(table["text"]).to_numpy()[rows]
    is_short = lengths < min_length
    names = ("rating", "label", "time", FRACTION) if min_length > 1 else ()
    short_keys = (codes[rows] * is_short for codes in _encode_columns(table, *names))
    is_first = _mark_first_occurrences(users[rows], _hash_texts(table["text"])[rows], *short_keys)
    # Null times share a code, but are no evidence that two reviews were posted together.
    has_time = table["time"].is_valid().to_numpy()[rows]
    return np.asarray(~is_first & (lengths > 0) & (has_time | ~is_short))


def _rank_ids(ids: pa.ChunkedArray) -> Codes:
    """Return integer codes that sort like `ids`, but faster."""
    codes, distinct_ids = encode_values(ids)
    return np.argsort(pc.sort_indices(distinct_ids).to_numpy())[codes]


def _hash_texts(texts: pa.ChunkedArray) -> NDArray[np.uint64]:
    chunks = (chunk.to_numpy(zero_copy_only=False) for chunk in texts.chunks)
    hashes = [pd.util.hash_array(chunk, categorize=False) for chunk in chunks]
    return np.concatenate([np.empty(0, np.uint64), *hashes])


def _compute_canonical_order(table: pa.Table, users: Codes, items: Codes) -> RowIndices:
    """Sort rows by user and time. Only the rows that tie on both need the slower keys."""
    times = table["time"].fill_null(0).to_numpy()
    times = times - times.min(initial=0)
    # Ranking takes a sort, so it is done only where the keys would overflow.
    if times.dtype != np.int64 or int(times.max(initial=0)) * len(table) >= 2**62:
        times = np.unique(times, return_inverse=True)[1]
    missing_time = times.max(initial=0) + 1
    times[table["time"].is_null().to_numpy()] = missing_time
    keys = users * (missing_time + 1)
    keys += times
    rows = np.argsort(keys)
    keys.sort()
    is_tie = keys[1:] == keys[:-1]
    is_tied = np.r_[is_tie, False][: len(rows)] | np.r_[False, is_tie][: len(rows)]
    tied_rows = np.sort(rows[is_tied])
    # With many ties, copying their texts would cost more memory than sorting all rows saves.
    if len(tied_rows) > len(rows) // 4:
        return _sort_by_all_keys(table, users, items)
    mask = np.zeros(len(rows), bool)
    mask[tied_rows] = True
    rows[is_tied] = tied_rows[_sort_by_all_keys(table.filter(mask), users[mask], items[mask])]
    return rows


def _sort_by_all_keys(table: pa.Table, users: Codes, items: Codes) -> RowIndices:
    """Sort rows. A hash orders rows that differ only in rating, to avoid a rating bias."""
    hashed_columns = ["user", "item", "rating", *["label"] * ("label" in table.schema.names)]
    keys = {
        "user": users,
        **{name: table[name] for name in ("time", *_get_ordering_columns(table))},
        "item": items,
        "text": table["text"],
        **{name: table[name] for name in table.schema.names if name.startswith(CONTEXT)},
        "is_rated": table["rating"].is_valid(),
        "hash": pd.util.hash_pandas_object(table.select(hashed_columns).to_pandas(), index=False),
    }
    order = pc.sort_indices(pa.table(keys), [(name, "ascending") for name in keys])
    rows: RowIndices = order.to_numpy().astype(np.intp)
    return rows


def _match_stubs(texts: pa.ChunkedArray, pattern: str) -> NDArray[np.bool_]:
    try:
        mask: NDArray[np.bool_] = pc.match_substring_regex(texts, pattern).to_numpy()
    except pa.ArrowInvalid as error:
        raise RecproofError(f"stubs: {error}") from None
    return mask


def _mark_first_occurrences(*columns: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Mark the first row of each distinct combination."""
    mask, rows = np.ones(len(columns[0]), bool), find_repeat_candidates(*columns)
    mask[rows] = ~pd.DataFrame({n: column[rows] for n, column in enumerate(columns)}).duplicated()
    return mask


def _compute_core_mask(
    users: Codes, items: Codes, min_user_rows: int, min_item_rows: int
) -> NDArray[np.bool_]:
    """Mark the largest subset in which every user and item has its minimum row count."""
    mask = np.ones(len(users), bool)
    while True:
        next_mask = mask & (np.bincount(users, mask)[users] >= min_user_rows)
        next_mask &= np.bincount(items, mask)[items] >= min_item_rows
        if next_mask.sum() == mask.sum():
            return mask
        mask = next_mask


def compute_table_checksum(table: pa.Table, rows: RowIndices) -> str:
    """Return a SHA-256 of the values, independent of the Parquet encoding."""
    digest = hashlib.sha256()
    empty, terminator = pa.array(["", "\0"], pa.large_string())
    for name in sorted(table.schema.names):
        for batch in iterate_batches(table.select([name]), rows):
            values = batch[0].combine_chunks().cast(pa.large_string()).fill_null("")
            if len(terminated := pc.binary_join_element_wise(values, empty, terminator)):
                digest.update(
                    terminated.buffers()[2][: pc.sum(pc.binary_length(terminated)).as_py()]
                )
    return digest.hexdigest()
