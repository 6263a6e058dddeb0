from pathlib import Path

from recproof.planning.study import read_study

CCANN = Path(__file__).parents[3] / "workflow/studies/ccann.yaml"


def test_study_language_does_not_apply_to_custom_data():
    studies = read_study(CCANN, ["리뷰"])
    assert (studies["public"].language, studies["own"].language) == ("en", None)


def test_custom_suite_can_set_its_language(tmp_path):
    path = tmp_path / "ccann.yaml"
    path.write_text(CCANN.read_text() + "  own: {language: ko}\n")
    assert read_study(path, ["리뷰"])["own"].language == "ko"
