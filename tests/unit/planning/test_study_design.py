"""The bundled studies' design: repetitions, budgets, headlines and ablations."""

import pytest
from workspaces import PROJECT

from recproof.planning.rows import resolve_row
from recproof.planning.study import Provenance, read_study
from recproof.planning.tuning import find_mismatch

STUDIES = {
    path.stem: read_study(path)["public"] for path in (PROJECT / "workflow/studies").glob("*.yaml")
}
MIN_TRIAL_COUNTS = {"rating": 20, "click": 12, "top_n": 12, "next_item": 8}
# Claims in which two settings make up one change: a swap of inputs, or both inputs of the graph.
TWO_SETTING_CLAIMS = {"ratings-beat-items", "knowledge-helps"}


@pytest.mark.parametrize("name", STUDIES)
def test_claims_have_nine_repetitions_and_tuned_rows(name):
    study = STUDIES[name]
    assert (len(study.seeds), bool(study.headlines)) == (9, True)
    assert study.trial_count >= MIN_TRIAL_COUNTS[study.task]
    for claim in study.claims.values():
        output = study.outputs[claim.output]
        assert output.max_seeds is None
        assert study.protocols[output.protocol].folds == (study.task == "rating")
        for dataset in study.get_datasets(claim.output):
            assert {claim.better, *claim.worse_rows} <= set(study.list_tuned_rows(dataset))


@pytest.mark.parametrize("name", STUDIES)
def test_ablation_claims_change_one_setting(name):
    study = STUDIES[name]
    for claim_name, claim in study.claims.items():
        better, worse = (
            resolve_row(study, row, study.datasets[0], {}, claim.output, {})
            for row in (claim.better, claim.worse_rows[0])
        )
        if better.name == worse.name:
            changes = set(better.settings) - set(worse.settings)
            assert len(changes) == 1 + (claim_name in TWO_SETTING_CLAIMS), claim_name


def test_dkn_networks_have_one_batch_size():
    study = STUDIES["dkn"]
    models = (resolve_row(study, row, "ml-100k", {}, "comparison", {}) for row in study.rows)
    assert {model.settings.batch_size for model in models if model.settings.uses_torch} == {256}


@pytest.mark.parametrize("recorded", [None, Provenance(trials=1, data="a", seeds=[0, 1, 2])])
def test_settings_tuned_on_an_unknown_split_do_not_apply_to_folds(recorded):
    current = Provenance(trials=1, data="a", split="b")
    assert find_mismatch(recorded, current) == "they were tuned before the split had folds"
    assert find_mismatch(current, current) == ""
