"""The declaration of the top-n task."""

from collections.abc import Mapping

from recproof.data.settings import Dataset
from recproof.evaluation.settings import COVERAGE
from recproof.tasks.spec import Metric, TaskSpec


def _describe_method(datasets: Mapping[str, Dataset]) -> list[str]:
    return [
        "Rows of one user with one timestamp stay in one partition. All items are ranked once for "
        "each user, from the rows of earlier partitions. Recall is hits over the user's distinct "
        "held-out items. Tied items are scored as if in random order.",
        *(
            f"In {name}, every rating counts as an interaction, whatever its value."
            if dataset.rating_threshold is None
            else f"In {name}, an item rated below {dataset.rating_threshold:g} is no hit, is not "
            "trained on, and is never listed for that user."
            for name, dataset in datasets.items()
            if "rating" in dataset.columns
        ),
    ]


SPEC = TaskSpec(
    name="top_n",
    sort_index=4,
    get_cleaning_rules=lambda dataset: {
        "keep_repeats": True,
        "timed_only": True,
        "baskets": True,
        "global_mean_fallback": False,
        # Rows below a rating threshold stay, with weight 0, so that their items can be hidden.
        "labels": "clicks" if dataset.rating_threshold is None else "ignore",
    },
    folds_in_histories=True,
    accepts_list_models=True,
    metrics=(
        *(Metric(name, name) for name in ("precision@10", "recall@10", "recall@20", "recall@50")),
        *map(Metric, ("ndcg@10", "map@10", "hr@10")),
        Metric(COVERAGE, "coverage"),
    ),
    cutoff_metrics=("recall", "precision", "ndcg", "map", "hr"),
    protocols=("full",),
    main_score=("ndcg@10", "full"),
    validation_loss_title="1 - NDCG@20",
    default_split={"order": "time", "repeats": "auto"},
    shares_time_split=True,
    baselines=("pop", "pop"),
    default_table={
        "kind": "ranking",
        "metrics": ["ndcg@10", "precision@10", "recall@10", "map@10", "hr@10", COVERAGE],
        "candidates": ["full"],
        "targets": ["all"],
    },
    describe_method=_describe_method,
    synthetic_datasets=("synthetic-libraries",),
)
