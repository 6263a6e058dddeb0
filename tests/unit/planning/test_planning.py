import os
import re
from pathlib import Path

import pytest
import yaml
from workspaces import PROJECT, RAW, Workspace

from recproof.core.artifacts import RECORD, read_record, write_record
from recproof.core.errors import RecproofError
from recproof.models.registry import get_settings_class, list_model_modules
from recproof.planning import hashes, source_digest
from recproof.planning.config import read_config
from recproof.planning.planner import Planner
from recproof.workflow.job_runner import run_job
from recproof.workflow.repair import repair_workspace

STUDY = "workflow/studies/tiny.yaml"
RANKING = {
    "kind": "ranking",
    "title": "T",
    "rows": ["Mean"],
    "metrics": ["mse"],
    "candidates": ["full"],
}
CLAIM = {"text": "", "output": "comparison", "better": "X", "worse": "Mean", "metric": "mse"}


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Workspace.create(tmp_path, with_source=False)


def plan_cells(**command_line):
    planner = Planner(read_config(Path("workflow"), command_line, run_job))
    return planner, planner.plan_study("tiny").report.settings.cells


def get_bias_settings():
    planner, (_, cell) = plan_cells()
    return planner.jobs[cell.run / RECORD].settings.model


def test_row_overrides_params_and_params_override_suite(workspace):
    for penalty, (key, file) in enumerate(
        [
            ("models.bias.item_penalty", STUDY),
            ("suites.demo.models.bias.item_penalty", STUDY),
            ("suites.demo.dataset_models.mine.bias.item_penalty", STUDY),
            ("models.bias.item_penalty", "params.yaml"),
            ("rows.Bias.settings.item_penalty", STUDY),
        ],
        start=21,
    ):
        workspace.set(key, penalty, file)
        assert get_bias_settings().item_penalty == penalty


@pytest.mark.parametrize(
    ("seeds", "expected"), [(None, [0]), (2, [0, 1]), ("2", [0, 1]), ([7, 3], [3, 7])]
)
def test_seeds_are_a_count_or_a_list(workspace, seeds, expected):
    workspace.set("suites.demo.seeds", seeds)
    assert [cell.seed for cell in plan_cells()[1] if cell.row == "Mean"] == expected


@pytest.mark.parametrize(
    ("file", "key", "value", "message"),
    [
        (
            "params.yaml",
            "devise",
            "cpu",
            "params.yaml: unknown setting 'devise'. Did you mean 'device'?",
        ),
        ("params.yaml", "suite", "pubic", "unknown suite 'pubic'. Did you mean 'public'?"),
        ("params.yaml", "suites.dmo.seeds", None, "Did you mean 'demo'?"),
        ("params.yaml", "suites.demo.seeds", [1, 1], "suites.demo.seeds: a seed is listed twice"),
        ("params.yaml", "models.DeepCoNN.epochs", 1, "Did you mean 'deepconn'?"),
        ("params.yaml", "models.hft.factor", None, "models.hft: unknown setting 'factor'"),
        (
            "params.yaml",
            "models.mf.penalty",
            -1,
            "models.mf: penalty: Input should be greater than 0",
        ),
        (STUDY, "rows.Bias.model", "bais", "row 'Bias': unknown model 'bais'"),
        (STUDY, "outputs.comparison.rows", ["Meen"], "outputs.comparison: unknown row 'Meen'"),
        (STUDY, "claims", {"c": CLAIM | {"output": "tabel"}}, "unknown output 'tabel'"),
        (STUDY, "outputs.comparison.kind", "tabel", "outputs.comparison: unknown kind 'tabel'"),
        (STUDY, "outputs.comparison.metrics", ["mae"], "unknown metric 'mae'"),
        (STUDY, "suites.demo.datasets", ["min"], "unknown data set 'min'. Did you mean 'mine'?"),
        (STUDY, "claims.c", CLAIM, "claims.c: unknown row 'X'"),
        (STUDY, "outputs.comparison", {"title": "T"}, "`kind` is required"),
        (STUDY, "outputs.comparison.kind", "comparision", "Did you mean 'comparison'?"),
        (STUDY, "outputs.comparison", RANKING, "the rating task needs `kind: comparison`"),
        (
            STUDY,
            "claims.c",
            CLAIM | {"better": "Bias", "candidates": "full"},
            "remove `candidates`",
        ),
        (STUDY, "suites", None, "as in `suites: {demo: {datasets: [synthetic-films]}}`"),
        ("params.yaml", "studies", ["tinny"], "unknown study 'tinny'. Did you mean 'tiny'?"),
        ("params.yaml", "tables", ["comparsion"], "Did you mean 'comparison'?"),
        ("params.yaml", "tables", ["tiy/comparison"], "Did you mean 'tiny/comparison'?"),
        ("params.yaml", "cores", 0, "cores: Input should be greater than 0"),
        ("workflow/datasets/mine.yaml", "mine.format", "amazn", "mine: format: unknown format"),
    ],
)
def test_invalid_setting_error_names_key(workspace, file, key, value, message):
    workspace.set(key, value, file)
    with pytest.raises(RecproofError, match=re.escape(message)):
        read_config(Path("workflow"), {}, run_job)


