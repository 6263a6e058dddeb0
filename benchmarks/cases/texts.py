"""Whole training of the models that read text, against the textbook torch form of each.

Both compute one function, so the textbook form would stop at the same epoch with the same score.
It keeps our optimiser, encodes each document only once in a validation, and its time excludes
ConvMF+'s least squares.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.artifacts import Setup, prepare_setup
from benchmarks.processes import call_in_subprocess
from benchmarks.results import Measurement, ResultRow
from benchmarks.runs import compute_score, create_run, create_warm_run, get_main_metric
from benchmarks.timing import measure_warm_cpu_median
from recproof.models.layers.text_cnn import WordCNN
from recproof.models.rating import convmf
from recproof.pretraining.corpus import Texts
from tests.helpers import textbook

MODELS = {
    "deepconn": (("deepconn", "amazon-instruments", "DeepCoNN"), 10),
    "convmf": (("deepconn", "amazon-instruments", "DeepCoNN"), 10),
    "dkn": (("dkn", "bing-sample", "DKN"), 5),
}
BATCHES = 3


def time_training(setup: Setup) -> tuple[float, float, int]:
    run = create_warm_run(setup)
    start_time = time.process_time()
    history = run.fit()
    return time.process_time() - start_time, compute_score(run), len(history.curve)


def _convolve_documents(layer: WordCNN, documents: Texts) -> torch.Tensor:
    widest = max(len(kernel) for kernel in layer.cnn.kernels)
    return textbook.run_text_cnn(layer.cnn, *textbook.pad_documents(documents, widest), layer.words)


def time_textbook_epoch(name: str, setup: Setup, batches: int) -> float:
    run, rng = create_run(setup), np.random.default_rng(0)
    model, size, queries = run.model, setup.settings.batch_size, run.load_queries("validation")
    for layer in model.network.modules():
        if isinstance(layer, WordCNN):
            layer.forward = partial(_convolve_documents, layer)

    def time_pass(rows: np.ndarray, function: Callable[[np.ndarray], Any]) -> float:
        """Extrapolate the seconds for all `rows` from a few random batches."""
        seconds = measure_warm_cpu_median(lambda: function(rng.choice(rows, size)), batches)
        return seconds * len(rows) / size

    if name == "deepconn":
        examples, loss = np.arange(len(run.training)), model.loss
        sides = enumerate([queries.user, queries.item])
        passes = [(np.unique(indices), partial(model.encode_ids, side)) for side, indices in sides]
    elif name == "convmf":
        examples, loss = np.arange(run.training.items), model.compute_batch_loss
        passes = [(examples, model.encode_items)]
    else:
        examples, loss = np.arange(len(run.training)), model.loss
        model.network.forward = partial(textbook.run_dkn, model.network)
        samples = model.create_sampler(queries)
        passes = [(np.arange(len(queries)), lambda rows: model.network(samples(rows)))]
    training = time_pass(examples, lambda rows: model.trainer.optimizer.take_step(loss(rows)))
    model.network.eval()
    with torch.no_grad():
        return training + sum(time_pass(*arguments) for arguments in passes)


def run_case(name: str, work_directory: Path, quick: bool) -> Iterator[ResultRow]:
    row, target = MODELS[name]
    setup, batches = prepare_setup(*row), 1 if quick else BATCHES
    if name == "convmf":
        # No study runs it on these reviews, and it reads what DeepCoNN reads.
        setup = Setup(convmf.Settings(), setup.inputs)
    recproof_result = call_in_subprocess(
        time_training, setup.replace_settings(epochs=2) if quick else setup
    )
    textbook_result = call_in_subprocess(time_textbook_epoch, name, setup, batches)
    seconds, score, epochs = recproof_result.return_value
    yield ResultRow(
        "textbook",
        Measurement(textbook_result.return_value * epochs, None, textbook_result.mb),
        Measurement(seconds, score, recproof_result.mb),
        get_main_metric(setup.settings),
        f"{row[1]}: {epochs} epochs with validation; the same function, from {batches} batches",
        target,
        extrapolated=True,
    )
