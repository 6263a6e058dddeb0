"""The quick search, the shared split, skipped models and the final sentence of `compare`."""

import re
from pathlib import Path

import pandas as pd
import pytest
import yaml
from in_process_workflow import patch_workflow
from orders import generate_orders
from ratings import run_cli

import recproof
from recproof.comparison.winner import describe_gain
from recproof.core.artifacts import read_record
from recproof.reporting.findings import Finding, decide_verdict

PLUGIN = """
import numpy as np

from recproof.models.base import Recommender
from recproof.models.list_settings import ListSettings


class Settings(ListSettings):
    uses_torch = False
    is_deterministic = True
    quick_space = {{"sign": [-1, 1]}}

    sign: int = -1

    def get_skip_reason(self, user_count, item_count):
        return f"{{item_count}} items need too much memory" * (item_count > {max_items})


class Model(Recommender):
    def __init__(self, settings, training, context):
        self.sign, self.item_count = settings.sign, len(training.popularity)

    def train_epoch(self):
        return 0.0

    def predict(self, users):
        return np.float32(self.sign) * users.to_matrix(self.item_count).toarray()
"""


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patch_workflow(monkeypatch)
    generate_orders(30).to_csv("orders.csv", index=False)
    (directory := Path("w/workflow/models")).mkdir(parents=True)
    for name, max_items in (("counts", 100), ("large", 10)):
        (directory / f"{name}.py").write_text(PLUGIN.format(max_items=max_items))


def run_compare(*options):
    columns = ["--user", "customer", "--item", "product"]
    return run_cli("compare", "orders.csv", *columns, "--out", "w", *options)


def test_winner_is_searched_once_reported_and_served():
    output = run_compare("--models", "pop,counts,large", "--seeds", 2)
    assert "n/a: 40 items need too much memory" in output
    assert "counts (sign = 1)" in output
    (run,) = Path("w/results/runs/orders/counts").iterdir()
    assert [trial["settings"] for trial in read_record(run)["trials"]] == [
        {"sign": -1},
        {"sign": 1},
    ]

    conclusion = output.splitlines()[-1]
    assert conclusion.startswith("counts won on validation") and "beyond chance" in conclusion
    score, baseline_score, gain, low, high = map(float, re.findall(r"-?0\.\d+", conclusion))
    scores = pd.read_csv("w/results/own/top-n/record/scores.csv").query("metric == 'ndcg@10'")
    expected = scores.groupby("model")["value"].mean()
    assert [score, baseline_score] == pytest.approx([*expected[["counts", "POP"]]], abs=1e-4)
    assert 0 < low < gain < high
    assert recproof.load("w").run.settings.sign == 1


def test_value_in_params_overrides_quick_search():
    run_compare("--models", "pop", "--seeds", 1)
    params = yaml.safe_load((path := Path("w/params.yaml")).read_text())
    path.write_text(yaml.safe_dump(params | {"models": {"counts": {"sign": -1}}}))
    output = run_compare("--models", "pop,counts", "--seeds", 1)
    assert "sign = 1" not in output
    assert output.splitlines()[-1].startswith("POP won on validation")


@pytest.mark.parametrize(
    ("gain", "interval", "expected"),
    [
        (0.05, (0.01, 0.09), "better by 0.0500 (25.0%), which is beyond chance"),
        (-0.01, (-0.03, 0.01), "worse by 0.0100 (5.0%), which may be chance"),
        (0.001, (0.0005, 0.0015), "better by 0.0010 (0.5%), which is beyond chance but negligible"),
        (0, (-0.001, 0.001), "better by 0.0000 (0.0%), which may be chance, and any gain is negl"),
        (0.05, None, "better by 0.0500 (25.0%), a difference that was not tested"),
    ],
)
def test_gain_description_follows_interval(gain, interval, expected):
    finding = interval and Finding(
        *("", "", "", "", 0, "", decide_verdict(*interval, 0.002), "", gain, *interval),
        min_effect=0.002,
    )
    assert describe_gain(gain, 0.2, finding).startswith(expected)


@pytest.mark.slow
def test_fit_without_model_recommends_repeated_items():
    model = recproof.fit(generate_orders(30), user="customer", item="product")
    counts = generate_orders(30).query("customer == 'c1'")["product"].value_counts()
    assert set(counts.index[:2]) <= set(model.recommend("c1", k=4)["item"])


@pytest.mark.parametrize("model", ["pop", pytest.param("reader", marks=pytest.mark.slow)])
def test_load_refits_without_changing_the_working_directory(model, monkeypatch):
    Path("w/sign.txt").write_text("1")
    source = PLUGIN.format(max_items=100).replace(
        "return 0.0", "return float(open('sign.txt').read())"
    )
    Path("w/workflow/models/reader.py").write_text(source)
    run_compare("--models", model, "--seeds", "1")
    with monkeypatch.context() as patch:
        patch.setattr("os.chdir", lambda path: pytest.fail(f"chdir({path})"))
        trained = recproof.load("w")
    refit = trained.directory.relative_to(Path("w").absolute())
    assert "selected" in read_record(trained.directory)["inputs"]
    assert Path("w/.recproof/store", refit).is_dir()
    assert not Path(".recproof").exists()
