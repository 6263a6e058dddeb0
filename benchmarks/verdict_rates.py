"""Judges one network against itself under other training seeds, on the folds of a real data set.

Every comparison is a tie, so `holds` and `reversed` are errors. It prints no score.
"""

import argparse
from collections import Counter

import numpy as np

from benchmarks.artifacts import prepare_setup
from recproof.data.splitting.storage import read_partition
from recproof.evaluation.estimates import FloatArray, estimate_mean
from recproof.evaluation.verdicts import Effect, Sample
from recproof.models.runs import Run
from recproof.reporting.findings import decide_verdict

FOLD_COUNT, SEED_COUNT, COMPARISON_COUNT = 9, 6, 2000


def score_fold(study: str, dataset: str, row: str, fold: int) -> list[tuple[float, FloatArray]]:
    """Return the MSE, and its influences by user, under each training seed."""
    setup, scores = prepare_setup(study, dataset, row, fold), []
    rows = read_partition(setup.split, "test", "owner", "rating")
    for seed in range(SEED_COUNT):
        run = Run(setup.settings, setup.inputs, fold * SEED_COUNT + seed)
        run.fit()
        errors = run.predict(run.load_queries("test")) - rows["rating"].to_numpy()
        value, influence = estimate_mean(np.square(errors))
        scores.append((value, np.bincount(rows["owner"].to_numpy(), influence).astype(float)))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.verdict_rates", description=__doc__)
    parser.add_argument("--dataset", default="tripadvisor-hotels")
    parser.add_argument("--row", default="CCANN_rand", help="a row of the study ccann")
    arguments = parser.parse_args()
    folds = [score_fold("ccann", arguments.dataset, arguments.row, n) for n in range(FOLD_COUNT)]
    rng, ties, gains = np.random.default_rng(0), Counter[str](), Counter[str]()
    for _ in range(COMPARISON_COUNT):
        pairs = [[fold[n] for n in rng.permutation(SEED_COUNT)[:2]] for fold in folds]
        first, second = (
            Sample.from_values([value for value, _ in side], [by_user for _, by_user in side])
            for side in zip(*pairs, strict=True)
        )
        low, high = Effect.from_difference(first - second).interval
        threshold = 0.01 * float(second.values.mean())
        ties[decide_verdict(low, high, threshold)] += 1
        gains[decide_verdict(low + threshold, high + threshold, threshold)] += 1
    for name, counts in (("ties", ties), ("gains of exactly the threshold", gains)):
        rates = (f"{verdict} {count / COMPARISON_COUNT:.2%}" for verdict, count in counts.items())
        print(f"{name}: {', '.join(rates)}")


if __name__ == "__main__":
    main()
