"""The declaration of the rating task."""

from recproof.evaluation.settings import COLD_START_SLICES
from recproof.tasks.spec import Metric, TaskSpec

SPEC = TaskSpec(
    name="rating",
    sort_index=1,
    required_columns=("rating",),
    requirement="ratings",
    get_cleaning_rules=lambda _: {
        "keep_unrated": False,
        "keep_repeats": False,
        "timed_only": False,
        "baskets": False,
        "rating_threshold": None,
        "global_mean_fallback": False,
        "labels": "ignore",
    },
    metrics=(
        Metric("mse", is_lower_better=True),
        Metric("rmse", is_lower_better=True, relative_min_effect=0.005),
    ),
    slices=("all", *COLD_START_SLICES),
    main_score=("mse", ""),
    validation_loss_title="MSE",
    default_trial_count=20,
    default_split={"order": "random"},
    baselines=("mean", "bias"),
    default_table={"kind": "comparison", "metrics": ["mse", "rmse"]},
    describe_method=lambda _: ["Predictions are held to the range of the training ratings."],
    synthetic_datasets=("synthetic-hotels",),
)