@pytest.mark.parametrize(
    ("text", "message"),
    [("suite: demo\nsuite: paper", "line 2: 'suite' is set twice"), ("a: 1\n b: 2", "line 2")],
)
def test_yaml_error_names_line(workspace, text, message):
    Path("params.yaml").write_text(text)
    with pytest.raises(RecproofError, match=f"params.yaml, {message}"):
        plan_cells()


def test_no_setting_lets_an_unmarked_row_leak(workspace):
    workspace.set("rows.Bias.model", "deepconn", STUDY)
    with pytest.raises(RecproofError, match="Only a study's row with `leakage: true`"):
        plan_cells(models={"deepconn": {"target_review": "both"}})


def test_a_model_that_needs_text_is_not_run_without_it(workspace):
    workspace.set("rows.Bias.model", "hft", STUDY)
    workspace.set("mine.columns", ["rating"], "workflow/datasets/mine.yaml")
    assert [(bool(cell.run), cell.unavailable) for cell in plan_cells()[1]] == [
        (True, ""),
        (False, "mine has no text"),
    ]


def test_a_word_files_content_is_in_the_key(workspace):
    workspace.set("rows.Bias", {"model": "deepconn", "settings": {"word_file": "v.txt"}}, STUDY)
    with pytest.raises(RecproofError, match=r"there is no file v\.txt"):
        plan_cells()
    runs = set()
    for content in ("a 1", "a 2", "a 1"):
        Path("v.txt").write_text(content)
        runs.add(plan_cells()[1][1].run)
    assert len(runs) == 2


def test_word_model_content_and_commit_are_in_the_key(workspace):
    def plan_run(word_model):
        row = {"model": "deepconn", "settings": {"word_model": word_model}}
        workspace.set("rows.Bias", row, STUDY)
        return plan_cells()[1][1].run

    runs = {plan_run(f"owner/model@{digit * 40}") for digit in "010"}
    Path("model").mkdir()
    Path("model/tokenizer.json").touch()
    for content in "aba":
        Path("model/model.safetensors").write_text(content)
        runs.add(plan_run("model"))
    assert len(runs) == 4


def test_edited_generated_file_changes_keys(workspace):
    workspace.set("mine.generator", {"name": "reviews"}, "workflow/datasets/mine.yaml")
    planner, before = plan_cells()
    job = planner.get_raw_files("mine").generation
    job.directory.mkdir(parents=True)
    (job.directory / "reviews.json").write_text("generated")
    written = hashes.compute_content_hash(job.directory / "reviews.json")
    write_record(job.record, {"sha256": {"reviews": written}})
    assert plan_cells()[1] == before
    (job.directory / "reviews.json").write_text("edited")
    assert plan_cells()[1] != before
    (job.directory / "reviews.json").unlink()
    assert (plan_cells()[1], job.record.exists()) == (before, True)
    repair_workspace(lambda: None, is_dry_run=False)
    assert (plan_cells()[1], job.record.exists()) == (before, False)


def test_null_is_the_default_at_every_level(workspace):
    before = plan_cells()[1]
    for key in ("suite", "device", "threads", "suites", "models"):
        workspace.set(key, None)
    assert plan_cells()[1] == before


