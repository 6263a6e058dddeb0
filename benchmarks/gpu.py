"""Times a training epoch on a GPU, against the plain torch form there and against one CPU core.

Run it from the repository's root. It writes benchmarks/gpu.csv.
"""

import argparse
from pathlib import Path

import torch

from benchmarks.artifacts import Setup, prepare_setup
from benchmarks.plain_torch import PlainTrainer
from benchmarks.processes import call_in_subprocess
from benchmarks.results import save_rows
from benchmarks.runs import time_epoch
from benchmarks.timing import measure_warm_median
from recproof.models.runs import Run

RESULTS = Path(__file__).with_name("gpu.csv")
# The model, and the study, data set and row of the public suite that give its settings.
CASES = [
    ("bert4rec", "cities", "yelp", "BERT4Rec"),
    ("sasrec", "cities", "yelp", "SASRec"),
    ("gru4rec", "cities", "yelp", "GRU4Rec"),
    ("deepconn", "deepconn", "amazon-instruments", "DeepCoNN"),
    ("deepconn", "deepconn", "tripadvisor-hotels", "DeepCoNN"),
    ("dkn", "dkn", "bing-sample", "DKN"),
    ("dkn", "dkn", "ml-100k", "DKN"),
    ("multvae", "baselines", "citeulike-a", "MultVAE"),
    ("lightgcn", "baselines", "citeulike-a", "LightGCN"),
]
GPU_REPEATS, CPU_REPEATS = 5, 1


def time_plain_epoch(name: str, setup: Setup) -> float:
    trainer = PlainTrainer.from_run(name, Run(setup.settings, setup.inputs, 0), "cuda")
    return measure_warm_median(trainer.train_epoch, GPU_REPEATS)


def main() -> None:
    argparse.ArgumentParser("python -m benchmarks.gpu", description=__doc__).parse_args()
    for name, study, dataset, row in CASES:
        setup = prepare_setup(study, dataset, row)
        cpu, cpu_validation = call_in_subprocess(time_epoch, setup, "cpu", CPU_REPEATS).return_value
        gpu, gpu_validation = time_epoch(setup, "cuda", GPU_REPEATS)
        plain = time_plain_epoch(name, setup)
        seconds = {"gpu": gpu, "plain_gpu": plain, "cpu": cpu}
        seconds |= {"gpu_validation": gpu_validation, "cpu_validation": cpu_validation}
        cells = {"model": row, "dataset": dataset}
        cells |= {f"{side}_seconds": f"{value:.3f}" for side, value in seconds.items()}
        cells |= {
            "speedup_over_plain": f"{plain / gpu:.1f}",
            "speedup_over_cpu": f"{cpu / gpu:.1f}",
        }
        cells |= {"gpu": torch.cuda.get_device_name(), "torch": str(torch.__version__)}
        print(*(f"{column}={text}" for column, text in cells.items()), flush=True)
        save_rows(RESULTS, [cells], ["model", "dataset"])


if __name__ == "__main__":
    main()
