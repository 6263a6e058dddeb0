import csv
import re
from pathlib import Path

import numpy as np
import pytest
from workspaces import STUDY

from recproof.core.artifacts import RECORD, write_record
from recproof.evaluation.influence import UserInfluences
from recproof.evaluation.settings import Score
from recproof.planning.study import Study
from recproof.planning.study_plan import Cell, DatasetPlan, StudyPlan
from recproof.reporting.claims import judge_claims
from recproof.reporting.flags import list_table_flags
from recproof.reporting.formats import render_csv, render_json, render_markdown
from recproof.reporting.latex import render_latex
from recproof.reporting.outputs import comparison, ranking
from recproof.reporting.results import Results
from recproof.reporting.table import Column, Measured, Table

# For each data set and row, each seed's MSE on all rows and on the cold users'.
SCORES = {
    "a": {"Mean": [(1.0, 2.0), (1.2, 2.0)], "Bias": [(0.7, 1.0), (0.8, 1.0)]},
    "b": {"Mean": [(2.0, 2.0), (2.2, 2.0)], "Bias": [(2.5, 1.0), (2.6, 1.0)]},
}
CLAIM = {"text": "", "output": "comparison", "better": "Bias", "worse": "Mean", "metric": "mse"}


def create_results(directory, group=None, scores=SCORES, metric="mse", validation=None, **changes):
    """`validation` has scores by row, which replace the test scores on validation."""
    values = {key: value for key, value in STUDY.items() if key != "suites"}
    study = Study(**values | {"datasets": list(scores)} | changes)
    cells = []
    for dataset, rows in scores.items():
        for row, seeds in rows.items():
            for seed, (overall, cold) in enumerate(seeds):
                evaluation_directory = directory / f"{dataset}{row}{seed}"
                evaluation_directory.mkdir()
                measured = [Score("all", metric, overall, 9), Score("cold-users", metric, cold, 2)]
                validated = [Score("all", metric, (validation or {}).get(row, overall), 9)]
                write_record(
                    evaluation_directory / RECORD, {"test": measured, "validation": validated}
                )
                by_user = UserInfluences(np.arange(9))
                for score in measured:
                    by_user.add_score(score, np.zeros(9))
                by_user.save(evaluation_directory)
                cells.append(
                    Cell(
                        output="comparison",
                        dataset=dataset,
                        row=row,
                        point=None,
                        seed=seed,
                        run=evaluation_directory / "run",
                        evaluation=evaluation_directory,
                    )
                )
    dataset_plan = DatasetPlan(credit="", group=group, is_synthetic=False, cleaned=Path())
    datasets = dict.fromkeys(scores, dataset_plan)
    return Results(
        StudyPlan(name="t", suite="s", study=study, datasets=datasets, skipped={}, cells=cells)
    )


def build_comparison(study_results):
    view = study_results.get_view("comparison")
    return comparison.build_table(view.output, view)


def test_comparison_has_means_deviations_and_separate_published_columns(tmp_path):
    output = STUDY["outputs"]["comparison"] | {"published": {"Yelp": {"Bias": 1.46}}}
    table = build_comparison(create_results(tmp_path, outputs={"comparison": output}))
    assert "| Mean | 1.1000 ± 0.1414 | **2.1000 ± 0.1414** | – |" in render_markdown(table)
    assert r"Bias & \textbf{0.7500 $\pm$ 0.0707} & 2.5500 $\pm$ 0.0707 & 1.46 \\" in render_latex(
        table
    )
    assert list(csv.DictReader(render_csv(table).splitlines()))[1] == {
        "Model": "Bias",
        "Test MSE a mean": "0.75",
        "Test MSE a sd": "0.070711",
        "Test MSE b mean": "2.55",
        "Test MSE b sd": "0.070711",
        "Published Yelp": "1.46",
    }


@pytest.mark.parametrize(
    ("tuned_datasets", "expected_note"),
    [
        ("ab", "Tuning: 2 trials a model."),
        ("a", "Tuning on a: 2 trials a model. Tuning on b: none."),
    ],
)
def test_tuning_note_names_datasets_if_budgets_differ(tmp_path, tuned_datasets, expected_note):
    tuned = {"trials": 2, "datasets": {name: {} for name in tuned_datasets}}
    assert (
        expected_note
        in create_results(tmp_path, tuned=tuned).get_view("comparison").collect_notes()
    )


