"""A paper's model outperforms its baselines on data in which the paper's effect is planted."""

import pytest
from model_cases import create_case

from recproof.data.sample_splits import create_films_split, create_journeys_split
from recproof.data.splitting.popularity import is_tail
from recproof.data.splitting.storage import read_partition
from recproof.models.runs import Run
from recproof.tasks.click.contract import CONTRACT as CLICK_CONTRACT
from recproof.tasks.next_item.contract import compute_hit_rate
from recproof.testing.runs import predict_test_rows, prepare_inputs

pytestmark = pytest.mark.slow


def test_pmn_outperforms_din_when_only_ratings_carry_preferences(tmp_path):
    split = create_films_split(tmp_path, "movielens", users=400, items=120, rows=16_000)

    def measure_auc(model, variant=""):
        run = create_case(model, variant, epochs=15).train_model(split)
        return CLICK_CONTRACT.measure_planted_effect(run, predict_test_rows(run))

    assert measure_auc("pmn") > max(measure_auc("din"), measure_auc("din", "mean")) + 0.15


@pytest.fixture(scope="module")
def long_tail_split(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tail")
    return create_journeys_split(directory, {"new_items": 0.05}, users=1000, items=400, rows=7000)


@pytest.mark.parametrize("backbone", ["bert4rec", "gru4rec", "sasrec"])
def test_cities_improves_tail_items_and_preserves_head_vectors(long_tail_split, backbone):
    case = create_case("cities", backbone=backbone)
    run = case.train_model(long_tail_split)
    base_run = Run.open(prepare_inputs(run.settings, run.split, case.base_settings)["backbone"])
    tail_mask = is_tail(run.training.popularity, 0.8)
    actual, expected = run.model.build_item_table(), base_run.model.get_item_vectors()
    assert (actual[~tail_mask] == expected[~tail_mask]).all()
    targets = read_partition(long_tail_split, "test", "entry")["entry"].to_numpy()
    ranks, base_ranks = predict_test_rows(run), predict_test_rows(base_run)
    for mask, margin in [(tail_mask[targets], 0.1), (targets >= run.training.known, 0.05)]:
        assert compute_hit_rate(ranks[mask]) > compute_hit_rate(base_ranks[mask]) + margin
