from recproof.tasks.spec import Metric, TaskSpec

SPEC = TaskSpec(
    name="hour",
    required_columns=("time",),
    get_cleaning_rules=lambda dataset: {"timed_only": True, "labels": "ignore"},
    metrics=(Metric("mae", "error in hours", is_lower_better=True),),
    main_score=("mae", ""),
    validation_loss_title="MAE",
    default_split={"order": "random"},
    baselines=("noon", "itemhour"),
    default_table={"kind": "comparison", "metrics": ["mae"]},
)
