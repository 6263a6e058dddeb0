import shutil

import pandas as pd
import pytest
from model_outputs import compute_outputs
from release_fixtures import assert_outputs_match, extract_archive, read_expected

import recproof
from recproof.serving.release_1_digest import compute_release_1_digests

EXPECTED_OUTPUTS = read_expected("models")


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory):
    return extract_archive("models", tmp_path_factory.mktemp("release-1"))


@pytest.mark.parametrize("name", EXPECTED_OUTPUTS)
def test_saved_model_reproduces_outputs(model_directory, name, tmp_path):
    ratings = pd.read_csv(model_directory / "ratings.csv")
    model = recproof.load(model_directory / name)
    assert_outputs_match(compute_outputs(model, name, ratings), EXPECTED_OUTPUTS[name])
    model.save(tmp_path / "copy")
    saved_again = recproof.load(tmp_path / "copy")
    assert_outputs_match(compute_outputs(saved_again, name, ratings), EXPECTED_OUTPUTS[name])


def test_save_replaces_release_1_model_without_user_files(model_directory, tmp_path):
    model = recproof.load(model_directory / "pmf")
    output_directory = shutil.copytree(model_directory / "cities", tmp_path / "model")
    (user_file := output_directory / "data/raw.parquet").write_text("mine")
    with pytest.raises(recproof.RecproofError, match=r"raw\.parquet would be overwritten"):
        model.save(output_directory)
    user_file.unlink()
    model.save(output_directory)
    assert recproof.load(output_directory).name == "PMF"


def test_plugin_digests_cover_every_python_version(tmp_path):
    (path := tmp_path / "plugin.py").write_text("""title = f"{labels['name']!r:>8}"\n""")
    assert compute_release_1_digests(path) == {
        # Python 3.11.7
        "94e91a36e704e279086cbdf9823f1157bdc237ff5ec64794248564231db592c0",
        # Python 3.12.1 and 3.13.0
        "bd6da5dfc8f515c455a6a492cc0f3def6435b1c059a21bd21e2c70a0388e56a0",
    }
