import pytest

from recproof.core.errors import RecproofError
from recproof.data.sample_splits import generate_review_table, make_split
from recproof.models.registry import get_settings_class
from recproof.models.runs import Run


def test_a_network_that_returns_a_column_raises_instead_of_broadcasting(tmp_path):
    split = make_split(tmp_path, generate_review_table(users=30, items=15, rows=300))
    model = Run(get_settings_class("fm")(batch_size=8), {"split": split}, seed=0).model
    model.network.register_forward_hook(lambda module, inputs, outputs: outputs[:, None])
    with pytest.raises(RecproofError, match=r"must return shape \(8,\), got \(8, 1\)"):
        model.train_epoch()
