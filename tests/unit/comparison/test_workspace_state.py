"""What a second command sees of a workspace: its data sets, lock, row ids and git status."""

import json
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
import yaml
from in_process import create_planner
from in_process_workflow import patch_workflow, run_jobs
from ratings import generate_films, generate_ratings, run_cli
from workspaces import PROJECT

import recproof
from recproof import RecproofError
from recproof.tasks.registry import get_task_spec
from recproof.workspace import launching

ROWS = generate_ratings(20, 12, 5).replace({"u1": "007", "u2": "=cmd()"})


def run_compare(file, *options, task="rating"):
    model = {"rating": "bias", "click": "itemmean", "next-item": "pop"}[task]
    return run_cli(
        "compare", file, "--task", task, "--models", model, "--seeds", 1, "--out", "w", *options
    )


def read_yaml_file(name):
    return yaml.safe_load(Path(name).read_text())


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.chdir(directory := tmp_path_factory.mktemp("project"))
        patch_workflow(monkeypatch)
        ROWS.to_csv("a.csv", index=False)
        generate_films(12).to_csv("films.csv", index=False)
        run_compare(directory / "a.csv", "--items", "films.csv")
    return directory


@pytest.fixture(autouse=True)
def project_directory(template_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(template_directory, tmp_path / "moved"))
    patch_workflow(monkeypatch)


def test_paths_are_relative_to_workspace():
    assert read_yaml_file("w/params.yaml")["data"] == {
        "a": {"file": "../a.csv", "items": "../films.csv"}
    }


def test_second_compare_keeps_first_dataset_of_same_file_name():
    Path("2024").mkdir()
    ROWS[5:].to_csv("2024/a.csv", index=False)
    run_compare("2024/a.csv")
    assert set(pd.read_csv("w/results/own/rating/record/scores.csv")["dataset"]) == {"a", "a-2"}
    assert recproof.load("w").recommend()["user"].nunique() == 19
    assert recproof.load("w", dataset="a").recommend()["user"].nunique() == 20
    # Only list models that lost the selection for serving are garbage.
    assert "/bias/" not in run_cli("gc", "w")


def test_second_compare_keeps_tuned_settings():
    (path := Path("w/workflow/tuned/own/rating.yaml")).parent.mkdir(parents=True)
    with chdir("w"):
        provenance = create_planner().get_provenance("rating", "a").model_dump()
    values = {"datasets": {"a": {"Bias": {"user_penalty": 123.0}}}, "provenance": {"a": provenance}}
    path.write_text(json.dumps(values | {"trials": 3}))
    assert "Tuning: 20 trials a model" in run_compare("a.csv", "--items", "films.csv")
    assert recproof.load("w").run.settings.user_penalty == 123


def test_compare_for_other_task_keeps_first_declaration():
    run_compare("a.csv", task="click")
    assert read_yaml_file("w/params.yaml")["data"]["a"]["items"] == "../films.csv"


def test_recommend_excludes_item_of_appended_row():
    item = recproof.load("w").recommend("u3")["item"][0]
    with Path("a.csv").open("a") as file:
        file.write(f"u3,{item},5,1700000000\n")
    assert item not in run_cli("recommend", "w", "--user", "u3").split()


def test_recommend_reads_edited_item_file():
    generate_films(12).assign(title="Renamed").to_csv("films.csv", index=False)
    assert set(recproof.load("w").recommend("u3")["title"]) == {"Renamed"}


def test_recommend_does_not_rerun_for_equal_content(monkeypatch):
    expected = recproof.load("w").recommend("u3")
    ROWS.to_csv("a.csv", index=False, sep=";")
    shutil.rmtree("w/data/imported")
    monkeypatch.delattr(launching, "run_snakemake")
    assert recproof.load("w").recommend("u3").equals(expected)


def test_load_rejects_plugin_whose_data_file_changed():
    (directory := Path("w/workflow/models")).mkdir()
    shutil.copy(
        PROJECT / "tests/integration/release/format1/programs/ease.py", directory / "with_file.py"
    )
    (directory / "offset.txt").write_text("1")
    run_cli("compare", "a.csv", *"--task next-item --models with_file --seeds 1 --out w".split())
    assert recproof.load("w", "with_file").name == "with_file"
    (directory / "offset.txt").write_text("2")
    with pytest.raises(RecproofError, match="a data file of with_file has been edited"):
        recproof.load("w", "with_file")


def test_recommend_raises_if_rerun_fails(monkeypatch):
    ROWS[1:].to_csv("a.csv", index=False)
    monkeypatch.setattr(launching, "run_snakemake", lambda *_: 1)
    with pytest.raises(RecproofError, match="no run on the present content of a"):
        recproof.load("w")


@pytest.mark.parametrize("command", [("recommend", "--all"), ("export", "--out", "splits")])
def test_commands_name_damaged_split(command):
    next(Path("w/data/splits").rglob("train.parquet")).write_bytes(b"PAR1")
    with pytest.raises(RecproofError, match=r"is damaged: train\.parquet"):
        run_cli(command[0], "w", *command[1:])