@pytest.mark.parametrize(
    "module",
    ["models.text_settings", "pretraining.settings", "evaluation.settings", "planning.study"],
)
def test_a_baselines_key_does_not_cover_what_only_others_use(module, monkeypatch):
    read, seen = source_digest._analyze_module, set()
    monkeypatch.setattr(source_digest, "_analyze_module", lambda name: seen.add(name) or read(name))
    stages = [f"recproof.stages.{rule}" for rule in ("generate", "clean", "split", "train")]
    source_digest.analyze_source.__wrapped__(
        (*stages, "recproof.tasks.rating", get_settings_class("bias").get_implementation_module())
    )
    assert "recproof.training.loop" in seen
    assert f"recproof.{module}" not in seen


def test_a_large_files_hash_is_cached_until_the_file_changes(workspace, monkeypatch):
    reads, sha256 = [], hashes.compute_sha256
    monkeypatch.setattr(hashes, "LARGE_BYTES", 1)
    monkeypatch.setattr(hashes, "compute_sha256", lambda path: reads.append(path) or sha256(path))
    path, status = Path(RAW), Path(RAW).stat()
    first = hashes.compute_content_hash(path)
    assert (hashes.compute_content_hash(path), len(reads)) == (first, 1)
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        path.write_bytes(b"x" * status.st_size)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert hashes.compute_content_hash(path) != first


def test_torchs_release_is_keyed_only_where_torch_is_used_and_its_build_is_not(monkeypatch):
    def compute_digests(version):
        monkeypatch.setattr(source_digest, "version", lambda _: version)
        monkeypatch.setattr(
            source_digest, "get_library_release", source_digest.get_library_release.__wrapped__
        )
        model_digests = [
            source_digest.analyze_source.__wrapped__(
                (get_settings_class(model).get_implementation_module(),)
            ).digest
            for model in ("bias", "deepconn")
        ]
        monkeypatch.undo()
        return model_digests

    cpu, gpu, newer = map(compute_digests, ["2.13.0+cpu", "2.13.0+cu130", "2.14.0"])
    assert cpu == gpu
    assert (cpu[0] == newer[0], cpu[1] == newer[1]) == (True, False)


def test_every_model_with_settings_has_placeholders_for_dvc():
    placeholders = yaml.safe_load((PROJECT / "params.yaml").read_text())["models"]
    assert set(placeholders) == set(list_model_modules()) - {
        "mean",
        "alwaysclick",
        "pop",
        "spop",
        "fomc",
    }
    assert {value for values in placeholders.values() for value in values.values()} == {None}


def test_newer_record_format_is_rejected(tmp_path):
    (tmp_path / RECORD).write_text('{"format": 99}')
    with pytest.raises(RecproofError, match="Upgrade recproof"):
        read_record(tmp_path)


def test_dry_run_keeps_record_of_incomplete_generated_data(workspace):
    workspace.set("mine.generator", {"name": "reviews"}, "workflow/datasets/mine.yaml")
    job = plan_cells()[0].get_raw_files("mine").generation
    job.directory.mkdir(parents=True)
    write_record(job.record, {"sha256": {"reviews": "0" * 64}})
    Planner(read_config(Path("workflow"), {}, run_job), is_dry_run=True).plan_study("tiny")
    assert job.record.exists()


def test_missing_predictions_file_is_named_without_absolute_path(workspace):
    workspace.set("rows.Bias", {"predictions": "~/scores-{seed}.csv"}, STUDY)
    assert plan_cells()[1][1].unavailable == "there is no file scores-0.csv"


def test_row_can_be_limited_to_one_dataset(workspace):
    workspace.set("rows.Bias.dataset", "other", STUDY)
    assert [cell.unavailable for cell in plan_cells()[1]] == ["", "the row applies only to other"]


def test_directory_hash_covers_content_of_its_files(workspace):
    original_hash = hashes.compute_content_hash(Path("data/raw"))
    workspace.write_reviews(RAW, seed=1)
    assert hashes.compute_content_hash(Path("data/raw")) != original_hash