def test_comparison_shows_published_baseline_that_is_not_run(tmp_path):
    published = {"Yelp": {"SVD++": 1.52, "Bias": 1.46}, "Beer": {"NMF": 0.31}}
    output = STUDY["outputs"]["comparison"] | {"published": published}
    table = build_comparison(create_results(tmp_path, outputs={"comparison": output}))
    assert table.rows == ["Mean", "Bias", "SVD++", "NMF"]
    assert "| SVD++ | not run | not run | 1.52 | – |" in render_markdown(table)
    assert render_csv(table).endswith("NMF,not run,,not run,,,0.31\n")
    assert "SVD++" in render_latex(table) and "SVD++" in render_json(table)


def test_ranking_matches_published_rows_by_label_and_appends_the_rest(tmp_path):
    output = {
        "kind": "ranking",
        "title": "",
        "rows": ["Mean", "Bias"],
        "metrics": ["mrr"],
        "candidates": ["full"],
        "targets": ["all"],
        "published": {"Yelp": {"Mean": 0.1, "b: Bias": 0.2, "Caser": 0.3}},
    }
    view = create_results(
        tmp_path,
        task="next_item",
        protocols={"paper": {"order": "last", "negatives": 9}},
        outputs={"comparison": output},
    ).get_view("comparison")
    table = ranking.build_table(view.output, view)
    assert table.rows == ["a: Mean", "a: Bias", "b: Mean", "b: Bias", "Caser"]
    assert table.columns[0].values[-1] == "not run"
    assert table.columns[1].values == [0.1, None, 0.1, 0.2, 0.3]


def test_a_group_is_averaged_seed_by_seed(tmp_path):
    (column,) = build_comparison(create_results(tmp_path, group="Both")).columns
    assert (column.label, column.values[0].values) == (
        "Both (mean of 2)",
        pytest.approx((1.5, 1.7)),
    )


def test_leakage_row_is_labelled_and_excluded_from_best(tmp_path):
    table = build_comparison(
        create_results(tmp_path, rows=STUDY["rows"] | {"Bias": {"model": "bias", "leakage": True}})
    )
    assert (table.rows, table.columns[0].best) == (["Mean", "Bias [LEAKAGE]"], {0})


def test_positive_effect_supports_claim(tmp_path):
    claims = {"plain": CLAIM, "cold": CLAIM | {"slice": "cold-users", "more_than_on": "all"}}
    effects = [finding.effect for finding in judge_claims(create_results(tmp_path, claims=claims))]
    assert effects == pytest.approx([0.35, -0.45, 0.65, 1.45])


@pytest.mark.parametrize(
    ("task", "metric", "winner"), [("rating", "mse", "Bias"), ("click", "auc", "Mean")]
)
def test_verdict_respects_metric_direction(tmp_path, task, metric, winner):
    rows = {"Mean": [(0.8, 0), (0.801, 0), (0.799, 0)], "Bias": [(0.7, 0)] * 3}
    pairs = {"Bias": "Mean", "Mean": "Bias"}
    study_results = create_results(
        tmp_path,
        scores={"a": rows},
        metric=metric,
        task=task,
        protocols={"paper": {"order": "time"}},
        outputs={"comparison": STUDY["outputs"]["comparison"] | {"metrics": [metric]}},
        claims={
            one.lower(): CLAIM | {"better": one, "worse": other, "metric": metric}
            for one, other in pairs.items()
        },
    )
    verdicts = {finding.claim: finding.verdict for finding in judge_claims(study_results)}
    assert verdicts == {winner.lower(): "holds", pairs[winner].lower(): "reversed"}
    assert re.search(
        rf"\| {pairs[winner]} \| [^|]*† \|", render_markdown(build_comparison(study_results))
    )


@pytest.mark.parametrize(("fraction", "verdict"), [(0.01, "reversed"), (0.05, "holds")])
def test_relative_margin_scales_with_worse_row_score(tmp_path, fraction, verdict):
    scores = {"a": {"Mean": [(2.0, 0)] * 3, "Bias": [(2.05, 0), (2.051, 0), (2.049, 0)]}}
    claims = {"no-harm": CLAIM | {"relative_margin": fraction}}
    (finding,) = judge_claims(create_results(tmp_path, scores=scores, claims=claims))
    assert (finding.margin, finding.verdict) == (pytest.approx(2 * fraction), verdict)


def test_reference_is_best_on_validation_and_marks_have_a_direction(tmp_path):
    scores = {"a": {"Mean": [(0.8, 0), (0.801, 0), (0.799, 0)], "Bias": [(0.7, 0)] * 3}}
    results = create_results(tmp_path, scores=scores, validation={"Mean": 0.1})
    (column,) = build_comparison(results).columns
    assert (column.best, column.marks) == ({0}, {1: "‡"})


