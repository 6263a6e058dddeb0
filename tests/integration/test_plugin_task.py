"""A task that is defined outside the package works with every command."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from ratings import generate_ratings, run_cli

from recproof import RecproofError, tasks
from recproof.models import plugins

TOY_TASK = Path(__file__).parents[1] / "helpers/toy_task"


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    """Write events at which item `iN` occurs at hour N, and a workspace with the toy task."""
    monkeypatch.chdir(tmp_path)
    for package in (plugins, tasks):
        monkeypatch.setattr(package, "__path__", list(package.__path__))
    shutil.copytree(TOY_TASK, "w/workflow")
    rows = generate_ratings(30, 12, 6).drop(columns="rating")
    rows["timestamp"] = 86_400 * (19_000 + rows.index) + 3600 * parse_hours(rows["movieId"])
    rows.to_csv("events.csv", index=False)
    return rows


def parse_hours(item_ids):
    return item_ids.str[1:].astype(int)


@pytest.mark.slow
def test_toy_task_passes_compare_recommend_and_export(rows):
    output = run_cli("compare", "events.csv", "--task", "hour", "--seeds", 2, "--out", "w")
    assert "error in hours" in output
    errors = pd.read_csv("w/results/own/scores.csv").groupby("model")["value"].mean()
    assert errors["itemhour"] == 0 < errors["noon"]

    assert "itemhour" in run_cli("recommend", "w", "--all", "-k", 1, "--out", "lists.csv")
    lists = pd.read_csv("lists.csv").set_index("user")
    seen_hours = parse_hours(rows["movieId"]).groupby(rows["userId"]).agg(set)
    expected = {user: max(set(range(12)) - hours) for user, hours in seen_hours.items()}
    assert lists["score"].to_dict() == parse_hours(lists["item"]).to_dict() == expected
    assert "similar users" in run_cli("recommend", "w", "--history", "i1,i2")

    run_cli("export", "w", "--out", "splits")
    exported = pd.concat(map(pd.read_csv, Path("splits/seed-0").glob("*.csv")))
    assert sorted(exported["time"]) == sorted(rows["timestamp"])


def test_compare_suggests_nearest_task_name():
    with pytest.raises(RecproofError, match="Did you mean 'hour'"):
        run_cli("compare", "events.csv", "--task", "houre", "--out", "w")
