"""Each error gives one clear message on the terminal, and leaves no partial artifact."""

import gzip
import json
import shutil
import socket

import pytest
from workspaces import PROJECT, RAW, Workspace

pytestmark = pytest.mark.slow

DATASETS = "workflow/datasets/mine.yaml"


def assert_run_fails(workspace, message, **options):
    output = workspace.run_snakemake(fails=True, **options).output
    assert output.count(message) == 1, output
    assert "Traceback" not in output
    assert not [*workspace.root.rglob("*.partial"), *workspace.root.glob("data/clean/*/*")]
    return output


def test_wrong_raw_checksum_fails(new_workspace):
    new_workspace.set("mine.files.reviews.sha256", "f" * 64, DATASETS)
    assert_run_fails(new_workspace, f"{RAW}: wrong checksum")
    assert (new_workspace.root / RAW).exists()


def test_wrong_table_checksum_fails(new_workspace):
    new_workspace.set("mine.table_sha256", "f" * 64, DATASETS)
    assert_run_fails(new_workspace, "wrong checksum. The cleaned table's is")


def test_truncated_archive_fails(new_workspace):
    (new_workspace.root / f"{RAW}.gz").write_bytes(
        gzip.compress(new_workspace.read(RAW).encode())[:-500]
    )
    new_workspace.set("mine.files.reviews.name", "reviews.json.gz", DATASETS)
    assert_run_fails(new_workspace, f"{RAW}.gz: the file is truncated")


def test_malformed_line_fails(new_workspace):
    (new_workspace.root / RAW).write_text(new_workspace.read(RAW) + "{oops\n")
    assert_run_fails(new_workspace, f"{RAW}, line 401: not valid JSON")


def test_unreachable_download_fails(new_workspace):
    (new_workspace.root / RAW).unlink()
    with socket.socket() as closed_socket:
        closed_socket.bind(("127.0.0.1", 0))
        new_workspace.set(
            "mine.files.reviews.url",
            f"http://127.0.0.1:{closed_socket.getsockname()[1]}/r.json",
            DATASETS,
        )
        assert_run_fails(new_workspace, "r.json: the download failed", no_proxy="127.0.0.1")
    assert not list(new_workspace.root.glob("data/raw/mine/*"))


def test_unknown_setting_fails_before_any_job(new_workspace):
    new_workspace.set("models.deepconn.learning_rat", 0.1)
    assert_run_fails(
        new_workspace,
        "models.deepconn: unknown setting 'learning_rat'. Did you mean 'learning_rate'?",
    )
    assert not (new_workspace.root / "results").exists()


def test_plugin_named_like_a_bundled_model_fails_only_the_study_that_it_does_not_suit(tmp_path):
    workspace = Workspace.create(tmp_path, tiny=False)
    (plugin_directory := tmp_path / "workflow/models").mkdir(exist_ok=True)
    shutil.copy(PROJECT / "tests/integration/release/format1/programs/ease.py", plugin_directory)
    assert "This was a dry-run" in workspace.run_snakemake("pmn", "--dry-run").output
    output = workspace.run_snakemake("baselines", "--dry-run", fails=True).output
    assert "row 'EASE', where your plugin ease replaces the bundled model" in output


def test_missing_manual_file_is_skipped_with_instructions(new_workspace):
    (new_workspace.root / RAW).unlink()
    instructions = f"mine. Ask a colleague. Save it as {RAW}."
    assert f"Skipping {instructions}" in new_workspace.run_snakemake().output
    assert f"Skipped {instructions}" in new_workspace.read("results/demo/report.html")


def test_failed_model_logs_error_and_does_not_block_report(finished_workspace):
    before = finished_workspace.read_published_files()
    model = "src/recproof/models/rating/bias/model.py"
    finished_workspace.edit(model, "return self.mean +", "return np.nan +")
    assert (
        "the training loss is nan in epoch 1" in finished_workspace.run_snakemake(fails=True).output
    )
    assert "| Bias | failed |" in finished_workspace.read("results/demo/tiny/comparison.md")
    assert "some jobs failed" in finished_workspace.read("results/demo/report.html")
    assert [row["model"] for row in finished_workspace.read_scores()] == ["Mean"]
    assert len(list(finished_workspace.root.glob("results/runs/mine/bias/*"))) == 1
    finished_workspace.edit(model, "return np.nan +", "return self.mean +")
    assert finished_workspace.run_snakemake().trained == []
    assert finished_workspace.read_published_files() == before


def test_run_without_evaluations_keeps_previous_tables(finished_workspace):
    table = finished_workspace.read("results/demo/tiny/comparison.md")
    (finished_workspace.root / RAW).unlink()
    assert (
        "Warning: results/demo/tiny was made with other"
        in finished_workspace.run_snakemake().output
    )
    assert finished_workspace.read("results/demo/tiny/comparison.md") == table


def test_pinned_table_needs_no_source_but_detects_replacement(finished_workspace):
    (record,) = finished_workspace.root.glob("data/clean/mine/*/artifact.json")
    finished_workspace.set(
        "mine.table_sha256", json.loads(record.read_text())["table_sha256"], DATASETS
    )
    finished_workspace.run_snakemake()
    (finished_workspace.root / RAW).unlink()
    assert "Skipping" not in finished_workspace.run_snakemake().output
    finished_workspace.write_reviews(RAW, seed=1)
    assert "wrong checksum" in finished_workspace.run_snakemake(fails=True).output
