"""Precision@10 of the default lists on each user's last fifth, which recproof never reads.

Run it from the project's root, with data sets of workflow/datasets or the generated `orders`:

    python -m benchmarks.list_quality ml-100k orders

The references share no code with recproof's models. The exit status is 1 if a target is missed.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import scipy.linalg
from scipy.sparse import csr_array

from benchmarks.artifacts import SUITE, prepare_raw_file
from recproof.data.cleaning.rows import clean_rows
from recproof.data.formats import read_format
from recproof.data.schema import ORDER
from recproof.planning.config import read_config
from recproof.tasks.registry import get_task_spec
from recproof.workflow.job_runner import run_job

LIST_LENGTH, HELD_BACK_FRACTION, CHUNK_USERS = 10, 0.2, 1000
EASE_PENALTIES = (10, 30, 100, 300, 1000, 3000)
ORDERS, DAY, FIRST_TIME = "orders", 86_400, 1_600_000_000

# Maps some users' rows of the count matrix to their scores for all items.
Scorer = Callable[[csr_array], np.ndarray]


def generate_orders(user_count: int = 2000, item_count: int = 1500) -> pd.DataFrame:
    """Each basket mixes the customer's staples with other items of the customer's segment."""
    rng, rows = np.random.default_rng(0), []
    popularity = 1 / np.arange(5, item_count + 5)
    segments = popularity * rng.lognormal(0, 1.5, (20, item_count))
    segments /= segments.sum(axis=1, keepdims=True)
    for user in range(user_count):
        probabilities = segments[user % len(segments)]
        staples = rng.choice(item_count, 8, replace=False, p=probabilities)
        rates = rng.beta(2, 3, len(staples))
        for day in np.sort(rng.choice(365, rng.integers(3, 18), replace=False)):
            others = rng.choice(item_count, rng.integers(1, 4), p=probabilities)
            items = np.union1d(staples[rng.random(len(staples)) < rates], others)
            rows += [(user, item, FIRST_TIME + day * DAY) for item in items]
    return pd.DataFrame(rows, columns=["user", "item", "time"])


def read_public_rows(name: str) -> pd.DataFrame:
    """Return the cleaned rows, with integer ids and times, and with ratings if there are any."""
    dataset = read_config(Path("workflow"), {"suite": SUITE}, run_job).datasets[name]
    paths = {role: prepare_raw_file(name, role) for role in dataset.files}
    raw, *_ = read_format(dataset.format, paths, dataset.options)
    table = clean_rows(raw, get_task_spec("top_n").get_cleaning_settings(dataset)).table
    source = table.to_pandas()
    rows = pd.DataFrame({role: pd.factorize(source[role])[0] for role in ("user", "item")})
    rows["time"] = FIRST_TIME + source[ORDER] if ORDER in source else source["time"]
    return rows.assign(rating=source["rating"]) if "rating" in source else rows


def hold_back_rows(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the earlier and the later rows. A user's rows with one time stay together."""
    times = rows.groupby("user")["time"]
    row_counts = times.transform("size")
    earlier_counts = row_counts - (row_counts * HELD_BACK_FRACTION).round().clip(lower=1)
    is_later = times.rank(method="min") > earlier_counts.clip(lower=1)
    return rows[~is_later], rows[is_later]


def build_count_matrix(rows: pd.DataFrame, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows["user"], rows["item"])), shape)


def fit_ease(counts: csr_array, penalty: float) -> Scorer:
    """Steck, WWW 2019: B = I - P / diag(P), where P is the inverse of X'X + penalty * I."""
    binary = counts.sign()
    gram = (binary.T @ binary).toarray()
    gram[np.diag_indices_from(gram)] += penalty
    weights = np.ascontiguousarray(scipy.linalg.inv(gram, overwrite_a=True, assume_a="pos"))
    weights /= -np.diag(weights)
    np.fill_diagonal(weights, 0)
    return lambda histories: histories.sign() @ weights


