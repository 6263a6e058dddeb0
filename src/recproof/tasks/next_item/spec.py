"""The declaration of the next-item task."""

from recproof.evaluation.protocols import PROTOCOLS
from recproof.evaluation.settings import COVERAGE, TAIL_AUC, TAILS
from recproof.tasks.spec import AUC_MIN_EFFECT, BASKET_RULE, Metric, TaskSpec

SPEC = TaskSpec(
    name="next_item",
    sort_index=3,
    required_columns=("order",),
    requirement="sequences",
    get_cleaning_rules=lambda _: {
        "keep_repeats": True,
        "timed_only": True,
        "baskets": True,
        "global_mean_fallback": False,
        "labels": "clicks",
    },
    uses_histories=True,
    uses_negatives=True,
    accepts_list_models=True,
    metrics=(
        *map(Metric, ("hr@5", "hr@10", "ndcg@10", "mrr")),
        Metric(COVERAGE, "coverage"),
        Metric(TAIL_AUC, "AUC within the tail", min_effect=AUC_MIN_EFFECT),
    ),
    cutoff_metrics=("hr", "ndcg", "mrr"),
    slices=("all", "new", *(end + suffix for suffix in TAILS for end in ("head", "tail"))),
    protocols=PROTOCOLS,
    main_score=("ndcg@10", "full"),
    validation_loss_title="1 - NDCG",
    default_trial_count=8,
    default_split={"order": "last", "negatives": 99, "repeats": "auto"},
    baselines=("spop", "pop"),
    default_table={
        "kind": "ranking",
        "metrics": ["hr@10", "ndcg@10", "mrr"],
        "candidates": ["full"],
        "targets": ["all"],
    },
    extra_tables={
        "tail": {"title": "Head and tail", "metrics": ["hr@10"], "targets": ["head", "tail"]}
    },
    describe_method=lambda _: [
        f"{BASKET_RULE} A target is ranked among all items, except those of its history where "
        "repeats are excluded. At most 1,000 evenly spaced targets a user are scored."
    ],
    synthetic_datasets=("synthetic-sequences",),
)
