"""Operations on a `Run` that several cases share."""

from benchmarks.artifacts import Setup
from benchmarks.timing import measure_warm_cpu_median, measure_warm_median
from recproof.data.splitting.storage import Partition
from recproof.evaluation.losses import compute_auc, compute_mse
from recproof.models.runs import Run
from recproof.models.settings import ModelSettings
from recproof.tasks.registry import get_task_spec

METRIC_FUNCTIONS = {"mse": compute_mse, "auc": compute_auc}


def get_main_metric(settings: ModelSettings) -> str:
    return get_task_spec(settings.task).main_score[0]


def create_run(setup: Setup) -> Run:
    return Run(setup.settings, setup.inputs, seed=0)


def create_warm_run(setup: Setup) -> Run:
    """Return an untrained run, after a discarded one has loaded the compiled code."""
    create_run(setup.replace_settings(epochs=1)).fit()
    return create_run(setup)


def compute_score(run: Run, partition: Partition = "test") -> float:
    metric = METRIC_FUNCTIONS[get_main_metric(run.settings)]
    return metric(
        run.task.load_y_true(run.split, partition), run.predict(run.load_queries(partition))
    )


def measure_epoch_seconds(setup: Setup, repeats: int) -> float:
    return measure_warm_cpu_median(create_run(setup).model.train_epoch, repeats)


def time_epoch(setup: Setup, device: str, repeats: int) -> tuple[float, float]:
    """Return the seconds of an epoch's training, and of its validation."""
    run = Run(setup.settings, setup.inputs, 0, device)
    training_seconds = measure_warm_median(run.model.train_epoch, repeats)
    return training_seconds, measure_warm_median(run.create_validator(), repeats)
