import pytest
import yaml
from workspaces import PROJECT

from recproof.data.settings import Dataset
from recproof.planning.public_sources import has_public_source


@pytest.mark.parametrize("file_name", ["public.yaml", "amazon2014.yaml"])
def test_bundled_datasets_are_public(file_name):
    declarations = yaml.safe_load((PROJECT / "workflow/datasets" / file_name).read_text())
    for name, declaration in declarations.items():
        assert has_public_source(Dataset.model_validate(declaration)), name


@pytest.mark.parametrize(
    "source",
    [
        {"url": "https://intranet.example/ratings.csv"},
        {"url": "https://raw.githubusercontent.com/company/private/main/ratings.csv"},
        {"pypi": "company-data==1.0"},
        {},
    ],
)
def test_dataset_with_any_other_source_is_private(source):
    files = {
        "ratings": {"name": "ratings.csv"} | source,
        "items": {"name": "ml-1m.zip", "url": "https://files.grouplens.org/ml-1m.zip"},
    }
    assert not has_public_source(Dataset(format="movielens", files=files))