@pytest.mark.parametrize(
    ("task", "metric", "expected"),
    [("rating", "mse", 0.02), ("rating", "rmse", 0.01), ("click", "auc", 0.005)],
)
def test_threshold_is_fixed_for_each_metric(tmp_path, task, metric, expected):
    results = create_results(
        tmp_path,
        scores={"a": {"Mean": [(2.0, 0)] * 3, "Bias": [(2.0001, 0), (2.0, 0), (1.9999, 0)]}},
        metric=metric,
        task=task,
        protocols={"paper": {"order": "time"}},
        outputs={"comparison": STUDY["outputs"]["comparison"] | {"metrics": [metric]}},
        claims={"plain": CLAIM | {"metric": metric}},
    )
    (finding,) = judge_claims(results)
    assert (finding.min_effect, finding.verdict) == (pytest.approx(expected), "too-small")


def test_further_claims_change_no_verdict(tmp_path):
    scores = {"a": {"Mean": [(1.0, 0), (1.04, 0), (1.08, 0)], "Bias": [(0.93, 0)] * 3}}
    claims = {f"claim-{n}": CLAIM for n in range(20)}
    findings = judge_claims(create_results(tmp_path, scores=scores, claims=claims))
    assert {(finding.verdict, finding.p > 0.04) for finding in findings} == {("holds", True)}


def test_claim_is_judged_against_listed_row_that_is_best_on_validation(tmp_path):
    scores = {"a": {"Mean": [(1.0, 0)] * 2, "PMF": [(0.9, 0)] * 2, "Bias": [(0.7, 0)] * 2}}
    results = create_results(
        tmp_path,
        scores=scores,
        validation={"Mean": 0.8},
        rows=STUDY["rows"] | {"PMF": {"model": "pmf"}},
        outputs={"comparison": STUDY["outputs"]["comparison"] | {"rows": list(scores["a"])}},
        claims={"plain": CLAIM | {"worse": ["PMF", "Mean"]}},
    )
    (finding,) = judge_claims(results)
    assert (finding.effect, finding.reason[:12]) == (pytest.approx(0.3), "Mean is best")


def test_flags_name_weak_rows_and_equal_predictions(tmp_path):
    scores = {"Mean": [(1.0, 2)], "Bias": [(0.7, 1)], "PMF": [(0.75, 1)], "MF": [(0.7, 1)]}
    results = create_results(
        tmp_path,
        scores={"a": scores},
        rows={row: {"model": row.lower()} for row in scores},
        outputs={"comparison": STUDY["outputs"]["comparison"] | {"rows": list(scores)}},
    )
    assert list_table_flags(results.get_view("comparison")) == [
        "On a, behind Bias in validation MSE: PMF by 0.05.",
        "On a, Bias and MF have equal predictions.",
    ]


def test_claim_rejects_two_margins(tmp_path):
    claims = {"no-harm": CLAIM | {"margin": 0.1, "relative_margin": 0.1}}
    with pytest.raises(ValueError, match="either `margin` or `relative_margin`"):
        create_results(tmp_path, claims=claims)


def test_one_seed_is_untestable_with_its_reason(tmp_path):
    scores = {"a": {"Mean": [(1, 1)], "Bias": [(0, 0)]}}
    (finding,) = judge_claims(create_results(tmp_path, scores=scores, claims={"plain": CLAIM}))
    assert (finding.verdict, finding.reason[:8]) == ("untestable", "one seed")


def test_render_table_escapes_text_in_every_format():
    text = r"=<b>|_&%\input{x}"
    table = Table(text, text, [text], [Column(text, text, [Measured((-1.0,))])], [text])
    assert list(csv.reader(render_csv(table).splitlines()))[1] == [f"'{text}", "-1.0", ""]
    assert render_markdown(table).count(r"=\<b\>\|\_\&%\\input{x}") == 6
    assert (
        render_latex(table).count(
            r"=\textless{}b\textgreater{}\textbar{}\_\&\%\textbackslash{}input\{x\}"
        )
        == 7
    )


@pytest.mark.parametrize(("column_count", "environment"), [(2, "table"), (5, "table*")])
def test_latex_has_label_own_caption_and_notes_as_comments(column_count, environment):
    columns = [Column("", "MSE", [Measured((1.0, 2.0))])] * column_count
    table = Table(
        "Scores (the paper's Table 3)", "", ["A"], columns, ["A\nnote."], ["One seed."], "a_b"
    )
    lines = render_latex(table).splitlines()
    expected = {"% A note.", r"\caption{Scores. One seed.}", r"\label{tab:a-b}"}
    assert expected | {rf"\begin{{{environment}}}"} <= set(lines)
