"""Users' libraries of articles, each drawn mostly from two item clusters, in a fixed split.

Co-occurrence reveals the clusters, so every collaborative model should beat popularity.
"""

from pathlib import Path

import numpy as np

from recproof.data.settings import Generator

CLUSTER_SIZE, CLUSTERS_PER_USER = 25, 2
# The fraction of a user's sampling weight that is spread over the whole catalogue.
GLOBAL_FRACTION = 0.2
TRAINING_ITEM_COUNT = 10


def generate_libraries(settings: Generator) -> list[list[int]]:
    """Return each user's items in random order. An item's cluster is `item // CLUSTER_SIZE`."""
    rng, items = np.random.default_rng(settings.seed), np.arange(settings.items)
    weights, clusters = rng.lognormal(sigma=0.7, size=settings.items), items // CLUSTER_SIZE
    mean_test_count = max(settings.rows / settings.users - TRAINING_ITEM_COUNT, 0)
    libraries = []
    for _ in range(settings.users):
        cluster_weights = weights * np.isin(clusters, rng.choice(clusters, CLUSTERS_PER_USER))
        probabilities = (1 - GLOBAL_FRACTION) * cluster_weights / cluster_weights.sum()
        probabilities += GLOBAL_FRACTION * weights / weights.sum()
        length = min(TRAINING_ITEM_COUNT + rng.poisson(mean_test_count), settings.items)
        sampled_items = rng.choice(items, length, replace=False, p=probabilities)
        libraries.append(rng.permutation(sampled_items).tolist())
    return libraries


def write_dataset(settings: Generator, raw_format: str, train: Path, test: Path) -> None:
    libraries = generate_libraries(settings)
    partitions = {train: slice(TRAINING_ITEM_COUNT), test: slice(TRAINING_ITEM_COUNT, None)}
    for path, indices in partitions.items():
        lines = ([len(items[indices]), *sorted(items[indices])] for items in libraries)
        path.write_text("".join(" ".join(map(str, line)) + "\n" for line in lines))
