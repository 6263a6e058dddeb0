"""What S-Div predicts: each head item, and each cluster of tail items."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import MiniBatchKMeans

from recproof.data.events import IntArray, compute_offsets
from recproof.tasks.next_item import Histories

# How many of the clusters passed on the way to the next head item a label lists.
MAX_CLUSTERS = 3


def cluster_items(
    content: csr_array, is_head: np.ndarray, popularity: IntArray, seed: int
) -> tuple[IntArray, IntArray]:
    """Each known item's class, and for each class the item that it recommends."""
    head, tail = np.flatnonzero(is_head), np.flatnonzero(~is_head & (popularity > 0))
    classes = np.zeros(len(popularity), np.int64)
    classes[head] = np.arange(len(head))
    if not len(tail):
        return classes, head
    cluster_count = max(len(tail) // popularity[head].min(), 1)
    vectors = content[tail]
    kmeans = MiniBatchKMeans(cluster_count, n_init=1, random_state=seed).fit(vectors)
    clusters = np.unique(kmeans.labels_, return_inverse=True)[1]
    centres = kmeans.cluster_centers_
    distance = np.square(centres).sum(1)[kmeans.labels_] + vectors.power(2).sum(1)
    rows = np.arange(len(tail)).repeat(np.diff(vectors.indptr))
    products = vectors.data * centres[kmeans.labels_[rows], vectors.indices]
    distance -= 2 * np.bincount(rows, products, len(tail))
    # Of items that are equally near a centre, the most popular represents it.
    order = np.lexsort((-popularity[tail], distance.round(6), clusters))
    nearest = order[np.unique(clusters[order], return_index=True)[1]]
    classes[tail] = len(head) + clusters
    return classes, np.append(head, tail[nearest])


@dataclass(frozen=True)
class Labels:
    """For each head event: the next head item's class, then the clusters on the way. -1 is none."""

    heads: Histories
    lists: IntArray

    @classmethod
    def from_histories(
        cls, users: Histories, basket_start: IntArray, is_head: np.ndarray, classes: IntArray
    ) -> "Labels":
        items, offsets = users.joined()
        is_head_event, user_indices = is_head[items], np.arange(len(users)).repeat(np.diff(offsets))
        head_offsets = compute_offsets(is_head_event)
        lists = np.full((head_offsets[-1], 1 + MAX_CLUSTERS), -1)
        # The events that have a head event of their own user before their basket, and which one.
        events = np.flatnonzero(head_offsets[basket_start] > head_offsets[offsets[user_indices]])
        source, label = head_offsets[basket_start[events]] - 1, classes[items[events]]
        lists[source[is_head_event[events]], 0] = label[is_head_event[events]]
        tail_labels = np.column_stack([source, label])[~is_head_event[events]]
        source, label = tail_labels[np.sort(np.unique(tail_labels, axis=0, return_index=True)[1])].T
        column = 1 + np.arange(len(source)) - np.searchsorted(source, source)
        fits = column <= MAX_CLUSTERS
        lists[source[fits], column[fits]] = label[fits]
        return cls(users.filter_items(is_head), lists)
