"""Runs recproof's side of each benchmark on demo data, and checks the peers' side statically."""

import ast
import json
import shutil
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest
import yaml
from workspaces import PROJECT

sys.path.append(str(PROJECT))

from benchmarks import artifacts, processes, ranking, scale
from benchmarks.__main__ import CASES
from benchmarks.cases import clicks, hft

MODULE_PATHS = sorted(
    path for path in PROJECT.glob("benchmarks/**/*.py") if ".envs" not in path.parts
)
DEMO_DATASETS = {
    "ccann": "synthetic-hotels",
    "cities": "synthetic-sequences",
    "deepconn": "synthetic-amazon",
    "dkn": "synthetic-bing",
    "pmn": "synthetic-films",
}
# Return values of the peers' functions, by function name.
PEER_RESULTS = {
    "record_curve": [(1.0, 0.0)],
    "run_end_to_end": 0.1,
    "time_epoch": 1.0,
    "time_ranking": 1.0,
    "time_training": (1.0, 0.5),
    "train_within_budget": (1.0, 0.0, 0.0),
}


def parse_module(name):
    return ast.parse((PROJECT / f"{name.replace('.', '/')}.py").read_text())


def find_function(module_name, function_name):
    body = parse_module(module_name).body
    return {node.name: node for node in body if isinstance(node, ast.FunctionDef)}[function_name]


def test_every_module_outside_peers_imports():
    paths = [path for path in MODULE_PATHS if path.parent.name != "peers"]
    for path in paths:
        name = ".".join(path.relative_to(PROJECT).with_suffix("").parts)
        assert Path(import_module(name).__file__) == path


def test_peers_import_only_names_that_exist():
    """The peers' libraries are not installed, so their modules cannot be imported."""
    for path in PROJECT.glob("benchmarks/peers/*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("benchmarks."):
                defined_names = {
                    definition.id if isinstance(definition, ast.Name) else definition.name
                    for statement in parse_module(node.module).body
                    for definition in getattr(statement, "targets", [statement])
                    if isinstance(definition, ast.Name | ast.FunctionDef | ast.ClassDef)
                }
                assert {alias.name for alias in node.names} <= defined_names, path


def call_in_process(python, function, arguments, directory):
    """Replace the subprocess. A call to a peer is checked against its signature, and mocked."""
    module_name, function_name = function.split(":")
    if not module_name.startswith("benchmarks.peers."):
        return_value = getattr(import_module(module_name), function_name)(*arguments)
    else:
        assert len(find_function(module_name, function_name).args.args) == len(arguments)
        if function_name == "run_trials":
            partitions = json.loads((directory / "split.json").read_text())
            predictions = {name: [3.0] * len(rows["user"]) for name, rows in partitions.items()}
            return_value = [(1.0, predictions)]
        else:
            return_value = PEER_RESULTS[function_name]
    return processes.ProcessResult(1.0, 1.0, return_value)


@pytest.fixture(scope="module")
def workspace_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("benchmarks")
    shutil.copytree(PROJECT / "workflow", root / "workflow")
    datasets = yaml.safe_load((path := root / "workflow/datasets/synthetic.yaml").read_text())
    for name in DEMO_DATASETS.values():
        datasets[name]["generator"] |= {"users": 60, "rows": 900}
    path.write_text(yaml.safe_dump(datasets, sort_keys=False))
    models = {"deepconn": {"word_vectors": "random"}, "dkn": {"word_vectors": "random"}}
    (root / "params.yaml").write_text(json.dumps({"device": "cpu", "models": models}))
    return root


@pytest.fixture
def demo_workspace(workspace_root, monkeypatch):
    clean_dataset, plan_row = artifacts._clean_dataset, artifacts._plan_row
    monkeypatch.chdir(workspace_root)
    monkeypatch.setattr(artifacts, "SUITE", "demo")
    monkeypatch.setattr(
        artifacts, "_plan_row", lambda study, _, *cell: plan_row(study, DEMO_DATASETS[study], *cell)
    )
    monkeypatch.setattr(
        artifacts, "_clean_dataset", lambda study, _: clean_dataset(study, DEMO_DATASETS[study])
    )
    monkeypatch.setattr(clicks, "GENRE_COLUMN", "tags:genres")
    monkeypatch.setattr(processes, "_call_function", call_in_process)
    monkeypatch.setattr(processes, "prepare_peer_python", lambda peer: peer)
    monkeypatch.setattr(ranking, "USER_COUNT", ranking.CHUNK_SIZE)
    monkeypatch.setattr(hft, "RECPROOF_EPOCHS", (1,))


# One case for each code path. `command` and `linker` need public data.
@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *"deepconn convmf dkn gru4rec bert4rec-epoch din".split(),
        *"transe hft sampled-ranking".split(),
    ],
)
def test_case_measures_recproof(demo_workspace, tmp_path, name):
    record = next(CASES[name](tmp_path, True)).to_record(name)
    assert record["our_seconds"] > 0 and record["ratio"] > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "expected_jobs"),
    [
        ("reviews-5m", ["clean", "split", "corpus"]),
        ("next-item", ["clean", "split", "train"]),
    ],
)
def test_scale_benchmark_runs_each_job(monkeypatch, task, expected_jobs):
    workload = replace(scale.WORKLOADS[task], rows=1500, users=100, items=200)
    workload = replace(workload, ranked_users=workload.ranked_users and 50)
    monkeypatch.setitem(scale.WORKLOADS, task, workload)
    monkeypatch.setattr(processes, "_call_function", call_in_process)
    assert [row["job"] for row in scale.measure_jobs(task, 1)] == expected_jobs
