"""Kills, a second run, a full disk, and `recproof gc`."""

import time

import pytest
from workspaces import RAW

pytestmark = pytest.mark.slow

PMF = "src/recproof/models/rating/pmf/model.py"
# While the file `hold` exists, the third epoch never ends.
BLOCKING_CODE = """
        self.done = getattr(self, "done", 0) + 1
        while self.done == 3 and __import__("os").path.exists("hold"):
            open("held", "w").close()
        return self.compute_training_error()"""


def test_concurrent_run_is_rejected_and_killed_run_resumes(new_workspace, tmp_path):
    new_workspace.set("rows.Bias.model", "pmf", "workflow/studies/tiny.yaml")
    new_workspace.edit(PMF, "\n        return self.compute_training_error()", BLOCKING_CODE)
    unbroken = new_workspace.copy(tmp_path / "unbroken")
    unbroken.run_snakemake()
    (new_workspace.root / "hold").touch()
    first_process = new_workspace.start(
        "snakemake", "--cores", "1", RECPROOF_CHECKPOINT_SECONDS="0"
    )
    try:
        while not (new_workspace.root / "held").exists():
            assert first_process.poll() is None
            time.sleep(0.1)
        for command in (["snakemake", "--cores", "1"], ["recproof", "gc", "--yes"]):
            assert "is locked by another run" in new_workspace.run(*command, fails=True).output
    finally:
        first_process.kill()
        first_process.communicate()
        (new_workspace.root / "hold").unlink()
    new_workspace.run_snakemake()
    (log,) = new_workspace.root.glob("logs/train/mine/pmf/*.log")
    assert log.read_text().startswith("resumed after epoch 2")
    assert new_workspace.read_scores() == unbroken.read_scores()
    assert not [
        *new_workspace.root.rglob("*.partial"),
        *new_workspace.root.glob("results/checkpoints/*"),
    ]


def test_failed_write_leaves_no_partial_artifact(new_workspace, reference_workspace):
    """A limit on a file's size fails a write halfway, as a full disk does."""
    command = "ulimit -f 8; snakemake --cores 2"
    assert "File too large" in new_workspace.run("bash", "-c", command, fails=True).output
    new_workspace.run_snakemake()
    assert new_workspace.read_scores() == reference_workspace.read_scores()


def test_gc_needs_confirmation_and_keeps_referenced_artifacts(finished_workspace):
    (old_run,) = finished_workspace.root.glob("results/runs/mine/bias/*")
    (crawl := finished_workspace.root / "data/crawling/site/0123456789abcdef").mkdir(parents=True)
    finished_workspace.set("models.bias.item_penalty", 100)
    assert "Nothing to remove" in finished_workspace.run("recproof", "gc").output
    finished_workspace.run_snakemake()
    assert old_run.name in finished_workspace.run("recproof", "gc").output
    assert old_run.exists()
    finished_workspace.run("recproof", "gc", "--yes")
    assert (old_run.exists(), crawl.exists(), (finished_workspace.root / RAW).exists()) == (
        False,
        True,
        True,
    )
    assert finished_workspace.run_snakemake().trained == []
