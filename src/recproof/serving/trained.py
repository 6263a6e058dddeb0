"""The trained model of the Python API and the command line."""

import logging
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Literal, get_args, overload

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recproof.core.errors import RecproofError
from recproof.data.custom.settings import Layout
from recproof.data.splitting.settings import RepeatMode
from recproof.data.splitting.storage import UNKNOWN
from recproof.serving.arguments import (
    ALL_USERS,
    Users,
    build_histories,
    check_choice,
    check_k,
    normalize_history,
    parse_pairs,
    resolve_ids,
)
from recproof.serving.evidence import EXPLAINERS, Evidence, select_strongest
from recproof.serving.item_filters import ItemFilter, Values
from recproof.serving.owned_directory import OwnedDirectory
from recproof.serving.ranking import BY_LIST_MODEL, BY_RERANKING, Ranker
from recproof.serving.saved_model import write_saved_model
from recproof.serving.scoring import MODEL_LOCK
from recproof.serving.user_histories import History
from recproof.serving.vectors import Vectors

logger = logging.getLogger(__name__)

# With a context, the model reorders a list model's list of this many times `k` items.
RERANKING_FACTOR = 3
RankBy = Literal["auto", "model"]


class Trained:
    """A trained model, as returned by `recproof.fit` and `recproof.load`.

    Ids are compared as strings, whatever their type in the input.

    Attributes:
        name: The model's display name.
    """

    def __init__(
        self,
        directory: Path,
        name: str,
        layout: Layout | None = None,
        find_list_run: Callable[[], Path] | None = None,
        storage: OwnedDirectory | None = None,
    ) -> None:
        """`find_list_run` returns the list model's directory. `storage` lives as long as `self`."""
        self.directory, self.name, self._storage = directory, name, storage
        self._ranker = Ranker(directory)
        self.run, self.scorer = self._ranker.run, self._ranker.scorer
        self.user_histories = self._ranker.user_histories
        self.layout = layout or Layout(context=tuple(self.user_histories.contexts))
        self._find_list_run, self._list_lock = find_list_run, Lock()
        self._list_ranker: Ranker | None = None

    def load_list_ranker(self) -> Ranker:
        """Return the source of default lists. A rating or click model builds it at first use."""
        with self._list_lock:
            if self._list_ranker is None and self._find_list_run:
                self._list_ranker = Ranker(self._find_list_run(), BY_LIST_MODEL)
        return self._list_ranker or self._ranker

    @property
    def task(self) -> str:
        """The task's name as on the command line, such as `next-item`."""
        return self.run.settings.task.replace("_", "-")

    @overload
    def predict(
        self, rows: pd.DataFrame, *, details: Literal[False] = False
    ) -> NDArray[np.float64]: ...
    @overload
    def predict(self, rows: pd.DataFrame, *, details: Literal[True]) -> pd.DataFrame: ...
    def predict(
        self, rows: pd.DataFrame, *, details: bool = False
    ) -> NDArray[np.float64] | pd.DataFrame:
        """Predict each row's user-item pair.

        Args:
            rows: The user and item columns, and the context columns if the task uses contexts.
            details: Whether to return a DataFrame with the index of `rows`, and the columns
                `prediction`, `is_known_user` and `is_known_item`. Otherwise, unknown ids are
                counted in a logged warning.

        Returns:
            One value for each row: a rating, a click probability or a ranking score.

        Raises:
            RecproofError: A required column is missing or invalid.
        """
        pairs, predictions = self.user_histories.all_users.take(slice(0)), np.empty(0)
        if len(rows):
            pairs, contexts = parse_pairs(
                rows, self.layout, self.user_histories, self.run.task.uses_contexts
            )
            predictions = self.scorer.score_pairs(pairs, contexts)
        is_known_user = pairs.user != UNKNOWN
        is_known_item = (pairs.item != UNKNOWN) & (
            pairs.item < self.user_histories.trained_item_count
        )
        if details:
            flags = {"is_known_user": is_known_user, "is_known_item": is_known_item}
            return pd.DataFrame({"prediction": predictions, **flags}, index=rows.index)
        if not (is_known_user & is_known_item).all():
            logger.warning(
                f"predict: of {len(rows)} rows, {np.sum(~is_known_user)} have an unknown user and "
                f"{np.sum(~is_known_item)} an unknown item. `details=True` marks them."
            )
        return predictions

    def recommend(
        self,
        users: Users = ALL_USERS,
        k: int = 10,
        *,
        context: Mapping[str, str] = {},
        history: History | None = None,
        session: History | None = None,
        exclude: Values = (),
        candidates: Values | None = None,
        where: Mapping[str, Values] = {},
        repeat_items: RepeatMode = "auto",
        rank_by: RankBy = "auto",
    ) -> pd.DataFrame:
        """List each user's best items.

        Args:
            users: A user id or a sequence of ids. The default is all users.
            k: The maximum number of items for each user.
            context: Values by context name. An omitted context has its most frequent value.
            history: A new user's item ids, oldest first, or a mapping from ids to ratings.
            session: Events in the form of `history`, which follow one user's stored history.
            exclude: Item ids that are never listed.
            candidates: If given, only these item ids are listed.
            where: The allowed value, or values, of each named item attribute.
            repeat_items: `include` or `exclude` a user's earlier items. `auto` follows the split.
            rank_by: With `model`, a rating or click model ranks by its own predictions, instead
                of serving its list model's lists.

        Returns:
            The columns `user`, `rank`, `item`, `title`, `score` and `basis`. `basis` is `model`,
            `list model`, `reranked list model`, `similar users` or `popularity`. A list model's
            lists also have this model's `prediction`. `attrs["unknown_items"]` lists the skipped
            ids of `history` and `session`.

        Raises:
            RecproofError: `k` is below 1, a user id is empty, or a context or an attribute is
                unknown.
        """
        history, session = normalize_history(history), normalize_history(session)
        batches = self.recommend_in_batches(
            users,
            k,
            context=context,
            history=history,
            session=session,
            exclude=exclude,
            candidates=candidates,
            where=where,
            repeat_items=repeat_items,
            rank_by=rank_by,
        )
        lists = pa.concat_tables(batches).to_pandas(use_threads=False)
        if events := history or session:
            lists.attrs["unknown_items"] = self.user_histories.list_unknown_items(events)
        return lists

    def recommend_in_batches(
        self,
        users: Users = ALL_USERS,
        k: int = 10,
        *,
        context: Mapping[str, str] = {},
        history: History | None = None,
        session: History | None = None,
        exclude: Values = (),
        candidates: Values | None = None,
        where: Mapping[str, Values] = {},
        repeat_items: RepeatMode = "auto",
        rank_by: RankBy = "auto",
    ) -> Iterator[pa.Table]:
        """Yield the rows of `recommend` as Arrow tables, in bounded memory."""
        check_k(k)
        check_choice("repeat_items", repeat_items, get_args(RepeatMode))
        check_choice("rank_by", rank_by, get_args(RankBy))
        history, session = normalize_history(history), normalize_history(session)
        ids = resolve_ids(self.user_histories, users, history, session)
        contexts = self.user_histories.encode_contexts(context)
        ranker = self._ranker if rank_by == "model" else self.load_list_ranker()
        source = ranker.user_histories
        columns = ranker.order_columns(ItemFilter(exclude, candidates, where).compute_mask(source))
        includes_repeats = (
            ranker.includes_repeats if repeat_items == "auto" else repeat_items == "include"
        )
        is_list_model = ranker is not self._ranker
        is_reranked = is_list_model and bool(context) and "context" in self.run.settings.needs()
        list_length = k * RERANKING_FACTOR if is_reranked else k
        for start in range(0, len(ids) or 1, ranker.batch_size):
            batch_ids = ids[start : start + ranker.batch_size]
            histories = build_histories(source, batch_ids, history, session)
            hidden = [histories, source.get_dropped_rows(batch_ids)]
            if history is not None:
                hidden.append(source.get_histories(batch_ids))
            lists = ranker.build_top_lists(
                histories, hidden, columns, list_length, contexts, includes_repeats
            )
            table = ranker.build_table({"user": batch_ids}, lists)
            if is_list_model:
                own_histories = build_histories(self.user_histories, batch_ids, history, session)
                items = self.user_histories.get_item_indices(table["item"])
                pairs = replace(own_histories.take(lists.rows), item=items)
                predictions = (
                    self.scorer.score_pairs(pairs, contexts) if len(pairs) else np.empty(0)
                )
                table = table.append_column("prediction", pa.array(predictions.round(6)))
            yield _rerank_lists(table, lists.rows, k) if is_reranked else table

    def find_similar_items(
        self,
        item: str | int,
        k: int = 10,
        *,
        exclude: Values = (),
        candidates: Values | None = None,
        where: Mapping[str, Values] = {},
    ) -> pd.DataFrame:
        """List the items that are most similar to one item.

        Args:
            item: An item id.
            k: The maximum number of items.
            exclude: As in `recommend`.
            candidates: As in `recommend`.
            where: As in `recommend`.

        Returns:
            The columns `rank`, `item`, `title`, `score` and `basis`. `basis` is `model`,
            `list model` or, for a model without item similarities, `co-occurrence`.

        Raises:
            RecproofError: `k` is below 1, or the item or an attribute is unknown.
        """
        check_k(k)
        ranker = self.load_list_ranker()
        index = ranker.user_histories.get_known_item_index(item)
        mask = ItemFilter(exclude, candidates, where).compute_mask(ranker.user_histories)
        lists = ranker.find_similar_items(index, ranker.order_columns(mask), k)
        return ranker.build_table({}, lists).to_pandas(use_threads=False)

    def explain(
        self,
        user: str | int | None,
        item: str | int,
        *,
        context: Mapping[str, str] = {},
        history: History | None = None,
    ) -> pd.DataFrame:
        """Show the evidence for one prediction.

        Args:
            user: A user id, or None with a `history`.
            item: An item id.
            context: As in `recommend`.
            history: As in `recommend`.

        Returns:
            The columns `kind`, `evidence` and `weight`. The first row is the prediction, and the
            others are the evidence of each type, by descending absolute weight.

        Raises:
            RecproofError: The model has no explainer, or the user or the item is unknown.
        """
        model = self._ranker.model_name
        if model not in EXPLAINERS:
            raise RecproofError(
                f"{self.name} has no evidence to show. These do: {', '.join(EXPLAINERS)}"
            )
        history = normalize_history(history)
        ids = resolve_ids(self.user_histories, user, history, None)
        user_history = build_histories(self.user_histories, ids, history, None)
        if len(ids) != 1 or user_history.start[0] == user_history.end[0]:
            raise RecproofError(f"the data has no user {user!r}")
        if self.scorer.needs_neighbours(user_history)[0]:
            raise RecproofError(f"{self.name} can explain only the users that it was trained on")
        item_indices = np.array([self.user_histories.get_known_item_index(item)])
        pair, contexts = (
            replace(user_history, item=item_indices),
            self.user_histories.encode_contexts(context),
        )
        query = self.run.task.build_queries(pair, contexts, self.run.training)
        with MODEL_LOCK:
            evidence = select_strongest(
                EXPLAINERS[model](self.run, query, item_indices[0], self.user_histories)
            )
        item_name = self.user_histories.get_item_name(item_indices[0])
        prediction = Evidence(
            "prediction", item_name, float(self.scorer.score_pairs(pair, contexts)[0])
        )
        return pd.DataFrame([prediction, *evidence])

    def load_vectors(self) -> Vectors:
        """Return the vector sets of this model and of its pretrained inputs."""
        return Vectors({self.name: self.directory}, lambda _: self.run.model, self._storage)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a directory that `recproof.load` opens. It holds the data's rows, and no code.

        Args:
            path: The output directory. A model that was saved there is replaced.

        Raises:
            RecproofError: `path` holds files that are not a saved model's.
        """
        runs = {"run": self.directory}
        if (ranker := self.load_list_ranker()) is not self._ranker:
            runs["list_run"] = ranker.directory
        write_saved_model(Path(path), runs, {"name": self.name, "layout": self.layout.model_dump()})


def _rerank_lists(table: pa.Table, rows: NDArray[np.integer], k: int) -> pa.Table:
    """Return the `k` items of each list with the highest `prediction`. `rows` numbers the lists."""
    reranked = table.take(np.lexsort([-table["prediction"].to_numpy(), rows]))
    columns = dict(zip(reranked.schema.names, reranked.columns, strict=True))
    basis = pc.if_else(pc.equal(table["basis"], BY_LIST_MODEL), BY_RERANKING, table["basis"])
    columns |= {"rank": table["rank"], "score": reranked["prediction"], "basis": basis}
    return pa.table(columns).filter(table["rank"].to_numpy() <= k)
