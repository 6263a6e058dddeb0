"""BERT4Rec, SASRec and GRU4Rec on amazon-beauty, against RecTools, RecBole and Cornac."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import ranking
from benchmarks.artifacts import Setup, prepare_setup
from benchmarks.cases.sequence_settings import LENGTH, PEERS, RECPROOF_SETTINGS
from benchmarks.processes import call_in_subprocess, call_peer
from benchmarks.results import Measurement, ResultRow
from benchmarks.runs import create_warm_run, measure_epoch_seconds
from benchmarks.timing import measure_cpu_seconds
from recproof.data.events import compute_offsets
from recproof.data.splitting.popularity import read_popularity
from recproof.models.registry import get_settings_class
from recproof.tasks.next_item import Histories
from recproof.tasks.next_item.runtime import TASK as NEXT_ITEM_TASK

TARGETS = {"bert4rec": 30, "sasrec": 5, "gru4rec": 10}
# RecTools' default masking rate and no additional masks, so that the target counts are equal.
SAME_EPOCH = {"bert4rec": {"masking": 0.15, "last_only": 0}, "sasrec": {}}
BUDGET, QUICK_BUDGET, TIMED_STEPS = 60, 3, 3


def prepare_beauty_setup(name: str, work_directory: Path) -> Setup:
    """Return the model's setup on amazon-beauty, and write the sequences to `work_directory`."""
    setup = prepare_setup("cities", "amazon-beauty", "GRU4Rec")
    test_histories = NEXT_ITEM_TASK.load_queries(setup.split, "test").histories
    items, offsets = Histories(
        test_histories.items, test_histories.start, test_histories.end + 1
    ).joined()
    np.savez(work_directory / ranking.FILE, items=items, offsets=offsets)
    return Setup(get_settings_class(name)(), setup.inputs)


def get_sizes(setup: Setup) -> dict[str, int]:
    return setup.settings.model_dump(include={"size", "length", "layers", "heads"})


def record_curve(
    setup: Setup, work_directory: Path, goal: float, budget: float
) -> list[tuple[float, ...]]:
    """The training seconds and both scores after each epoch, up to the goal or the budget."""
    model, seconds = create_warm_run(setup).model, 0.0
    points: list[tuple[float, ...]] = []

    def score_histories(histories: list[np.ndarray]) -> np.ndarray:
        offsets = compute_offsets(np.array(list(map(len, histories))))
        return model.predict(Histories(np.concatenate(histories), offsets[:-1], offsets[1:]))

    while not points or (points[-1][1] < goal and seconds < budget):
        seconds += measure_cpu_seconds(model.train_epoch)
        points.append(
            (
                seconds,
                *(
                    ranking.compute_ndcg(score_histories, work_directory, partition)
                    for partition in ranking.TARGET_OFFSETS
                ),
            )
        )
    return points


def run_time_to_score_case(name: str, work_directory: Path, quick: bool) -> Iterator[ResultRow]:
    setup = prepare_beauty_setup(name, work_directory).replace_settings(
        length=LENGTH, softmax="sampled", **RECPROOF_SETTINGS[name]
    )
    budget, counts = QUICK_BUDGET if quick else BUDGET, read_popularity(setup.split).astype(float)
    popularity_score = ranking.compute_ndcg(
        lambda rows: np.tile(counts, (len(rows), 1)), work_directory, "validation"
    )
    peers = {
        peer: call_peer(
            peer,
            f"{peer}_sequences:train_within_budget",
            work_directory,
            name,
            get_sizes(setup),
            options,
            budget,
        )
        for peer, options in PEERS[name].items()
    }
    recproof_result = call_in_subprocess(
        record_curve,
        setup,
        work_directory,
        max(result.return_value[1] for result in peers.values()),
        budget,
    )
    for peer, peer_result in peers.items():
        seconds, goal, score = peer_result.return_value
        method = (
            f"amazon-beauty, length {LENGTH}: training time to the peer's best validation NDCG@10 "
            f"within {budget} s ({goal:.4f}), on {ranking.USER_COUNT} users, "
            "checked after our epochs"
        )
        if (name, peer) == ("bert4rec", "cornac"):
            method += "; Cornac's BERT4Rec predicts the end of each prefix, and masks nothing"
        if goal <= popularity_score:
            method += f"; that goal is no better than popularity ({popularity_score:.4f})"
        reached = next((point for point in recproof_result.return_value if point[1] >= goal), None)
        if not reached:
            _, best, test = max(recproof_result.return_value, key=lambda point: point[1])
            method += f"; NOT REACHED by recproof in {budget} s (best {best:.4f})"
            reached = None, best, test
        measurements = (
            Measurement(seconds, score, peer_result.mb),
            Measurement(reached[0], reached[2], recproof_result.mb),
        )
        yield ResultRow(peer, *measurements, "ndcg@10", method, TARGETS[name])


def run_epoch_case(name: str, work_directory: Path, quick: bool) -> Iterator[ResultRow]:
    setup = prepare_beauty_setup(name, work_directory).replace_settings(
        softmax="full", **SAME_EPOCH[name]
    )
    steps, batch = 1 if quick else TIMED_STEPS, setup.settings.batch_size
    peer_result = call_peer(
        "rectools",
        "rectools_sequences:time_epoch",
        work_directory,
        name,
        get_sizes(setup),
        batch,
        steps,
    )
    recproof_result = call_in_subprocess(measure_epoch_seconds, setup, 1)
    yield ResultRow(
        "rectools",
        Measurement(peer_result.return_value, None, peer_result.mb),
        Measurement(recproof_result.return_value, None, recproof_result.mb),
        "",
        f"amazon-beauty, length {setup.settings.length}: an epoch with a softmax over all items; "
        f"the peer's from {steps} batches",
        TARGETS[name],
        extrapolated=True,
    )