def build_lists(score: Scorer, counts: csr_array, has_repeats: bool) -> pd.DataFrame:
    chunks = []
    for first in range(0, counts.shape[0], CHUNK_USERS):
        histories = counts[first : first + CHUNK_USERS]
        scores = score(histories)
        if not has_repeats:
            scores[histories.nonzero()] = -np.inf
        chunks.append(np.argpartition(-scores, LIST_LENGTH)[:, :LIST_LENGTH].ravel())
    users = np.arange(counts.shape[0]).repeat(LIST_LENGTH)
    return pd.DataFrame({"user": users, "item": np.concatenate(chunks)})


def compute_precision(lists: pd.DataFrame, later: pd.DataFrame) -> float:
    hits = later[["user", "item"]].drop_duplicates().merge(lists[["user", "item"]])
    return len(hits) / (LIST_LENGTH * later["user"].nunique())


def measure_references(
    earlier: pd.DataFrame, later: pd.DataFrame, has_repeats: bool
) -> dict[str, float]:
    shape = (int(earlier["user"].max()) + 1, int(earlier["item"].max()) + 1)
    training, validation = hold_back_rows(earlier)
    counts, training_counts = (build_count_matrix(rows, shape) for rows in (earlier, training))

    def validate_ease(penalty: float) -> float:
        lists = build_lists(fit_ease(training_counts, penalty), training_counts, has_repeats)
        return compute_precision(lists, validation)

    popularity = counts.sum(axis=0) / (counts.sum() + 1)
    scorers: dict[str, Scorer] = {
        "popularity": lambda histories: np.tile(popularity, (histories.shape[0], 1)),
        "tuned EASE": fit_ease(counts, max(EASE_PENALTIES, key=validate_ease)),
    }
    if has_repeats:
        scorers["buy-again"] = lambda histories: histories.toarray() + popularity
    return {
        name: compute_precision(build_lists(score, counts, has_repeats), later)
        for name, score in scorers.items()
    }


def run_recproof(directory: Path, *arguments: str) -> str:
    """Run a command, print its times, and return the last line of its output."""
    start_time = time.perf_counter()
    command = [sys.executable, "-m", "recproof", *arguments]
    process = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    if process.returncode:
        raise SystemExit(f"recproof {' '.join(arguments)} failed:\n{process.stderr}")
    seconds = time.perf_counter() - start_time
    print(f"  recproof {' '.join(arguments)}: {seconds:.0f} s", flush=True)
    return process.stdout.splitlines()[-1]


def measure_recproof(earlier: pd.DataFrame, later: pd.DataFrame, *options: str) -> float:
    with TemporaryDirectory() as name:
        directory = Path(name)
        earlier.to_csv(directory / "rows.csv", index=False)
        print(" ", run_recproof(directory, "compare", "rows.csv", *options))
        run_recproof(directory, "recommend", "comparison", "--all", "--out", "lists.csv")
        return compute_precision(pd.read_csv(directory / "lists.csv"), later)


def check_targets(name: str, rating_models: str) -> Iterator[bool]:
    """Print each measurement, and yield whether it meets its target."""
    has_repeats = name == ORDERS
    earlier, later = hold_back_rows(generate_orders() if has_repeats else read_public_rows(name))
    print(f"{name}: {len(earlier):,} rows, and {len(later):,} held back", flush=True)
    targets = [((), "buy-again", 1.0) if has_repeats else ((), "tuned EASE", 0.95)]
    if "rating" in earlier and rating_models != "none":
        model_options = ("--models", rating_models) if rating_models else ()
        targets.append((("--task", "rating", *model_options), "popularity", 1.0))
    precisions = [measure_recproof(earlier, later, *options) for options, _, _ in targets]
    references = measure_references(earlier, later, has_repeats)
    print(" ", ", ".join(f"{label}: {value:.4f}" for label, value in references.items()))
    for precision, (options, reference, fraction) in zip(precisions, targets, strict=True):
        ratio = precision / references[reference]
        print(
            f"  {' '.join(options) or 'default'}: {precision:.4f}, {ratio:.0%} of {reference} "
            f"(target {fraction:.0%}: {'met' if ratio >= fraction else 'MISSED'})"
        )
        yield ratio >= fraction


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+")
    parser.add_argument(
        "--rating-models",
        default="",
        help="--models of the rating comparison, or `none` to skip it",
    )
    arguments = parser.parse_args()
    outcomes = [
        is_met
        for name in arguments.datasets
        for is_met in check_targets(name, arguments.rating_models)
    ]
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main()
