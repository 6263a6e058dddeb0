"""Click models, against DeepCTR-Torch and RecBole, at equal inputs, sizes and batch.

An epoch is the same work on all sides. DeepCTR-Torch has no history of sets of tags, so the click
models read an item's id and its first genre.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.artifacts import Setup, prepare_setup
from benchmarks.processes import call_in_subprocess, call_peer
from benchmarks.results import Measurement, ResultRow
from benchmarks.runs import compute_score, create_run, get_main_metric
from benchmarks.timing import measure_warm_cpu_median
from recproof.data.items import ITEMS
from recproof.data.splitting.storage import Partition, count_ids, read_catalogue
from recproof.tasks.click.runtime import TASK as CLICK_TASK

MODELS = {"din": "DIN", "deepfm": "DeepFM", "pnn": "PNN", "widedeep": "Wide&Deep"}
STUDY, DATASET = "pmn", "ml-100k"
PARTITIONS: tuple[Partition, ...] = ("train", "validation", "test")
GENRE_COLUMN = "tags:class"
TARGET = 2
Columns = dict[str, np.ndarray]


def _copy_with_first_genres(split: Path, output_directory: Path) -> Path:
    shutil.copytree(split, output_directory)
    items = read_catalogue(split).select(["item", "title", GENRE_COLUMN])
    pq.write_table(
        items.set_column(2, GENRE_COLUMN, pc.list_slice(items[2], 0, 1)), output_directory / ITEMS
    )
    return output_directory


def _load_padded_samples(split: Path, partition: Partition, history: int) -> Columns:
    """0 is padding, and also an item without a training row."""
    tags = [(item_tags or [""])[0] for item_tags in read_catalogue(split)[GENRE_COLUMN].to_pylist()]
    genre = np.unique(tags, return_inverse=True)[1]
    item_ids = np.arange(len(tags)) * (np.arange(len(tags)) < count_ids(split, "item"))
    rows = CLICK_TASK.load_queries(split, partition)
    length = np.minimum(rows.end - rows.start, history)
    is_event = np.arange(history) < length[:, None]
    events = ((rows.end - length)[:, None] + np.arange(history)) * is_event
    return {
        "item": item_ids[rows.item],
        "genre": genre[rows.item],
        "hist_item": item_ids[rows.event_item[events]] * is_event,
        "hist_genre": genre[rows.event_item[events]] * is_event,
        "hist_rating": rows.event_rating[events].astype(int) * is_event,
        "length": length,
        "label": CLICK_TASK.load_y_true(split, partition),
    }


def time_training(setup: Setup) -> tuple[float, float]:
    run = create_run(setup)
    run.fit()
    score = compute_score(run)
    return measure_warm_cpu_median(run.model.train_epoch, 3), score


def run_case(name: str, work_directory: Path, quick: bool) -> Iterator[ResultRow]:
    setup = prepare_setup(STUDY, DATASET, MODELS[name])
    split = _copy_with_first_genres(setup.split, work_directory / "split")
    setup = Setup(setup.settings, {"split": split})
    if quick:
        setup = setup.replace_settings(epochs=1)
    settings = setup.settings
    for partition in PARTITIONS:
        columns = _load_padded_samples(split, partition, settings.history)
        np.savez(work_directory / f"{partition}.npz", **columns)
    recproof_result = call_in_subprocess(time_training, setup)
    for peer in ("deepctr", "recbole"):
        peer_result = call_peer(
            peer,
            f"{peer}_fields:time_training",
            work_directory,
            name,
            settings.model_dump(mode="json"),
        )
        yield ResultRow(
            peer,
            Measurement(*peer_result.return_value, peer_result.mb),
            Measurement(*recproof_result.return_value, recproof_result.mb),
            get_main_metric(settings),
            f"{DATASET}: CPU seconds of the median epoch, in batches of {settings.batch_size}; "
            "scores at the best validation epoch",
            TARGET,
        )
