import numpy as np

from recproof.data.splitting.storage import read_catalogue, read_partition
from recproof.tasks.base import PointwiseTask


class HourTask(PointwiseTask):
    """The queries are item indices."""

    def load_training_data(self, split):
        items, hours = self.load_queries(split, "train"), self.load_y_true(split, "train")
        return items, hours, len(read_catalogue(split))

    def load_queries(self, split, partition, leak=False):
        return read_partition(split, partition, "item")["item"].to_numpy()

    def load_y_true(self, split, partition):
        return read_partition(split, partition, "time")["time"].to_numpy() // 3600 % 24.0

    def create_validation_loss(self, split, queries):
        y_true = self.load_y_true(split, "validation")
        return queries, lambda predicted: np.abs(predicted - y_true).mean()

    def build_queries(self, pairs, contexts, training):
        return pairs.item


TASK = HourTask()
