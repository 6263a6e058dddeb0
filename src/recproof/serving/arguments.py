"""Validates the arguments of a trained model's methods, and converts them to indices."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recproof.core.errors import RecproofError
from recproof.data.contexts import build_context_columns, choose_contexts
from recproof.data.custom.interactions import read_interactions
from recproof.data.custom.names import make_identifiers
from recproof.data.custom.settings import Layout
from recproof.data.events import IntArray
from recproof.serving.item_filters import format_values, report_unknown_items
from recproof.serving.user_histories import History, UserHistories
from recproof.tasks.histories import Queries

NEW_USER = "(new user)"


class AllUsers(Enum):
    """The default of `users`. It differs from None, which is often a missing id."""

    ALL_USERS = "all users"


ALL_USERS = AllUsers.ALL_USERS
type Users = str | int | Sequence[str | int] | AllUsers | None


def parse_pairs(
    rows: pd.DataFrame, layout: Layout, user_histories: UserHistories, uses_contexts: bool
) -> tuple[Queries, IntArray]:
    """Return the pairs with their users' histories, and each row's context value indices."""
    columns = {role: getattr(layout, role) for role in ("user", "item", "time")}
    present_columns = {role: name if name in rows else None for role, name in columns.items()}
    ignored_columns = dict.fromkeys(["rating", "label", "text"], "none")
    contexts = user_histories.contexts if uses_contexts else {}
    ignored_columns |= {} if contexts else {"time": "none"}
    update = present_columns | ignored_columns | {"context": layout.context if contexts else ()}
    table, _ = read_interactions({"file": rows}, layout.model_copy(update=update))
    # Stored identifiers can differ from the columns' (`column-1`), but have their order.
    names = tuple(make_identifiers(layout.context if contexts else ()) or contexts)
    context_columns = choose_contexts(table, names)
    values = build_context_columns(context_columns, np.arange(len(table)), names, 1).values()
    value_indices = [
        pc.index_in(
            column.cast(pa.large_string()), pa.array(known_values, pa.large_string())
        ).fill_null(0)
        for column, known_values in zip(values, contexts.values(), strict=True)
    ]
    matrix = np.array(value_indices, np.int64).reshape(len(contexts), len(table)).T
    pairs = replace(
        user_histories.get_histories(table["user"]),
        item=user_histories.get_item_indices(table["item"]),
    )
    return pairs, matrix


def resolve_ids(
    user_histories: UserHistories, users: Users, history: History | None, session: History | None
) -> pa.Array:
    """Return the requested user ids, and report unknown items of `history` or `session`."""
    if history is not None and session is not None:
        raise RecproofError("give `history` for a new user or `session` for a stored one, not both")
    events = session if history is None else history
    if users is ALL_USERS and events is None:
        return user_histories.ids
    if users is ALL_USERS or (users is None and events is not None):
        users = NEW_USER
    names = [""] if users is None else format_values(users)
    if "" in names and history is None:
        raise RecproofError(
            "a user id is None, NaN or empty. Pass ids or a `history`, or omit `users` "
            "to list all users."
        )
    if events is not None:
        parameter = "session" if history is None else "history"
        if len(names) != 1:
            raise RecproofError(f"a {parameter} belongs to one user")
        report_unknown_items(user_histories.list_unknown_items(events), parameter)
    return pa.array(names, pa.large_string())


def check_k(k: int) -> None:
    if k < 1:
        raise RecproofError(f"k must be 1 or more, not {k}")


def check_choice(parameter: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise RecproofError(f"{parameter} must be one of {', '.join(choices)}, not {value!r}")


def normalize_history(history: History | None) -> History | None:
    return history if history is None or isinstance(history, Mapping) else format_values(history)


def build_histories(
    source: UserHistories, ids: pa.Array, history: History | None, session: History | None
) -> Queries:
    if history is not None:
        return source.build_new_user(history)
    stored = source.get_histories(ids)
    return stored if session is None else source.append_events(stored, session)
