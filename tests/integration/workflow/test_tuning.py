import json

import pytest
import yaml

pytestmark = pytest.mark.slow

TUNED = "workflow/tuned/demo/tiny.yaml"


def test_tuned_settings_apply_and_params_override_them(finished_workspace):
    finished_workspace.run_snakemake("tune", "--config", "trials=5")
    tuned = yaml.safe_load(finished_workspace.read(TUNED))
    (search,) = finished_workspace.root.glob("results/searches/mine/bias/*/artifact.json")
    trials = json.loads(search.read_text())["trials"]
    assert trials[0]["settings"] == {"user_penalty": 10, "item_penalty": 5}
    chosen = min(trials, key=lambda trial: trial["loss"] or 99)["settings"]
    assert (tuned["trials"], tuned["datasets"]) == (5, {"mine": {"Bias": chosen}})

    finished_workspace.set("datasets.mine.Bias", {"user_penalty": 3, "item_penalty": 4}, TUNED)
    finished_workspace.set("models.bias.item_penalty", 7)
    assert finished_workspace.run_snakemake().trained == ["bias"]
    assert "user_penalty=3.0, item_penalty=7.0" in finished_workspace.read(
        "results/demo/report.html"
    )
    assert "Tuning: 5 trials a model" in finished_workspace.read("results/demo/tiny/comparison.md")
