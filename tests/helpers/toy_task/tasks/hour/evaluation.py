import numpy as np

from recproof.data.splitting.storage import read_partition
from recproof.evaluation.estimates import estimate_mean
from recproof.evaluation.settings import Score

from .runtime import TASK


def compute_scores(split, partition, run_directory):
    predicted = read_partition(run_directory, partition, "prediction")["prediction"].to_numpy()
    value, influence = estimate_mean(np.abs(predicted - TASK.load_y_true(split, partition)))
    yield Score("all", "mae", value, len(predicted)), influence
