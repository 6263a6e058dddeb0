"""What `save`, `recommend` and `init` write, replace and refuse."""

import csv

import numpy as np
import pytest
from ratings import generate_films, generate_ratings, run_cli

import recproof
from recproof import RecproofError
from recproof.evaluation.ranks import select_top_items
from recproof.serving.scoring import MAX_INSERTION_K, find_top_items


@pytest.fixture(scope="module")
def model():
    rows = generate_ratings().replace({"u1": "+491"})
    return recproof.fit(rows, "bias", items=generate_films().assign(title="x\r=1+1"))


@pytest.fixture
def model_directory(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def write_files(directory, contents):
    for name, text in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def assert_refused(directory, function, *arguments, match="would be overwritten"):
    expected = read_files(directory)
    with pytest.raises(RecproofError, match=match):
        function(*arguments)
    assert read_files(directory) == expected


@pytest.mark.parametrize(
    "record", ["mine", "[]", '{"format": 1, "name": 0, "run": 0, "layout": 0}']
)
def test_save_refuses_directory_with_same_layout(model, tmp_path, record):
    write_files(tmp_path, {"model.json": record, "data/raw.csv": "a", "results/paper.txt": "b"})
    assert_refused(tmp_path, model.save, tmp_path)


@pytest.mark.parametrize("pattern", ["model", "model/data", "model/results/runs/*/*/*"])
def test_save_refuses_saved_model_with_added_file(model, model_directory, pattern):
    write_files(next(model_directory.parent.glob(pattern)), {"notes.json": "{}"})
    assert_refused(model_directory, model.save, model_directory)


def test_save_replaces_saved_model(model, model_directory):
    recproof.load(model_directory).save(model_directory)
    assert recproof.load(model_directory).recommend("u2").equals(model.recommend("u2"))


@pytest.mark.parametrize("name", ["lists.csv", "lists.parquet"])
def test_recommend_replaces_only_unmodified_output(model_directory, tmp_path, name):
    arguments = ["recommend", model_directory, "--all", "--out", tmp_path / name, "-k"]
    assert "Wrote 60 " in run_cli(*arguments, 1)
    assert "Wrote 120 " in run_cli(*arguments, 2)
    with (tmp_path / name).open("a") as file:
        file.write("u1,3,i1,,5,model\n")
    assert_refused(tmp_path, run_cli, *arguments, 1)


@pytest.mark.parametrize(
    ("name", "message"),
    [("lists.parquet", "is a directory"), ("a.csv", "overwritten"), ("link.csv", "overwritten")],
)
def test_recommend_refuses_user_paths(model_directory, tmp_path, name, message):
    write_files(tmp_path, {"lists.parquet/day=1/part-0.parquet": "a", "a.csv": "b"})
    (tmp_path / "link.csv").symlink_to("a.csv")
    arguments = ["recommend", model_directory, "--all", "--out", tmp_path / name]
    assert_refused(tmp_path, run_cli, *arguments, match=message)


@pytest.mark.parametrize("name", ["params.yaml", "results/demo/scores.csv", "data/clean/a.csv"])
def test_init_refuses_files_that_workflow_would_replace(tmp_path, name):
    write_files(tmp_path, {name: "mine"})
    assert_refused(tmp_path, run_cli, "init", tmp_path)


@pytest.mark.parametrize("name", ["weights.safetensors", "train.parquet", "artifact.json"])
def test_load_names_damaged_file(model_directory, name):
    path = next(model_directory.rglob(name))
    content = bytearray(path.read_bytes())
    content[-2] ^= 1
    path.write_bytes(content)
    with pytest.raises(RecproofError, match=f"{name} is damaged"):
        recproof.load(model_directory)


@pytest.mark.parametrize("users", [None, float("nan"), ["u2", None]])
def test_recommend_rejects_missing_user_id(model, users):
    with pytest.raises(RecproofError, match="a user id is None"):
        model.recommend(users)


def test_csv_output_keeps_ids_and_quotes_carriage_returns(model_directory, tmp_path):
    run_cli(
        "recommend", model_directory, "--user", "+491", "-k", 2, "--out", tmp_path / "lists.csv"
    )
    with (tmp_path / "lists.csv").open(newline="") as file:
        cells = [(row["user"], row["title"]) for row in csv.DictReader(file)]
    assert cells == [("+491", "x\r=1+1")] * 2


def test_sorted_top_items_equal_inserted_top_items():
    scores = np.random.default_rng(0).integers(0, 9, (4, 300)).astype(float)
    scores[:, 0] = scores[1, 50:] = -np.inf
    k = MAX_INSERTION_K + 1
    assert find_top_items(scores, k).tolist() == select_top_items(scores, k).tolist()
