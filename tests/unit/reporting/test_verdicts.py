"""The statistics and the rule of a verdict, against worked values and libraries."""

import numpy as np
import pytest
import scipy.stats
from sklearn import metrics as sklearn

from recproof.evaluation import estimates
from recproof.evaluation.verdicts import Effect, Sample, compute_q_values
from recproof.reporting.findings import Finding, decide_verdict, judge_headline


@pytest.mark.parametrize(
    ("low", "high", "margin", "expected"),
    [
        (0.1, 3, 0, "holds"),
        (0.1, 0.5, 0, "holds"),
        (-3, -0.1, 0, "reversed"),
        (-3, 0.9, 0, "too-small"),
        (0, 0, 0, "too-small"),
        (-0.1, 1, 0, "inconclusive"),
        (-0.4, -0.1, 0.5, "holds"),
        (-0.6, 0.1, 0.5, "inconclusive"),
        (-0.9, -0.6, 0.5, "reversed"),
    ],
)
def test_interval_decides_verdict(low, high, margin, expected):
    assert decide_verdict(low, high, min_effect=1, margin=margin) == expected


def create_finding(verdict, dataset="a", effect=1.0, is_inapplicable=False):
    fields = ("", "", dataset, "", 0, "", verdict, "", effect)
    return Finding(*fields, min_effect=1, is_inapplicable=is_inapplicable)


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        (["holds", "holds"], "holds"),
        (["holds", "inconclusive"], "inconclusive"),
        (["holds", "untestable"], "inconclusive"),
        (["inconclusive", "too-small"], "too-small"),
        (["holds", "too-small", "reversed"], "reversed"),
        (["untestable"], "untestable"),
    ],
)
def test_headline_holds_only_if_each_part_does(verdicts, expected):
    assert judge_headline("", list(map(create_finding, verdicts))).verdict == expected


def test_headline_names_weakest_part_and_skips_inapplicable_dataset():
    parts = [create_finding("holds", effect=effect) for effect in (3, 2, 4)]
    answer = judge_headline("", [*parts, create_finding("untestable", "b", None, True)])
    assert (answer.verdict, answer.datasets, answer.weakest.effect) == ("holds", ["a"], 2)


def test_single_variance_component_matches_t_test():
    gains = np.random.default_rng(0).normal(0.2, 1, 40)
    value, influence = estimates.estimate_mean(gains)
    expected = scipy.stats.ttest_1samp(gains, 0)
    for sample in (Sample.from_values([value] * 3, [influence] * 3), Sample(gains, np.zeros(2))):
        assert Effect.from_difference(sample).compute_p_value() == pytest.approx(expected.pvalue)
        assert Effect.from_difference(sample).interval == pytest.approx(
            expected.confidence_interval()
        )


def test_q_values_match_scipy():
    p_values = np.random.default_rng(0).random(30) ** 3
    assert compute_q_values(p_values) == pytest.approx(
        scipy.stats.false_discovery_control(p_values)
    )
    assert compute_q_values([]) == []


@pytest.mark.parametrize(
    ("estimate", "reference_metric"),
    [
        (estimates.estimate_auc, sklearn.roc_auc_score),
        (
            estimates.estimate_f1,
            lambda y_true, probabilities: sklearn.f1_score(y_true, probabilities >= 0.5),
        ),
        (
            lambda y_true, probabilities: estimates.estimate_root(
                estimates.estimate_mean((y_true - probabilities) ** 2)
            ),
            sklearn.root_mean_squared_error,
        ),
    ],
)
def test_influence_matches_leave_one_out(estimate, reference_metric):
    rng = np.random.default_rng(0)
    probabilities = rng.random(1000).round(1)
    y_true = (rng.random(1000) < probabilities).astype(float)
    value, influence = estimate(y_true, probabilities)
    assert value == pytest.approx(reference_metric(y_true, probabilities))
    leave_one_out_values = [
        reference_metric(np.delete(y_true, n), np.delete(probabilities, n)) for n in range(20)
    ]
    np.testing.assert_allclose(
        influence[:20], value - np.array(leave_one_out_values), rtol=0.02, atol=2e-6
    )
