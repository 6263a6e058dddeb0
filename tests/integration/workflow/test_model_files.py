"""A workspace's model is retrained when a data file that it reads changes."""

import sys
from pathlib import Path

import pytest
from in_process import build_missing, create_planner, list_runs, list_scoring_jobs, run_scoring_jobs
from safetensors.numpy import load_file

from recproof.core.errors import RecproofError
from recproof.models import plugins
from recproof.planning import source_digest

MODEL_SOURCE = """
from pathlib import Path
import numpy as np
from recproof.models.base import Recommender
from recproof.models.settings import RatingSettings

class Settings(RatingSettings):
    table: str = ""

class Model(Recommender):
    learned = ("offset",)
    def __init__(self, settings, training, context):
        self.settings = settings
    def train_epoch(self):
        self.offset = np.array([float(({expression}).read_text())])
        return 0.0
    def predict(self, queries):
        return np.full(len(queries.user), self.offset[0])
"""
SIBLING_FILE = "workflow/models/offset.txt"
SIBLING_EXPRESSION = 'Path(__file__).parent / "offset.txt"'


@pytest.fixture
def add_model(current_workspace, monkeypatch):
    def write_model(file, expression, **settings):
        for path, text in [
            (Path(file), "3.0"),
            (plugins.PLUGIN_DIRECTORY / "side.py", MODEL_SOURCE.format(expression=expression)),
        ]:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        row = {"model": "side", "settings": settings}
        current_workspace.set("rows.Bias", row, "workflow/studies/tiny.yaml")

    monkeypatch.setattr(plugins, "__path__", [str(plugins.PLUGIN_DIRECTORY.resolve())])
    # These caches are keyed by module name, and each test has another `side`.
    source_digest._analyze_module.cache_clear()
    source_digest.analyze_source.cache_clear()
    yield write_model
    sys.modules.pop(f"{plugins.__name__}.side", None)


def test_edited_data_file_retrains_model(add_model):
    add_model(SIBLING_FILE, SIBLING_EXPRESSION)
    run_scoring_jobs()
    Path(SIBLING_FILE).write_text("4.0")
    assert run_scoring_jobs()[1] == ["train", "evaluate"]
    assert load_file(list_runs()["Bias"] / "weights.safetensors")["offset"].tolist() == [4.0]


@pytest.mark.parametrize(
    ("file", "expression", "settings"),
    [
        ("workflow/models/tables/7.txt", 'Path(__file__).parent / f"tables/{7}.txt"', {}),
        ("data/offset.txt", 'Path("data") / "offset.txt"', {}),
        ("features/7.txt", 'Path("features") / f"{7}.txt"', {}),
        ("features/7.txt", 'Path(f"features/{7}.txt")', {}),
        ("data/offset_7.txt", 'Path(f"data/offset_{7}.txt")', {}),
        ("offset_7.txt", 'Path("offset_%d.txt" % 7)', {}),
        ("data/offset.txt", 'Path(f"{self.settings.table}/offset.txt")', {"table": "data"}),
        ("offset.txt", "Path(self.settings.table)", {"table": "offset.txt"}),
    ],
)
def test_data_file_is_in_key_of_that_model_only(add_model, file, expression, settings):
    add_model(file, expression, **settings)
    original_runs = list_runs()
    Path(file).write_text("4.0")
    assert [row for row, run in list_runs().items() if run != original_runs[row]] == ["Bias"]
    Path(file).write_text("3.0")
    assert list_runs() == original_runs


def test_outputs_and_editor_files_are_not_in_key(add_model):
    add_model(
        SIBLING_FILE, 'Path(".", "..", "/", "", "data", "results", "workflow", "*/*.md", "*")'
    )
    original_runs = list_runs()
    for name in ("results/a.md", "data/splits/a", "dvc.lock", "workflow/models/.side.py.swp"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("content")
    assert list_runs() == original_runs


def test_edit_after_planning_is_rejected(add_model):
    add_model(SIBLING_FILE, SIBLING_EXPRESSION)
    planner = create_planner()
    targets = list_scoring_jobs(planner)
    Path(SIBLING_FILE).write_text("4.0")
    with pytest.raises(RecproofError, match="data files were edited after the jobs were planned"):
        build_missing(planner, targets)
