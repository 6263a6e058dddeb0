"""The declaration of the click task."""

from collections.abc import Mapping

from recproof.data.settings import Dataset
from recproof.evaluation.settings import DAYS
from recproof.tasks.spec import AUC_MIN_EFFECT, BASKET_RULE, Metric, TaskSpec

_DEFAULT_LABEL_RULE = (
    "Unless the data has labels, a click is a rating above its user's training mean, or above the "
    "global training mean if the user's ratings do not differ."
)


def _describe_method(datasets: Mapping[str, Dataset]) -> list[str]:
    label_rules = (
        _DEFAULT_LABEL_RULE
        if dataset.rating_threshold is None
        else f"In {name}, a click is a rating of {dataset.rating_threshold:g} or more."
        for name, dataset in datasets.items()
    )
    return [BASKET_RULE, *dict.fromkeys(label_rules)]


SPEC = TaskSpec(
    name="click",
    sort_index=2,
    required_columns=("label",),
    requirement="labels",
    get_cleaning_rules=lambda dataset: {
        "keep_repeats": "label" in dataset.columns,
        "timed_only": True,
        "baskets": True,
        "global_mean_fallback": dataset.global_mean_fallback or dataset.imported is not None,
        "labels": "keep",
    },
    uses_histories=True,
    metrics=(
        Metric("auc", min_effect=AUC_MIN_EFFECT),
        Metric("user-auc", "per-user AUC", min_effect=AUC_MIN_EFFECT),
        Metric("logloss", "log loss", is_lower_better=True),
        Metric("f1"),
        Metric("impression-auc", "per-impression AUC", min_effect=AUC_MIN_EFFECT),
        *map(Metric, ("mrr", "ndcg@5", "ndcg@10")),
    ),
    slices=("all", *DAYS),
    main_score=("auc", ""),
    validation_loss_title="1 - AUC",
    default_split={"order": "time"},
    baselines=("alwaysclick", "itemmean"),
    default_table={"kind": "comparison", "metrics": ["auc", "user-auc", "logloss"]},
    describe_method=_describe_method,
    synthetic_datasets=("synthetic-films", "synthetic-bing"),
)