def test_lock_covers_workflow_of_compare(monkeypatch):
    def run_second_compare(*arguments):
        with pytest.raises(RecproofError, match="is locked"):
            run_cli("compare", "a.csv", "--task", "rating", "--models", "mean", "--out", "w")
        return run_jobs(*arguments)

    monkeypatch.setattr(launching, "run_snakemake", run_second_compare)
    assert "Bias" in run_compare("a.csv", "--items", "films.csv")


def test_export_refuses_modified_file_and_writes_nothing():
    run_cli("export", "w", "--out", "splits")
    run_cli("export", "w", "--out", "splits")
    Path("splits/seed-0/train.csv").unlink()
    Path("splits/seed-0/test.csv").write_text("mine")
    with pytest.raises(RecproofError, match=r"test\.csv would be overwritten"):
        run_cli("export", "w", "--out", "splits")
    assert not Path("splits/seed-0/train.csv").exists()


def read_oracle_predictions():
    run_cli("export", "w", "--out", "splits")
    return pd.read_csv("splits/seed-0/test.csv").rename(columns={"rating": "prediction"})


def score_predictions(predictions, path="oracle.csv", data_path="a.csv"):
    predictions.to_csv(path, index=False)
    run_compare(data_path, "--items", "films.csv", "--predictions", f"Oracle={path}")
    scores = pd.read_csv("w/results/own/rating/record/scores.csv")
    return scores.query("model == 'Oracle' and metric == 'mse' and slice == 'all'")["value"].item()


@pytest.mark.parametrize("columns", [["row", "prediction"], ["row", "user", "item", "prediction"]])
def test_predictions_match_until_data_changes(columns):
    predictions = read_oracle_predictions()[columns][::-1]
    assert score_predictions(predictions) == 0
    ROWS.replace({"u0": "renamed"}).to_csv("a.csv", index=False)
    with pytest.raises(RecproofError, match=r"line 2, column 'row'.* is no test row"):
        score_predictions(predictions)


@pytest.mark.parametrize("column", ["user", "item"])
def test_predictions_with_wrong_id_are_rejected(column):
    with pytest.raises(RecproofError, match=f"line 2.* is not the {column} of this test row"):
        score_predictions(read_oracle_predictions().assign(**{column: "other"}))


def test_git_stages_no_input_or_output(tmp_path):
    shutil.copy("a.csv", "w/b [1].csv")
    run_compare("w/b [1].csv", "--items", "films.csv")
    assert score_predictions(read_oracle_predictions(), "w/mine.csv", "w/b [1].csv") == 0
    run_cli("recommend", "w", "--all", "--out", "w/lists/all.csv")
    run_cli("export", "w", "--out", "w/splits")
    recproof.load("w").save("w/model")
    for command in (["init"], ["add", "-A"]):
        subprocess.run(["git", *command], cwd="w", check=True, capture_output=True)
    output = subprocess.check_output(["git", "ls-files"], cwd="w", text=True)
    directories = {Path(line).parts[0] for line in output.splitlines()}
    assert not directories & {"b [1].csv", "mine.csv", "lists", "splits", "model"}
    assert "params.yaml" in directories
    assert str(tmp_path) not in subprocess.check_output(
        ["git", "diff", "--cached"], cwd="w", text=True
    )


@pytest.mark.slow
def test_study_scores_metric_with_any_cutoff(monkeypatch):
    table = get_task_spec("next_item").default_table
    monkeypatch.setitem(table, "metrics", ["hr@1", "hr@1000"])
    run_compare("a.csv", task="next-item")
    scores = pd.read_csv("w/results/own/next-item/record/scores.csv")
    values = scores.query("slice == 'all' and protocol == 'full'").set_index("metric")["value"]
    assert values["hr@1"] < values["hr@1000"] == 1


@pytest.mark.slow
def test_next_item_export_and_item_list_predictions():
    run_compare("a.csv", task="next-item")
    run_cli("export", "w", "--study", "next-item", "--out", "splits")
    targets = pd.read_csv("splits/seed-0/test.csv")[["row", "item"]]
    negatives = pd.read_parquet("splits/seed-0/candidates.parquet").drop_duplicates()
    assert set(negatives["row"]) == set(targets["row"])
    for target_score, expected_range in ((1, (1, 1)), (-float("inf"), (0, 0.5))):
        predictions = [targets.assign(prediction=target_score), negatives.assign(prediction=0)]
        pd.concat(predictions).to_csv("oracle.csv", index=False)
        run_compare("a.csv", "--predictions", "Oracle=oracle.csv", task="next-item")
        scores = pd.read_csv("w/results/own/next-item/record/scores.csv")
        actual = scores.query("model == 'Oracle' and metric == 'mrr' and slice == 'all'")["value"]
        assert len(actual) and actual.between(*expected_range).all()
