"""Never stale and never recomputed, through the real `snakemake`."""

import os
import shutil

import pytest
from workspaces import RAW, STUDY

pytestmark = pytest.mark.slow

BIAS = "src/recproof/models/rating/bias/model.py"


def test_comments_rules_mtimes_and_device_retrain_nothing(finished_workspace):
    before = finished_workspace.read_published_files()
    assert finished_workspace.run_snakemake().trained == []
    finished_workspace.edit(BIAS, "MAX_SWEEPS = 100", "# A comment.\nMAX_SWEEPS = (100)")
    finished_workspace.edit(BIAS, '    """', '    """Reworded. ')
    finished_workspace.edit(
        "workflow/rules/train.smk",
        "executor.run_job(rule, output, log)",
        "executor.run_job(str(rule), output, log)",
    )
    finished_workspace.set("device", "cpu")
    (finished_workspace.root / RAW).touch()
    assert finished_workspace.run_snakemake().trained == []
    assert finished_workspace.read_published_files() == before


def test_setting_retrains_model_and_revert_restores_tables(finished_workspace):
    before, score = finished_workspace.read_published_files(), finished_workspace.read_score("Bias")
    finished_workspace.set("models.bias.item_penalty", 100)
    assert finished_workspace.run_snakemake().trained == ["bias"]
    assert finished_workspace.read_score("Bias") > score
    assert r"bias.item\_penalty = 100" in finished_workspace.read("results/demo/tiny/comparison.md")
    finished_workspace.set("models.bias.item_penalty", None)
    assert finished_workspace.run_snakemake("tiny").trained == []
    assert finished_workspace.read_published_files() == before


def test_source_edit_retrains_only_its_model_and_revert_is_cached(finished_workspace):
    before, score = finished_workspace.read_published_files(), finished_workspace.read_score("Bias")
    finished_workspace.edit(BIAS, "return self.mean +", "return 1 + self.mean +")
    assert finished_workspace.run_snakemake().trained == ["bias"]
    assert finished_workspace.read_score("Bias") > score
    finished_workspace.edit(BIAS, "return 1 + self.mean +", "return self.mean +")
    assert finished_workspace.run_snakemake().trained == []
    assert finished_workspace.read_published_files() == before


def test_thread_count_changes_key_but_not_seed(finished_workspace):
    finished_workspace.set("rows.Bias.model", "mf", "workflow/studies/tiny.yaml")
    finished_workspace.run_snakemake()
    scores = finished_workspace.read_scores()
    finished_workspace.set("threads", 2)
    assert finished_workspace.run_snakemake(cores=1).trained == ["mean", "mf"]
    assert finished_workspace.read_scores() == scores


def test_replaced_raw_file_with_older_mtime_retrains(finished_workspace):
    score = finished_workspace.read_score("Mean")
    finished_workspace.write_reviews(RAW, seed=1)
    os.utime(finished_workspace.root / RAW, (1e9, 1e9))
    assert finished_workspace.run_snakemake().trained == ["bias", "mean"]
    assert finished_workspace.read_score("Mean") != score


def test_rebuilding_deleted_input_keeps_existing_runs(finished_workspace):
    for directory in ("data/clean", "data/splits", ".recproof/store"):
        shutil.rmtree(finished_workspace.root / directory)
    finished_workspace.set("models.bias.item_penalty", 100)
    assert finished_workspace.run_snakemake().trained == ["bias"]


def test_unpinned_file_is_planned_after_fetch(new_workspace, reference_workspace, tmp_path):
    shutil.move(new_workspace.root / "data/raw", tmp_path / "mirror")
    assert new_workspace.run_snakemake(RECPROOF_MIRROR=str(tmp_path / "mirror")).trained == [
        "bias",
        "mean",
    ]
    assert new_workspace.read_scores() == reference_workspace.read_scores()
    assert new_workspace.run_snakemake().trained == []


def test_forceall_keeps_raw_file(finished_workspace):
    raw = finished_workspace.read(RAW)
    assert finished_workspace.run_snakemake("--forceall").trained == ["bias", "mean"]
    assert finished_workspace.read(RAW) == raw


def test_studies_reuse_runs_and_outdated_study_is_marked(finished_workspace):
    finished_workspace.write_yaml("workflow/studies/other.yaml", STUDY | {"title": "Other"})
    (finished_workspace.root / "results/demo/tiny/notes.md").write_text("mine")
    assert finished_workspace.run_snakemake("other").trained == []
    assert {row["study"] for row in finished_workspace.read_scores()} == {"tiny", "other"}
    finished_workspace.set("models.bias.item_penalty", 100)
    finished_workspace.edit("workflow/studies/tiny.yaml", "  comparison:", "  renamed:")
    finished_workspace.run_snakemake("tiny")
    assert "Other: made with other settings" in finished_workspace.read("results/demo/report.html")
    assert {path.stem for path in finished_workspace.root.glob("results/demo/tiny/*.md")} == {
        "renamed",
        "notes",
    }
