"""Checks imported rows against the requirements of the tasks."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recproof.data.schema import FRACTION, ORDER, PARTITION, decode_ids, encode_column

# With fewer rows, a held-out partition would have only one or two.
MIN_ROWS = 20


def _has_four_baskets(rows: pa.Table, has_times: bool) -> bool:
    """Return whether a user has four distinct times or, without times, four rows."""
    users = encode_column(rows["user"])
    counts = np.bincount(users)
    if not has_times:
        return bool(counts.max() >= 4)
    keys = [name for name in ("user", "time", FRACTION) if name in rows.schema.names]
    # The most active user nearly always settles it, without grouping every row.
    candidates = (rows.filter(users == counts.argmax()), rows)
    baskets = (decode_ids(table).group_by(keys).aggregate([]) for table in candidates)
    return any(pc.max(pc.value_counts(t["user"]).field("counts")).as_py() >= 4 for t in baskets)


def explain_unmet_requirements(rows: pa.Table, columns: list[str]) -> dict[str, str]:
    """Return the reason for each requirement of a task that the rows do not meet."""
    rows = rows.drop_columns("text")
    if rows["user"].null_count or rows["item"].null_count:
        rows = rows.filter(pc.field("user").is_valid() & pc.field("item").is_valid())
    values = {
        name: pc.unique(rows[name]).drop_null()
        for name in ("user", "item", "rating", "label")
        if name in rows.schema.names
    }
    general_reason = next(
        (f"it has only {len(values[n])} {n}" for n in ("user", "item") if len(values[n]) < 2),
        f"it has only {len(rows)} rows, and the minimum is {MIN_ROWS}" * (len(rows) < MIN_ROWS),
    )

    def explain_missing_target(name: str) -> str:
        if name not in columns or not len(values[name]):
            return f"it has no {name}s (see --{name})"
        constant_reason = (
            f"every {name} is {values[name][0].as_py():g}, so there is nothing to predict"
        )
        return constant_reason * (len(values[name]) == 1)

    reasons = {
        "interactions": "",
        "ratings": explain_missing_target("rating"),
        "labels": explain_missing_target("label"),
        "sequences": "",
    }
    if "label" not in columns:
        missing_reason = "it has neither labels nor ratings (see --label and --rating)"
        reasons["labels"] = reasons["ratings"] if "rating" in columns else missing_reason
    if not {"time", ORDER} & set(columns):
        reasons["sequences"] = "it has no times (see --time and --in-order)"
    elif not (
        general_reason
        or PARTITION in rows.schema.names
        or _has_four_baskets(rows, "time" in columns)
    ):
        reasons["sequences"] = "no user has four events" + ("time" in columns) * (
            " with distinct times (if each user's rows are listed from the oldest, give "
            "--time none --in-order)"
        )
    return {
        name: general_reason or reason
        for name, reason in reasons.items()
        if general_reason or reason
    }
