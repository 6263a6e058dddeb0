"""`recproof verify`, on a clone of a workspace whose results are committed."""

import sys

import pytest
from workspaces import RAW, STUDY, Workspace

pytestmark = pytest.mark.slow

VERIFY = (sys.executable, "-m", "recproof", "verify")
CLAIM = {"text": "", "output": "comparison", "better": "Bias", "worse": "PMF", "metric": "mse"}


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("origin"))
    workspace.write_reviews(RAW, rows=1100)
    rows = STUDY["rows"] | {"PMF": {"model": "pmf"}}
    outputs = {
        "comparison": STUDY["outputs"]["comparison"] | {"rows": list(rows)},
        "statistics": {"kind": "statistics", "title": "Data"},
    }
    study = STUDY | {
        "protocols": {"paper": {"test": 0.3, "folds": True}},
        "seeds": 3,
        "rows": rows,
        "outputs": outputs,
        "claims": {"bias": CLAIM | {"margin": 0.15}},
    }
    workspace.write_yaml("workflow/studies/tiny.yaml", study)
    workspace.run_snakemake("--config", "suite=public")
    workspace.run("bash", "-ec", "git init; git add -A; git commit -qm Results")
    return workspace


@pytest.fixture
def clone(origin, tmp_path):
    origin.run("git", "clone", "-q", ".", tmp_path)
    workspace = Workspace(tmp_path)
    workspace.write_reviews(RAW, rows=1100)
    return workspace


def list_lines(outcome):
    return [" ".join(line.split()) for line in outcome.output.splitlines()]


def test_rerun_is_identical_and_small_change_is_within_spread(clone):
    outcome = clone.run(*VERIFY)
    assert outcome.trained.count("bias") == 3
    assert {"tiny: reproduced", "comparison identical", "statistics identical"} <= set(
        list_lines(outcome)
    )
    clone.set("models.bias.item_penalty", 5.1)
    assert "comparison within the spread Bias's mse" in "\n".join(list_lines(clone.run(*VERIFY)))


def test_ruined_setting_fails_and_lists_changed_verdict(clone):
    clone.set("models.bias", {"item_penalty": 1e9, "user_penalty": 1e9})
    lines = list_lines(clone.run(*VERIFY, "tiny", fails=True))
    assert "tiny: NOT reproduced" in lines
    assert lines[lines.index("Changed verdicts:") + 1].startswith("bias on mine: holds → ")
    assert any(line.startswith("comparison different Bias's mse on mine") for line in lines)


def test_selection_of_tables_is_refused(clone):
    clone.set("tables", ["comparison"])
    assert "would leave tables unchecked" in clone.run(*VERIFY, fails=True).output


def test_unknown_study_and_suite_are_named(origin):
    assert "tiny" in origin.run(*VERIFY, "tny", fails=True).output
    assert "It has those of: public" in origin.run(*VERIFY, "--suite", "demo", fails=True).output
