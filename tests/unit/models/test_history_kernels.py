import numpy as np

from recproof.models.kernels.histories import compute_level_fractions, select_histories


def test_histories_exclude_the_candidates_events():
    start, end, candidates = np.array([[0, 2, 1], [3, 2, 4], [7, 7, 9]])
    indices, offsets = select_histories(start, end, candidates, np.array([7, 8, 7, 9]))
    assert (indices.tolist(), offsets.tolist()) == ([1, 1, 2], [0, 1, 1, 3])


def test_level_fractions_are_zero_for_an_empty_history():
    fractions = compute_level_fractions(np.array([0, 2, 2, 2, 1]), np.array([0, 4, 4, 5]), 3)
    assert fractions.tolist() == [[0.25, 0, 0.75], [0, 0, 0], [0, 1, 0]]
