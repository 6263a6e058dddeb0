"""The real `dvc` and `git`, with a local remote."""

import json

import pytest
from workspaces import RAW, Workspace

pytestmark = pytest.mark.slow


def commit_all(workspace):
    workspace.run("git", "add", "--all")
    workspace.run("git", "commit", "--message", "results")


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("origin"))
    workspace.run("git", "init")
    workspace.run(
        "dvc", "remote", "add", "--default", "store", str(tmp_path_factory.mktemp("remote"))
    )
    workspace.run("dvc", "add", "data/raw/mine")
    assert workspace.run("dvc", "repro").trained == ["bias", "mean"]
    commit_all(workspace)
    workspace.run("dvc", "push")
    return workspace


@pytest.fixture
def clone(origin, tmp_path):
    origin.run("git", "clone", ".", str(tmp_path / "clone"))
    workspace = Workspace(tmp_path / "clone")
    workspace.run("dvc", "pull")
    return workspace


def test_git_tracks_published_files_and_no_data(origin):
    tracked = origin.run("git", "ls-files", "data", "results").output.split()
    assert set(tracked) - {"data/raw/.gitignore"} == {
        "data/raw/mine.dvc",
        *origin.read_published_files(),
    }


def test_pull_retrains_nothing_and_setting_updates_table(origin, clone):
    assert clone.read(RAW) == origin.read(RAW)
    assert clone.run("dvc", "repro").trained == []
    assert clone.read_published_files() == origin.read_published_files()
    clone.set("models.bias.item_penalty", 100)
    assert clone.run("dvc", "repro").trained == ["bias"]
    assert f"{clone.read_score('Bias'):.4f}" in clone.read("results/demo/tiny/comparison.md")

    changes = json.loads(clone.run("dvc", "metrics", "diff", "--json").output)
    change = changes["results/demo/metrics.json"]["tiny.comparison.mine.Bias.mse"]
    assert (change["old"], change["new"]) == pytest.approx(
        (origin.read_score("Bias"), clone.read_score("Bias")), abs=1e-6
    )
    assert change["diff"] > 0
    assert "models.bias.item_penalty" in clone.run("dvc", "params", "diff").output
    assert "tiny/mine/Bias" in clone.run("dvc", "plots", "show", "--json").output


def test_checkout_restores_tables_and_dvc_commit_records_plain_run(origin, clone):
    clone.set("models.bias.item_penalty", 100)
    assert clone.run_snakemake().trained == ["bias"]
    newer = clone.read_published_files()
    clone.run("dvc", "commit", "--force")
    commit_all(clone)
    for revision, tables in [("HEAD~1", origin.read_published_files()), ("-", newer)]:
        clone.run("git", "checkout", revision)
        clone.run("dvc", "checkout")
        assert clone.run_snakemake().trained == []
        assert clone.read_published_files() == tables


def test_experiment_sets_placeholder_and_unrecorded_runs_survive(origin, clone):
    assert clone.run_snakemake("--config", "models={bias: {item_penalty: 50}}").trained == ["bias"]
    runs = set(clone.root.glob("results/runs/mine/bias/*/artifact.json"))
    assert clone.run("dvc", "exp", "run", "-S", "models.bias.item_penalty=100").trained == ["bias"]
    assert clone.read_score("Bias") > origin.read_score("Bias")
    assert runs < set(clone.root.glob("results/runs/mine/bias/*/artifact.json"))
